//===- WorkCounter.cpp - Counts what one call of a program runs -----------===//
//
// Runs the program's public control flow, and knows the depth of each encrypted
// value. It runs a counted loop's body once and multiplies, and a function once
// for each list of constant arguments. Only a loop whose rounds differ in their
// work, such as a triangular nest, is followed round by round.
//
//===----------------------------------------------------------------------===//

#include "WorkCounter.h"

#include "Depth.h"

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Interpreter/Interpreter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

using namespace mlir;
using namespace scytale::bytecode;

namespace scytale {
namespace {

using Depths = std::vector<Depth>;

/// Looking up an op's depths and sites takes as long as so many instructions.
constexpr uint64_t stepsPerValue = 40;

uint64_t greatestDepth(ArrayRef<Depth> depths) {
  uint64_t greatest = 0;
  for (const Depth &depth : depths)
    greatest = std::max(greatest, depth.least());
  return greatest;
}

class WorkCounter : Interpreter {
public:
  WorkCounter(const WorkTable &table, const CostModel &costs)
      : table(table), costs(costs) {}

  FailureOr<ProgramWork> count(func::FuncOp entry) {
    ProgramWork work;
    load(entry);
    countIn(work.tally, [&] { call(); });
    if (recursiveCall)
      return recursiveCall.emitOpError("is recursive, so it cannot be counted");
    work.depth = greatestDepth(returnedBy(entry));
    return work;
  }

private:
  struct CallSummary {
    Tally tally;
    Contents outputs;
    /// In terms of unknown depths for its arguments.
    Depths results;
    Depth::Unknown firstArgument = 0;
  };

  void addEvents(Operation *op, bytecode::Builder &builder) override;
  void countOp(Operation *op, ArrayRef<Value> inputs);
  void passDepths(Operation *loop, ValueRange from);
  void visit(const Construct &construct) override;
  void visitCall(const Construct &construct);
  void visitUnknownBranch(const Construct &branch);
  void visitCountedLoop(const Construct &construct, uint64_t rounds);
  void visitWhileLoop(const Construct &loop);
  void visitRunTimeLoop(const Construct &loop);

  /// Calls `action`, and counts its work in `part` alone.
  template <typename Action>
  std::invoke_result_t<Action> countIn(Tally &part, Action action) {
    llvm::SaveAndRestore outer(tally, &part);
    return action();
  }

  Depths depthsOf(ValueRange values) const {
    Depths found;
    for (Value value : values)
      found.push_back(depths.lookup(value));
    return found;
  }
  void setDepths(ValueRange values, ArrayRef<Depth> given) {
    for (auto [value, depth] : llvm::zip_equal(values, given))
      if (isEncrypted(value.getType()))
        depths[value] = depth;
  }
  Depths returnedBy(func::FuncOp function) const {
    return depthsOf(function.front().getTerminator()->getOperands());
  }
  /// Gives each value a new unknown depth, and returns the first of those.
  Depth::Unknown setUnknownDepths(ValueRange values) {
    setDepths(values, Depth::unknowns(numUnknowns, values.size()));
    return std::exchange(numUnknowns, numUnknowns + values.size());
  }

  const WorkTable &table;
  const CostModel &costs;

