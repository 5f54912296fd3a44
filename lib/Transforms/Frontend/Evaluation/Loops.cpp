//===- Loops.cpp - The rules for scf.for and scf.while --------------------===//

#include "lib/Transforms/Frontend/DiagnosticCodes.h"
#include "lib/Transforms/Frontend/Evaluation/Branches.h"
#include "lib/Transforms/Frontend/Evaluation/Rolling.h"
#include "lib/Transforms/Frontend/Symbolic/PublicExit.h"
#include "lib/Transforms/Frontend/Symbolic/RoundCount.h"
#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// A secret bound needs no `max_iter` if it cannot ask for more rounds than
/// this. Beyond that, running every possible round is seldom what was meant.
constexpr uint64_t kMostImpliedRounds = 100;

using Bound = std::optional<uint64_t>;

/// The `max_iter` of the first of these that has one.
static FailureOr<Bound> findMaxIter(Evaluator &evaluator,
                                    ArrayRef<Operation *> ops) {
  for (Operation *op : ops) {
    Attribute attribute = op->getAttr(attributes::kMaxIter);
    if (!attribute)
      continue;
    auto bound = dyn_cast<IntegerAttr>(attribute);
    if (!bound ||
        (bound.getValue().isNegative() && !bound.getType().isUnsignedInteger()))
      return evaluator.refuse(op, "'max_iter' must be an integer, 0 or more");
    return Bound(bound.getValue().getLimitedValue(INT64_MAX));
  }
  return Bound();
}

/// That of a loop, or else of its function, since a loop made of `cf` branches
/// has no op to carry one.
static FailureOr<Bound> getMaxIter(Evaluator &evaluator, Operation *loop) {
  return findMaxIter(evaluator, {loop, loop->getParentOfType<func::FuncOp>()});
}

/// That of the module, which holds only for a loop with no other limit.
static FailureOr<uint64_t> getLastResort(Evaluator &evaluator, Operation *loop,
                                         StringRef cause, StringRef code) {
  Operation *module = loop->getParentOfType<ModuleOp>();
  FailureOr<Bound> bound = findMaxIter(evaluator, module);
  if (failed(bound))
    return failure();
  if (Bound limit = *bound)
    return *limit;
  return evaluator.refuse(loop,
                          cause + ", so the loop needs a public limit " + code);
}

static void requireEnd(Evaluator &evaluator, Operation *loop, Term *goesOn,
                       uint64_t bound) {
  Builder builder(loop);
  StringAttr message =
      builder.getStringAttr("the loop needs more than " + Twine(bound) +
                            (bound == 1 ? " round" : " rounds"));
  evaluator.checks.require(
      evaluator.math.invert(goesOn),
      {builder.getStringAttr(attributes::kLoopBound), message, loop->getLoc()});
}

//===----------------------------------------------------------------------===//
// scf.for
//===----------------------------------------------------------------------===//

/// The number of rounds, as an index. It is 0 unless the step is positive.
static Term *countForRounds(Evaluator &evaluator, Term *lower, Term *upper,
                            Term *step) {
  Arithmetic &math = evaluator.math;
  Term *zero = math.constantLike(lower, 0);
  Term *one = math.constantLike(lower, 1);
  Term *distance = math.sub(math.max(Sign::Signed, upper, lower), lower);
  Term *rounds = distance;
  if (!step->isOne()) {
    Term *isUneven =
        math.invert(math.equal(math.binary(Kind::RemU, distance, step), zero));
    rounds = math.add(math.binary(Kind::DivU, distance, step),
                      math.select(isUneven, one, zero));
    rounds = math.select(math.less(Sign::Signed, zero, step), rounds, zero);
  }
  // The emitted loop compares as signed, and no run lasts this long anyway.
  if (rounds->width >= kIndexWidth)
    rounds =
        math.min(Sign::Unsigned, rounds, math.constantLike(rounds, INT64_MAX));
  return math.resize(Sign::Unsigned, rounds, kIndexWidth);
}

