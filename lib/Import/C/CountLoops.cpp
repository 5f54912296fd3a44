//===- CountLoops.cpp - Finds the loops that become scf.for ---------------===//
//
// The common pipeline does far more with a counted loop than with a `while`: it
// knows the counter's range, and it puts several rounds in one circuit.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Counters.h"
#include "lib/Import/C/Ranges.h"
#include "lib/Import/C/Steps.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

namespace {

struct CountedLoop {
  Loop *loop;
  /// Follows its value, which may be a counter of an outer loop.
  WeakTrackingVH rounds;
  bool mayNotEnd;
  Counters counters;
};

} // namespace

static std::optional<CountedLoop> count(Loop *loop, Analyses &analyses,
                                        Program &program) {
  ScalarEvolution &evolution = analyses.evolution;
  BasicBlock *header = loop->getHeader();
  if (!loop->isLoopSimplifyForm() || loop->getExitingBlock() != header ||
      !isa<BranchInst>(header->getTerminator()))
    return std::nullopt;
  const SCEV *rounds = evolution.getBackedgeTakenCount(loop);
  if (!canExpand(rounds, loop, evolution))
    return std::nullopt;
  bool mayNotEnd = assumesAnEnd(loop, header, analyses);
  return CountedLoop{loop, expandCount(loop, header, evolution, program),
                     mayNotEnd};
}

static void rewrite(const CountedLoop &counted, Program &program) {
  Loop *loop = counted.loop;
  BasicBlock *header = loop->getHeader();
  auto *test = cast<BranchInst>(header->getTerminator());
  Builder builder(&header->front());
  builder.SetCurrentDebugLocation(test->getDebugLoc());
  PHINode *round = builder.CreatePHI(builder.getInt64Ty(), 2);
  for (BasicBlock *from : predecessors(header))
    round->addIncoming(loop->contains(from)
                           ? Builder(from->getTerminator())
                                 .CreateAdd(round, builder.getInt64(1))
                           : builder.getInt64(0),
                       from);

  replaceCounters(counted.counters, loop, round);
  if (counted.mayNotEnd) {
    bool leavesIfTrue = !loop->contains(test->getSuccessor(0));
    builder.SetInsertPoint(
        test->getSuccessor(!leavesIfTrue)->getFirstInsertionPt());
    builder.SetCurrentDebugLocation(test->getDebugLoc());
    Value *condition = test->getCondition();
    checkEnd(builder, leavesIfTrue ? condition : builder.CreateNot(condition),
             program);
  }
  builder.SetInsertPoint(test);
  test->setCondition(marker::create(
      builder, marker::kCounted, builder.getInt1Ty(), {round, counted.rounds}));
  if (!loop->contains(test->getSuccessor(0)))
    test->swapSuccessors();
}

/// A wrong --shape or --bind would otherwise give a wrong answer in silence.
static Error checkBounds(Loop *loop, Analyses &analyses,
                         const Program &program) {
  ScalarEvolution &evolution = analyses.evolution;
  const auto *rounds =
      dyn_cast<SCEVConstant>(evolution.getBackedgeTakenCount(loop));
  if (!rounds || rounds->isZero())
    return Error::success();
  for (BasicBlock *block : loop->blocks()) {
    for (Instruction &access : *block) {
      StringRef kind = marker::kindOf(&access);
      if (kind != marker::kLoad && kind != marker::kStore)
        continue;
      const View &view = getView(access, program);
      for (auto [number, axis] : enumerate(view.axes)) {
        const SCEVAddRecExpr *index =
            asCounter(evolution.getSCEV(access.getOperand(number + 1)), loop);
        if (!index || !isa<SCEVConstant>(index->getStart()))
          continue;
        auto valueOf = [](const SCEV *constant) {
          return cast<SCEVConstant>(constant)->getAPInt().sextOrTrunc(64);
        };
        APInt first = valueOf(index->getStart());
        APInt last = first + valueOf(index->getOperand(1)) *
                                 (rounds->getAPInt().zextOrTrunc(64) - 1);
        APInt worst = APIntOps::umax(first, last);
        if (worst.uge(axis.extent) &&
            analyses.dominators.dominates(block, loop->getLoopLatch()) &&
            alwaysRuns(*loop->getHeader()))
          return refuse(access, "this reaches element " +
                                    Twine(worst.getSExtValue()) + " of " +
                                    (view.variable.empty()
                                         ? "an array"
                                         : "'" + view.variable + "'") +
                                    ", which has " + Twine(axis.extent));
      }
    }
  }
  return Error::success();
}

Error c::countLoops(Function &function, Program &program) {
  Analyses analyses(function);
  ScalarEvolution &evolution = analyses.evolution;
  simplifyLoops(analyses);

  std::vector<CountedLoop> found;
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    if (std::optional<CountedLoop> counted = count(loop, analyses, program)) {
      if (Error error = checkBounds(loop, analyses, program))
        return error;
      found.push_back(std::move(*counted));
    }
  }
  // Only now, since counting an inner loop may add a phi to an outer one.
  for (CountedLoop &counted : found)
    counted.counters = findCounters(counted.loop, evolution);
  for (const CountedLoop &counted : found)
    rewrite(counted, program);
  return Error::success();
}

void c::limitCounts(Function &function, const Program &program) {
  Analyses analyses(function);
  Ranges ranges(function, analyses);
  for (CallInst *test : marker::collect(function, marker::kCounted)) {
    Use &rounds = test->getOperandUse(1);
    if (isa<Constant>(rounds))
      continue;
    APInt most = ranges.getRange(rounds, rounds).getUnsignedMax();
    // A public count needs no limit, and keeps its value under --unchecked.
    if (most.uge(analyses.evolution.getUnsignedRangeMax(
            analyses.evolution.getSCEV(rounds))) ||
        !looksSecret(rounds.get(), program))
      continue;
    Loop *loop = analyses.loops.getLoopFor(test->getParent());
    Builder builder(&loop->getLoopPreheader()->back());
    rounds = limitCount(builder, rounds, most);
  }
}
