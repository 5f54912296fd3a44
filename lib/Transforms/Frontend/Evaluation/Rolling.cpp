//===- Rolling.cpp - Unrolls a loop, or keeps it --------------------------===//
//
// Unrolled code maps best: constants fold, sums stay whole, and no value must
// become canonical digits between rounds. Rolled code compiles once. A loop
// too long to unroll therefore keeps a group of rounds in its body, which
// spreads the cost of the boundary over them.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Evaluation/Rolling.h"

#include "scytale/Transforms/Frontend/Attributes.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// The gates that one loop may unroll to.
constexpr uint64_t kUnrolledGates = 32'000;
/// The same for a loop of many rounds that reads no array. It has no data for
/// unrolling to specialize on, so groups of rounds do as well.
constexpr uint64_t kIteratedGates = 4'000;
/// The same for a loop that reads secrets which a rolled loop around it leaves
/// alone. Unrolled, it has them bootstrapped once, and not in each outer round.
constexpr uint64_t kReusingGates = 64'000;
/// Once a program has this many gates, its further loops get the least.
constexpr uint64_t kLargeProgramGates = 200'000;
/// The steps that one loop may take to unroll; and near the limits.
constexpr uint64_t kUnrolledSteps = 4'000'000;
constexpr uint64_t kUnrolledStepsWhenShort = 10'000;
/// The most gates and rounds in the body of a rolled loop. One that reads no
/// array gets half: it has no long sums, which suffer most from being cut.
constexpr uint64_t kGroupGates = 2'000;
constexpr uint64_t kGroupRounds = 64;
/// After this many guesses at what a loop carries, arrays are carried whole.
constexpr unsigned kDetailedGuesses = 6;

bool UnrollMeter::canAfford(uint64_t done, uint64_t total) const {
  uint64_t gates = kIteratedGates;
  if (graph.tally.invariantReads != start.invariantReads)
    gates = kReusingGates;
  else if (start.gates < kLargeProgramGates &&
           (total <= kGroupRounds || readArrays()))
    gates = kUnrolledGates;
  uint64_t steps = graph.hasUsed(50) ? kUnrolledStepsWhenShort : kUnrolledSteps;
  auto fits = [&](uint64_t spent, uint64_t budget) {
    return llvm::SaturatingMultiply(spent, total) / done <= budget;
  };
  return fits(getGates(), gates) && fits(graph.steps - startSteps, steps);
}

//===----------------------------------------------------------------------===//
// RolledLoop
//===----------------------------------------------------------------------===//

RolledLoop::RolledLoop(Evaluator &evaluator, const Data &state, Term *numRounds)
    : evaluator(&evaluator), numRounds(numRounds), start(state),
      slots(state.size(), Slots(evaluator.arrays)) {
  if (!numRounds)
    slots.front().coverWhole(state.front());
}

FailureOr<bool> RolledLoop::tryGuess(Operation *op, Round round,
                                     bool giveUpDetail) {
  Graph &graph = evaluator->graph;
  Memory &memory = evaluator->memory;
  body = graph.addScope(Scope::Role::Loop);
  auto inside = graph.enter(body);

  Data current;
  for (auto [each, datum] : llvm::zip(slots, start))
    current.push_back(each.parameterize(datum, graph, body));
  Term *counter =
      numRounds ? graph.addCounter(body, numRounds->range.getUnsignedMax())
                : nullptr;

  size_t numValues = start.size() - buffers.size();
  Memory::Transaction transaction(memory);
  for (auto [id, contents] :
       llvm::zip(buffers, llvm::drop_begin(current, numValues)))
    memory.update(id, std::get<Array>(contents));
  FailureOr<Data> next =
      round(Data(ArrayRef(current).take_front(numValues)), counter);
  if (failed(next))
    return failure();
  Memory::Changes changes = transaction.rollBack();

  for (const auto &[id, contents] : changes) {
    if (llvm::is_contained(buffers, id))
      continue;
    buffers.push_back(id);
    slots.emplace_back(evaluator->arrays);
    start.push_back(memory[id].contents);
    current.push_back(memory[id].contents);
  }
  for (BufferId id : buffers)
    next->push_back(changes.at(id));

  bool held = true;
  for (auto [each, before, after] : llvm::zip(slots, current, *next)) {
    if (std::holds_alternative<Reference>(before) && !isSame(before, after))
      return evaluator->refuse(
          op, "this loop cannot be unrolled, and a memref that it carries "
              "changes from round to round; copy into one buffer instead");
    if (!each.coverRound(before, after))
      continue;
    held = false;
    if (giveUpDetail)
      each.coverWhole(before);
  }
  if (held)
    for (auto [each, after] : llvm::zip(slots, *next))
      each.gather(after, body->yields);
  return held;
}