  Tally *tally = nullptr;
  /// Without recursion, no value is needed in two states at once.
  DenseMap<Value, Depth> depths;
  /// By the callee's block and the cells of its arguments.
  std::map<std::pair<uint32_t, std::vector<Cell>>, CallSummary> calls;
  Depth::Unknown numUnknowns = 0;
  SymbolTableCollection symbols;
  func::CallOp recursiveCall;
};

void WorkCounter::addEvents(Operation *op, bytecode::Builder &builder) {
  Operation *parent = op->getParentOp();
  if (isa<scf::ForOp, scf::WhileOp>(op)) {
    builder.notify([this, op] { passDepths(op, op->getOperands()); });
  } else if (isa<scf::YieldOp>(op) && !isa<scf::IfOp>(parent)) {
    builder.notify([this, op, parent] {
      tally->recordRounds(parent, 1);
      passDepths(parent, op->getOperands());
    });
  } else if (auto test = dyn_cast<scf::ConditionOp>(op)) {
    builder.notify([this, parent, passed = test.getArgs()] {
      setDepths(parent->getResults(), depthsOf(passed));
      setDepths(parent->getRegion(1).getArguments(), depthsOf(passed));
    });
  } else if (op->hasTrait<OpTrait::IsTerminator>()) {
    // For a function this does nothing, but keeps its calls in the code.
    builder.notify([this, op, parent] {
      if (isa<scf::IfOp>(parent))
        setDepths(parent->getResults(), depthsOf(op->getOperands()));
    });
  } else if (!isa<func::CallOp, scf::IfOp>(op) && op->getNumResults() > 0 &&
             isEncrypted(op->getResult(0).getType())) {
    SetVector<Value> inputs(llvm::from_range, op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), inputs);
    builder.notify(
        [this, op, inputs = inputs.takeVector()] { countOp(op, inputs); });
  }
}

void WorkCounter::countOp(Operation *op, ArrayRef<Value> inputs) {
  steps += stepsPerValue;
  Depth depth;
  for (Value input : inputs)
    if (auto found = depths.find(input); found != depths.end())
      depth.raiseTo(found->second);
  if (const OpWork *work = table.find(op)) {
    tally->record(*work);
    if (work->work.blindRotations != 0 && work->site.purpose != Site::Refresh)
      depth.raiseTo(Depth(depth), work->serialRotations);
  }
  for (Value result : op->getResults())
    depths[result] = depth;
}

/// Passes the last values of `from` to a loop's next round. An `scf.for` may
/// end before that round.
void WorkCounter::passDepths(Operation *loop, ValueRange from) {
  ValueRange carried = cast<LoopLikeOpInterface>(loop).getRegionIterArgs();
  steps += stepsPerValue * (1 + carried.size());
  Depths passed = depthsOf(from.take_back(carried.size()));
  setDepths(carried, passed);
  if (isa<scf::ForOp>(loop))
    setDepths(loop->getResults(), passed);
}

void WorkCounter::visit(const Construct &construct) {
  if (construct.kind == Construct::Call)
    return visitCall(construct);
  if (construct.kind == Construct::While)
    return visitWhileLoop(construct);
  if (construct.kind == Construct::For) {
    std::optional<uint64_t> rounds = countRounds(construct);
    return rounds ? visitCountedLoop(construct, *rounds)
                  : visitRunTimeLoop(construct);
  }
  if (isa<scf::IfOp>(construct.op) && !isKnown(getControl(construct)))
    return visitUnknownBranch(construct);
  follow(construct);
}

void WorkCounter::visitCall(const Construct &construct) {
  auto site = cast<func::CallOp>(construct.op);
  if (construct.blocks[0] == 0) {
    recursiveCall = site;
    return;
  }
  std::vector<Cell> constants;
  for (const Variable &argument : construct.arguments) {
    // Calls with ever new constants would multiply with their nesting.
    if (steps > stepBudget || isa<TensorType>(argument.type))
      forget(argument);
    constants.push_back(cells[argument.place]);
  }

  auto [entry, isNew] = calls.try_emplace({construct.blocks[0], constants});
  CallSummary &summary = entry->second;
  if (isNew) {
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        site, site.getCalleeAttr());
    summary.firstArgument = setUnknownDepths(callee.getArguments());
    countIn(summary.tally, [&] { run(construct.blocks[0]); });
    summary.outputs = save(construct.outputs);
    summary.results = returnedBy(callee);
  }
  steps += stepsPerValue * (1 + site.getNumOperands());
  tally->add(summary.tally);
  restore(construct.outputs, summary.outputs);
  setDepths(site.getResults(),
            Depth::substitute(summary.results, summary.firstArgument,
                              depthsOf(site.getOperands())));
}