/// The most rounds of a loop with a secret bound.
static FailureOr<uint64_t> boundForRounds(Evaluator &evaluator, scf::ForOp op,
                                          Term *rounds) {
  FailureOr<Bound> stated = getMaxIter(evaluator, op);
  if (failed(stated))
    return failure();
  Bound bound = *stated;
  // HEIR states the least lower and the greatest upper bound instead.
  auto lower = op->getAttrOfType<IntegerAttr>("lower");
  auto upper = op->getAttrOfType<IntegerAttr>("upper");
  if (lower && upper && !op->hasAttr(attributes::kMaxIter)) {
    Graph &graph = evaluator.graph;
    Term *widest = countForRounds(
        evaluator, graph.constant(lower.getValue().sextOrTrunc(kIndexWidth)),
        graph.constant(upper.getValue().sextOrTrunc(kIndexWidth)),
        evaluator.math.resize(Sign::Signed, evaluator.getScalar(op.getStep()),
                              kIndexWidth));
    if (!widest->isConstant())
      return evaluator.refuse(op, "'lower' and 'upper' need a constant step; "
                                  "state {max_iter = N} instead");
    bound = widest->getValue().getZExtValue();
  }

  uint64_t possible = rounds->range.getUnsignedMax().getZExtValue();
  if (!bound && possible > kMostImpliedRounds) {
    FailureOr<uint64_t> limit = getLastResort(
        evaluator, op, "this loop's bound is secret", codes::kUnboundedFor);
    return failed(limit) ? limit : std::min(possible, *limit);
  }
  return std::min(possible, bound.value_or(possible));
}

/// Whether loops and branches only hand a value on, and nothing reads it. So it
/// is with a loop's own variable in Python, which outlives the loop.
static bool isNeverRead(Value start) {
  SetVector<Value> reached;
  reached.insert(start);
  for (size_t i = 0; i < reached.size(); ++i)
    for (OpOperand &use : reached[i].getUses()) {
      Operation *user = use.getOwner();
      bool isYield = isa<scf::YieldOp>(user);
      Operation *owner = isYield ? user->getParentOp() : user;
      auto loop = dyn_cast<scf::ForOp>(owner);
      if (isYield ? !loop && !isa<scf::IfOp>(owner)
                  : !loop || !loop.getTiedLoopResult(&use))
        return false;
      unsigned number =
          use.getOperandNumber() - (isYield ? 0 : loop.getNumControlOperands());
      reached.insert(owner->getResult(number));
      if (loop)
        reached.insert(loop.getRegionIterArg(number));
    }
  return true;
}

static FailureOr<Data> runFor(Evaluator &evaluator, scf::ForOp op) {
  Arithmetic &math = evaluator.math;
  Term *lower = evaluator.getScalar(op.getLowerBound());
  Term *step = evaluator.getScalar(op.getStep());
  Term *upper = evaluator.getScalar(op.getUpperBound());
  Term *rounds = countForRounds(evaluator, lower, upper, step);
  Data initial = evaluator.get(op.getInitArgs());
  auto runAt = [&](const Data &state, Term *counter) {
    Data arguments{counter};
    arguments.append(state);
    FailureOr<Data> next = evaluator.run(op.getRegion(), arguments);
    // A sum's loop may carry no other secret.
    if (succeeded(next) && evaluator.graph.trial != Graph::Trial::None)
      for (OpResult result : op.getResults())
        if (isNeverRead(result) &&
            isNeverRead(op.getTiedLoopRegionIterArg(result)))
          (*next)[result.getResultNumber()] = state[result.getResultNumber()];
    return next;
  };
  auto round = [&](const Data &state, Term *number) {
    Term *offset =
        math.mul(math.resize(Sign::Unsigned, number, step->width), step);
    return runAt(state, math.add(lower, offset));
  };

  if (rounds->isConstant())
    return repeat(evaluator, op, rounds->getValue().getZExtValue(), initial,
                  round);
  if (!rounds->secret)
    return repeatAtRunTime(evaluator, op, rounds, initial, round);

  FailureOr<uint64_t> most = boundForRounds(evaluator, op, rounds);
  if (failed(most))
    return failure();
  // Where only the start is secret, the idle rounds come first. The counter is
  // then public.
  Term *limit = math.constantLike(rounds, *most);
  bool isIdleFirst = !upper->secret && step->isOne();
  auto runIfActive = [&](const Data &state, Term *number) {
    Term *numLeft = math.sub(limit, number);
    Term *isActive =
        isIdleFirst ? math.invert(math.less(Sign::Unsigned, rounds, numLeft))
                    : math.less(Sign::Unsigned, number, rounds);
    FailureOr<Data> active = state;
    auto run = [&] {
      if (!isIdleFirst)
        return active = round(state, number);
      Term *distance = math.resize(Sign::Unsigned, numLeft, upper->width);
      return active = runAt(state, math.sub(upper, distance));
    };
    FailureOr<Data> next = branch(evaluator, op, isActive, run,
                                  [&]() -> FailureOr<Data> { return state; });
    // What nothing reads after the loop may run on past its end.
    if (succeeded(next) && isActive->secret && !isIdleFirst)
      for (auto [result, kept, made] :
           llvm::zip(op.getResults(), *next, *active))
        if (result.use_empty() && std::holds_alternative<Term *>(made))
          kept = made;
    return next;
  };
  FailureOr<Data> last = repeat(evaluator, op, *most, initial, runIfActive);
  requireEnd(evaluator, op, math.less(Sign::Unsigned, limit, rounds), *most);
  return last;
}