FailureOr<RolledLoop> RolledLoop::trace(Evaluator &evaluator, Operation *op,
                                        const Data &state, Term *numRounds,
                                        Round round) {
  RolledLoop loop(evaluator, state, numRounds);
  Tally tally = evaluator.graph.tally;
  for (unsigned guess = 1;; ++guess) {
    FailureOr<bool> held = loop.tryGuess(op, round, guess >= kDetailedGuesses);
    if (failed(held))
      return failure();
    if (*held)
      break;
    evaluator.graph.tally = tally;
  }
  for (auto [each, datum] : llvm::zip(loop.slots, loop.start))
    each.gather(datum, loop.initial);
  return loop;
}

Data RolledLoop::finish() {
  Graph &graph = evaluator->graph;
  SmallVector<Term *> operands = initial;
  if (numRounds)
    operands.push_back(numRounds);
  SmallVector<Term *> results = graph.addResults(
      graph.addControl(numRounds ? Kind::For : Kind::While, operands, {body}));

  ArrayRef<Term *> rest = results;
  Data state;
  for (auto [each, datum] : llvm::zip(slots, start))
    state.push_back(each.scatter(datum, rest));
  for (BufferId id : llvm::reverse(buffers))
    evaluator->memory.update(id, std::get<Array>(state.pop_back_val()));
  return state;
}

//===----------------------------------------------------------------------===//
// Counted loops
//===----------------------------------------------------------------------===//

namespace {

/// The first `peeled` rounds run before the loop, and the rest `size` at a
/// time.
struct Grouping {
  uint64_t peeled, size;
};

class Repetition {
public:
  Repetition(Evaluator &evaluator, Operation *op, uint64_t count, Round round,
             bool stopsEarly)
      : evaluator(evaluator), graph(evaluator.graph), op(op), count(count),
        round(round), stopsEarly(stopsEarly) {}

  FailureOr<Data> run(const Data &state);

private:
  bool hasStopped(const Data &state) const {
    return stopsEarly && std::get<Term *>(state.front())->isZero();
  }
  FailureOr<Data> unroll(Data state, Term *first, uint64_t numRounds);
  FailureOr<Data> roll(const Data &state, Grouping grouping);
  FailureOr<Data> rollOrUnroll(const Data &state, Grouping grouping);

  Evaluator &evaluator;
  Graph &graph;
  Operation *op;
  uint64_t count;
  Round round;
  bool stopsEarly;
};

} // namespace

/// Prefers large groups, and writes out about `most` rounds in all whatever the
/// count, so that the program's size does not depend on it.
static Grouping chooseGrouping(uint64_t count, uint64_t most, bool peelsFirst) {
  most = std::max<uint64_t>(1, std::min(most, count / 2));
  auto miss = [&](Grouping grouping) {
    return llvm::AbsoluteDifference(grouping.peeled + grouping.size, most);
  };
  auto withSize = [&](uint64_t size) {
    return Grouping{peelsFirst + (count - peelsFirst) % size, size};
  };
  Grouping best = withSize(most);
  for (uint64_t size = most; 2 * size > most && 10 * miss(best) > most; --size)
    if (miss(withSize(size)) < miss(best))
      best = withSize(size);
  return best;
}

