//===- BootstrapTrace.cpp - Follows which digits one call bootstraps ------===//
//
// An interpreter that computes public values, and knows a word only by a
// number. What a public argument steers is skipped, and leaves a gap.
//
//===----------------------------------------------------------------------===//

#include "PublicValue.h"

#include "scytale/Analysis/KeptSelectors.h"
#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/ImmutableMap.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace scytale {
namespace {

/// The ops that may be followed: about a second's work.
constexpr uint64_t stepBudget = 6'000'000;

using WordId = uint64_t;
using Writes = llvm::ImmutableMap<uint64_t, WordId>;

/// A public value, a word or an array of words. Element `i` of an array is
/// `word + i * stride`, unless it has been written.
struct State {
  PublicValue clear;
  WordId word = 0;
  uint64_t stride = 0;
  Writes writes{nullptr};
};
using States = SmallVector<State, 4>;

class Tracer {
public:
  Tracer(func::FuncOp entry, const OpSet &splits)
      : splits(splits), functions(entry->getParentOp()) {}

  BootstrapTrace run(func::FuncOp entry) {
    visit(entry.front(), unknown(entry.getArgumentTypes()));
    return std::move(trace);
  }

private:
  /// Visits a block's ops, and returns its terminator's operands.
  States visit(Block &block, const States &arguments);
  // These give nothing for an op that cannot be followed.
  std::optional<States> visit(func::CallOp call);
  std::optional<States> visit(scf::IfOp branch);
  std::optional<States> visit(scf::ForOp loop);
  std::optional<States> visit(scf::WhileOp loop);
  void visitControl(Operation *op, std::optional<States> results);
  void visitBootstrap(Operation *op);
  State evaluate(Operation *op);
  std::optional<State> moveWords(Operation *op);

  ArrayRef<Operation *> getRelevantOps(Block &block);
  /// A value that differs from all others.
  State unknown(Type type);
  States unknown(TypeRange types) {
    return llvm::map_to_vector<4>(types,
                                  [&](Type type) { return unknown(type); });
  }
  States lookUp(ValueRange values) const {
    return llvm::map_to_vector<4>(
        values, [&](Value value) { return states.lookup(value); });
  }
  void bind(ValueRange values, const States &bound) {
    for (auto [value, state] : llvm::zip_equal(values, bound))
      states[value] = state;
  }

