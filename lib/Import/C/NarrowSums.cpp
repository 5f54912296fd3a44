//===- NarrowSums.cpp - Warns of a sum that wraps and is then widened -----===//
//
// Checksums and hashes wrap on purpose, and C promotes them at every use. So
// this looks only for plain sums, in a loop or written out, after which the
// total, or a quotient of it, is stored in a wider type.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Counters.h"
#include "lib/Import/C/Ranges.h"
#include "lib/Import/C/Steps.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

using Parts = SmallSetVector<Instruction *, 8>;

/// A value is followed back through this many instructions, and no further.
constexpr size_t kMostSources = 64;
/// The bits in a count of rounds.
constexpr unsigned kRoundsWidth = 64;

/// The store that a widened value reaches, as it is or divided; or null.
static Instruction *findStore(Instruction *widened) {
  Parts copies;
  copies.insert(widened);
  for (size_t i = 0; i < copies.size(); ++i) {
    for (Use &use : copies[i]->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      StringRef kind = marker::kindOf(user);
      if (kind == marker::kStore &&
          use.getOperandNo() + 1 == cast<CallInst>(user)->arg_size())
        return user;
      StringRef op = kind.empty() ? user->getOpcodeName() : kind;
      if (isa<PHINode, ZExtInst, SExtInst>(user) ||
          ((op == "udiv" || op == "sdiv") && use.getOperandNo() == 0))
        copies.insert(user);
    }
  }
  return nullptr;
}

/// The instructions that `value` is computed from, through those that pass a
/// test. Gives up on a long search, with what it has.
static Parts findSources(Value *value, function_ref<bool(Instruction *)> test) {
  Parts sources;
  auto add = [&](Value *operand) {
    auto *source = dyn_cast<Instruction>(operand);
    if (source && test(source))
      sources.insert(source);
  };
  add(value);
  for (size_t i = 0; i < std::min(sources.size(), kMostSources); ++i)
    for_each(sources[i]->operand_values(), add);
  return sources;
}

/// Whether this carries more than a counter from round to round.
static bool isCarried(Instruction *value, Analyses &analyses) {
  return isa<PHINode>(value) &&
         analyses.loops.isLoopHeader(value->getParent()) &&
         !isa<SCEVAddRecExpr>(analyses.evolution.getSCEV(value));
}

/// The phis and adds that a running total passes through; or nothing if it is
/// no plain sum, as when a hash is multiplied in each round.
static Parts findRunningTotal(Value *total, Analyses &analyses) {
  auto findAddends = [](Value *value) {
    return findSources(value, [](Instruction *source) {
      return isa<PHINode>(source) || source->getOpcode() == Instruction::Add;
    });
  };
  Parts parts = findAddends(total);
  parts.remove_if([&](Instruction *part) {
    return none_of(findAddends(part), [&](Instruction *source) {
      return isCarried(source, analyses);
    });
  });
  auto isPart = [&](Value *value) { return is_contained(parts, value); };
  for (Instruction *part : parts)
    for (Value *term : part->operands())
      if (!isPart(term) &&
          any_of(findSources(term, [](Instruction *) { return true; }), isPart))
        return {};
  return parts;
}

/// The most rounds of a loop that reach `at`, as its counters and the checks on
/// them say. With no counter, the fewest that make a sum.
static APInt estimateRounds(Loop *loop, const Use &at, Analyses &analyses,
                            Ranges &ranges) {
  std::optional<APInt> most;
  for (auto [counter, step] : findCounters(loop, analyses.evolution)) {
    ConstantRange range = ranges.getRange(counter, at);
    if (range.isFullSet() || range.isEmptySet() ||
        range.getBitWidth() > kRoundsWidth)
      continue;
    APInt distance = range.getUpper() - range.getLower() - 1;
    APInt rounds = distance.udiv(step->getValue().abs()).zext(kRoundsWidth) + 1;
    most = APIntOps::umin(rounds, most.value_or(rounds));
  }
  return most.value_or(APInt(kRoundsWidth, 2));
}

