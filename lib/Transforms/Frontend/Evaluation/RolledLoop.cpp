//===- RolledLoop.cpp - A loop whose body is evaluated once ---------------===//

#include "lib/Transforms/Frontend/Evaluation/RolledLoop.h"

#include "lib/Transforms/Frontend/Symbolic/CarriedRanges.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// After this many guesses at what a loop carries, arrays are carried whole.
constexpr unsigned kDetailedGuesses = 6;
/// A hint's stride may be out of date, so it takes two to give up.
constexpr unsigned kMostWrongStrides = 2;
/// Up to this many passes over an array are followed one by one for its range,
/// which may well double in each.
constexpr uint64_t kMostFollowedRounds = 12;
/// How often a loop's memrefs may turn up at new places.
constexpr unsigned kMostRestarts = 16;

RollingHints &RollingHints::of(Evaluator &evaluator) {
  if (!evaluator.rollingHints)
    evaluator.rollingHints = std::make_shared<RollingHints>();
  return *evaluator.rollingHints;
}

RolledLoop::RolledLoop(Evaluator &evaluator, Operation *op, const Data &state,
                       Term *numRounds)
    : evaluator(&evaluator), op(op), numRounds(numRounds), entered(state),
      memrefs(evaluator, op, evaluator.memory.getNextId()) {
  restart();
}

void RolledLoop::restart() {
  start = memrefs.pack(entered);
  buffers.clear();
  numFollowedRounds = 0;
  carried.assign(start.size(), {Slots(evaluator->arrays)});
  if (!numRounds)
    carried.front().slots.coverWhole(start.front());
}

void RolledLoop::addBuffer(BufferId id) {
  buffers.push_back(id);
  carried.push_back({Slots(evaluator->arrays)});
  start.push_back(evaluator->memory[id].contents);
}

/// A hint says where values change, never that they are secret.
void RolledLoop::follow(const RollingHints::Hint &hint) {
  auto adopt = [&](size_t position, const Carried &earlier) {
    carried[position].slots.coverLike(earlier.slots, start[position]);
    if (numRounds && std::holds_alternative<Array>(start[position]))
      carried[position].strided = earlier.strided;
  };
  if (hint.values.size() != start.size())
    return;
  for (auto [position, earlier] : llvm::enumerate(hint.values))
    adopt(position, earlier);
  for (const auto &[id, earlier] : hint.buffers) {
    addBuffer(id);
    adopt(start.size() - 1, earlier);
  }
  ranges = hint.ranges;
}

RollingHints::Hint RolledLoop::makeHint() const {
  RollingHints::Hint hint;
  llvm::append_range(hint.values, llvm::drop_end(carried, buffers.size()));
  for (auto [id, guess] :
       llvm::zip(buffers, llvm::drop_begin(carried, hint.values.size())))
    hint.buffers.emplace_back(id, guess);
  // Ranges that were followed would grow again from where they ended.
  if (numFollowedRounds == 0)
    for (const Term *parameter : body->parameters)
      hint.ranges.push_back(parameter->range);
  return hint;
}

Data RolledLoop::parameterize() {
  Graph &graph = evaluator->graph;
  Arrays &arrays = evaluator->arrays;
  Data current;
  for (auto [guess, datum] : llvm::zip(carried, start)) {
    current.push_back(guess.slots.parameterize(datum, graph, body, ranges));
    if (guess.strided && guess.slots.isWhole())
      arrays.assume(std::get<Array>(current.back()).base, *guess.strided,
                    arrays.materialize(std::get<Array>(datum)));
  }
  if (numRounds)
    graph.addCounter(body, numRounds->range.getUnsignedMax());
  return current;
}

bool RolledLoop::widen(Carried &guess, const Datum &before, const Datum &after,
                       bool giveUpDetail) {
  bool held = !guess.slots.coverRound(before, after, *body);
  if (!held && giveUpDetail)
    guess.slots.coverWhole(before);
  const auto *array = std::get_if<Array>(&before);
  // A stride is worth no guess of its own.
  if (!array || !numRounds || !guess.slots.isWhole() ||
      (held && !guess.strided))
    return held;

  Arrays &arrays = evaluator->arrays;
  std::optional<StridedWrites> found = StridedWrites::find(
      arrays.materialize(*array), arrays.materialize(std::get<Array>(after)),
      body->counter);
  if (guess.strided && guess.strided != found) {
    ++guess.numWrongStrides;
    held = false;
  }
  guess.strided =
      guess.numWrongStrides < kMostWrongStrides ? found : std::nullopt;
  return held;
}

