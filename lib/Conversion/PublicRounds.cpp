//===- PublicRounds.cpp - What a circuit's public operands can be ---------===//
//
// The backward slice of the operands is copied into a function of its own,
// which the interpreter runs. So a loop costs nothing unless they depend on its
// counter. Branches around the circuit are left out, which can only add rounds.
//
//===----------------------------------------------------------------------===//

#include "PublicRounds.h"

#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Interpreter/Interpreter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::bytecode;

namespace {

/// Past so many values, which take 128 MB, nothing is known.
constexpr uint64_t maxValues = uint64_t{1} << 24;
/// With more chains of calls to a circuit, its function's arguments are not
/// known.
constexpr size_t maxCallChains = 1024;

/// The calls that lead to a function, innermost first.
using CallChain = SmallVector<func::CallOp, 2>;

func::FuncOp functionOfArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return {};
  return dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
}

/// A function that computes some values, as they are under one chain of calls.
/// Its arguments stand for whatever is not known when compiling.
class Slice {
public:
  Slice(ValueRange roots, CallChain chain, Location loc)
      : calls(std::move(chain)), builder(loc.getContext()) {
    function = func::FuncOp::create(loc, "", builder.getFunctionType({}, {}));
    builder.setInsertionPointToStart(function->addEntryBlock());
    builder.setInsertionPoint(end = func::ReturnOp::create(builder, loc));
    for (Value root : roots)
      results.push_back(add(root));
  }

  CallChain calls;
  OwningOpRef<func::FuncOp> function;
  SmallVector<Value> results; ///< The copies of the roots.
  /// The terminator of the innermost loop, where those are all defined.
  Operation *end;
  /// Whether it reads an argument of the function that the chain starts in.
  bool readsArgument = false;

private:
  /// Follows an argument to the caller's value.
  Value resolve(Value value) {
    for (func::CallOp call : calls)
      if (func::FuncOp callee = functionOfArgument(value);
          callee && callee.getName() == call.getCallee())
        value = call.getOperand(cast<BlockArgument>(value).getArgNumber());
    readsArgument |= functionOfArgument(value) != nullptr;
    return value;
  }

  /// What a value is computed from. There is nothing if it cannot be copied.
  std::optional<ValueRange> inputsOf(Value value) {
    // Upstream's helper gives the loop for a carried value too.
    if (scf::ForOp loop = scf::getForInductionVarOwner(value);
        loop && value == loop.getInductionVar())
      return loop->getOperands().take_front(loop.getNumControlOperands());
    Operation *op = value.getDefiningOp();
    DenseIntElementsAttr table;
    if (auto read = dyn_cast_or_null<tensor::ExtractOp>(op);
        read && read.getIndices().size() == 1 &&
        matchPattern(resolve(read.getTensor()), m_Constant(&table)))
      return op->getOperands();
    if (op &&
        (isa<arith::ConstantOp, arith::SelectOp>(op) || getArithmetic(op)))
      return op->getOperands();
    return std::nullopt;
  }

  /// A sum of thousands of terms is too deep a chain to recurse on.
  Value add(Value root) {
    root = resolve(root);
    for (SmallVector<Value> pending{root}; !copies.contains(root);) {
      Value value = pending.back();
      std::optional<ValueRange> inputs = inputsOf(value);
      SmallVector<Value, 3> operands;
      for (Value input : inputs.value_or(ValueRange())) {
        operands.push_back(copies.lookup(resolve(input)));
        if (!operands.back())
          pending.push_back(resolve(input));
      }
      if (pending.back() != value)
        continue;
      pending.pop_back();
      if (!copies.contains(value))
        copies[value] = inputs ? copy(value, operands) : addArgument(value);
    }
    return copies.at(root);
  }

  Value copy(Value value, ArrayRef<Value> operands) {
    Operation *op = value.getDefiningOp();
    bool isUnknown = llvm::any_of(
        operands, [&](Value operand) { return unknowns.contains(operand); });
    // A random argument would mostly be out of range as an index or a bound.
    if (isUnknown && (!op || isa<tensor::ExtractOp>(op)))
      return addArgument(value);
    if (!op) {
      auto loop = scf::ForOp::create(builder, value.getLoc(), operands[0],
                                     operands[1], operands[2]);
      builder.setInsertionPoint(end = loop.getBody()->getTerminator());
      return loop.getInductionVar();
    }
    IRMapping mapping;
    mapping.map(op->getOperands(), operands);
    Value result = builder.clone(*op, mapping)->getResult(0);
    if (isUnknown)
      unknowns.insert(result);
    return result;
  }

  Value addArgument(Value value) {
    Value argument =
        function->front().addArgument(value.getType(), value.getLoc());
    unknowns.insert(argument);
    return argument;
  }

  OpBuilder builder;
  DenseMap<Value, Value> copies;
  DenseSet<Value> unknowns; ///< The copies that depend on an argument.
};