  const OpSet &splits;
  SymbolTable functions;
  Writes::Factory factory{/*canonicalize=*/false};
  DenseMap<Value, State> states;
  DenseMap<Block *, std::vector<Operation *>> relevantOps;
  DenseMap<std::pair<WordId, unsigned>, uint32_t> digits;
  OpSet activeCallees;
  BootstrapTrace trace;
  WordId numWords = 0;
  uint64_t steps = 0;
  uint32_t circuit = 0;
  bool isAfterGap = false;
};

bool isBootstrap(Operation *op) {
  return isa<cggi::CircuitBootstrapOp, cggi::BatchedCircuitBootstrapOp>(op);
}

State Tracer::unknown(Type type) {
  auto array = dyn_cast<ShapedType>(type);
  uint64_t count = array ? array.getNumElements() : 1;
  return {{}, std::exchange(numWords, numWords + count), 1};
}

ArrayRef<Operation *> Tracer::getRelevantOps(Block &block) {
  auto [entry, isNew] = relevantOps.try_emplace(&block);
  if (!isNew)
    return entry->second;
  for (Operation &op : block.without_terminator())
    if (!isa_and_nonnull<cggi::CGGIDialect>(op.getDialect()) ||
        isa<cggi::JoinOp, cggi::PublicWordOp>(op) ||
        (isBootstrap(&op) && splits.contains(op.getOperand(0).getDefiningOp())))
      entry->second.push_back(&op);
  return entry->second;
}

States Tracer::visit(Block &block, const States &arguments) {
  bind(block.getArguments(), arguments);
  steps += 1 + arguments.size();
  for (Operation *op : getRelevantOps(block)) {
    ++steps;
    TypeSwitch<Operation *>(op)
        .Case<func::CallOp, scf::IfOp, scf::ForOp, scf::WhileOp>(
            [&](auto typed) { visitControl(op, visit(typed)); })
        .Default([&](Operation *) {
          if (isBootstrap(op))
            return visitBootstrap(op);
          for (Value result : op->getResults()) {
            State state = evaluate(op);
            states[result] = std::move(state);
          }
        });
  }
  return lookUp(block.getTerminator()->getOperands());
}

void Tracer::visitControl(Operation *op, std::optional<States> results) {
  if (!results && llvm::any_of(op->getResultTypes(), isEncrypted)) {
    trace.isComplete = false;
    isAfterGap = true;
  }
  bind(op->getResults(), results ? *results : unknown(op->getResultTypes()));
}

void Tracer::visitBootstrap(Operation *op) {
  auto digit = cast<OpResult>(op->getOperand(0));
  std::pair key(states.at(digit.getOwner()->getOperand(0)).word,
                digit.getResultNumber());
  uint32_t number = digits.try_emplace(key, digits.size()).first->second;
  trace.numDigits = digits.size();
  uint8_t bitMask = 0;
  for (int32_t bit : cggi::getBootstrappedBits(op))
    bitMask |= 1U << bit;
  trace.requests.push_back(
      {op, number, circuit, bitMask, std::exchange(isAfterGap, false)});
}

State Tracer::evaluate(Operation *op) {
  Type type = op->getResult(0).getType();
  if (!isEncrypted(type)) {
    SmallVector<PublicValue, 3> operands;
    for (Value operand : op->getOperands())
      operands.push_back(states.at(operand).clear);
    return {evaluatePublicOp(op, operands)};
  }
  if (isa<cggi::JoinOp, cggi::PublicWordOp>(op)) {
    circuit += isa<cggi::JoinOp>(op);
    return unknown(type);
  }
  if (std::optional<State> moved = moveWords(op))
    return std::move(*moved);
  trace.isComplete = false;
  return unknown(type);
}

std::optional<State> Tracer::moveWords(Operation *op) {
  auto operand = [&](unsigned number) -> const State & {
    return states.at(op->getOperand(number));
  };
  if (isa<tensor::SplatOp>(op))
    return State{{}, operand(0).word, 0};
  if (isa<tensor::FromElementsOp>(op)) {
    State array;
    for (unsigned position : llvm::seq(op->getNumOperands()))
      array.writes =
          factory.add(array.writes, position, operand(position).word);
    steps += op->getNumOperands();
    return array;
  }

  const PublicValue &control =
      operand(isa<arith::SelectOp>(op) ? 0 : op->getNumOperands() - 1).clear;
  if (!control.isKnown())
    return std::nullopt;
  uint64_t position = control.bits.getLimitedValue();
  if (isa<arith::SelectOp>(op))
    return operand(position == 1 ? 1 : 2);
  if (isa<tensor::InsertOp>(op)) {
    State array = operand(1);
    array.writes = factory.add(array.writes, position, operand(0).word);
    return array;
  }
  const State &array = operand(0);
  const WordId *written = array.writes.lookup(position);
  return State{{}, written ? *written : array.word + position * array.stride};
}

std::optional<States> Tracer::visit(func::CallOp call) {
  auto callee = functions.lookup<func::FuncOp>(call.getCallee());
  if (steps > stepBudget || !activeCallees.insert(callee).second)
    return std::nullopt;
  States results = visit(callee.front(), lookUp(call.getOperands()));
  activeCallees.erase(callee);
  return results;
}

std::optional<States> Tracer::visit(scf::IfOp branch) {
  PublicValue condition = states.at(branch.getCondition()).clear;
  if (!condition.isKnown())
    return std::nullopt;
  Region &arm =
      condition.bits.isOne() ? branch.getThenRegion() : branch.getElseRegion();
  return arm.empty() ? States() : visit(arm.front(), {});
}

std::optional<States> Tracer::visit(scf::ForOp loop) {
  State counter = states.at(loop.getLowerBound());
  PublicValue upper = states.at(loop.getUpperBound()).clear;
  PublicValue step = states.at(loop.getStep()).clear;
  if (!counter.clear.isKnown() || !upper.isKnown() || !step.isKnown())
    return std::nullopt;
  std::optional<uint64_t> rounds =
      countRounds(counter.clear.bits, upper.bits, step.bits);
  if (!rounds)
    return std::nullopt;
  States carried = lookUp(loop.getInitArgs());
  for (uint64_t done = 0; done < *rounds; ++done) {
    if (steps > stepBudget)
      return std::nullopt;
    carried.insert(carried.begin(), counter);
    carried = visit(*loop.getBody(), carried);
    counter.clear.bits += step.bits;
  }
  return carried;
}

std::optional<States> Tracer::visit(scf::WhileOp loop) {
  States carried = lookUp(loop.getInits());
  while (steps <= stepBudget) {
    States values = visit(*loop.getBeforeBody(), carried);
    PublicValue condition = values.front().clear;
    values.erase(values.begin());
    if (!condition.isKnown())
      break;
    if (condition.bits.isZero())
      return values;
    carried = visit(*loop.getAfterBody(), values);
  }
  return std::nullopt;
}

} // namespace

BootstrapTrace traceBootstraps(func::FuncOp entry, const OpSet &splits) {
  if (splits.empty())
    return {};
  return Tracer(entry, splits).run(entry);
}

} // namespace scytale