SmallVector<Term *> RolledLoop::gather(const Data &data) const {
  SmallVector<Term *> terms;
  for (auto [guess, datum] : llvm::zip(carried, data))
    guess.slots.gather(datum, terms);
  return terms;
}

void RolledLoop::guessRanges(ArrayRef<Term *> values) {
  if (!llvm::equal(ranges, values, [](const auto &range, const Term *value) {
        return range.getBitWidth() == value->width;
      }))
    ranges = llvm::map_to_vector<0>(
        values, [](const Term *value) { return value->range; });
  for (auto [range, value] : llvm::zip(ranges, values)) {
    range = range.unionWith(value->range);
    // A while loop's public values must stay open for its rounds to be counted.
    if (value->width == 1 || evaluator->plan.isSurvey ||
        (!numRounds && !value->secret))
      range = ConstantRange::getFull(value->width);
  }
}

bool RolledLoop::followRanges() {
  bool held = numRounds->range.getUnsignedMax().ule(numFollowedRounds + 1);
  for (auto [guess, yield, found] :
       llvm::zip(ranges, body->yields, body->carried)) {
    found.before = guess;
    guess = guess.unionWith(yield->range);
    found.after = guess;
  }
  numFollowedRounds += !held;
  return held;
}

bool RolledLoop::proveRanges() {
  body->carried = inferCarriedRanges(*body, initial, numRounds);
  bool held = llvm::equal(ranges, body->carried, [](auto &guess, auto &found) {
    return guess.contains(found.before);
  });
  if (held) {
    for (auto [parameter, found] : llvm::zip(body->parameters, body->carried))
      refine(parameter, found.before);
    return true;
  }
  // An array may be carried whole, or element by element.
  bool hasElements = body->parameters.size() > carried.size();
  auto isWrongArray = [&](const Term *parameter) {
    return parameter->secret && (parameter->isArray() || hasElements) &&
           !ranges[parameter->slot].contains(
               body->carried[parameter->slot].before);
  };
  if (numRounds && numRounds->range.getUnsignedMax().ule(kMostFollowedRounds) &&
      !evaluator->graph.hasUsed(30) &&
      llvm::any_of(body->parameters, isWrongArray))
    return followRanges();
  // A sum is right after one correction. What keeps growing gets whole bits,
  // and then its whole type.
  ++numWrongRanges;
  for (auto [guess, found] : llvm::zip(ranges, body->carried)) {
    bool isWrong = !guess.contains(found.before);
    guess = guess.unionWith(found.before);
    if (isWrong && numWrongRanges == 2)
      guess = roundUpToBits(guess);
    if (numWrongRanges + isWrong > 3)
      guess = ConstantRange::getFull(guess.getBitWidth());
  }
  return false;
}

