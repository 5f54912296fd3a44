//===- Ranges.cpp - What the branches and checks on a path imply ----------===//

#include "lib/Import/C/Ranges.h"

#include "lib/Import/C/Steps.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace scytale;
using namespace scytale::c;

/// One question looks this many ops back, and at this many values in all. More
/// would prove a few more checks, and take longer on each that can fail.
constexpr unsigned kDeepest = 8, kMostValues = 128;
/// Only so many of the comparisons on one value count, which keeps time linear.
constexpr unsigned kMostFacts = 256;

Ranges::Ranges(Function &function, Analyses &analyses) : analyses(analyses) {
  for (BasicBlock &block : function) {
    for (Instruction &instruction : block)
      if (marker::kindOf(&instruction) == marker::kCheck)
        addFacts(instruction.getOperand(0), true,
                 {{}, nullptr, &instruction, {nullptr, nullptr}});
    auto *fork = dyn_cast<BranchInst>(block.getTerminator());
    if (fork && fork->isConditional())
      for (bool outcome : {true, false})
        addFacts(
            fork->getCondition(), outcome,
            {{}, nullptr, nullptr, {&block, fork->getSuccessor(!outcome)}});
  }
}

void Ranges::addFacts(Value *condition, bool outcome, Fact fact) {
  Value *lhs = nullptr, *rhs = nullptr;
  if (match(condition, m_Not(m_Value(lhs))))
    return addFacts(lhs, !outcome, fact);
  if (outcome ? match(condition, m_And(m_Value(lhs), m_Value(rhs)))
              : match(condition, m_Or(m_Value(lhs), m_Value(rhs)))) {
    addFacts(lhs, outcome, fact);
    return addFacts(rhs, outcome, fact);
  }
  auto *test = dyn_cast<ICmpInst>(condition);
  if (!test)
    return;
  fact.predicate = outcome ? test->getPredicate() : test->getInversePredicate();
  for (unsigned side : {0, 1}) {
    fact.other = test->getOperand(1 - side);
    if (!isa<Constant>(test->getOperand(side)))
      facts[analyses.evolution.getSCEV(test->getOperand(side))].push_back(fact);
    fact.predicate = CmpInst::getSwappedPredicate(fact.predicate);
  }
}

ArrayRef<Ranges::Fact> Ranges::getFacts(Value *value) {
  auto found = facts.find(analyses.evolution.getSCEV(value));
  return found == facts.end() ? ArrayRef<Fact>()
                              : ArrayRef(found->second).take_front(kMostFacts);
}

bool Ranges::holds(const Fact &fact, const Use &at) const {
  return fact.check ? analyses.dominators.dominates(fact.check, at)
                    : analyses.dominators.dominates(fact.edge, at);
}

/// A phi has one of the values that enter its web of phis. So the position of a
/// maximum is in range if each candidate was.
ConstantRange Ranges::inferPhi(PHINode *phi, const ConstantRange &allowed,
                               unsigned depth) {
  ConstantRange range = ConstantRange::getEmpty(allowed.getBitWidth());
  SmallSetVector<PHINode *, 8> web;
  web.insert(phi);
  for (size_t i = 0; i < web.size(); ++i) {
    for (Use &incoming : web[i]->incoming_values()) {
      if (budget == 0 || range == allowed)
        return allowed;
      // A counter, or a phi that has been compared, has a range of its own.
      auto *other = dyn_cast<PHINode>(incoming.get());
      if (other && (web.contains(other) ||
                    none_of(getFacts(other), [&](const Fact &fact) {
                      return fact.predicate != CmpInst::ICMP_NE &&
                             holds(fact, incoming);
                    }))) {
        --budget;
        web.insert(other);
        continue;
      }
      range = range.unionWith(
          infer(incoming, incoming, depth).intersectWith(allowed));
    }
  }
  return range;
}

