//===- Counters.cpp - The counts and the counters of loops ----------------===//

#include "lib/Import/C/Counters.h"

#include "lib/Import/C/Checks.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// `scf.for` compares as signed, and a round may yet be added to a count.
constexpr uint64_t kMostRounds = uint64_t{1} << 62;

const SCEVAddRecExpr *c::asCounter(const SCEV *value, const Loop *loop) {
  const auto *counter = dyn_cast<SCEVAddRecExpr>(value);
  return counter && counter->getLoop() == loop && counter->isAffine() &&
                 isa<SCEVConstant>(counter->getOperand(1))
             ? counter
             : nullptr;
}

void c::simplifyLoops(Analyses &analyses) {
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

/// A count that is too large for `scf.for` is a negative length, as `n - 1` is
/// for a `size_t` of 0. The call fails, with no rounds run.
static Value *checkCount(Builder &builder, Value *count, const SCEV *most,
                         Program &program) {
  Value *limit = builder.getInt64(kMostRounds);
  const auto *known = dyn_cast<SCEVConstant>(most);
  if (!known || known->getAPInt().ugt(kMostRounds)) {
    Value *fits = builder.CreateICmpULE(count, limit);
    emitCheck(builder, program, fits, failure::kLoopBound,
              "the loop's length is out of range: it is more than 2^62");
    count = builder.CreateSelect(fits, count, builder.getInt64(0));
  }
  return builder.CreateBinaryIntrinsic(Intrinsic::umin, count, limit);
}

Value *c::expandCount(Loop *loop, BasicBlock *exiting,
                      ScalarEvolution &evolution, Program &program) {
  const SCEV *count = evolution.getExitCount(loop, exiting);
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
  auto last = program.lastRounds.find(loop->getHeader());
  if (last != program.lastRounds.end() && most.ugt(last->second))
    most = APInt(64, last->second);
  if (most.ult(INT64_MAX))
    return limitCount(builder, value, most);
  builder.SetCurrentDebugLocation(exiting->back().getDebugLoc());
  return checkCount(
      builder, value,
      evolution.getExitCount(loop, exiting, ScalarEvolution::ConstantMaximum),
      program);
}

Value *c::limitCount(Builder &builder, Value *count, const APInt &most) {
  if (isa<Constant>(count) || most.ugt(kMostProvedRounds))
    return count;
  return builder.CreateBinaryIntrinsic(Intrinsic::umin, count,
                                       builder.getInt(most.zext(64)));
}

bool c::assumesAnEnd(Loop *loop, BasicBlock *exiting, Analyses &analyses) {
  Function &function = *exiting->getParent();
  function.removeFnAttr(Attribute::WillReturn);
  ScalarEvolution wary(function, analyses.library, analyses.assumptions,
                       analyses.dominators, analyses.loops);
  bool isUnknown = isa<SCEVCouldNotCompute>(wary.getExitCount(loop, exiting));
  function.setWillReturn();
  return isUnknown;
}

void c::checkEnd(Builder &builder, Value *hasEnded, Program &program) {
  emitCheck(builder, program, hasEnded, failure::kLoopBound,
            "the loop never ends, since its counter misses its limit");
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

static bool readsSecret(SetVector<Value *> sources, const Program &program) {
  DenseSet<unsigned> columns;
  for (const Parameter &parameter : program.parameters)
    for (const Port &port : parameter.ports)
      if (parameter.isSecret)
        columns.insert(port.column);

  for (size_t i = 0; i < sources.size(); ++i) {
    auto *source = dyn_cast<Instruction>(sources[i]);
    if (!source)
      continue;
    if (marker::kindOf(source) == marker::kLoad &&
        columns.contains(getView(*source, program).column))
      return true;
    sources.insert_range(source->operand_values());
  }
  return false;
}

bool c::looksSecret(Value *value, const Program &program) {
  SetVector<Value *> sources;
  sources.insert(value);
  return readsSecret(std::move(sources), program);
}

bool c::looksSecret(const SCEV *count, const Program &program) {
  SetVector<Value *> sources;
  SCEVExprContains(count, [&](const SCEV *part) {
    if (const auto *unknown = dyn_cast<SCEVUnknown>(part))
      sources.insert(unknown->getValue());
    return false;
  });
  return readsSecret(std::move(sources), program);
}
