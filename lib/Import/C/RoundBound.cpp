//===- RoundBound.cpp - Proves how many rounds a loop can make ------------===//

#include "lib/Import/C/RoundBound.h"

#include "lib/Import/C/Support.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace scytale;
using namespace scytale::c;

/// The work of a round grows with the fourth power of this.
constexpr size_t kMostVariables = 6;
/// Enough for whatever halves, at any width that C has.
constexpr uint64_t kMostSteps = 140;
/// A few seconds.
constexpr int64_t kBudget = 60'000'000;

namespace {

/// A phi of the header, or a value from before the loop.
struct Variable {
  Value *value, *start, *next;
  bool isSigned;
};

/// `first + sign * second`, by their positions among the variables.
struct Form {
  size_t first, second;
  int sign;
};

/// An interval for each form, the single variables first; or none, if there is
/// no such state.
using State = std::vector<Interval>;

/// What a round can do from some state.
struct Round {
  /// How many of the gates it can pass.
  size_t numGates = 0;
  /// At the start of the next round, if that passes its first gate.
  State next;
  /// How far each form has then moved.
  State change;
};

class Prover {
public:
  Prover(Loop *loop, PathContext &context);
  std::optional<RoundBound> run(uint64_t mostRounds);

private:
  void addVariables(ArrayRef<Value *> conditions);
  Linear evaluate(const Form &form, ArrayRef<Linear> values) const {
    return values[form.first] + values[form.second] * Integer(form.sign);
  }
  void pass(Path &path, BasicBlock *gate) const;
  Path startRound(ArrayRef<Linear> values, Polyhedron &facts,
                  Choices &choices) const;
  void include(State &state, ArrayRef<Linear> values, Polyhedron &facts) const;
  State getAnyState() const;
  std::optional<State> getFirstState();
  std::optional<Round> step(const State &state, bool measuresChange = false);
  RoundBound atFirstGate(uint64_t round) const {
    return {round, gates.empty() ? nullptr : gates.front()};
  }
  std::optional<RoundBound> findEnd(const Round &round, uint64_t number) const;
  std::optional<RoundBound> boundByZero(const State &first);
  std::optional<Integer> rank(const State &state);

  Loop *loop;
  PathContext &context;
  /// In the order in which a round passes them.
  SmallVector<BasicBlock *> gates;
  SmallVector<Variable> variables;
  SmallVector<Form> forms;
};

} // namespace

Prover::Prover(Loop *loop, PathContext &context)
    : loop(loop), context(context) {
  for (DomTreeNode *node = context.analyses.dominators[loop->getLoopLatch()];
       loop->contains(node->getBlock()); node = node->getIDom()) {
    BasicBlock *block = node->getBlock();
    if (isa<BranchInst>(block->back()) && loop->isLoopExiting(block) &&
        context.analyses.loops.getLoopFor(block) == loop)
      gates.insert(gates.begin(), block);
  }

  SmallVector<Value *> exits, others;
  for (BasicBlock *block : loop->blocks()) {
    for (Instruction &instruction : *block) {
      bool isFork = instruction.isTerminator() && succ_size(block) > 1;
      if (isFork || marker::kindOf(&instruction) == marker::kCheck)
        (isFork && loop->isLoopExiting(block) ? exits : others)
            .push_back(instruction.getOperand(0));
    }
  }
  addVariables(exits);
  addVariables(others);

  for (size_t i : seq(variables.size()))
    forms.push_back({i, i, 0});
  for (auto [i, first] : enumerate(variables))
    for (auto [j, second] : enumerate(ArrayRef(variables).take_front(i)))
      if (first.value != first.next || second.value != second.next)
        forms.append({{i, j, 1}, {i, j, -1}});
}

void Prover::addVariables(ArrayRef<Value *> conditions) {
  SetVector<Value *> slice;
  for (Value *condition : conditions)
    if (context.varies(condition, loop))
      slice.insert(condition);
  for (size_t i = 0; i < slice.size(); ++i) {
    auto *source = dyn_cast<Instruction>(slice[i]);
    if (!source)
      continue;
    Variable variable{source, source, source, isReadAsSigned(source)};
    auto *phi = dyn_cast<PHINode>(source);
    if (phi && phi->getParent() == loop->getHeader()) {
      variable.start = phi->getIncomingValueForBlock(loop->getLoopPreheader());
      variable.next = phi->getIncomingValueForBlock(loop->getLoopLatch());
      slice.insert(variable.next);
    } else if (loop->contains(source)) {
      if (context.varies(source, loop) || isa<CastInst>(source))
        slice.insert_range(getInputs(*source));
      continue;
    }
    if (variables.size() < kMostVariables &&
        none_of(variables,
                [&](const Variable &other) { return other.value == source; }))
      variables.push_back(variable);
  }
}