//===----------------------------------------------------------------------===//
// scf.while
//===----------------------------------------------------------------------===//

namespace {

/// Treats a while loop as a test and then rounds of a body and a test. Its
/// state is what the last test gave: the condition, and the values passed on.
class WhileLoop {
public:
  WhileLoop(Evaluator &evaluator, scf::WhileOp op)
      : evaluator(evaluator), op(op) {}

  /// Returns the state at the exit.
  FailureOr<Data> run();

private:
  static Term *getCondition(const Data &state) {
    return std::get<Term *>(state.front());
  }
  FailureOr<Data> step(const Data &state);
  FailureOr<Data> unrollWhileKnown(const Data &start, Bound limit);
  FailureOr<Data> runCounting(const Data &start, uint64_t rounds);
  FailureOr<Data> runBounded(const Data &start, uint64_t rounds);
  FailureOr<Data> stepUnlessStopped(const Data &state);
  FailureOr<Data> runWhilePossible(const Data &start);
  FailureOr<Data> runToLastResort(const Data &start);

  /// `advance` makes one round, on a state that starts with a public condition.
  FailureOr<Data> lookAhead(const Data &state, uint32_t rounds, Round advance);
  FailureOr<Data> finishInGroups(RolledLoop &single, UnrollMeter &meter,
                                 Data state, Round advance);

  Evaluator &evaluator;
  scf::WhileOp op;
  uint64_t numUnrolled = 0;
};

} // namespace

FailureOr<Data> WhileLoop::step(const Data &state) {
  FailureOr<Data> arguments =
      evaluator.run(op.getAfter(), ArrayRef(state).drop_front());
  if (failed(arguments))
    return failure();
  return evaluator.run(op.getBefore(), *arguments);
}

/// Makes the rounds that are sure to happen; or none, if they are too many.
FailureOr<Data> WhileLoop::unrollWhileKnown(const Data &start, Bound limit) {
  UnrollMeter meter(evaluator.graph);
  Memory::Transaction transaction(evaluator.memory);
  FailureOr<Data> state = start;
  while (succeeded(state) && getCondition(*state)->isOne() &&
         numUnrolled != limit) {
    if (op->hasAttr(attributes::kUnroll) ||
        (numUnrolled > 0 &&
         !meter.canAfford(evaluator.budgets, numUnrolled, numUnrolled + 1))) {
      meter.discard();
      numUnrolled = 0;
      return start;
    }
    state = step(*state);
    ++numUnrolled;
  }
  transaction.commit();
  return state;
}

/// A round of a loop with a secret exit. The state is that of the loop, then
/// the values that it would return. Public values in the first part run on past
/// the exit, so that a counter stays public and can index arrays cheaply. So
/// do secrets that nothing reads after the loop, which then need no select.
FailureOr<Data> WhileLoop::stepUnlessStopped(const Data &state) {
  size_t numValues = op.getNumResults();
  Data running(ArrayRef(state).drop_back(numValues));
  Term *isActive = getCondition(running);
  auto advance = [&] { return step(running); };
  FailureOr<Data> next =
      isActive->secret ? speculate(evaluator, isActive, advance)
                       : branch(evaluator, op, isActive, advance,
                                [&]() -> FailureOr<Data> { return running; });
  if (failed(next) || failed(evaluator.checkSameShapes(op, running, *next)))
    return failure();

  next->front() = evaluator.math.both(isActive, getCondition(*next));
  for (size_t i : llvm::seq<size_t>(1, numValues + 1)) {
    const auto *scalar = std::get_if<Term *>(&(*next)[i]);
    if (scalar && op.getResult(i - 1).use_empty()) {
      next->push_back(state[numValues + i]);
      continue;
    }
    Datum result = evaluator.select(isActive, (*next)[i], state[numValues + i]);
    if (!scalar || (*scalar)->secret)
      (*next)[i] = result;
    next->push_back(std::move(result));
  }
  return next;
}

