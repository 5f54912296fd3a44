//===- Resume.cpp - Makes the program go on after a failure ---------------===//
//
// As an exit, `if (secret) abort();` would put all that follows under a secret
// condition, and give its loop a secret exit. So the branch becomes a check on
// its condition. The exception is a failure that ends a loop's count, as in
// `for (i = 0; i < n; i++) if (x[i] == key) return i; abort();`. Going on with
// that loop would never end, so it is left by one of its other exits.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Checks.h"
#include "lib/Import/C/Counters.h"
#include "lib/Import/C/Steps.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

namespace {
/// How well an exit limits its loop, from worst to best.
enum class Limit : uint8_t { None, SecretCount, PublicTest, PublicCount };
} // namespace

/// Whether a block is as `isolateFailures` leaves it.
static bool isFailure(const BasicBlock *block) {
  return block->getSinglePredecessor() &&
         marker::kindOf(&block->front()) == marker::kCheck &&
         isa<UnreachableInst>(block->front().getNextNode());
}

static Limit rateExit(BasicBlock *exiting, Loop *loop, Analyses &analyses,
                      const Program &program) {
  if (!analyses.dominators.dominates(exiting, loop->getLoopLatch()))
    return Limit::None;
  const SCEV *count = analyses.evolution.getExitCount(loop, exiting);
  if (!isa<SCEVCouldNotCompute>(count))
    return looksSecret(count, program) ? Limit::SecretCount
                                       : Limit::PublicCount;
  return looksSecret(exiting->back().getOperand(0), program)
             ? Limit::None
             : Limit::PublicTest;
}

/// Whether a failure that leaves from `exiting` may be what ends its loop.
static bool endsLoop(BasicBlock *exiting, Loop *loop, Analyses &analyses,
                     const Program &program) {
  BasicBlock *header = loop->getHeader();
  Limit byHeader = Limit::None;
  if (any_of(successors(header), [&](BasicBlock *next) {
        return !loop->contains(next) && !isFailure(next);
      }))
    byHeader = rateExit(header, loop, analyses, program);
  return byHeader != Limit::PublicCount &&
         byHeader < rateExit(exiting, loop, analyses, program);
}

/// The nearest block outside a loop from which the program goes on, or null.
static BasicBlock *findOtherExit(Loop *loop, const LoopInfo &loops) {
  SmallVector<BasicBlock *> exits;
  loop->getUniqueExitBlocks(exits);
  erase_if(exits, isFailure);
  if (exits.empty())
    return nullptr;
  return *max_element(exits, [&](BasicBlock *lhs, BasicBlock *rhs) {
    return loops.getLoopDepth(lhs) < loops.getLoopDepth(rhs);
  });
}

/// Every value that outlives the loop must pass through a phi of an exit.
static void leaveBy(BasicBlock *exit, BasicBlock *failed,
                    const DominatorTree &dominators) {
  for (PHINode &phi : exit->phis()) {
    Value *value = phi.getIncomingValue(0);
    phi.addIncoming(dominators.dominates(value, &failed->back())
                        ? value
                        : Constant::getNullValue(phi.getType()),
                    failed);
  }
  Builder(&failed->back()).CreateBr(exit);
  failed->back().eraseFromParent();
}

/// Tests runs of labels as ranges, so that a switch which covers all the values
/// of its operand can be seen to.
static Value *emitIsListed(Builder &builder, SwitchInst &choice) {
  SmallVector<APInt> labels;
  for (const auto &each : choice.cases())
    labels.push_back(each.getCaseValue()->getValue());
  sort(labels, [](const APInt &lhs, const APInt &rhs) { return lhs.slt(rhs); });
  Value *isListed = builder.getFalse();
  for (size_t first = 0, last = 0; first < labels.size(); first = ++last) {
    while (last + 1 < labels.size() && labels[last + 1] == labels[last] + 1)
      ++last;
    Value *place =
        builder.CreateSub(choice.getCondition(), builder.getInt(labels[first]));
    isListed = builder.CreateOr(
        builder.CreateICmpULE(place,
                              builder.getInt(labels[last] - labels[first])),
        isListed);
  }
  return isListed;
}

/// Removes the edge to `failed`, and returns the condition that it would not
/// have been taken; or null, if the branch has nowhere else to go.
static Value *removeEdge(Instruction &branch, BasicBlock *failed) {
  if (branch.getNumSuccessors() < 2)
    return nullptr;
  Builder builder(&branch);
  if (auto *fork = dyn_cast<BranchInst>(&branch)) {
    bool failsIfTrue = fork->getSuccessor(0) == failed;
    Value *condition = fork->getCondition();
    if (failsIfTrue)
      condition = builder.CreateNot(condition);
    builder.CreateBr(fork->getSuccessor(failsIfTrue));
    fork->eraseFromParent();
    return condition;
  }
  auto &choice = cast<SwitchInst>(branch);
  if (ConstantInt *label = choice.findCaseDest(failed)) {
    choice.removeCase(choice.findCaseValue(label));
    return builder.CreateICmpNE(choice.getCondition(), label);
  }
  Value *isListed = emitIsListed(builder, choice);
  choice.setDefaultDest(choice.case_begin()->getCaseSuccessor());
  choice.removeCase(choice.case_begin());
  return isListed;
}

static void replaceWithCheck(BasicBlock *failed) {
  BasicBlock *from = failed->getSinglePredecessor();
  Value *condition = removeEdge(from->back(), failed);
  if (!condition)
    return;
  Instruction &check = failed->front();
  check.setOperand(0, condition);
  check.moveBefore(from->back().getIterator());
  failed->eraseFromParent();
}

/// What is left of the failures, from which no path returns, ends the call.
static void joinExits(Function &function) {
  BasicBlock *exit = BasicBlock::Create(function.getContext(), "", &function);
  for (Instruction *last : collect<Instruction>(function)) {
    if (!isa<ReturnInst, UnreachableInst>(last))
      continue;
    Builder(last).CreateBr(exit);
    last->eraseFromParent();
  }
  Builder(exit).CreateRetVoid();
}

/// Sends on the failures that end a loop, and returns the others.
static SmallVector<BasicBlock *> resumeAfterLoops(Function &function,
                                                  const Program &program) {
  Analyses analyses(function);
  simplifyLoops(analyses);
  DenseMap<Loop *, BasicBlock *> otherExits;
  for (Loop *loop : analyses.loops.getLoopsInPreorder())
    otherExits[loop] = findOtherExit(loop, analyses.loops);

  SmallVector<BasicBlock *> others;
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> leaving;
  for (BasicBlock *failed :
       make_filter_range(make_pointer_range(function), isFailure)) {
    BasicBlock *from = failed->getSinglePredecessor();
    Loop *loop = analyses.loops.getLoopFor(from);
    if (loop && !otherExits.at(loop))
      continue;
    if (loop && endsLoop(from, loop, analyses, program))
      leaving.emplace_back(otherExits.at(loop), failed);
    else
      others.push_back(failed);
  }
  if (!leaving.empty())
    for (Loop *loop : analyses.loops)
      formLCSSARecursively(*loop, analyses.dominators, &analyses.loops,
                           nullptr);
  for (auto [exit, failed] : leaving)
    leaveBy(exit, failed, analyses.dominators);
  return others;
}

void c::resumeAfterFailures(Function &function, const Program &program) {
  isolateFailures(function);
  if (!collect<UnreachableInst>(function).empty())
    for_each(resumeAfterLoops(function, program), replaceWithCheck);
  joinExits(function);
}