void Prover::pass(Path &path, BasicBlock *gate) const {
  const Instruction &fork = gate->back();
  path.follow(gate, fork.getSuccessor(!loop->contains(fork.getSuccessor(0))));
}

/// A path that has passed the first gate.
Path Prover::startRound(ArrayRef<Linear> values, Polyhedron &facts,
                        Choices &choices) const {
  Path path(context, loop, facts, choices);
  for (auto [variable, value] : zip(variables, values))
    path.bind(variable.value, value);
  if (!gates.empty())
    pass(path, gates.front());
  return path;
}

void Prover::include(State &state, ArrayRef<Linear> values,
                     Polyhedron &facts) const {
  State found;
  for (const Form &form : forms)
    found.push_back(facts.getBounds(evaluate(form, values)));
  if (facts.isEmpty())
    return;
  if (state.empty())
    state = found;
  for (auto [all, more] : zip(state, found))
    all.include(more);
}

State Prover::getAnyState() const {
  Polyhedron facts;
  SmallVector<Linear> values;
  for (const Variable &each : variables)
    values.push_back(
        facts.addVariable(getLimits(each.value->getType(), each.isSigned)));
  State state;
  for (const Form &form : forms)
    state.push_back(facts.estimateBounds(evaluate(form, values)));
  return state;
}

std::optional<State> Prover::getFirstState() {
  State state;
  auto walk = [&](Polyhedron &facts, Choices &choices) {
    Path before(context, loop, facts, choices);
    before.lookBeforeLoop();
    SmallVector<Linear> values;
    for (const Variable &each : variables) {
      values.push_back(before.read(each.start, each.isSigned));
      facts.requireWithin(values.back(),
                          context.getRange(each.start, loop->getLoopPreheader(),
                                           each.isSigned));
    }
    startRound(values, facts, choices);
    include(state, values, facts);
  };
  return context.forEachPath(walk) ? std::optional(state) : std::nullopt;
}

std::optional<Round> Prover::step(const State &state, bool measuresChange) {
  Round round;
  auto walk = [&](Polyhedron &facts, Choices &choices) {
    SmallVector<Linear> values, next, change;
    for (size_t i : seq(variables.size()))
      values.push_back(facts.addVariable(state[i]));
    for (auto [form, bounds] : zip(forms, state))
      facts.requireWithin(evaluate(form, values), bounds);
    Path path = startRound(values, facts, choices);
    for (auto [number, gate] : enumerate(gates)) {
      pass(path, gate);
      if (!facts.isEmpty())
        round.numGates = std::max(round.numGates, number + 1);
    }
    path.follow(loop->getLoopLatch(), loop->getHeader());
    for (auto [variable, value] : zip(variables, values)) {
      next.push_back(path.read(variable.next, variable.isSigned));
      change.push_back(next.back() - value);
    }
    startRound(next, facts, choices);
    include(round.next, next, facts);
    if (measuresChange)
      include(round.change, change, facts);
  };
  return context.forEachPath(walk) ? std::optional(round) : std::nullopt;
}

std::optional<RoundBound> Prover::findEnd(const Round &round,
                                          uint64_t number) const {
  if (round.numGates < gates.size())
    return RoundBound{number, gates[round.numGates]};
  if (round.next.empty())
    return atFirstGate(number + 1);
  return std::nullopt;
}