FailureOr<Data> WhileLoop::runBounded(const Data &start, uint64_t rounds) {
  Data state = start;
  state.append(std::next(start.begin()), start.end());
  FailureOr<Data> last = repeat(
      evaluator, op, rounds, state,
      [&](const Data &before, Term *) { return stepUnlessStopped(before); },
      /*stopsEarly=*/true);
  if (succeeded(last))
    last->erase(last->begin() + 1, last->begin() + start.size());
  return last;
}

/// The state, behind the condition that so many more rounds will run. Only the
/// public work of the rounds that this tries is ever emitted.
FailureOr<Data> WhileLoop::lookAhead(const Data &state, uint32_t rounds,
                                     Round advance) {
  UnrollMeter meter(evaluator.graph);
  Memory::Transaction transaction(evaluator.memory);
  Term *goesOn = getCondition(state);
  FailureOr<Data> later = state;
  for (uint32_t done = 1; done < rounds; ++done) {
    later = advance(*later, nullptr);
    if (failed(later))
      return failure();
    goesOn = evaluator.math.both(goesOn, getCondition(*later));
  }
  meter.discard();
  Data result{goesOn};
  result.append(state);
  return result;
}

/// Adds `single`, which `meter` has watched; or in its place, one loop for each
/// size of group.
FailureOr<Data> WhileLoop::finishInGroups(RolledLoop &single,
                                          UnrollMeter &meter, Data state,
                                          Round advance) {
  SmallVector<uint32_t> sizes =
      chooseRunTimeGroups(evaluator, op, meter, single.getBody());
  if (sizes.size() == 1)
    return single.finish();
  meter.discard();
  for (uint32_t size : sizes) {
    auto runGroup = [&](const Data &before, Term *) -> FailureOr<Data> {
      FailureOr<Data> current = Data(llvm::drop_begin(before));
      for (uint32_t done = 0; done < size && succeeded(current); ++done)
        current = advance(*current, nullptr);
      return failed(current) ? current : lookAhead(*current, size, advance);
    };
    FailureOr<Data> start = lookAhead(state, size, advance);
    if (failed(start))
      return failure();
    FailureOr<RolledLoop> loop =
        RolledLoop::trace(evaluator, op, *start, nullptr, runGroup);
    if (failed(loop))
      return failure();
    loop->getBody().rounds = size;
    Data after = loop->finish();
    state = Data(llvm::drop_begin(after));
  }
  return state;
}

/// Runs a loop with a public exit for at most so many rounds.
FailureOr<Data> WhileLoop::runCounting(const Data &start, uint64_t rounds) {
  Arithmetic &math = evaluator.math;
  Term *zero = evaluator.graph.constant(APInt::getZero(kIndexWidth));
  auto addCounter = [&](Data state, Term *done) {
    Term *hasRoom =
        math.less(Sign::Unsigned, done, math.constantLike(done, rounds));
    state.insert(state.begin(),
                 {math.both(getCondition(state), hasRoom), done});
    return state;
  };
  auto round = [&](const Data &before, Term *) {
    FailureOr<Data> next = step(Data(llvm::drop_begin(before, 2)));
    Term *done =
        math.add(std::get<Term *>(before[1]), math.constantLike(zero, 1));
    return failed(next) ? next : addCounter(*next, done);
  };
  Data state = addCounter(start, zero);

  UnrollMeter meter(evaluator.graph);
  FailureOr<RolledLoop> loop =
      RolledLoop::trace(evaluator, op, state, nullptr, round);
  if (failed(loop))
    return failure();
  FailureOr<Data> last = finishInGroups(*loop, meter, state, round);
  if (succeeded(last))
    last->erase(last->begin(), last->begin() + 2);
  return last;
}

