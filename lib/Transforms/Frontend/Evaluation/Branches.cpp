//===- Branches.cpp - Evaluates branches, secret or public ----------------===//

#include "lib/Transforms/Frontend/Evaluation/Branches.h"

#include "lib/Transforms/Frontend/Evaluation/MemRefSlots.h"
#include "lib/Transforms/Frontend/Evaluation/Slots.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <set>

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// A branch ends a circuit. For up to this many gates, doing both sides costs
/// fewer bootstraps than that does.
constexpr uint64_t kGatesNotWorthSkipping = 64;

namespace {

/// What one side returns and writes.
struct Outcome {
  Data data;
  Memory::Changes changes;
};

} // namespace

static FailureOr<Outcome> runAside(Evaluator &evaluator, Fact taken,
                                   Side side) {
  auto inside = evaluator.checks.enterBranch(taken);
  Memory::Transaction transaction(evaluator.memory);
  FailureOr<Data> data = side();
  if (failed(data))
    return failure();
  return Outcome{std::move(*data), transaction.rollBack()};
}

/// Appends to the data of both sides each buffer that either has written.
static std::set<BufferId> appendBuffers(const Memory &memory, Outcome &whenTrue,
                                        Outcome &whenFalse) {
  std::set<BufferId> written;
  for (Outcome *side : {&whenTrue, &whenFalse})
    for (const auto &[id, contents] : side->changes)
      written.insert(id);
  for (Outcome *side : {&whenTrue, &whenFalse})
    for (BufferId id : written)
      side->data.push_back(memory.after(side->changes, id));
  return written;
}

/// Moves the buffers at the end of `data` back into memory.
static Data storeBuffers(Memory &memory, const std::set<BufferId> &written,
                         Data data) {
  for (BufferId id : llvm::reverse(written))
    memory.update(id, std::get<Array>(data.pop_back_val()));
  return data;
}

static Data selectEach(Evaluator &evaluator, Term *condition,
                       const Data &whenTrue, const Data &whenFalse) {
  Data merged;
  for (auto [ifTrue, ifFalse] : llvm::zip(whenTrue, whenFalse))
    merged.push_back(evaluator.select(condition, ifTrue, ifFalse));
  return merged;
}

/// Poison may as well be the constant that the other side gives. That keeps the
/// counter of a loop made of `cf` branches known.
static void adoptConstants(Data &side, const Data &otherSide) {
  for (auto [datum, other] : llvm::zip(side, otherSide))
    if (const auto *scalar = std::get_if<Term *>(&datum))
      if ((*scalar)->undefined && std::get<Term *>(other)->isConstant())
        datum = other;
}

static Data buildIf(Evaluator &evaluator, Term *condition,
                    std::array<Scope *, 2> sides, Data &whenTrue,
                    Data &whenFalse) {
  adoptConstants(whenTrue, whenFalse);
  adoptConstants(whenFalse, whenTrue);
  Graph &graph = evaluator.graph;
  SmallVector<Slots> slots(whenTrue.size(), Slots(evaluator.arrays));
  for (auto [each, ifTrue, ifFalse] : llvm::zip(slots, whenTrue, whenFalse))
    each.cover(ifTrue, ifFalse);
  for (auto [side, data] :
       llvm::zip(sides, std::array{&whenTrue, &whenFalse})) {
    auto inside = graph.enter(side);
    for (auto [each, datum] : llvm::zip(slots, *data))
      each.gather(datum, side->yields);
  }
  SmallVector<Term *> results =
      graph.addResults(graph.addControl(Kind::If, condition, sides));
  ArrayRef<Term *> rest = results;
  Data merged;
  for (auto [each, datum] : llvm::zip(slots, whenTrue))
    merged.push_back(each.scatter(datum, rest));
  return merged;
}

/// Leaves a public branch in the program.
static FailureOr<Data> keepBranch(Evaluator &evaluator, Operation *op,
                                  Term *condition, std::array<Scope *, 2> sides,
                                  std::array<Outcome, 2> outcomes,
                                  BufferId firstLocal) {
  auto forEachSide = [&](auto action) {
    for (auto [side, outcome] : llvm::zip(sides, outcomes)) {
      auto inside = evaluator.graph.enter(side);
      action(outcome);
    }
  };
  auto &[whenTrue, whenFalse] = outcomes;

  // Carriers go by position, so that both sides fill the same one.
  MemRefSlots memrefs(evaluator, op, firstLocal);
  bool isRelocated = true;
  forEachSide([&](Outcome &outcome) {
    FailureOr<Memory::Changes> carried = memrefs.relocate(outcome.data);
    isRelocated &= succeeded(carried);
    if (succeeded(carried))
      outcome.changes.merge(*carried);
  });
  if (!isRelocated)
    return failure();
  memrefs.cover(whenTrue.data, whenFalse.data);
  forEachSide(
      [&](Outcome &outcome) { outcome.data = memrefs.pack(outcome.data); });

  std::set<BufferId> written =
      appendBuffers(evaluator.memory, whenTrue, whenFalse);
  return memrefs.unpack(storeBuffers(
      evaluator.memory, written,
      buildIf(evaluator, condition, sides, whenTrue.data, whenFalse.data)));
}