FailureOr<Data> Repetition::unroll(Data state, Term *first,
                                   uint64_t numRounds) {
  for (uint64_t done = 0; done < numRounds && !hasStopped(state); ++done) {
    FailureOr<Data> next = round(
        state, evaluator.math.add(first, graph.constant(kIndexWidth, done)));
    if (failed(next))
      return failure();
    state = std::move(*next);
  }
  return state;
}

FailureOr<Data> Repetition::roll(const Data &state, Grouping grouping) {
  auto [peeled, size] = grouping;
  FailureOr<Data> entered = unroll(state, graph.index(0), peeled);
  if (failed(entered) || peeled == count)
    return entered;
  auto runGroup = [&](const Data &before, Term *group) {
    Arithmetic &math = evaluator.math;
    return unroll(before,
                  math.add(math.mul(group, math.constantLike(group, size)),
                           math.constantLike(group, peeled)),
                  size);
  };
  FailureOr<RolledLoop> loop = RolledLoop::trace(
      evaluator, op, *entered,
      graph.constant(kIndexWidth, (count - peeled) / size), runGroup);
  if (failed(loop))
    return failure();
  return loop->finish();
}

/// Some bodies make sense only with the round's number known.
FailureOr<Data> Repetition::rollOrUnroll(const Data &state, Grouping grouping) {
  UnrollMeter meter(graph);
  Memory::Transaction transaction(evaluator.memory);
  FailureOr<Data> result = roll(state, grouping);
  if (succeeded(result) || graph.isExhausted()) {
    transaction.commit();
    return result;
  }
  transaction.rollBack();
  meter.discard();
  std::optional<Refusal> whyNotRolled = evaluator.refusal;
  result = unroll(state, graph.index(0), count);
  if (graph.isExhausted())
    evaluator.refusal = whyNotRolled;
  return result;
}

FailureOr<Data> Repetition::run(const Data &state) {
  if (Attribute attribute = op->getAttr(attributes::kUnroll)) {
    auto size = dyn_cast<IntegerAttr>(attribute);
    if (!size || !size.getValue().isStrictlyPositive())
      return evaluator.refuse(op, "'" + attributes::kUnroll +
                                      "' must be a positive integer");
    uint64_t rounds = size.getValue().getLimitedValue();
    return rollOrUnroll(state,
                        {rounds >= count ? count : count % rounds, rounds});
  }

  UnrollMeter meter(graph);
  Memory::Transaction transaction(evaluator.memory);
  Data current = state;
  uint64_t done = 0;
  for (; done < count && !hasStopped(current); ++done) {
    if (done > 0 && !meter.canAfford(done, count))
      break;
    FailureOr<Data> next =
        unroll(current, graph.constant(kIndexWidth, done), 1);
    if (failed(next))
      return failure();
    current = std::move(*next);
  }
  if (done == count || hasStopped(current)) {
    transaction.commit();
    return current;
  }

  // The first round is cheaper where a public value has yet to turn secret.
  bool turnsSecret = !llvm::equal(state, current, [](auto &lhs, auto &rhs) {
    return isSecret(lhs) == isSecret(rhs);
  });
  uint64_t most =
      std::min(kGroupRounds, kGroupGates * done / (meter.getGates() + 1));
  if (!meter.readArrays())
    most /= 2;
  Grouping grouping{0, 1};
  if (meter.sawSecrets() && most > 1)
    grouping = chooseGrouping(count, most, turnsSecret);
  transaction.rollBack();
  meter.discard();
  return rollOrUnroll(state, grouping);
}

FailureOr<Data> frontend::repeat(Evaluator &evaluator, Operation *op,
                                 uint64_t count, Data state, Round round,
                                 bool stopsEarly) {
  return Repetition(evaluator, op, count, round, stopsEarly).run(state);
}
