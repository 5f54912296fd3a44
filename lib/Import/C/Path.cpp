//===- Path.cpp - One path through a round, as linear constraints ---------===//

#include "lib/Import/C/Path.h"

#include "lib/Import/C/Support.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace scytale;
using namespace scytale::c;

/// Each of these trades the time to compile against the loops that are proved.
constexpr unsigned kMostPaths = 512, kMostEarlier = 32, kDeepest = 200;
/// A sum that can wrap in more ways than this is taken for any value.
constexpr int64_t kMostWraps = 3;

static Integer toInteger(const APInt &value, bool isSigned) {
  unsigned width = value.getBitWidth() + 1;
  APInt wide = isSigned ? value.sext(width) : value.zext(width);
  return Integer(wide.trunc(std::min(width, wide.getSignificantBits())));
}

static Integer getPowerOfTwo(unsigned exponent) {
  return toInteger(APInt::getOneBitSet(exponent + 1, exponent), false);
}

static Interval toInterval(const ConstantRange &range, bool isSigned) {
  if (isSigned)
    return {toInteger(range.getSignedMin(), true),
            toInteger(range.getSignedMax(), true)};
  return {toInteger(range.getUnsignedMin(), false),
          toInteger(range.getUnsignedMax(), false)};
}

Interval c::getLimits(const Type *type, bool isSigned) {
  return toInterval(ConstantRange::getFull(type->getIntegerBitWidth()),
                    isSigned);
}

/// That of an instruction, or of the op that a marker stands for.
static StringRef getOpName(const Instruction &instruction) {
  StringRef kind = marker::kindOf(&instruction);
  return kind.empty() ? instruction.getOpcodeName() : kind;
}

static bool isSignedUse(const User *user) {
  if (const auto *test = dyn_cast<ICmpInst>(user))
    return test->isSigned();
  return is_contained({"sext", "ashr", "sdiv", "srem"},
                      getOpName(*cast<Instruction>(user)));
}

bool c::isReadAsSigned(const Value *value) {
  return isa<Instruction>(value) &&
         any_of(value->users(), [](const User *user) {
           return isSignedUse(user) ||
                  (isa<OverflowingBinaryOperator, PHINode>(user) &&
                   any_of(user->users(), isSignedUse));
         });
}

SmallVector<Value *> c::getInputs(Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  if (!call)
    return to_vector_of<Value *>(instruction.operand_values());
  if (isa<MinMaxIntrinsic>(call) ||
      is_contained({"udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr"},
                   marker::kindOf(call)))
    return {call->getArgOperand(0), call->getArgOperand(1)};
  return {};
}

//===----------------------------------------------------------------------===//
// Choices and PathContext
//===----------------------------------------------------------------------===//

unsigned Choices::choose(unsigned count) {
  if (position == decisions.size())
    decisions.push_back({0, count});
  return decisions[position++].taken;
}

bool Choices::advance() {
  position = 0;
  while (!decisions.empty() &&
         ++decisions.back().taken == decisions.back().count)
    decisions.pop_back();
  return !decisions.empty();
}

bool PathContext::forEachPath(
    function_ref<void(Polyhedron &, Choices &)> walk) {
  Choices choices;
  for (unsigned count = 0; count < kMostPaths && budget > 0; ++count) {
    Polyhedron facts;
    walk(facts, choices);
    budget -= static_cast<int64_t>(facts.getWork());
    if (!choices.advance())
      return true;
  }
  return false;
}

Interval PathContext::getRange(Value *value, BasicBlock *block, bool isSigned) {
  std::optional<ConstantRange> &range = knownRanges[{value, block}];
  if (!range)
    range = ranges.getRange(value, block->back().getOperandUse(0));
  return range->isEmptySet() ? getLimits(value->getType(), isSigned)
                             : toInterval(*range, isSigned);
}

bool PathContext::varies(Value *value, const Loop *loop) {
  auto [found, isNew] = varying.try_emplace(loop);
  DenseSet<Value *> &known = found->second;
  SmallVector<Instruction *> pending;
  auto add = [&](Instruction *instruction) {
    if (loop->contains(instruction) && known.insert(instruction).second)
      pending.push_back(instruction);
  };
  if (isNew)
    for (BasicBlock *block : loop->blocks())
      for (PHINode &phi : block->phis())
        add(&phi);
  while (!pending.empty())
    for (User *user : pending.pop_back_val()->users())
      if (!getInputs(*cast<Instruction>(user)).empty())
        add(cast<Instruction>(user));
  return known.contains(value);
}