FailureOr<Data> frontend::branch(Evaluator &evaluator, Operation *op,
                                 Term *condition, Side ifTrue, Side ifFalse) {
  if (condition->isConstant())
    return condition->isZero() ? ifFalse() : ifTrue();

  Graph &graph = evaluator.graph;
  WorkEstimate before = graph.estimate;
  BufferId firstLocal = evaluator.memory.getNextId();
  std::array<Scope *, 2> sides = {};
  auto runSide = [&](Scope *&scope, bool taken, Side side) {
    if (condition->secret)
      return runAside(evaluator, {condition, taken}, side);
    scope = graph.addScope(Scope::Role::Branch);
    auto inside = graph.enter(scope);
    return runAside(evaluator, {condition, taken}, side);
  };
  FailureOr<Outcome> whenTrue = runSide(sides[0], true, ifTrue);
  if (failed(whenTrue))
    return failure();
  FailureOr<Outcome> whenFalse = runSide(sides[1], false, ifFalse);
  if (failed(whenFalse) ||
      failed(evaluator.checkSameShapes(op, whenTrue->data, whenFalse->data)))
    return failure();

  if (!condition->secret) {
    // In a wide sum, a branch only sets weights to zero.
    if (graph.trial != Graph::Trial::None
            ? graph.estimate.openLoops != before.openLoops
            : graph.estimate.costlyTerms != before.costlyTerms ||
                  graph.estimate.gates >
                      before.gates + kGatesNotWorthSkipping) {
      FailureOr<Data> merged = keepBranch(evaluator, op, condition, sides,
                                          {*whenTrue, *whenFalse}, firstLocal);
      if (succeeded(merged) || graph.estimate.openLoops != before.openLoops)
        return merged;
    }
    for (Scope *side : sides)
      side->dissolved = true;
  }
  std::set<BufferId> written =
      appendBuffers(evaluator.memory, *whenTrue, *whenFalse);
  return storeBuffers(
      evaluator.memory, written,
      selectEach(evaluator, condition, whenTrue->data, whenFalse->data));
}

FailureOr<Data> frontend::speculate(Evaluator &evaluator, Term *condition,
                                    Side side) {
  FailureOr<Outcome> outcome = runAside(evaluator, {condition, 1}, side);
  if (failed(outcome))
    return failure();
  Memory &memory = evaluator.memory;
  for (const auto &[id, contents] : outcome->changes)
    memory.update(
        id, evaluator.arrays.select(condition, contents, memory[id].contents));
  return std::move(outcome->data);
}

/// Tests the cases by halves, so that a long switch does not nest deeply.
static FailureOr<Data> runCases(Evaluator &evaluator, scf::IndexSwitchOp op,
                                Term *value, size_t begin, size_t end) {
  MutableArrayRef<Region> regions = op.getCaseRegions();
  if (end - begin == 1)
    return evaluator.run(
        begin < regions.size() ? regions[begin] : op.getDefaultRegion(), {});
  size_t middle = (begin + end) / 2;
  Arithmetic &math = evaluator.math;
  Term *isInFirstHalf = evaluator.graph.constant(1, 0);
  for (int64_t label : op.getCases().slice(begin, middle - begin))
    isInFirstHalf = math.either(
        isInFirstHalf, math.equal(value, evaluator.graph.index(label)));
  return branch(
      evaluator, op, isInFirstHalf,
      [&] { return runCases(evaluator, op, value, begin, middle); },
      [&] { return runCases(evaluator, op, value, middle, end); });
}

void frontend::addBranchRules(Evaluator &evaluator) {
  evaluator.addRule([&](scf::IfOp op) {
    return branch(
        evaluator, op, evaluator.getScalar(op.getCondition()),
        [&] { return evaluator.run(op.getThenRegion(), {}); },
        [&]() -> FailureOr<Data> {
          if (op.getElseRegion().empty())
            return Data();
          return evaluator.run(op.getElseRegion(), {});
        });
  });
  evaluator.addRule([&](scf::IndexSwitchOp op) {
    return runCases(evaluator, op, evaluator.getScalar(op.getArg()), 0,
                    op.getNumCases() + 1);
  });
  evaluator.addRule([&](cf::AssertOp op) {
    evaluator.checks.require(evaluator.getScalar(op.getArg()), Check::of(op));
  });
  evaluator.addRule([&](scf::ExecuteRegionOp op) {
    return evaluator.run(op.getRegion(), {});
  });
}