FailureOr<RolledLoop::Verdict> RolledLoop::tryGuess(Round round,
                                                    bool giveUpDetail) {
  Graph &graph = evaluator->graph;
  Memory &memory = evaluator->memory;
  initial = gather(start);
  guessRanges(initial);
  body = graph.addScope(Scope::Role::Loop);
  body->source = evaluator->current;
  auto inside = graph.enter(body);
  Data current = parameterize();

  size_t numValues = start.size() - buffers.size();
  Memory::Transaction transaction(memory);
  for (auto [id, contents] :
       llvm::zip(buffers, llvm::drop_begin(current, numValues)))
    memory.update(id, std::get<Array>(contents));
  FailureOr<Data> next =
      round(memrefs.unpack(Data(ArrayRef(current).take_front(numValues))),
            body->counter);
  if (failed(next) || failed(evaluator->checkSameShapes(op, entered, *next)))
    return failure();
  FailureOr<Memory::Changes> relocated = memrefs.relocate(*next);
  if (failed(relocated))
    return failure();
  if (memrefs.cover(entered, *next))
    return Verdict::MovedMemRefs;
  for (const auto &[id, contents] : *relocated)
    memory.update(id, contents);
  *next = memrefs.pack(*next);
  Memory::Changes changes = transaction.rollBack();

  for (const auto &[id, contents] : changes) {
    if (llvm::is_contained(buffers, id))
      continue;
    addBuffer(id);
    current.push_back(start.back());
  }
  for (BufferId id : buffers)
    next->push_back(changes.at(id));

  bool held = true;
  for (auto [guess, before, after] : llvm::zip(carried, current, *next))
    held &= widen(guess, before, after, giveUpDetail);
  body->yields = gather(*next);
  if (!held) {
    guessRanges(body->yields);
    numFollowedRounds = 0;
    return Verdict::Widened;
  }
  return proveRanges() ? Verdict::Held : Verdict::Widened;
}

FailureOr<RolledLoop> RolledLoop::trace(Evaluator &evaluator, Operation *op,
                                        const Data &state, Term *numRounds,
                                        Round round,
                                        const RollingHints::Hint *hint) {
  RolledLoop loop(evaluator, op, state, numRounds);
  auto &hints = RollingHints::of(evaluator).guesses;
  if (hint)
    loop.follow(*hint);
  else if (auto earlier = hints.find(op); earlier != hints.end())
    loop.follow(earlier->second);

  Graph &graph = evaluator.graph;
  WorkEstimate estimate = graph.estimate;
  uint64_t startSteps = graph.steps;
  for (unsigned guess = 1, restarts = 0;; ++guess) {
    FailureOr<Verdict> verdict =
        loop.tryGuess(round, guess - restarts - loop.numWrongRanges -
                                     loop.numFollowedRounds >=
                                 kDetailedGuesses);
    if (failed(verdict))
      return failure();
    if (*verdict == Verdict::Held)
      break;
    graph.estimate = estimate;
    if (*verdict != Verdict::MovedMemRefs)
      continue;
    if (++restarts > kMostRestarts)
      return evaluator.refuse(
          op, "this loop cannot be unrolled, and a memref that it carries has "
              "another shape in each round; carry an offset instead");
    loop.restart();
  }
  // Copies, which the module stands for, have nothing in common.
  if (graph.steps - startSteps >= RollingHints::kSteps && !isa<ModuleOp>(op))
    hints[op] = loop.makeHint();
  return loop;
}

LogicalResult RolledLoop::fuse() {
  int64_t count = numRounds->getValue().getSExtValue();
  for (const Term *parameter : body->parameters)
    if (parameter->isArray() && count <= parameter->length)
      if (auto fill =
              evaluator->fills.describe(*body, parameter->slot, count)) {
        fills.emplace_back(parameter->slot, std::move(*fill));
        body->isFused |= parameter->secret;
      }
  return success(body->isFused);
}

SmallVector<Term *> RolledLoop::addToGraph() {
  Graph &graph = evaluator->graph;
  SmallVector<Term *> operands = initial;
  if (numRounds)
    operands.push_back(numRounds);
  SmallVector<Term *> results = graph.addResults(
      graph.addControl(numRounds ? Kind::For : Kind::While, operands, {body}));

  for (auto &[slot, fill] : fills)
    evaluator->fills.fuse(results[slot], std::move(fill));
  return results;
}

SmallVector<Term *> RolledLoop::addPublicWorkToGraph() {
  WorkEstimate &estimate = evaluator->graph.estimate;
  WorkEstimate before = estimate;
  SmallVector<Term *> results = addToGraph();
  before.openLoops = estimate.openLoops;
  estimate = before;
  return results;
}

Data RolledLoop::getState(ArrayRef<Term *> results) {
  Data state;
  for (auto [guess, datum] : llvm::zip(carried, start))
    state.push_back(guess.slots.scatter(datum, results));
  for (BufferId id : llvm::reverse(buffers))
    evaluator->memory.update(id, std::get<Array>(state.pop_back_val()));
  return memrefs.unpack(std::move(state));
}