/// One slice for each chain of calls that the values depend on.
std::vector<Slice> findSlices(Operation *circuit, ValueRange values) {
  std::vector<Slice> slices;
  SmallVector<CallChain> pending{{}};
  for (size_t numChains = 1; !pending.empty();) {
    Slice slice(values, pending.pop_back_val(), circuit->getLoc());
    auto function = (slice.calls.empty() ? circuit : slice.calls.back())
                        ->getParentOfType<func::FuncOp>();
    SmallVector<func::CallOp> callers;
    if (slice.readsArgument && !function->hasAttr(attributes::kEntry))
      function->getParentOp()->walk([&](func::CallOp call) {
        if (call.getCallee() == function.getName())
          callers.push_back(call);
      });
    numChains += callers.size();
    bool isRecursive = llvm::any_of(callers, [&](func::CallOp call) {
      return circuit->getParentOfType<func::FuncOp>()->isAncestor(call) ||
             llvm::is_contained(slice.calls, call);
    });
    if (numChains > maxCallChains || isRecursive) {
      slices.clear();
      slices.emplace_back(values, CallChain(), circuit->getLoc());
      break;
    }
    for (func::CallOp call : callers)
      pending.emplace_back(slice.calls).push_back(call);
    if (callers.empty())
      slices.push_back(std::move(slice));
  }
  return slices;
}

/// Runs a slice, and calls `takeRound` in each round that can reach the
/// circuit.
class SliceRunner : protected Interpreter {
protected:
  explicit SliceRunner(const Slice &slice) : slice(slice) {}

  virtual void takeRound() = 0;

  std::optional<APInt> resultOf(size_t index) const {
    Cell cell = cells[results[index]];
    if (!isKnown(cell))
      return std::nullopt;
    return code.toBits(cell, widthOf(slice.results[index]));
  }

  /// A read outside an array would end the call before it reaches the circuit.
  bool hasReadOutside() const {
    return llvm::any_of(reads, [&](std::pair<Register, uint64_t> read) {
      return isKnown(cells[read.first]) && cells[read.first] >= read.second;
    });
  }

  const Slice &slice;

private:
  void addEvents(Operation *op, bytecode::Builder &builder) override {
    if (auto read = dyn_cast<tensor::ExtractOp>(op))
      reads.emplace_back(builder.watch(read.getIndices().front()),
                         read.getTensor().getType().getNumElements());
    if (op != slice.end)
      return;
    for (Value result : slice.results)
      results.push_back(builder.watch(result));
    builder.notify([this] {
      if (!hasReadOutside())
        takeRound();
    });
  }
  bool onlyCounts() const override { return false; }

  SmallVector<Register> results;
  /// The index of each read, and the length of its array.
  SmallVector<std::pair<Register, uint64_t>> reads;
};

struct Collection {
  mapping::Rounds rounds;
  std::vector<bool> isUnknown;
  uint64_t numValues = 0, numSteps = 0;
};

class RoundCollector : SliceRunner {
public:
  RoundCollector(const Slice &slice, Collection &all)
      : SliceRunner(slice), all(all) {}

  /// Returns false once the rounds are too many.
  bool collect() {
    load(*slice.function);
    return call() && (all.numSteps += steps) <= stepBudget;
  }

private:
  void visit(const Construct &loop) override {
    if (countRounds(loop) || !hasReadOutside())
      follow(loop);
  }

  void takeRound() override {
    for (auto [index, values] : llvm::enumerate(all.rounds)) {
      std::optional<APInt> value = resultOf(index);
      if (!value || value->getBitWidth() > 64 || all.isUnknown[index]) {
        all.isUnknown[index] = true;
        values.clear();
        continue;
      }
      values.push_back(value->getZExtValue());
      ++all.numValues;
    }
    steps += all.numValues > maxValues ? stepBudget : all.rounds.size();
  }

  Collection &all;
};

class RoundSampler : SliceRunner {
public:
  RoundSampler(const Slice &slice, std::mt19937_64 &random)
      : SliceRunner(slice), random(random) {}

  /// Gives nothing if it draws a round that cannot run.
  std::vector<APInt> sample() {
    load(*slice.function);
    call(llvm::map_to_vector(
        slice.function.get().getArguments(), [&](Value unknown) {
          return mapping::randomWord(widthOf(unknown), random);
        }));
    return std::move(drawn);
  }

private:
  void visit(const Construct &loop) override {
    if (uint64_t rounds = countRounds(loop).value_or(0))
      runRound(loop, random() % rounds);
  }

  void takeRound() override {
    for (size_t index : llvm::seq(slice.results.size()))
      if (std::optional<APInt> value = resultOf(index))
        drawn.push_back(*value);
  }

  std::mt19937_64 &random;
  std::vector<APInt> drawn;
};

} // namespace

mapping::Rounds scytale::findRounds(secret::GenericOp circuit,
                                    ArrayRef<unsigned> operands) {
  SmallVector<Value> values = llvm::map_to_vector(
      operands, [&](unsigned index) { return circuit->getOperand(index); });
  Collection all{mapping::Rounds(values.size()),
                 std::vector<bool>(values.size())};
  for (const Slice &slice : findSlices(circuit, values))
    if (!RoundCollector(slice, all).collect())
      return mapping::Rounds(values.size());
  return std::move(all.rounds);
}

mapping::Constraint scytale::sampleRounds(secret::GenericOp circuit) {
  SmallVector<unsigned> positions;
  SmallVector<Value> values;
  for (OpOperand &operand : circuit->getOpOperands()) {
    if (isa<secret::SecretType>(operand.get().getType()))
      continue;
    positions.push_back(operand.getOperandNumber());
    values.push_back(operand.get());
  }
  return [positions, slices = findSlices(circuit, values),
          random = std::mt19937_64()](MutableArrayRef<APInt> inputs) mutable {
    std::vector<APInt> drawn =
        RoundSampler(slices[random() % slices.size()], random).sample();
    for (auto [position, value] : llvm::zip(positions, drawn))
      inputs[position] = value;
    return drawn.size() == positions.size();
  };
}