Interval PathContext::getStep(PHINode *phi) {
  if (auto known = steps.find(phi); known != steps.end())
    return known->second;
  Loop *loop = analyses.loops.getLoopFor(phi->getParent());
  BasicBlock *latch = loop->getLoopLatch();
  bool isSigned = isReadAsSigned(phi);
  Interval step;
  bool isComplete = forEachPath([&](Polyhedron &facts, Choices &choices) {
    Path path(*this, loop, facts, choices);
    path.follow(latch, loop->getHeader());
    Linear next = path.read(phi->getIncomingValueForBlock(latch), isSigned);
    Interval change = facts.getBounds(next - path.read(phi, isSigned));
    if (!facts.isEmpty())
      step.include(change);
  });
  if (!isComplete) {
    Integer any = getPowerOfTwo(phi->getType()->getIntegerBitWidth());
    step = {-any, any};
  }
  return steps[phi] = step;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

void Path::lookBeforeLoop() { numEarlier = kMostEarlier; }

Linear Path::wrap(const Linear &value, Type *type, bool isSigned) {
  Interval limits = getLimits(type, isSigned);
  if (limits.contains(facts.estimateBounds(value)))
    return value;
  Integer modulus = limits.most - limits.least + 1;
  Interval bounds = facts.getBounds(value);
  Integer first = floorDiv(bounds.least - limits.least, modulus);
  Integer count = floorDiv(bounds.most - limits.least, modulus) - first + 1;
  if (count > kMostWraps)
    return facts.addVariable(limits);
  if (count == 1)
    return value - first * modulus;
  Integer turns = first + choose(static_cast<int64_t>(count));
  Linear wrapped = value - turns * modulus;
  facts.requireWithin(wrapped, limits);
  return wrapped;
}

Linear Path::read(Value *value, bool isSigned) {
  if (auto known = readings.find({value, isSigned}); known != readings.end())
    return known->second;
  Linear reading = wrap(get(value), value->getType(), isSigned);
  return readings[{value, isSigned}] = reading;
}

Linear Path::addUnknown(Value *value, bool isSigned) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return facts.addVariable(getLimits(value->getType(), isSigned));
  return facts.addVariable(context.getRange(value,
                                            loop->contains(instruction)
                                                ? instruction->getParent()
                                                : loop->getLoopPreheader(),
                                            isSigned));
}

bool Path::isComputed(Instruction &instruction) {
  if (depth == kDeepest || facts.isEmpty())
    return false;
  if (loop->contains(&instruction))
    return context.varies(&instruction, loop) || isa<CastInst>(instruction) ||
           isa<SelectInst>(instruction);
  if (numEarlier == 0 || isa<PHINode, SelectInst>(instruction))
    return false;
  --numEarlier;
  return true;
}

Linear Path::get(Value *value) {
  if (auto *constant = dyn_cast<ConstantInt>(value))
    return toInteger(constant->getValue(), /*isSigned=*/true);
  if (auto known = values.find(value); known != values.end())
    return known->second;
  std::optional<Linear> meaning;
  auto *instruction = dyn_cast<Instruction>(value);
  if (instruction && isComputed(*instruction)) {
    SaveAndRestore deeper(depth, depth + 1);
    meaning = compute(*instruction);
  }
  if (!meaning)
    meaning = addUnknown(value, isReadAsSigned(value));
  return values[value] = *meaning;
}

Linear Path::computePhi(PHINode &phi) {
  BasicBlock *block = phi.getParent();
  bool isSigned = isReadAsSigned(&phi);
  if (!context.analyses.loops.isLoopHeader(block))
    return get(phi.getIncomingValueForBlock(getPredecessor(block)));
  Linear value = addUnknown(&phi, isSigned);
  Loop *inner = context.analyses.loops.getLoopFor(block);
  if (inner == loop || !inner->isLoopSimplifyForm())
    return value;
  // Of an inner loop, only the direction in which it moves is known.
  Interval step = context.getStep(&phi);
  Value *start = phi.getIncomingValueForBlock(inner->getLoopPreheader());
  if (step.least >= 0)
    facts.requireAtMost(read(start, isSigned), value);
  if (step.most <= 0)
    facts.requireAtMost(value, read(start, isSigned));
  return value;
}

