//===- FormPlan.cpp - Where to use packed digits and wide sums ------------===//

#include "lib/Transforms/Frontend/Evaluation/FormPlan.h"

#include "lib/Transforms/Frontend/Symbolic/Costs.h"
#include "lib/Transforms/Frontend/Symbolic/Lookups.h"
#include "lib/Transforms/Frontend/Symbolic/SumUses.h"
#include "scytale/Cost/WideSums.h"
#include "scytale/Parameters/ParameterSet.h"

#include <cmath>
#include <map>

using namespace scytale;
using namespace scytale::frontend;

namespace {

/// What a run of stores has done to a table.
struct Wear {
  /// The noise that each digit has gained, in CMUXes.
  double noise = 0;
  /// The cost for each digit, with its share of the refreshes that a long chain
  /// of calls needs; and that of the same writes in circuits.
  double packed = 0, unpacked = 0;
};

} // namespace

static Wear addStore(Wear wear, const Term *store, const LookupLayout &layout) {
  using namespace costs;
  // The noise between two refreshes of a word that goes from call to call, and
  // what a path counts for beyond its length.
  constexpr double kLifetime = 500;
  constexpr double kPathOverhead = 2;
  constexpr double kRefresh = 2 * kBootstrappedBit;
  auto costOfPath = [&](double length) {
    return (length + kPathOverhead) * kRefresh / kLifetime;
  };

  double bits = 0;
  for (const Term *index : store->operands.drop_front(3))
    bits += index->width;
  double rows = 1;
  for (LookupLayout::Axis axis : layout.indices)
    rows *= static_cast<double>(axis.count);
  double share = static_cast<double>(layout.columns.size()) / store->length;
  double rowDigits = static_cast<double>(layout.columns.size()) *
                     std::ceil(store->width / 2.0);
  // A digit may pass two CMUXes for each bit.
  wear.noise += 2 * bits + kPathOverhead;
  // The row itself is refreshed first, if it was read from the table.
  wear.packed += costOfPath(2 * bits) + share * kRefresh;
  // A circuit passes each digit through the comparison's diagram, or else
  // bootstraps the comparison.
  wear.unpacked += rows * share *
                   std::min(bits + costOfPath(bits),
                            kBootstrappedBit / rowDigits + 1 + costOfPath(1));
  return wear;
}

/// A store adds noise to the whole table, and a refresh of that costs as much
/// as hundreds of writes in a circuit.
bool FormPlan::dropCostlyStores(const Graph &graph, const Liveness &program) {
  // So that one call needs no refresh, even on arguments that were fed back.
  constexpr double kMostNoise = 240;
  // The calls before the first refresh are hundreds of times as fast, which is
  // worth some loss in a long chain.
  constexpr double kMostLoss = 1.4;
  const Scope *entry = program.getFunctions().front();
  llvm::DenseMap<const Term *, Wear> wears;
  bool dropped = false;
  for (const Term *term : program.getTerms()) {
    if (term->kind != Kind::Store)
      continue;
    Wear wear = addStore(wears.lookup(term->operands[0]), term,
                         graph.lookupLayouts[term->slot]);
    wears[term] = wear;
    bool mayComeBack = llvm::any_of(entry->yields, [&](const Term *result) {
      return result->secret && result->length == term->length;
    });
    if (wear.noise > kMostNoise ||
        (mayComeBack && wear.packed > kMostLoss * wear.unpacked))
      dropped |=
          packing.unpackedArguments.insert(findFirstTable(term)->slot).second;
  }
  return dropped;
}

