//===- Implication.cpp - Proves a condition from value ranges -------------===//

#include "lib/Transforms/Frontend/Symbolic/Implication.h"

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include "llvm/IR/InstrTypes.h"

using namespace scytale;
using namespace scytale::frontend;
using llvm::CmpInst;

/// How many ops deep a fact or a claim is taken apart.
constexpr unsigned kDeepest = 10;
/// How many selects deep their conditions are assumed. A clamp has two.
constexpr unsigned kDeepestSelects = 2;

namespace {

/// Facts narrow the ranges of their operands, and those the range of a claim.
class NarrowedRanges {
public:
  void assume(const Term *term, const ConstantRange &range, unsigned depth = 0);
  ConstantRange infer(const Term *term, unsigned depth = 0);
  bool isContradictory() const { return contradictory; }

private:
  ConstantRange lookup(const Term *term) const {
    auto found = assumed.find(term);
    return found == assumed.end() ? term->range : found->second;
  }
  ConstantRange inferSide(const Term *select, bool taken, unsigned depth);
  void assumeOfCast(const Term *cast, const ConstantRange &range,
                    unsigned depth);
  void assumeOfComparison(const Term *comparison, bool holds, unsigned depth);

  llvm::SmallDenseMap<const Term *, ConstantRange, 16> assumed, inferred;
  unsigned numSelects = 0;
  bool contradictory = false;
};

} // namespace

void NarrowedRanges::assumeOfCast(const Term *cast, const ConstantRange &range,
                                  unsigned depth) {
  const Term *source = cast->operands[0];
  if (cast->kind != Kind::Truncate)
    assume(source, range.truncate(source->width), depth);
  else if (lookup(source).getActiveBits() <= cast->width)
    assume(source, range.zeroExtend(source->width), depth);
  else if (lookup(source).getMinSignedBits() <= cast->width)
    assume(source, range.signExtend(source->width), depth);
}

void NarrowedRanges::assumeOfComparison(const Term *comparison, bool holds,
                                        unsigned depth) {
  CmpInst::Predicate predicate = CmpInst::ICMP_EQ;
  if (comparison->kind != Kind::Equal)
    predicate =
        comparison->kind == Kind::LessU ? CmpInst::ICMP_ULT : CmpInst::ICMP_SLT;
  if (!holds)
    predicate = CmpInst::getInversePredicate(predicate);
  const Term *lhs = comparison->operands[0];
  const Term *rhs = comparison->operands[1];
  assume(lhs, ConstantRange::makeAllowedICmpRegion(predicate, lookup(rhs)),
         depth);
  assume(rhs,
         ConstantRange::makeAllowedICmpRegion(
             CmpInst::getSwappedPredicate(predicate), lookup(lhs)),
         depth);
}

void NarrowedRanges::assume(const Term *term, const ConstantRange &range,
                            unsigned depth) {
  ConstantRange narrowed = lookup(term).intersectWith(range);
  contradictory |= narrowed.isEmptySet();
  if (contradictory || narrowed == lookup(term))
    return;
  assumed.insert_or_assign(term, narrowed);
  if (depth++ == kDeepest)
    return;

  ArrayRef<Term *> operands = term->operands;
  if (isCast(term->kind)) {
    assumeOfCast(term, narrowed, depth);
  } else if (isBinary(term->kind) && term->kind >= Kind::Equal) {
    assumeOfComparison(term, narrowed.getLower().isOne(), depth);
  } else if (term->kind == Kind::Xor && operands[1]->isAllOnes()) {
    assume(operands[0], narrowed.binaryNot(), depth);
  } else if (term->kind == Kind::Add && operands[1]->isConstant()) {
    assume(operands[0], narrowed.subtract(operands[1]->getValue()), depth);
  } else if (term->width == 1 &&
             term->kind ==
                 (narrowed.getLower().isOne() ? Kind::And : Kind::Or)) {
    assume(operands[0], narrowed, depth);
    assume(operands[1], narrowed, depth);
  }
}

/// The range of one side of a select, where the select takes that side.
ConstantRange NarrowedRanges::inferSide(const Term *select, bool taken,
                                        unsigned depth) {
  const Term *condition = select->operands[0];
  const Term *side = select->operands[taken ? 1 : 2];
  ConstantRange none = ConstantRange::getEmpty(select->width);
  if (!infer(condition, depth + 1).contains(APInt(1, taken)))
    return none;
  if (numSelects == kDeepestSelects)
    return infer(side, depth + 1);
  NarrowedRanges inside;
  inside.assumed = assumed;
  inside.numSelects = numSelects + 1;
  inside.assume(condition, APInt(1, taken));
  ConstantRange range = inside.infer(side, depth + 1);
  return inside.contradictory ? none : range;
}

ConstantRange NarrowedRanges::infer(const Term *term, unsigned depth) {
  if (auto found = inferred.find(term); found != inferred.end())
    return found->second;
  ConstantRange range = lookup(term);
  if (depth == kDeepest || term->isArray())
    return range;
  auto operand = [&](unsigned number) {
    return infer(term->operands[number], depth + 1);
  };
  if (isBinary(term->kind)) {
    range = range.intersectWith(
        inferBinaryRange(term->kind, operand(0), operand(1)));
  } else if (isCast(term->kind)) {
    range = range.intersectWith(
        inferCastRange(term->kind, operand(0), term->width));
  } else if (term->kind == Kind::Select) {
    range = range.intersectWith(
        inferSide(term, true, depth).unionWith(inferSide(term, false, depth)));
  }
  contradictory |= range.isEmptySet();
  inferred.try_emplace(term, range);
  return range;
}

bool frontend::implies(ArrayRef<Fact> facts, Fact claim) {
  auto exactly = [](Fact fact) {
    return ConstantRange(APInt(fact.term->width, fact.value));
  };
  NarrowedRanges ranges;
  // The second time, `i < n` gains from a later `n < 8`.
  for (int pass = 0; pass < 2; ++pass)
    for (Fact fact : facts)
      ranges.assume(fact.term, exactly(fact));
  return ranges.infer(claim.term) == exactly(claim) || ranges.isContradictory();
}

ConstantRange frontend::inferSelectRange(const Term *select) {
  return NarrowedRanges().infer(select, kDeepest / 2);
}
