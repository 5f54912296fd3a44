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
  /// Of a secret count, whatever the checks in the loop say; or 0.
  uint64_t most = 0;
};

} // namespace

/// A proved limit may rest on a check that fails in one of the first rounds.
static uint64_t findSureLimit(Loop *loop, const SCEV *rounds,
                              ScalarEvolution &evolution,
                              const Program &program) {
  uint64_t proved = program.lastRounds.lookup(loop->getHeader());
  uint64_t plain =
      evolution.getUnsignedRangeMax(evolution.applyLoopGuards(rounds, loop))
          .getLimitedValue();
  if (plain <= proved)
    return plain;
  for (BasicBlock *block : loop->blocks())
    for (Instruction &instruction : *block)
      if (marker::kindOf(&instruction) == marker::kCheck)
        return 0;
  return proved;
}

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
  return CountedLoop{loop,
                     expandCount(loop, header, evolution, program),
                     mayNotEnd,
                     {},
                     findSureLimit(loop, rounds, evolution, program)};
}

/// The constant at which a counter ends, if the loop runs at all; or null.
static Constant *findEnd(PHINode *counter, ConstantInt *step, Loop *loop) {
  auto *fork = cast<BranchInst>(loop->getHeader()->getTerminator());
  auto *test = dyn_cast<ICmpInst>(fork->getCondition());
  auto *limit = test ? dyn_cast<ConstantInt>(test->getOperand(1)) : nullptr;
  if (!limit || test->getOperand(0) != counter)
    return nullptr;
  CmpInst::Predicate stays = loop->contains(fork->getSuccessor(0))
                                 ? test->getPredicate()
                                 : test->getInversePredicate();
  if (stays == CmpInst::ICMP_NE)
    return limit;
  bool rises = ICmpInst::isLT(stays) || ICmpInst::isLE(stays);
  if (stays == CmpInst::ICMP_EQ ||
      !(rises ? step->isOne() : step->isMinusOne()))
    return nullptr;
  return CmpInst::isStrictPredicate(stays) ? limit
                                           : ConstantExpr::getAdd(limit, step);
}

static void rewrite(const CountedLoop &counted, Program &program) {
  Loop *loop = counted.loop;
  BasicBlock *header = loop->getHeader();
  auto *test = cast<BranchInst>(header->getTerminator());
  Builder builder(&header->front());
  builder.SetCurrentDebugLocation(test->getDebugLoc());
  PHINode *round = builder.CreatePHI(builder.getInt64Ty(), 2);

  // A counter that goes from a secret to a constant is public if the rounds are
  // numbered so that the last is always the same. Any other would turn secret.
  auto [phi, step] = counted.counters.size() == 1 ? counted.counters.front()
                                                  : Counters::value_type();
  Constant *last =
      phi && counted.most != 0 ? findEnd(phi, step, loop) : nullptr;
  Value *first = builder.getInt64(0), *end = counted.rounds;
  if (last) {
    end = builder.getInt64(counted.most);
    first = Builder(&loop->getLoopPreheader()->back())
                .CreateSub(end, counted.rounds);
  }
  for (BasicBlock *from : predecessors(header))
    round->addIncoming(loop->contains(from)
                           ? Builder(from->getTerminator())
                                 .CreateAdd(round, builder.getInt64(1))
                           : first,
                       from);

  if (last) {
    builder.SetInsertPoint(header->getFirstInsertionPt());
    auto move = [&](Value *from, Value *rounds) {
      Value *times = builder.CreateSExtOrTrunc(rounds, phi->getType());
      return builder.CreateAdd(from, builder.CreateMul(times, step));
    };
    Value *inside = move(last, builder.CreateSub(round, end));
    Value *after = move(phi->getIncomingValueForBlock(loop->getLoopPreheader()),
                        counted.rounds);
    replace(phi, builder.CreateSelect(builder.CreateICmpULT(round, end), inside,
                                      after));
  } else {
    replaceCounters(counted.counters, loop, round);
  }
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
  test->setCondition(
      marker::create(builder, marker::kCounted, builder.getInt1Ty(),
                     {round, end, builder.getInt64(last ? counted.most : 0)}));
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
    APInt plain = analyses.evolution.getUnsignedRangeMax(
        analyses.evolution.getSCEV(rounds));
    Loop *loop = analyses.loops.getLoopFor(test->getParent());
    Builder builder(&loop->getLoopPreheader()->back());
    // A public count needs no limit, and keeps its value under --unchecked.
    if (most.ult(plain) && looksSecret(rounds.get(), program))
      rounds = limitCount(builder, rounds, most);
    if (most.ule(kMostProvedRounds + 1))
      test->setOperand(2, builder.getInt(most));
  }
}
