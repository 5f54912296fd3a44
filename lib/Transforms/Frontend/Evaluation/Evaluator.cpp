//===- Evaluator.cpp - Interprets source ops on unknown values ------------===//

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

#include "lib/Transforms/Frontend/Evaluation/Slots.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

unsigned frontend::getWidth(Type type) {
  Type element = getElementTypeOrSelf(secret::getClearType(type));
  return element.isIndex() ? kIndexWidth : element.getIntOrFloatBitWidth();
}

ArrayRef<int64_t> frontend::getShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(secret::getClearType(type));
  return shaped ? shaped.getShape() : ArrayRef<int64_t>();
}

int64_t frontend::getNumElements(ArrayRef<int64_t> shape) {
  return ShapedType::getNumElements(shape);
}

Array frontend::makeTensor(Array elements, Type type, ArrayRef<int64_t> shape) {
  elements.shape = {};
  // The context keeps the list alive.
  if (ShapedType::isDynamicShape(getShape(type)))
    elements.shape = DenseI64ArrayAttr::get(type.getContext(), shape);
  return elements;
}

Evaluator::Evaluator(ModuleOp module, const Settings &settings)
    : module(module), budgets(settings.budgets), plan(settings.plan),
      graph(module.getLoc()),
      checks(graph, math, arrays, memory, settings.statusWidth) {
  graph.keepsReadsInLoops = plan.isSurvey;
  arrays.packing = settings.forms.packing;
  if (settings.forms.sumLimit)
    sums.emplace(graph, math, arrays, settings.forms.sumLimit);
  narrowSums = settings.forms.narrowSums;
  // Backward, so that an op comes after its users.
  module.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (isa_and_nonnull<arith::ArithDialect>(op->getDialect()) &&
        !op->use_empty() && llvm::all_of(op->getUsers(), [&](Operation *user) {
          return isa<cf::AssertOp>(user) || conditionOps.contains(user);
        }))
      conditionOps.insert(op);
  });
}

LogicalResult Evaluator::refuse(Operation *op, const Twine &message) {
  refusal = {op->getLoc(), message.str()};
  return failure();
}

LogicalResult Evaluator::checkLimits(Operation *op) {
  if (!graph.isExhausted())
    return success();
  if (graph.hasTooManyChoices)
    return refuse(op, "the array is too large for a secret index, which must "
                      "touch all of it: the limit is " +
                          Twine(limits::kChoices) +
                          " elements; split it, and choose the part publicly");
  return refuse(
      op, "the program is too large: unrolling it passes the limit of " +
              Twine(limits::kSteps) + " steps or " + Twine(limits::kTerms) +
              " values; put repeated work in loops or functions, or split the "
              "program");
}

Datum Evaluator::finishSum(Value value, Datum datum) {
  Term **scalar = std::get_if<Term *>(&datum);
  if (!sums || !scalar || narrowSums.contains(value.getDefiningOp()))
    return datum;
  auto mayGoOn = [&](Operation *user) {
    // A product or a choice goes on with a sum only by a public operand.
    if (auto select = dyn_cast<arith::SelectOp>(user)) {
      auto known = environment.find(select.getCondition());
      return known != environment.end() && !isSecret(known->second);
    }
    if (isa<arith::MulIOp>(user))
      return llvm::any_of(user->getOperands(), [&](Value factor) {
        auto known = environment.find(factor);
        return factor != value && known != environment.end() &&
               !isSecret(known->second);
      });
    return isa<arith::AddIOp, arith::SubIOp, arith::ShLIOp, arith::ExtUIOp,
               arith::ExtSIOp, arith::TruncIOp, scf::YieldOp>(user);
  };
  if (llvm::all_of(value.getUsers(), mayGoOn))
    return datum;
  return sums->finish(*scalar, value.getDefiningOp());
}

