//===- CountLoops.cpp - Finds the loops that become scf.for ---------------===//
//
// The common pipeline does far more with a counted loop than with a `while`: it
// knows the counter's range, and it puts several rounds in one circuit.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Counters.h"
#include "lib/Import/C/Steps.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

namespace {

struct CountedLoop {
  Loop *loop;
  /// Follows its value, which may be a counter of an outer loop.
  WeakTrackingVH rounds;
  Counters counters;
};

} // namespace

static const SCEVAddRecExpr *asCounter(const SCEV *value, const Loop *loop) {
  const auto *counter = dyn_cast<SCEVAddRecExpr>(value);
  return counter && counter->getLoop() == loop && counter->isAffine() &&
                 isa<SCEVConstant>(counter->getOperand(1))
             ? counter
             : nullptr;
}

void c::simplifyLoops(Function &function, Analyses &analyses) {
  // C lets a compiler assume that most loops end. `i <= n` needs it.
  function.setWillReturn();
  // LLVM would take the edge of a `continue` for that of an inner loop.
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> latches;
    loop->getLoopLatches(latches);
    SetVector<BasicBlock *> distinct(latches.begin(), latches.end());
    if (latches.size() > 1)
      SplitBlockPredecessors(loop->getHeader(), distinct.getArrayRef(), "",
                             &analyses.dominators, &analyses.loops);
  }
  for (Loop *loop : to_vector(analyses.loops))
    simplifyLoop(loop, &analyses.dominators, &analyses.loops,
                 &analyses.evolution, &analyses.assumptions, nullptr,
                 /*PreserveLCSSA=*/false);
}

bool c::canExpand(const SCEV *count, Loop *loop, ScalarEvolution &evolution) {
  return !isa<SCEVCouldNotCompute>(count) &&
         count->getType()->getIntegerBitWidth() <= 64 &&
         SCEVExpander(evolution, evolution.getDataLayout(), "")
             .isSafeToExpandAt(count, &loop->getLoopPreheader()->back());
}

Value *c::expandCount(const SCEV *count, Loop *loop,
                      ScalarEvolution &evolution) {
  SCEVExpander expander(evolution, evolution.getDataLayout(), "rounds",
                        /*PreserveLCSSA=*/false);
  expander.disableCanonicalMode();
  Instruction *before = &loop->getLoopPreheader()->back();
  Builder builder(before);
  Value *value = builder.CreateZExt(
      expander.expandCodeFor(count, count->getType(), before),
      builder.getInt64Ty());
  // An earlier `if (n > 8) n = 8;` is what bounds a secret count.
  APInt most =
      evolution.getUnsignedRangeMax(evolution.applyLoopGuards(count, loop));
  if (isa<Constant>(value) || most.uge(UINT8_MAX))
    return value;
  return builder.CreateBinaryIntrinsic(Intrinsic::umin, value,
                                       builder.getInt(most.zext(64)));
}

Counters c::findCounters(Loop *loop, ScalarEvolution &evolution) {
  Counters counters;
  for (PHINode &phi : loop->getHeader()->phis())
    if (const auto *counter = asCounter(evolution.getSCEV(&phi), loop))
      counters.emplace_back(
          &phi, cast<SCEVConstant>(counter->getOperand(1))->getValue());
  return counters;
}

void c::replaceCounters(const Counters &counters, Loop *loop, Value *round) {
  Builder builder(&*loop->getHeader()->getFirstInsertionPt());
  for (auto [phi, step] : counters) {
    Value *start = phi->getIncomingValueForBlock(loop->getLoopPreheader());
    Value *moved = builder.CreateMul(
        builder.CreateZExtOrTrunc(round, phi->getType()), step);
    replace(phi, builder.CreateAdd(start, moved));
  }
}

const View &c::getView(const Instruction &access, const Program &program) {
  return program.views[cast<ConstantInt>(access.getOperand(0))->getZExtValue()];
}

static std::optional<CountedLoop> count(Loop *loop,
                                        ScalarEvolution &evolution) {
  BasicBlock *header = loop->getHeader();
  if (!loop->isLoopSimplifyForm() || loop->getExitingBlock() != header ||
      !isa<BranchInst>(header->getTerminator()))
    return std::nullopt;
  const SCEV *rounds = evolution.getBackedgeTakenCount(loop);
  if (!canExpand(rounds, loop, evolution))
    return std::nullopt;
  return CountedLoop{loop, expandCount(rounds, loop, evolution)};
}

static void rewrite(const CountedLoop &counted) {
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

Error c::countLoops(Function &function, const Program &program) {
  Analyses analyses(function);
  ScalarEvolution &evolution = analyses.evolution;
  simplifyLoops(function, analyses);

  std::vector<CountedLoop> found;
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    if (std::optional<CountedLoop> counted = count(loop, evolution)) {
      if (Error error = checkBounds(loop, analyses, program))
        return error;
      found.push_back(std::move(*counted));
    }
  }
  // Only now, since counting an inner loop may add a phi to an outer one.
  for (CountedLoop &counted : found)
    counted.counters = findCounters(counted.loop, evolution);
  for_each(found, rewrite);
  return Error::success();
}
