//===- Grouping.cpp - Chooses the unroll factor of a loop -----------------===//

#include "lib/Transforms/Frontend/Evaluation/Grouping.h"

#include "lib/Transforms/Frontend/Evaluation/Reductions.h"
#include "lib/Transforms/Frontend/Evaluation/RolledLoop.h"
#include "lib/Transforms/Frontend/Symbolic/BitField.h"
#include "scytale/Dialect/Scytale/Attributes.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// The steps that one loop may take to unroll; and near the limits.
constexpr uint64_t kUnrolledSteps = 4'000'000;
constexpr uint64_t kUnrolledStepsWhenShort = 10'000;
/// The writes at a secret index that a loop of more than a few rounds may
/// unroll to. Each only moves the array, which costs nothing at a boundary,
/// while a long run of them is slow to map.
constexpr uint64_t kUnrolledSecretWrites = 24;
constexpr uint64_t kFewRounds = 8;
/// The most rounds in the usual body of a rolled loop.
constexpr uint64_t kGroupRounds = 64;
/// A reduction's body reads this many new secret bits for each that it carries,
/// if the budget allows. The boundary then costs a small part of the whole,
/// even where those bits are fresh and take no bootstrap.
constexpr uint64_t kReadBitsPerCarriedBit = 128;
/// The same for any other loop, whose rounds cost more to compile.
constexpr uint64_t kReadBitsPerStateBit = 24;
/// Each pass through a body pays for all the secrets that it carries, so the
/// body of a hash or a cipher may have this many gates for each bit of those.
constexpr uint64_t kGroupGatesPerCarriedBit = 64;
/// Such a loop unrolls if it has no more bodies than this. Rolling it would
/// save little, and bootstrap its arrays on both sides of the boundary.
constexpr uint64_t kFewWideGroups = 4;
/// Each group of a loop with a run-time bound is this much larger than the
/// next.
constexpr uint32_t kGroupRatio = 4;

bool UnrollMeter::canAfford(const Budgets &budgets, uint64_t done,
                            uint64_t total) const {
  uint64_t gates = budgets.iterated;
  if (graph.estimate.invariantReads != start.invariantReads)
    gates = budgets.reusing;
  else if (start.gates < budgets.largeProgram &&
           (total <= kGroupRounds || readArrays()))
    gates = budgets.unrolled;
  uint64_t steps = graph.hasUsed(50) ? kUnrolledStepsWhenShort : kUnrolledSteps;
  auto fits = [&](uint64_t spent, uint64_t budget) {
    return llvm::SaturatingMultiply(spent, total) / done <= budget;
  };
  return fits(getGates(), gates) && fits(getSteps(), steps) &&
         (total <= kFewRounds ||
          fits(getSecretWrites(), kUnrolledSecretWrites));
}

static uint64_t countCarriedSecretBits(const Scope &body) {
  uint64_t bits = 0;
  for (const Term *parameter : body.parameters)
    if (parameter->secret && !parameter->isArray())
      bits += BitField::of(body.carried[parameter->slot].after).width;
  return bits;
}

/// The rounds that a reduction needs in its body to pay for the boundary. A dot
/// product with inputs that other rounds have bootstrapped needs very many.
static uint64_t findTile(const Evaluator &evaluator, const Scope &body,
                         uint64_t gatesPerRound) {
  uint64_t carriedBits = countCarriedSecretBits(body);
  if (carriedBits == 0)
    return 0;
  DenseMap<const Term *, double> readsOfArray;
  for (const Term *term : collectTerms(body, body.yields))
    if (term->kind == Kind::Extract && term->secret)
      ++readsOfArray[term->operands[0]];
  double newBits = 0;
  for (auto [array, reads] : readsOfArray)
    newBits +=
        BitField::of(array->range).width *
        std::min(reads,
                 array->length / static_cast<double>(evaluator.numOuterRounds));
  uint64_t most = evaluator.budgets.unrolled / (gatesPerRound + 1);
  auto wanted = static_cast<double>(carriedBits * (hasReduction(body)
                                                       ? kReadBitsPerCarriedBit
                                                       : kReadBitsPerStateBit));
  return newBits * static_cast<double>(most) <= wanted
             ? most
             : static_cast<uint64_t>(wanted / newBits);
}

uint64_t frontend::findLargestGroup(Evaluator &evaluator, uint64_t count,
                                    const UnrollMeter &meter, uint64_t done,
                                    function_ref<const Scope *()> trace) {
  if (!meter.sawSecrets() || evaluator.plan.isSurvey)
    return 1;
  Graph &graph = evaluator.graph;
  const Budgets &budgets = evaluator.budgets;
  auto fit = [&](uint64_t gates) {
    return std::min(kGroupRounds, gates * done / (meter.getGates() + 1));
  };
  uint64_t most =
      std::min(count - 1, fit(budgets.group) / (meter.readArrays() ? 1 : 2));
  if (uint64_t writes = meter.getSecretWrites())
    return std::min(most, kUnrolledSecretWrites * done / (2 * writes));
  if (meter.sawControl() || fit(budgets.unrolled) < 2 ||
      graph.estimate.gates >= budgets.largeProgram)
    return most;

  UnrollMeter trial(graph);
  const Scope *body = trace();
  bool isOneCircuit = body && !trial.sawControl();
  uint64_t gatesPerRound = trial.getGates();
  trial.discard();
  if (!isOneCircuit)
    return most;

  uint64_t gates = kGroupGatesPerCarriedBit * countCarriedSecretBits(*body);
  if (gates > 2 * budgets.group && fit(budgets.group) < kGroupRounds) {
    most = fit(std::min(gates, budgets.unrolled));
    if (count <= kFewWideGroups * most)
      return count;
  }
  if (meter.readArrays())
    most = std::max(
        most, std::min(count - 1, findTile(evaluator, *body, gatesPerRound)));
  return most;
}

Grouping frontend::chooseGrouping(uint64_t count, uint64_t most,
                                  bool peelsFirst) {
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

/// Whether a round reads secrets that earlier rounds may have stored.
static bool readsOwnWrites(const Scope &body) {
  return llvm::any_of(collectTerms(body, body.yields), [&](const Term *term) {
    return term->kind == Kind::Extract && term->secret &&
           llvm::is_contained(body.parameters, findOrigin(term->operands[0]));
  });
}

SmallVector<uint32_t> frontend::chooseRunTimeGroups(const Evaluator &evaluator,
                                                    Operation *op,
                                                    const UnrollMeter &meter,
                                                    const Scope &body) {
  // Groups save only what the carried secrets cost, and only in one circuit.
  if ((countCarriedSecretBits(body) == 0 && !readsOwnWrites(body)) ||
      meter.sawControl() || meter.getSteps() >= RollingHints::kSteps ||
      op->hasAttr(attributes::kUnroll) || evaluator.plan.isSurvey)
    return {1};
  uint64_t most =
      std::min(kGroupRounds, evaluator.budgets.group / (meter.getGates() + 1));
  if (!meter.readArrays())
    most /= 2;
  SmallVector<uint32_t> sizes{1};
  while (uint64_t{sizes.front()} * kGroupRatio <= most)
    sizes.insert(sizes.begin(), sizes.front() * kGroupRatio);
  return sizes;
}