/// Whether a sum of several variables, with no loop, can wrap.
static bool canWrapAtOnce(CastInst &widening, Ranges &ranges) {
  auto isAdd = [](Instruction *op) {
    return op->getOpcode() == Instruction::Add;
  };
  Parts adds = findSources(widening.getOperand(0), isAdd);
  unsigned width = widening.getSrcTy()->getIntegerBitWidth();
  auto widen = [&](const ConstantRange &range) {
    return range.castOp(widening.getOpcode(), width + kRoundsWidth);
  };
  ConstantRange total(APInt::getZero(width + kRoundsWidth));
  unsigned numVariables = 0;
  for (Instruction *add : adds) {
    for (Use &term : add->operands()) {
      // These are the steps of a hash.
      if (is_contained({Instruction::Mul, Instruction::Shl, Instruction::Xor},
                       Operator::getOpcode(term)))
        return false;
      if (is_contained(adds, term.get()))
        continue;
      numVariables += !isa<Constant>(term);
      total = total.add(widen(ranges.getRange(term, term)));
    }
  }
  return numVariables > 1 &&
         !widen(ConstantRange::getFull(width)).contains(total);
}

static bool canWrapInLoop(CastInst &widening, Analyses &analyses,
                          Ranges &ranges) {
  Parts parts = findRunningTotal(widening.getOperand(0), analyses);
  bool isSigned = isa<SExtInst>(widening);
  unsigned width = widening.getSrcTy()->getIntegerBitWidth();
  unsigned wide = width + kRoundsWidth;
  SmallPtrSet<Loop *, 4> carriers;
  for (Instruction *part : parts)
    if (isCarried(part, analyses))
      carriers.insert(analyses.loops.getLoopFor(part->getParent()));

  // The branches of an `if` exclude each other, so only the largest term
  // counts.
  APInt limit =
      (isSigned ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width))
          .zext(wide);
  for (Instruction *part : parts) {
    for (Use &term : part->operands()) {
      auto *inner = dyn_cast<Instruction>(term.get());
      auto *constant = dyn_cast<ConstantInt>(term.get());
      // Adding a negative constant is how a decrement looks.
      if (isa<PHINode>(part) || (inner && parts.contains(inner)) ||
          (constant && constant->isNegative()))
        continue;
      ConstantRange range = ranges.getRange(term, term);
      if (range.isEmptySet() || (isSigned && range.isAllNegative()))
        continue;
      APInt total =
          (isSigned ? range.getSignedMax() : range.getUnsignedMax()).zext(wide);
      for (Loop *loop : carriers)
        if (loop->contains(part))
          total = total.umul_sat(
              estimateRounds(loop, term, analyses, ranges).zext(wide));
      if (total.ugt(limit))
        return true;
    }
  }
  return false;
}

void c::warnOfNarrowSums(Function &function, Program &program) {
  Analyses analyses(function);
  Ranges ranges(function, analyses);
  for (CastInst *widening : collect<CastInst>(function)) {
    if (!isa<ZExtInst, SExtInst>(widening) ||
        !isa<PHINode, BinaryOperator>(widening->getOperand(0)))
      continue;
    Instruction *store = findStore(widening);
    if (!store || !(canWrapAtOnce(*widening, ranges) ||
                    canWrapInLoop(*widening, analyses, ranges)))
      continue;
    Type *stored = cast<CallInst>(store)->arg_end()[-1]->getType();
    program.warnings.push_back(
        {Place::of(*widening),
         ("this sum can wrap in " +
          Twine(widening->getSrcTy()->getIntegerBitWidth()) +
          " bits before it is widened to " +
          Twine(stored->getIntegerBitWidth()) +
          "; accumulate it in the wider type, or mask it here if it is meant "
          "to wrap")
             .str()});
  }
}