/// The round by which a variable has been 0, for reasons that are not linear.
static std::optional<uint64_t> findZeroRound(const Variable &variable,
                                             const Interval &start,
                                             ArrayRef<Variable> others) {
  uint64_t width = variable.value->getType()->getIntegerBitWidth();
  uint64_t numBits = 0;
  for (Integer rest = start.most; rest > 0; rest /= 2)
    ++numBits;
  if (start.least < 0)
    numBits = width;

  Value *next = variable.next;
  match(next, m_Trunc(m_Value(next)));
  auto self = m_ZExtOrSExtOrSelf(m_Specific(variable.value));
  uint64_t amount = 0;
  if (match(next, m_Shl(self, m_ConstantInt(amount))) && amount > 0)
    return divideCeil(width, amount);
  if (match(next, m_c_Mul(self, m_ConstantInt(amount))) && amount % 2 == 0)
    return width;
  // These clear the lowest bit that is set, or carry it upward.
  auto less = m_CombineOr(m_Sub(self, m_One()), m_Add(self, m_AllOnes()));
  auto lowest = m_c_And(self, m_Neg(self));
  if (match(next, m_c_And(self, less)) || match(next, m_Sub(self, lowest)) ||
      match(next, m_c_Xor(self, lowest)))
    return numBits;
  if (match(next, m_c_Add(self, lowest)))
    return width;

  // Euclid's algorithm, whose worst case is Fibonacci's numbers (Lamé, 1844).
  StringRef op = marker::kindOf(next);
  if (op != "urem" && op != "srem")
    return std::nullopt;
  Value *dividend = cast<User>(next)->getOperand(0);
  Value *divisor = cast<User>(next)->getOperand(1);
  auto isPrevious = [&](const Variable &other) {
    return other.next == variable.value &&
           match(dividend, m_ZExtOrSExtOrSelf(m_Specific(other.value)));
  };
  bool isSigned = op == "srem" && !isa<ZExtInst>(divisor);
  if (isSigned != variable.isSigned)
    numBits = width;
  if (match(divisor, self) && any_of(others, isPrevious) &&
      Operator::getOpcode(dividend) == Operator::getOpcode(divisor) &&
      (isSigned || !isa<SExtInst>(divisor)))
    return numBits * 13 / 9 + 2;
  return std::nullopt;
}

std::optional<RoundBound> Prover::boundByZero(const State &first) {
  for (auto [number, variable] : enumerate(variables)) {
    std::optional<uint64_t> zeroRound =
        findZeroRound(variable, first[number], variables);
    if (!zeroRound)
      continue;
    State state = getAnyState();
    state[number] = Interval();
    if (std::optional<Round> round = step(state))
      if (std::optional<RoundBound> end = findEnd(*round, *zeroRound))
        return end;
  }
  return std::nullopt;
}

/// How many more rounds can pass the first gate, after one in this state.
std::optional<Integer> Prover::rank(const State &state) {
  State any = getAnyState(), invariant = state;
  std::optional<Round> round;
  for (bool isWider = true; std::exchange(isWider, false);) {
    round = step(invariant, /*measuresChange=*/true);
    if (!round)
      return std::nullopt;
    for (auto [bounds, next, limits] : zip(invariant, round->next, any)) {
      isWider |= !bounds.contains(next);
      bounds = {next.least < bounds.least ? limits.least : bounds.least,
                next.most > bounds.most ? limits.most : bounds.most};
    }
  }
  std::optional<Integer> fewest;
  for (auto [now, later, change] : zip(state, round->next, round->change)) {
    if (change.least <= 0 && change.most >= 0)
      continue;
    Integer rounds = change.most < 0
                         ? floorDiv(now.most - later.least, -change.most)
                         : floorDiv(later.most - now.least, change.least);
    fewest = std::max(std::min(rounds, fewest.value_or(rounds)), Integer(0));
  }
  return fewest;
}

std::optional<RoundBound> Prover::run(uint64_t mostRounds) {
  std::optional<State> state = getFirstState();
  if (variables.empty() || !state)
    return std::nullopt;
  if (state->empty())
    return atFirstGate(0);
  std::optional<RoundBound> byZero = boundByZero(*state);
  for (uint64_t number = 0; number < kMostSteps; ++number) {
    if (byZero && number >= byZero->round)
      return byZero;
    std::optional<Round> round = step(*state);
    if (!round)
      return byZero;
    if (std::optional<RoundBound> end = findEnd(*round, number))
      return end;
    if (std::ranges::equal(round->next, *state, &Interval::contains))
      return byZero;
    state = std::move(round->next);
  }
  if (byZero)
    return byZero;
  std::optional<Integer> more = rank(*state);
  if (!more || *more + kMostSteps >= static_cast<int64_t>(mostRounds))
    return std::nullopt;
  return atFirstGate(kMostSteps + static_cast<int64_t>(*more) + 1);
}

std::optional<RoundBound> c::proveBound(Loop *loop, PathContext &context,
                                        uint64_t mostRounds) {
  if (!loop->isLoopSimplifyForm() || loop->hasNoExitBlocks())
    return std::nullopt;
  LoopBlocksRPO order(loop);
  order.perform(&context.analyses.loops);
  if (containsIrreducibleCFG<const BasicBlock *>(order, context.analyses.loops))
    return std::nullopt;
  context.budget = kBudget;
  return Prover(loop, context).run(mostRounds);
}
