//===- LimitLoops.cpp - Gives loops the limits that are stated or proved --===//
//
// A loop that a secret ends runs a fixed number of rounds. The common pipeline
// finds that number in a counter, so a limit becomes one.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Checks.h"
#include "lib/Import/C/Counters.h"
#include "lib/Import/C/RoundBound.h"
#include "lib/Import/C/Secrecy.h"
#include "lib/Import/C/Steps.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// What `SCYTALE_MAX_ITER` leaves on a loop.
constexpr StringLiteral kMark = "llvm.loop.pipeline.initiationinterval";

/// Whether the round's number, from 0, is less than `limit`.
static Value *emitHasRoom(Builder &builder, Loop *loop, uint64_t limit) {
  BasicBlock *header = loop->getHeader();
  PHINode *round =
      PHINode::Create(builder.getInt64Ty(), 2, "", header->begin());
  for (BasicBlock *from : predecessors(header))
    round->addIncoming(loop->contains(from)
                           ? Builder(from->getTerminator())
                                 .CreateAdd(round, builder.getInt64(1))
                           : builder.getInt64(0),
                       from);
  return builder.CreateICmpULT(round, builder.getInt64(limit));
}

/// Clang gives the branch on a loop's own condition the place of its keyword. A
/// `do` loop, or one with no condition, starts with its body.
static BasicBlock *findBody(Loop *loop, const DebugLoc &keyword) {
  for (BasicBlock *block : loop->blocks()) {
    auto *test = dyn_cast<BranchInst>(block->getTerminator());
    if (test && test->getDebugLoc() == keyword && loop->isLoopExiting(block) &&
        !loop->isLoopLatch(block) && loop->contains(test->getSuccessor(0)))
      return test->getSuccessor(0);
  }
  return loop->getHeader();
}

void c::applyLoopMarks(Function &function, Program &program) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  struct Marked {
    Instruction *hasRoom;
    uint64_t limit;
  };
  SmallVector<Marked> marked;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    std::optional<int> limit = getOptionalIntLoopAttribute(loop, kMark);
    if (!limit)
      continue;
    DebugLoc keyword = loop->getStartLoc();
    Builder builder(&*findBody(loop, keyword)->getFirstNonPHIIt());
    builder.SetCurrentDebugLocation(keyword);
    marked.push_back({cast<Instruction>(emitHasRoom(builder, loop, *limit)),
                      static_cast<uint64_t>(*limit)});
  }
  for (auto [hasRoom, limit] : marked) {
    Builder builder(SplitBlockAndInsertIfElse(
        hasRoom, std::next(hasRoom->getIterator()), /*Unreachable=*/true));
    builder.SetCurrentDebugLocation(hasRoom->getDebugLoc());
    emitCheck(builder, program, builder.getFalse(), failure::kLoopBound,
              "the loop needs more than " + std::to_string(limit) +
                  (limit == 1 ? " round" : " rounds"));
  }
}

namespace {
enum class Count : uint8_t { None, Secret, Public };
} // namespace

/// The best of the counts that scalar evolution finds for a loop's exits.
static Count findCount(Loop *loop, ScalarEvolution &evolution,
                       const Secrecy &secrecy) {
  auto isSecret = [&](const SCEV *part) {
    if (const auto *counter = dyn_cast<SCEVAddRecExpr>(part))
      return !counter->getLoop()->contains(loop) &&
             secrecy.hasSecretExit(counter->getLoop());
    const auto *unknown = dyn_cast<SCEVUnknown>(part);
    return unknown && secrecy.isSecret(unknown->getValue(), loop->getHeader());
  };
  SmallVector<BasicBlock *> exiting;
  loop->getExitingBlocks(exiting);
  Count best = Count::None;
  for (BasicBlock *block : exiting) {
    const SCEV *count = evolution.getExitCount(loop, block);
    if (canExpand(count, loop, evolution))
      best = std::max(best, SCEVExprContains(count, isSecret) ? Count::Secret
                                                              : Count::Public);
  }
  return best;
}

/// Adds an exit that is never taken, but that shows the bound.
static void addExit(Loop *loop, const RoundBound &bound, Analyses &analyses) {
  SmallVector<BasicBlock *> exits;
  loop->getExitBlocks(exits);
  if (bound.gate)
    erase_if(exits, [&](BasicBlock *exit) {
      return !is_contained(successors(bound.gate), exit);
    });
  BasicBlock *exit = *max_element(exits, [&](BasicBlock *lhs, BasicBlock *rhs) {
    return analyses.loops.getLoopDepth(lhs) < analyses.loops.getLoopDepth(rhs);
  });

  BasicBlock *block = bound.gate ? bound.gate : loop->getHeader();
  BasicBlock *rest = SplitBlock(block,
                                bound.gate ? block->back().getIterator()
                                           : block->getFirstNonPHIIt(),
                                &analyses.dominators, &analyses.loops);
  for (PHINode &phi : exit->phis())
    phi.addIncoming(bound.gate ? phi.getIncomingValueForBlock(rest)
                               : Constant::getNullValue(phi.getType()),
                    block);
  Builder builder(&block->back());
  Value *hasRoom = emitHasRoom(builder, loop, bound.round);
  builder.CreateCondBr(hasRoom, rest, exit);
  block->back().eraseFromParent();
  analyses.dominators.insertEdge(block, exit);
}

void c::limitLoops(Function &function, Program &program) {
  Analyses analyses(function);
  simplifyLoops(analyses);
  Secrecy secrecy(function, analyses.loops, program);
  PathContext context(function, analyses);
  SmallVector<std::pair<Loop *, RoundBound>> uncounted;
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    if (!secrecy.hasSecretExit(loop) || !loop->isLoopSimplifyForm())
      continue;
    Count count = findCount(loop, analyses.evolution, secrecy);
    if (count == Count::Public)
      continue;
    std::optional<RoundBound> bound =
        proveBound(loop, context, kMostProvedRounds);
    if (bound && count == Count::Secret)
      program.lastRounds[loop->getHeader()] = bound->round;
    else if (bound)
      uncounted.emplace_back(loop, *bound);
  }
  for (auto [loop, bound] : uncounted) {
    // Every value that outlives the loop must pass through a phi of an exit.
    if (!bound.gate)
      formLCSSARecursively(*loop, analyses.dominators, &analyses.loops,
                           nullptr);
    addExit(loop, bound, analyses);
  }
}
