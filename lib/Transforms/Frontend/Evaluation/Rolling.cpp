//===- Rolling.cpp - Unrolls a loop, or keeps it --------------------------===//
//
// Unrolled code maps best: constants fold, sums stay whole, and no value must
// become canonical digits between rounds. Rolled code compiles once. A loop
// too long to unroll therefore keeps a group of rounds in its body, which
// spreads the cost of the boundary over them.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Evaluation/Rolling.h"

#include "lib/Transforms/Frontend/Evaluation/Reductions.h"
#include "lib/Transforms/Frontend/Evaluation/SumTrials.h"
#include "scytale/Dialect/Scytale/Attributes.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// The most pieces that a loop is cut into, at the seams of a fused array.
constexpr unsigned kMostPieces = 64;

//===----------------------------------------------------------------------===//
// Counted loops
//===----------------------------------------------------------------------===//

namespace {

class Repetition {
public:
  Repetition(Evaluator &evaluator, Operation *op, uint64_t count, Round round,
             bool stopsEarly)
      : evaluator(evaluator), graph(evaluator.graph), op(op), count(count),
        round(round), stopsEarly(stopsEarly) {}

  FailureOr<Data> run(const Data &state);
  FailureOr<Data> unroll(Data state, Term *first, uint64_t numRounds);

private:
  bool hasStopped(const Data &state) const {
    return stopsEarly && std::get<Term *>(state.front())->isZero();
  }
  FailureOr<RolledLoop> traceOneRound(const Data &state);
  std::optional<Data> fuse(const Data &state);

  std::optional<uint64_t> findSeam(const Data &state);
  FailureOr<Data> runInTwo(const Data &state, uint64_t seam);
  FailureOr<Data> roll(const Data &state, Grouping grouping);
  FailureOr<Data> finishAsTree(RolledLoop &loop, uint64_t numTiles);
  FailureOr<Data> rollOrUnroll(const Data &state, Grouping grouping);
  FailureOr<Data> rollUnlessSparse(const Data &state, Grouping grouping);

  Evaluator &evaluator;
  Graph &graph;
  Operation *op;
  uint64_t count;
  Round round;
  bool stopsEarly;
  /// How many pieces have been cut off before this one.
  unsigned numEarlierPieces = 0;
  /// What a trace of one round found, if there was one.
  std::optional<RollingHints::Hint> hint;
};

} // namespace

/// Two buffers that trade places are back where they were after an even group.
static bool swapsMemRefs(const Data &before, const Data &after) {
  for (auto [old, now] : llvm::zip(before, after))
    if (const auto *reference = std::get_if<Reference>(&now))
      for (const Datum &other : before)
        if (&other != &old && std::holds_alternative<Reference>(other) &&
            *reference == std::get<Reference>(other) && !isSame(old, now))
          return true;
  return false;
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
  FailureOr<RolledLoop> loop =
      RolledLoop::trace(evaluator, op, *entered,
                        graph.constant(kIndexWidth, (count - peeled) / size),
                        runGroup, hint ? &*hint : nullptr);
  if (failed(loop))
    return failure();
  loop->getBody().rounds = size;
  // The loop that combines the parts must not split into as many parts again.
  if (evaluator.plan.isSurvey || (size == 1 && isa<ModuleOp>(op)))
    return loop->finish();
  return finishAsTree(*loop, (count - peeled) / size);
}