Linear Path::computeBits(Instruction &instruction) {
  Value *lhs = instruction.getOperand(0), *rhs = instruction.getOperand(1);
  const APInt *mask = nullptr;
  unsigned start = 0, length = 0;
  if (match(&instruction, m_Not(m_Value(lhs))))
    return Linear(-1) - get(lhs);
  if (match(&instruction, m_c_And(m_Value(lhs), m_APInt(mask))) &&
      mask->isShiftedMask(start, length)) {
    Linear word = read(lhs, isReadAsSigned(lhs) && !mask->isNegative());
    auto clearBelow = [&](unsigned bit) {
      return facts.divide(word, getPowerOfTwo(bit)) * getPowerOfTwo(bit);
    };
    Linear kept = clearBelow(start);
    Linear field = kept - clearBelow(start + length);
    facts.requireWithin(field, {Integer(0), toInteger(*mask, false)});
    return field;
  }

  Linear first = read(instruction.getOperand(0), false);
  Linear second = read(rhs, false);
  Linear result = addUnknown(&instruction, false);
  facts.requireAtMost(result, first + second);
  for (const Linear &operand : {first, second}) {
    if (instruction.getOpcode() == Instruction::And)
      facts.requireAtMost(result, operand);
    else if (instruction.getOpcode() == Instruction::Or)
      facts.requireAtMost(operand, result);
  }
  return result;
}

std::optional<Linear> Path::computeQuotient(Instruction &instruction,
                                            StringRef op) {
  bool isSigned = op.starts_with("s") || op == "ashr";
  Linear dividend = read(instruction.getOperand(0), isSigned);
  Linear operand = read(instruction.getOperand(1), op.starts_with("s"));
  Interval divisors = facts.getBounds(operand);
  bool isShift = op.ends_with("shr");
  if (isShift) {
    Integer width(instruction.getType()->getIntegerBitWidth());
    for (Integer *end : {&divisors.least, &divisors.most})
      *end = getPowerOfTwo(
          static_cast<int64_t>(std::clamp(*end, Integer(0), width)));
  }
  if (divisors.least < 1)
    return std::nullopt;
  if (isShift && divisors.least == divisors.most)
    return facts.divide(dividend, divisors.least);

  // Division rounds toward zero.
  Interval bounds = facts.getBounds(dividend);
  bool isNegative = bounds.most < 0 || (bounds.least < 0 && choose(2));
  if (isNegative && isShift)
    return std::nullopt;
  Integer sign(isNegative ? -1 : 1);
  Linear size = dividend * sign;
  facts.requireAtMost(isNegative ? 1 : 0, size);
  bool isRemainder = op.ends_with("rem");
  if (divisors.least == divisors.most) {
    Linear quotient = facts.divide(size, divisors.least) * sign;
    return isRemainder ? dividend - quotient * divisors.least : quotient;
  }
  Linear result = facts.addVariable(getLimits(instruction.getType(), false));
  if (isRemainder)
    facts.requireAtMost(result, operand - 1);
  facts.requireAtMost(isRemainder ? result : result * divisors.least, size);
  return result * sign;
}

std::optional<Linear> Path::compute(Instruction &instruction) {
  if (auto *phi = dyn_cast<PHINode>(&instruction))
    return computePhi(*phi);
  if (getInputs(instruction).empty())
    return std::nullopt;
  Value *first = instruction.getOperand(0);
  if (isa<TruncInst, FreezeInst>(instruction))
    return get(first);
  if (isa<ZExtInst, SExtInst>(instruction))
    return read(first, isa<SExtInst>(instruction));
  if (isa<SelectInst>(instruction))
    return get(instruction.getOperand(decide(first) ? 1 : 2));
  if (isa<ICmpInst>(instruction))
    return Linear(decide(&instruction) ? 1 : 0);

  Value *second = instruction.getOperand(1);
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    bool isFirst = choose(2);
    CmpInst::Predicate wins = extreme->getPredicate();
    assume(isFirst ? wins : CmpInst::getInversePredicate(wins), first, second);
    return get(isFirst ? first : second);
  }
  if (instruction.isBitwiseLogicOp())
    return computeBits(instruction);
  StringRef op = getOpName(instruction);
  if (op.ends_with("div") || op.ends_with("rem") || op.ends_with("shr"))
    return computeQuotient(instruction, op);

  Linear lhs = get(first);
  Linear rhs = op == "shl" ? read(second, false) : get(second);
  if (op == "add" || op == "sub")
    return op == "add" ? lhs + rhs : lhs - rhs;
  if (op == "mul" && lhs.factors.empty())
    std::swap(lhs, rhs);
  if (!rhs.factors.empty())
    return std::nullopt;
  if (op == "mul")
    return lhs * rhs.constant;
  if (rhs.constant < 0 ||
      rhs.constant >= instruction.getType()->getIntegerBitWidth())
    return Linear(0);
  return lhs * getPowerOfTwo(static_cast<int64_t>(rhs.constant));
}

