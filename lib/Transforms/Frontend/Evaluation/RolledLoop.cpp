//===- RolledLoop.cpp - A loop whose body is evaluated once ---------------===//

#include "lib/Transforms/Frontend/Evaluation/RolledLoop.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// After this many guesses at what a loop carries, arrays are carried whole.
constexpr unsigned kDetailedGuesses = 6;
/// A hint's stride may be out of date, so it takes two to give up.
constexpr unsigned kMostWrongStrides = 2;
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
}

RollingHints::Hint RolledLoop::makeHint() const {
  RollingHints::Hint hint;
  llvm::append_range(hint.values, llvm::drop_end(carried, buffers.size()));
  for (auto [id, guess] :
       llvm::zip(buffers, llvm::drop_begin(carried, hint.values.size())))
    hint.buffers.emplace_back(id, guess);
  return hint;
}

Data RolledLoop::parameterize() {
  Graph &graph = evaluator->graph;
  Arrays &arrays = evaluator->arrays;
  Data current;
  for (auto [guess, datum] : llvm::zip(carried, start)) {
    current.push_back(guess.slots.parameterize(datum, graph, body));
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
  bool held = !guess.slots.coverRound(before, after);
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

FailureOr<RolledLoop::Verdict> RolledLoop::tryGuess(Round round,
                                                    bool giveUpDetail) {
  Graph &graph = evaluator->graph;
  Memory &memory = evaluator->memory;
  body = graph.addScope(Scope::Role::Loop);
  Data current = parameterize();
  auto inside = graph.enter(body);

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
  if (!held)
    return Verdict::Widened;
  for (auto [guess, after] : llvm::zip(carried, *next))
    guess.slots.gather(after, body->yields);
  return Verdict::Held;
}

FailureOr<RolledLoop> RolledLoop::trace(Evaluator &evaluator, Operation *op,
                                        const Data &state, Term *numRounds,
                                        Round round) {
  RolledLoop loop(evaluator, op, state, numRounds);
  auto &hints = RollingHints::of(evaluator).guesses;
  if (auto hint = hints.find(op); hint != hints.end())
    loop.follow(hint->second);

  Graph &graph = evaluator.graph;
  WorkEstimate estimate = graph.estimate;
  uint64_t startSteps = graph.steps;
  for (unsigned guess = 1, restarts = 0;; ++guess) {
    FailureOr<Verdict> verdict =
        loop.tryGuess(round, guess - restarts >= kDetailedGuesses);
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
  for (auto [guess, datum] : llvm::zip(loop.carried, loop.start))
    guess.slots.gather(datum, loop.initial);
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
  for (auto [guess, datum] : llvm::zip(carried, start))
    state.push_back(guess.slots.scatter(datum, rest));
  for (BufferId id : llvm::reverse(buffers))
    evaluator->memory.update(id, std::get<Array>(state.pop_back_val()));
  return memrefs.unpack(std::move(state));
}