FailureOr<Data> Repetition::finishAsTree(RolledLoop &loop, uint64_t numTiles) {
  Arithmetic &math = evaluator.math;
  Arrays &arrays = evaluator.arrays;
  SmallVector<Reduction> reductions = splitReductions(
      graph, math, arrays, loop.getBody(), loop.getInitialValues(), numTiles);
  SmallVector<Term *> results = loop.addToGraph();
  for (Reduction reduction : reductions) {
    auto addPart = [&](const Data &total, Term *tile) -> FailureOr<Data> {
      Term *part =
          arrays.countRead(arrays.extract(results[reduction.parts], tile));
      return Data{
          math.binary(reduction.kind, std::get<Term *>(total.front()), part)};
    };
    // Each part is read once, however long the loop that made them.
    llvm::SaveAndRestore once(evaluator.numOuterRounds, uint64_t{1});
    FailureOr<Data> total =
        repeat(evaluator, evaluator.module, numTiles,
               {loop.getInitialValues()[reduction.total]}, addPart);
    if (failed(total))
      return failure();
    results[reduction.total] = refine(std::get<Term *>(total->front()),
                                      results[reduction.total]->range);
  }
  return loop.getState(results);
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

FailureOr<Data> Repetition::rollUnlessSparse(const Data &state,
                                             Grouping grouping) {
  UnrollMeter meter(graph);
  Memory::Transaction rolling(evaluator.memory);
  FailureOr<Data> result = rollOrUnroll(state, grouping);
  if (failed(result) || !meter.sawSparseReads()) {
    rolling.commit();
    return result;
  }
  rolling.rollBack();
  meter.discard();

  Memory::Transaction unrolling(evaluator.memory);
  auto fits = [&] {
    return succeeded(result) && meter.getGates() <= evaluator.budgets.sparse;
  };
  result = state;
  for (uint64_t done = 0; done < count && fits(); ++done)
    result = unroll(*result, graph.constant(kIndexWidth, done), 1);
  if (fits()) {
    unrolling.commit();
    return result;
  }
  unrolling.rollBack();
  meter.discard();
  return rollOrUnroll(state, grouping);
}

FailureOr<RolledLoop> Repetition::traceOneRound(const Data &state) {
  return RolledLoop::trace(evaluator, op, state,
                           graph.constant(kIndexWidth, count), round);
}

/// The loop's work is left out of the estimate, since its readers will do it.
std::optional<Data> Repetition::fuse(const Data &state) {
  llvm::SaveAndRestore estimate(graph.estimate);
  FailureOr<RolledLoop> loop = traceOneRound(state);
  if (failed(loop) || failed(loop->fuse()))
    return std::nullopt;
  return loop->finish();
}

std::optional<uint64_t> Repetition::findSeam(const Data &state) {
  if (!evaluator.fills.hasSeams() || numEarlierPieces == kMostPieces ||
      graph.estimate.gates >= evaluator.budgets.largeProgram)
    return std::nullopt;
  llvm::SaveAndRestore estimate(graph.estimate);
  FailureOr<RolledLoop> loop = traceOneRound(state);
  if (failed(loop))
    return std::nullopt;
  std::optional<uint64_t> seam =
      evaluator.fills.findSeam(loop->getBody().counter);
  return seam < count ? seam : std::nullopt;
}

FailureOr<Data> Repetition::runInTwo(const Data &state, uint64_t seam) {
  Repetition first(evaluator, op, seam, round, stopsEarly);
  // The first piece ends at the earliest seam, so it needs no more cuts.
  first.numEarlierPieces = kMostPieces;
  FailureOr<Data> middle = first.run(state);
  if (failed(middle))
    return failure();
  auto laterRound = [&](const Data &before, Term *number) {
    return round(before,
                 evaluator.math.add(number, graph.constant(kIndexWidth, seam)));
  };
  Repetition rest(evaluator, op, count - seam, laterRound, stopsEarly);
  rest.numEarlierPieces = numEarlierPieces + 1;
  return rest.run(*middle);
}

FailureOr<Data> Repetition::run(const Data &state) {
  if (auto size = op->getAttrOfType<IntegerAttr>(attributes::kUnroll)) {
    uint64_t rounds = size.getValue().getLimitedValue();
    return rollOrUnroll(state,
                        {rounds >= count ? count : count % rounds, rounds});
  }

  if (std::optional<Data> after = tryAsWideSums(
          evaluator, op, graph.constant(kIndexWidth, count), state, round))
    return *after;
  if (count > 1 && evaluator.plan.fused.contains(evaluator.current))
    if (std::optional<Data> fused = fuse(state))
      return *fused;

  auto &ungrouped = RollingHints::of(evaluator).ungrouped;
  if (ungrouped.contains({op, count}))
    return rollOrUnroll(state, {0, 1});

  UnrollMeter meter(graph);
  Memory::Transaction transaction(evaluator.memory);
  Data current = state;
  uint64_t done = 0;
  bool swaps = false;
  for (; done < count && !hasStopped(current); ++done) {
    if (done > 0 && (!meter.canAfford(evaluator.budgets, done, count) ||
                     (evaluator.plan.isSurvey && meter.sawSecrets())))
      break;
    FailureOr<Data> next =
        unroll(current, graph.constant(kIndexWidth, done), 1);
    if (failed(next))
      return failure();
    swaps |= swapsMemRefs(current, *next);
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
  transaction.rollBack();
  if (std::optional<uint64_t> seam = findSeam(state)) {
    meter.discard();
    return runInTwo(state, *seam);
  }
  auto trace = [&]() -> const Scope * {
    FailureOr<RolledLoop> loop = traceOneRound(state);
    if (failed(loop))
      return nullptr;
    hint = loop->makeHint();
    return &loop->getBody();
  };
  uint64_t most = findLargestGroup(evaluator, count, meter, done, trace);
  Grouping grouping{0, 1};
  if (most == count)
    grouping = {count, count};
  else if (most > 1)
    grouping = chooseGrouping(count, most, turnsSecret);
  if (swaps && count > 2 && grouping.size % 2 != 0)
    grouping = {count % (grouping.size + 1), grouping.size + 1};
  if (grouping.size == 1 && meter.sawControl() && !isa<ModuleOp>(op) &&
      meter.getSteps() >= RollingHints::kSteps)
    ungrouped.insert({op, count});
  // Later rounds may well be shorter than the first, as in a triangle.
  bool mayUnroll = !evaluator.plan.isSurvey && !meter.sawSparseReads() &&
                   llvm::SaturatingMultiply(meter.getGates(), count) / done <=
                       2 * evaluator.budgets.sparse;
  meter.discard();
  return mayUnroll ? rollUnlessSparse(state, grouping)
                   : rollOrUnroll(state, grouping);
}

FailureOr<Data> frontend::repeat(Evaluator &evaluator, Operation *op,
                                 uint64_t count, Data state, Round round,
                                 bool stopsEarly) {
  llvm::SaveAndRestore outer(
      evaluator.numOuterRounds,
      llvm::SaturatingMultiply(evaluator.numOuterRounds, count));
  return Repetition(evaluator, op, count, round, stopsEarly).run(state);
}

FailureOr<Data> frontend::repeatNest(
    Evaluator &evaluator, ArrayRef<int64_t> counts, const Data &state,
    function_ref<FailureOr<Data>(const Data &, ArrayRef<Term *>)> round) {
  if (counts.empty())
    return round(state, {});
  auto runInner = [&](const Data &before, Term *number) {
    return repeatNest(evaluator, counts.drop_back(), before,
                      [&](const Data &inner, ArrayRef<Term *> numbers) {
                        SmallVector<Term *> all(numbers);
                        all.push_back(number);
                        return round(inner, all);
                      });
  };
  return repeat(evaluator, evaluator.module, counts.back(), state, runInner);
}

//===----------------------------------------------------------------------===//
// Run-time bounds
//===----------------------------------------------------------------------===//

FailureOr<Data> frontend::repeatAtRunTime(Evaluator &evaluator, Operation *op,
                                          Term *count, Data state,
                                          Round round) {
  if (std::optional<Data> after =
          tryAsWideSums(evaluator, op, count, state, round))
    return *after;
  UnrollMeter meter(evaluator.graph);
  FailureOr<RolledLoop> loop =
      RolledLoop::trace(evaluator, op, state, count, round);
  if (failed(loop))
    return failure();
  SmallVector<uint32_t> sizes =
      chooseRunTimeGroups(evaluator, op, meter, loop->getBody());
  if (sizes.size() == 1)
    return loop->finish();
  meter.discard();

  Arithmetic &math = evaluator.math;
  Repetition rounds(evaluator, op, 0, round, /*stopsEarly=*/false);
  Term *left = count;
  Term *first = math.constantLike(count, 0);
  for (uint32_t size : sizes) {
    Term *divisor = math.constantLike(count, size);
    Term *numGroups = math.binary(Kind::DivU, left, divisor);
    if (numGroups->isZero())
      continue;
    loop = RolledLoop::trace(
        evaluator, op, state, numGroups, [&](const Data &before, Term *group) {
          Term *start = math.add(first, math.mul(group, divisor));
          // The group ends within the count, which keeps its positions in
          // range.
          APInt most = count->range.getUnsignedMax();
          if (start->isWithin(*group->scope))
            refine(start,
                   ConstantRange(APInt::getZero(kIndexWidth), most - size + 1));
          return rounds.unroll(before, start, size);
        });
    if (failed(loop))
      return failure();
    loop->getBody().rounds = size;
    state = loop->finish();
    left = math.binary(Kind::RemU, count, divisor);
    first = math.mul(math.binary(Kind::DivU, count, divisor), divisor);
  }
  return state;
}