void WorkCounter::visitUnknownBranch(const Construct &branch) {
  Tally ifTrue;
  Tally ifFalse;
  countIn(ifTrue, [&] { run(branch.blocks[1]); });
  Depths deepest = depthsOf(branch.op->getResults());
  countIn(ifFalse, [&] { run(branch.blocks[0]); });
  for (auto [depth, result] : llvm::zip_equal(deepest, branch.op->getResults()))
    depth.raiseTo(depths.lookup(result));
  setDepths(branch.op->getResults(), deepest);
  tally->addEither(ifTrue, ifFalse, costs);
  tally->varies |= getControl(branch) == varyingInt;
  forget(branch.outputs);
}

void WorkCounter::visitCountedLoop(const Construct &construct,
                                   uint64_t rounds) {
  if (rounds == 0)
    return;
  // One round stands for all, unless its work depends on which it is.
  auto loop = cast<scf::ForOp>(construct.op);
  Depths initial = depthsOf(loop.getInitArgs());
  Contents carried = save(construct.outputs);
  Depth::Unknown first = setUnknownDepths(loop.getRegionIterArgs());
  uint64_t stepsBefore = steps;
  Tally round;
  countIn(round, [&] { runAnyRound(construct, varyingInt); });

  auto isWorthComputing = [&](BlockArgument value) {
    return !loop.getTiedLoopResult(value).use_empty() &&
           cells[code.registers.lookup(value)] != unknownInt;
  };
  if ((round.varies ||
       llvm::any_of(loop.getRegionIterArgs(), isWorthComputing)) &&
      llvm::SaturatingMultiplyAdd(rounds, steps - stepsBefore, steps) <
          stepBudget) {
    restore(construct.outputs, carried);
    setDepths(loop.getRegionIterArgs(), initial);
    for (uint64_t number = 0; number < rounds; ++number)
      runRound(construct, number);
    return;
  }

  tally->add(round, rounds);
  forget(construct.outputs);
  setDepths(loop.getResults(), Depth::repeat(depthsOf(loop.getResults()), first,
                                             rounds, std::move(initial)));
}

/// Its rounds count only if they can be followed to the end.
void WorkCounter::visitWhileLoop(const Construct &loop) {
  Depths first = depthsOf(loop.op->getResults());
  Tally rounds;
  if (countIn(rounds, [&] { return tryFollow(loop); }))
    return tally->add(rounds);
  setDepths(loop.op->getResults(), first);
  visitRunTimeLoop(loop);
}

/// Records one round apart, and goes on as if the loop ran none.
void WorkCounter::visitRunTimeLoop(const Construct &loop) {
  tally->varies |= getControl(loop) == varyingInt;
  // The round's depth counts from its own start.
  DenseMap<Value, Depth> outerDepths;
  depths.swap(outerDepths);
  Tally round;
  countIn(round, [&] { runAnyRound(loop, unknownInt); });
  uint64_t depth = greatestDepth(depthsOf(loop.op->getResults()));
  depths.swap(outerDepths);

  if (round.work != Work() || !round.runTimeLoops.empty())
    tally->recordRunTimeLoop(loop.op, {round.work, depth, round.failure,
                                       round.rotationsFor(Site::Crossing),
                                       round.rotationsFor(Site::Refresh)});
  tally->addRemarks(round);
  forget(loop.outputs);
}

} // namespace

FailureOr<ProgramWork> countProgram(func::FuncOp entry, const WorkTable &table,
                                    const CostModel &costs) {
  FailureOr<ProgramWork> counts = WorkCounter(table, costs).count(entry);
  // Counting only blocks is faster, and so reaches loops of more rounds.
  if (succeeded(counts) && counts->tally.varies && !counts->tally.isExact)
    if (std::optional<Tally> followed = countBlocks(entry, table))
      counts->tally = std::move(*followed);
  return counts;
}

} // namespace scytale