FailureOr<Data> Evaluator::run(Region &region, ArrayRef<Datum> arguments) {
  Operation *owner = region.getParentOp();
  if (!region.hasOneBlock())
    return refuse(owner, "these `cf` branches cannot be made into loops and "
                         "conditionals; write them with `scf`");
  llvm::SaveAndRestore nested(nesting, nesting + 1);
  if (nesting > limits::kNesting)
    return refuse(owner, "regions and calls nest more than " +
                             Twine(limits::kNesting) +
                             " deep here, which is the limit");
  llvm::SaveAndRestore location(graph.loc);
  llvm::SaveAndRestore outer(current);

  Block &block = region.front();
  for (auto [argument, datum] : llvm::zip(block.getArguments(), arguments))
    environment[argument] = datum;
  // A loop's body may hold nothing but its terminator.
  ++graph.steps;
  if (failed(checkLimits(owner)))
    return failure();
  for (Operation &op : llvm::drop_end(block)) {
    ++graph.steps;
    auto rule = rules.find(op.getName().getTypeID());
    if (rule == rules.end())
      return refuse(&op, "'" + op.getName().getStringRef() +
                             "' is not supported; docs/reference/mlir-input.md "
                             "lists the ops that are");
    graph.loc = op.getLoc();
    current = &op;
    WorkEstimate before = graph.estimate;
    FailureOr<Data> results = rule->second(&op);
    // A cheap check must not decide whether a loop unrolls or a branch stays.
    if (conditionOps.contains(&op) &&
        graph.estimate.costlyTerms == before.costlyTerms)
      graph.estimate = before;
    if (failed(results) || failed(checkLimits(&op)))
      return failure();
    for (auto [result, datum] : llvm::zip(op.getResults(), *results))
      environment[result] = finishSum(result, std::move(datum));
  }
  return get(block.back().getOperands());
}

Data Evaluator::get(ValueRange values) const {
  return llvm::map_to_vector<2>(
      values, [&](Value value) { return environment.at(value); });
}

Term *Evaluator::getScalar(Value value) const {
  return std::get<Term *>(environment.at(value));
}

SmallVector<Term *> Evaluator::getScalars(ValueRange values) const {
  return llvm::map_to_vector(values,
                             [&](Value value) { return getScalar(value); });
}

Array Evaluator::getArray(Value value) const {
  const auto &array = std::get<Array>(environment.at(value));
  return {array.base, array.overlay};
}

ArrayRef<int64_t> Evaluator::getTensorShape(Value value) const {
  ArrayRef<int64_t> shape = std::get<Array>(environment.at(value)).shape;
  return shape.empty() ? getShape(value.getType()) : shape;
}

const Reference &Evaluator::getReference(Value value) const {
  return std::get<Reference>(environment.at(value));
}

Reference Evaluator::allocate(ArrayRef<int64_t> shape, Buffer buffer,
                              bool isOpaque) {
  unsigned width = buffer.contents.base->width;
  return {View{graph.constant(1, 1), memory.allocate(std::move(buffer)),
               Layout::rowMajor(shape), width, isOpaque}};
}

LogicalResult Evaluator::checkSameShapes(Operation *op, ArrayRef<Datum> lhs,
                                         ArrayRef<Datum> rhs) {
  for (auto [left, right] : llvm::zip(lhs, rhs))
    if (const auto *array = std::get_if<Array>(&left))
      if (array->shape != std::get<Array>(right).shape)
        return refuse(op, "dynamic shapes are not supported, but a tensor's "
                          "shape here depends on run-time values; give every "
                          "dimension its largest size");
  return success();
}

Datum Evaluator::select(Term *condition, const Datum &ifTrue,
                        const Datum &ifFalse) {
  if (const auto *scalar = std::get_if<Term *>(&ifTrue))
    return math.select(condition, *scalar, std::get<Term *>(ifFalse));
  if (const auto *array = std::get_if<Array>(&ifTrue)) {
    Array chosen = arrays.select(condition, *array, std::get<Array>(ifFalse));
    chosen.shape = array->shape;
    return chosen;
  }

  const auto &whenTrue = std::get<Reference>(ifTrue);
  const auto &whenFalse = std::get<Reference>(ifFalse);
  // A memref with no views is poison.
  if (whenTrue == whenFalse || whenTrue.empty() || whenFalse.empty())
    return whenTrue.empty() ? whenFalse : whenTrue;
  Reference merged;
  auto addViews = [&](const Reference &side, Term *taken) {
    for (View view : side) {
      view.guard = math.both(taken, view.guard);
      auto same = llvm::find_if(merged, [&](const View &other) {
        return other.buffer == view.buffer && other.layout == view.layout &&
               other.isOpaque == view.isOpaque;
      });
      graph.steps += merged.size();
      if (same != merged.end())
        same->guard = math.either(same->guard, view.guard);
      else if (!view.guard->isZero())
        merged.push_back(std::move(view));
    }
  };
  addViews(whenTrue, condition);
  addViews(whenFalse, math.invert(condition));
  return merged;
}