//===----------------------------------------------------------------------===//
// Conditions and blocks
//===----------------------------------------------------------------------===//

void Path::assume(CmpInst::Predicate predicate, Value *lhs, Value *rhs) {
  if (CmpInst::isEquality(predicate)) {
    Linear first = get(lhs);
    Linear difference = wrap(first - get(rhs), lhs->getType(), false);
    if (predicate == CmpInst::ICMP_EQ)
      return facts.requireAtMost(difference, 0);
    return facts.requireAtMost(1, difference);
  }
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate))
    return assume(CmpInst::getSwappedPredicate(predicate), rhs, lhs);
  bool isSigned = CmpInst::isSigned(predicate);
  Linear less = read(lhs, isSigned) + (ICmpInst::isLT(predicate) ? 1 : 0);
  facts.requireAtMost(less, read(rhs, isSigned));
}

/// Whether other tests may ask about the same value, as of a three-way
/// comparison's result.
static bool isShared(const ICmpInst &test) {
  const Value *value = test.getOperand(0);
  if (isa<CastInst>(value))
    value = cast<User>(value)->getOperand(0);
  return isa<Constant>(test.getOperand(1)) && !value->hasOneUse();
}

void Path::assume(Value *condition, bool outcome) {
  auto [known, isNew] = outcomes.try_emplace(condition, outcome);
  if (known->second != outcome)
    facts.requireAtMost(1, 0);
  if (!isNew || facts.isEmpty())
    return;
  Value *lhs = nullptr, *rhs = nullptr;
  if (match(condition, m_Not(m_Value(lhs))))
    return assume(lhs, !outcome);
  bool varies = context.varies(condition, loop);
  if (auto *test = dyn_cast<ICmpInst>(condition)) {
    if (varies || isShared(*test))
      assume(outcome ? test->getPredicate() : test->getInversePredicate(),
             test->getOperand(0), test->getOperand(1));
    return;
  }
  if (!varies && !isa<ConstantInt, CastInst>(condition))
    return;
  bool isAnd = match(condition, m_And(m_Value(lhs), m_Value(rhs)));
  if (isAnd || match(condition, m_Or(m_Value(lhs), m_Value(rhs)))) {
    if (isAnd == outcome)
      assume(lhs, outcome);
    else if (decide(lhs) == outcome)
      return;
    return assume(rhs, outcome);
  }
  facts.requireWithin(read(condition, false),
                      {Integer(outcome), Integer(outcome)});
}

bool Path::decide(Value *condition) {
  auto known = outcomes.find(condition);
  bool outcome = known == outcomes.end() ? choose(2) : known->second;
  assume(condition, outcome);
  return outcome;
}

BasicBlock *Path::getPredecessor(BasicBlock *block) {
  if (BasicBlock *known = cameFrom.lookup(block))
    return known;
  SmallSetVector<BasicBlock *, 4> all(pred_begin(block), pred_end(block));
  BasicBlock *from = all[all.size() == 1 ? 0 : choose(all.size())];
  cameFrom[block] = from;
  follow(from, block);
  return from;
}

void Path::enter(BasicBlock *block) {
  if (block == loop->getHeader() || !cameFrom.try_emplace(block).second)
    return;
  // A join that every path reaches tells nothing, until a phi of it is read.
  BasicBlock *fork = context.analyses.dominators[block]->getIDom()->getBlock();
  if (context.analyses.loops.isLoopHeader(block) ||
      context.postDominators.dominates(block, fork))
    follow(fork, nullptr);
  else
    getPredecessor(block);
}

void Path::follow(BasicBlock *from, BasicBlock *to) {
  enter(from);
  for (Instruction &check : *from)
    if (marker::kindOf(&check) == marker::kCheck)
      assume(check.getOperand(0), true);
  if (!to)
    return;
  auto *fork = dyn_cast<BranchInst>(from->getTerminator());
  if (fork && fork->isConditional() &&
      fork->getSuccessor(0) != fork->getSuccessor(1))
    assume(fork->getCondition(), fork->getSuccessor(0) == to);
  if (auto *table = dyn_cast<SwitchInst>(from->getTerminator()))
    if (ConstantInt *label = table->findCaseDest(to))
      assume(CmpInst::ICMP_EQ, table->getCondition(), label);
}