FailureOr<Data> WhileLoop::runToLastResort(const Data &start) {
  FailureOr<uint64_t> limit =
      getLastResort(evaluator, op, "this loop's exit depends on a secret",
                    codes::kUnboundedWhile);
  if (failed(limit))
    return failure();
  FailureOr<Data> last =
      runBounded(start, *limit - std::min(*limit, numUnrolled));
  if (succeeded(last))
    requireEnd(evaluator, op, getCondition(*last), *limit);
  return last;
}

/// Runs a loop with a secret exit until public values rule out another round.
FailureOr<Data> WhileLoop::runWhilePossible(const Data &start) {
  auto addPublicCondition = [&](Data state) {
    state.insert(state.begin(),
                 mayHold(evaluator.graph, evaluator.math, getCondition(state)));
    return state;
  };
  auto round = [&](const Data &before, Term *) {
    FailureOr<Data> next = stepUnlessStopped(Data(llvm::drop_begin(before)));
    return failed(next) ? next : addPublicCondition(*next);
  };
  Data state = addPublicCondition(start);
  state.append(std::next(start.begin()), start.end());

  UnrollMeter meter(evaluator.graph);
  FailureOr<RolledLoop> loop =
      RolledLoop::trace(evaluator, op, state, nullptr, round);
  if (failed(loop) || !endsByCounting(loop->getBody())) {
    meter.discard();
    return runToLastResort(start);
  }
  FailureOr<Data> last = finishInGroups(*loop, meter, state, round);
  if (succeeded(last))
    last->erase(last->begin() + 1, last->begin() + 1 + start.size());
  return last;
}

FailureOr<Data> WhileLoop::run() {
  FailureOr<Bound> maxIter = getMaxIter(evaluator, op);
  if (failed(maxIter))
    return failure();
  Bound bound = *maxIter;
  bool isStrict = bound && op->hasAttr(attributes::kStrict);

  FailureOr<Data> state =
      evaluator.run(op.getBefore(), evaluator.get(op.getInits()));
  if (succeeded(state))
    state = unrollWhileKnown(*state, isStrict ? bound : Bound());
  if (failed(state) || getCondition(*state)->isZero())
    return state;
  if (bound)
    *bound -= std::min(*bound, numUnrolled);

  auto runToBound = [&](bool isSecret) {
    FailureOr<Data> last =
        isSecret ? runBounded(*state, *bound) : runCounting(*state, *bound);
    if (succeeded(last))
      requireEnd(evaluator, op, getCondition(*last), **maxIter);
    return last;
  };

  UnrollMeter meter(evaluator.graph);
  auto round = [&](const Data &before, Term *) { return step(before); };
  FailureOr<RolledLoop> loop =
      RolledLoop::trace(evaluator, op, *state, nullptr, round);
  if (failed(loop)) {
    if (!bound || !getCondition(*state)->secret)
      return failure();
    meter.discard();
    return runToBound(/*isSecret=*/true);
  }

  const Scope &body = loop->getBody();
  if (!isStrict && body.yields.front()->isOne() &&
      getCondition(*state)->isOne())
    return evaluator.refuse(op, "this loop never ends");
  std::optional<RoundCount> count =
      countRounds(evaluator.graph, body, loop->getInitialValues(), bound);
  if (isStrict && count && count->most > *bound)
    count.reset();
  bool isExact = count && count->isExact;
  bool isSecret = body.parameters.front()->secret;
  if (!isExact && !isSecret && !isStrict)
    return finishInGroups(*loop, meter, *state, round);

  meter.discard();
  if (isExact)
    return repeat(evaluator, op, count->most, *state, round);
  // A count is within the bound, and the loop cannot pass it.
  if (count)
    return runBounded(*state, count->most);
  return bound ? runToBound(isSecret) : runWhilePossible(*state);
}

void frontend::addLoopRules(Evaluator &evaluator) {
  evaluator.addRule([&](scf::ForOp op) { return runFor(evaluator, op); });
  evaluator.addRule([&](scf::WhileOp op) {
    FailureOr<Data> state = WhileLoop(evaluator, op).run();
    if (succeeded(state))
      state->erase(state->begin());
    return state;
  });
}