/// Compares a wide sum with the circuit that the mapper would make of it. It
/// must be well ahead with fresh arguments, and not behind with digits.
static bool isWideCheaper(const Graph &graph, const Term *sum,
                          const SumUses &uses) {
  using namespace costs;
  // The mapper takes about so many CMUXes for each product of two bits. One
  // table adds so many of those, and each time that their number doubles, it
  // bootstraps one more digit for so many bits of the sum.
  constexpr double kCmuxesPerBitProduct = 1.5;
  constexpr double kBitProductsPerTable = 200;
  constexpr double kBitsPerCarry = 3.5;
  // Each digit is bootstrapped to take it off, and about half of them again.
  constexpr double kBootstrapsPerReadBit = 1.5;
  constexpr double kMargin = 1.5;

  auto [terms, bitProducts] = measureWideSum(graph, sum);
  double width = BitField::of(sum->range).width;
  double carries = width / kBitsPerCarry *
                   std::log2(std::max(1.0, static_cast<double>(bitProducts) /
                                               kBitProductsPerTable));
  double circuit = kCmuxesPerBitProduct * static_cast<double>(bitProducts) +
                   carries * 2 * kBootstrappedBit;
  // A loop that keeps its totals in an array stores each of them in every
  // round,
  // unless it is small enough to unroll.
  constexpr uint64_t kMostUnrolledTerms = 4;
  if (terms > kMostUnrolledTerms &&
      llvm::any_of(
          graph.sumLayouts[sum->slot].origins,
          [&](mlir::Operation *op) { return graph.interchanged.contains(op); }))
    circuit += static_cast<double>(terms) * width * kBootstrappedBit;
  double wide = kAddition * static_cast<double>(terms);
  if (!uses.isOnlyReturned(sum))
    wide += kBootstrapsPerReadBit * width * kBootstrappedBit;

  // What its share of the addends costs more as a circuit, in either form.
  double withFreshBits = 0;
  double withDigits = 0;
  for (auto [number, part] :
       llvm::enumerate(graph.sumLayouts[sum->slot].parts)) {
    const Term *values = SumOperands::of(sum, number).values;
    const AddendUse &use = uses.of(values);
    double bits = static_cast<double>(part.countTerms()) *
                  BitField::of(values->range).width *
                  std::min(1.0, values->length / use.numTerms);
    double saved = bits * ((use.isShared ? 0 : kBootstrappedBit) - kRotatedBit);
    withDigits += saved;
    if (values->kind != Kind::Parameter)
      withFreshBits += saved;
    else if (!use.isShared)
      withFreshBits += bits * kExpandedBit;
  }
  return circuit + withFreshBits >= kMargin * wide &&
         circuit + withDigits >= wide;
}

bool FormPlan::dropCostlySums(const Graph &graph, const Liveness &program) {
  SumUses uses(graph, program, Storage(program));
  size_t before = narrowSums.size();
  for (const Term *sum : uses.getSums()) {
    const SumLayout &layout = graph.sumLayouts[sum->slot];
    // A multiple has more digits to take off than a circuit needs to make it.
    if (layout.scaledAt && !uses.isOnlyReturned(sum))
      narrowSums.insert(layout.scaledAt);
    else if (!isWideCheaper(graph, sum, uses))
      narrowSums.insert_range(layout.origins);
  }
  return narrowSums.size() != before;
}

Packing frontend::makePacking(const ParameterSet &set) {
  // A store uses a selector three times, and one word may be several indices.
  constexpr unsigned kMostUses = 8;
  using enum noise::NoiseClass;
  noise::NoiseModel model = set.noiseModel();
  auto longest = [&](noise::NoiseClass from, noise::NoiseClass to) {
    return model.longestPath(model.assumed(from), kMostUses, model.digitWidth(),
                             to);
  };
  // A table that a store has made must still be fit to refresh after the next.
  return {std::min(longest(Argument, Boundary), longest(Boundary, Result))};
}

SumLimit frontend::makeSumLimit(const ParameterSet &set) {
  using Shape = std::tuple<uint64_t, unsigned, unsigned>;
  return [set, model = set.noiseModel(),
          known = std::make_shared<std::map<Shape, bool>>()](
             uint64_t terms, unsigned valueWidth, unsigned width) {
    auto [answer, isNew] = known->try_emplace({terms, valueWidth, width});
    if (isNew)
      answer->second = planWideSum(*set, model, {{{terms, valueWidth}}, width},
                                   /*isFresh=*/false)
                           .has_value();
    return answer->second;
  };
}
