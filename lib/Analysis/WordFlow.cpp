//===- WordFlow.cpp - Data flow of encrypted words ------------------------===//

#include "scytale/Analysis/WordFlow.h"

#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace scytale {

bool isEncrypted(Type type) {
  return !getElementTypeOrSelf(type).isIntOrIndex();
}

static bool picksFromOperands(Operation *op) {
  return isa<arith::SelectOp, tensor::FromElementsOp, tensor::SplatOp,
             tensor::ExtractOp, tensor::InsertOp>(op);
}

bool onlyMovesValues(Operation *op) {
  return picksFromOperands(op) ||
         isa<func::CallOp, func::ReturnOp, scf::ForOp, scf::WhileOp, scf::IfOp,
             scf::YieldOp, scf::ConditionOp>(op);
}

/// The executor compares the bounds as signed.
static bool surelyRuns(scf::ForOp loop) {
  std::optional<int64_t> lower = getConstantIntValue(loop.getLowerBound());
  std::optional<int64_t> upper = getConstantIntValue(loop.getUpperBound());
  std::optional<int64_t> step = getConstantIntValue(loop.getStep());
  return lower && upper && *lower < *upper && step > 0;
}

void forEachDataMove(Operation *op, function_ref<void(Value, Value)> visit) {
  if (isa<cggi::ExtractOp>(op)) {
    for (auto [accumulator, digit] :
         llvm::zip_equal(op->getOperands(), op->getParentOp()->getResults()))
      visit(accumulator, digit);
  } else if (isa<cggi::LinearOp>(op) ||
             isa_and_nonnull<cggi::NetworkOp>(op->getParentOp())) {
    for (Value operand : op->getOperands())
      if (isa<cggi::DigitType, cggi::AccumulatorType>(operand.getType()))
        visit(operand, op->getResult(0));
  }
}

WordFlow::WordFlow(ModuleOp module, Reach reach) {
  SymbolTable functions(module);
  module.walk([&](Operation *op) {
    addMoves(op, functions);
    if (reach >= Reach::Digits)
      addDigitMoves(op);
    if (reach >= Reach::Data)
      addDataMoves(op);
  });
}

void WordFlow::addDigitMoves(Operation *op) {
  if (!isa<cggi::SplitOp, cggi::JoinOp>(op))
    return;
  for (Value from : op->getOperands())
    for (Value to : op->getResults())
      connect(from, to);
}

void WordFlow::addDataMoves(Operation *op) {
  if (isa<bulk::PackedLookupOp, bulk::PackedStoreOp>(op))
    connect(bulk::getTable(op), op->getResult(0));
  // Most nodes hold no word's digit, and need no edge.
  forEachDataMove(op, [&](Value from, Value to) {
    if (predecessors.contains(from))
      connect(from, to);
  });
}

void WordFlow::connect(ValueRange from, ValueRange to) {
  for (auto [source, target] : llvm::zip_equal(from, to)) {
    if (!isEncrypted(source.getType()))
      continue;
    successors[source].push_back(target);
    predecessors[target].push_back(source);
  }
}

void WordFlow::addMoves(Operation *op, SymbolTable &functions) {
  if (picksFromOperands(op)) {
    for (Value operand : op->getOperands())
      connect(operand, op->getResults());
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    if (branch.getNumResults() == 0)
      return;
    connect(branch.thenYield().getOperands(), branch.getResults());
    connect(branch.elseYield().getOperands(), branch.getResults());
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    connect(loop.getInitArgs(), loop.getRegionIterArgs());
    connect(loop.getYieldedValues(), loop.getRegionIterArgs());
    connect(loop.getYieldedValues(), loop.getResults());
    if (!surelyRuns(loop))
      connect(loop.getInitArgs(), loop.getResults());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    connect(loop.getInits(), loop.getBeforeArguments());
    connect(loop.getYieldOp().getOperands(), loop.getBeforeArguments());
    connect(loop.getConditionOp().getArgs(), loop.getAfterArguments());
    connect(loop.getConditionOp().getArgs(), loop.getResults());
  } else if (auto call = dyn_cast<func::CallOp>(op)) {
    auto callee = functions.lookup<func::FuncOp>(call.getCallee());
    if (!callee || callee.isExternal())
      return;
    connect(call.getOperands(), callee.getArguments());
    for (Block &block : callee.getBody())
      if (auto exit = dyn_cast<func::ReturnOp>(block.back()))
        connect(exit.getOperands(), call.getResults());
  }
}

template <typename Edges>
static DenseSet<Value> flood(const Edges &edges, SmallVector<Value> pending) {
  DenseSet<Value> found;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!found.insert(value).second)
      continue;
    if (auto next = edges.find(value); next != edges.end())
      llvm::append_range(pending, next->second);
  }
  return found;
}

DenseSet<Value> WordFlow::reachedFrom(SmallVector<Value> sources) const {
  return flood(successors, std::move(sources));
}

DenseSet<Value> WordFlow::reaching(SmallVector<Value> targets) const {
  return flood(predecessors, std::move(targets));
}

} // namespace scytale