ConstantRange Ranges::infer(Value *value, const Use &at, unsigned depth) {
  if (auto *constant = dyn_cast<ConstantInt>(value))
    return constant->getValue();
  ScalarEvolution &evolution = analyses.evolution;
  const SCEV *expression = evolution.getSCEV(value);
  ConstantRange range =
      evolution.getUnsignedRange(expression)
          .intersectWith(evolution.getSignedRange(expression));
  if (depth == 0 || budget == 0)
    return range;
  --budget;
  for (const Fact &fact : getFacts(value))
    if (holds(fact, at))
      range = range.intersectWith(ConstantRange::makeAllowedICmpRegion(
          fact.predicate, infer(fact.other, at, depth / 2)));

  auto operand = [&](unsigned number) {
    return infer(cast<User>(value)->getOperand(number), at, depth - 1);
  };
  if (auto *phi = dyn_cast<PHINode>(value))
    return range.intersectWith(inferPhi(phi, range, depth - 1));
  if (auto *conversion = dyn_cast<CastInst>(value))
    return range.intersectWith(
        operand(0).castOp(conversion->getOpcode(), range.getBitWidth()));
  if (isa<SelectInst>(value)) {
    ConstantRange ifTrue = operand(1);
    return range.intersectWith(ifTrue.unionWith(operand(2)));
  }
  if (auto *call = dyn_cast<IntrinsicInst>(value);
      call && is_contained({Intrinsic::ctlz, Intrinsic::cttz, Intrinsic::ctpop},
                           call->getIntrinsicID())) {
    unsigned width = range.getBitWidth();
    return range.intersectWith(ConstantRange::getNonEmpty(
        APInt::getZero(width), APInt(width, width) + 1));
  }
  if (!isa<BinaryOperator, MinMaxIntrinsic>(value))
    return range;
  ConstantRange lhs = operand(0);
  ConstantRange rhs = operand(1);
  if (auto *op = dyn_cast<BinaryOperator>(value))
    return range.intersectWith(lhs.binaryOp(op->getOpcode(), rhs));
  return range.intersectWith(ConstantRange::intrinsic(
      cast<MinMaxIntrinsic>(value)->getIntrinsicID(), {lhs, rhs}));
}

ConstantRange Ranges::getRange(Value *value, const Use &at) {
  budget = kMostValues;
  return infer(value, at, kDeepest);
}

bool Ranges::isKnown(Value *condition, bool outcome, const Use &at) {
  Value *lhs = nullptr, *rhs = nullptr;
  if (match(condition, m_Not(m_Value(lhs))))
    return isKnown(lhs, !outcome, at);
  bool isAnd = match(condition, m_And(m_Value(lhs), m_Value(rhs)));
  if (isAnd || match(condition, m_Or(m_Value(lhs), m_Value(rhs))))
    return isAnd == outcome
               ? isKnown(lhs, outcome, at) && isKnown(rhs, outcome, at)
               : isKnown(lhs, outcome, at) || isKnown(rhs, outcome, at);
  if (match(condition, m_Select(m_Value(), m_Value(lhs), m_Value(rhs))))
    return isKnown(lhs, outcome, at) && isKnown(rhs, outcome, at);
  auto *test = dyn_cast<ICmpInst>(condition);
  if (!test)
    return ConstantRange(APInt(1, outcome)).contains(getRange(condition, at));

  CmpInst::Predicate predicate =
      outcome ? test->getPredicate() : test->getInversePredicate();
  const SCEV *bound = analyses.evolution.getSCEV(test->getOperand(1));
  for (const Fact &fact : getFacts(test->getOperand(0)))
    if (ICmpInst::isImpliedByMatchingCmp(fact.predicate, predicate) == true &&
        analyses.evolution.getSCEV(fact.other) == bound && holds(fact, at))
      return true;
  return getRange(test->getOperand(0), at)
      .icmp(predicate, getRange(test->getOperand(1), at));
}

void c::dropProvenChecks(Function &function) {
  Analyses analyses(function);
  Ranges ranges(function, analyses);
  SmallVector<CallInst *> proven = marker::collect(function, marker::kCheck);
  erase_if(proven, [&](CallInst *check) {
    return !ranges.isKnown(check->getOperand(0), true, check->getOperandUse(0));
  });
  for (CallInst *check : proven)
    check->eraseFromParent();
}
