//===- WeightedSums.cpp - Sums of products as table lookups ---------------===//
//
// A few neighbouring columns and the carry into them make a total that indexes
// a table. The table gives their bits of the result and the next carry, and
// only that carry is bootstrapped. A shortest path over the columns chooses the
// groups. A column that is too tall for any group is first counted in pieces.
// Where weights are public, part of each carry is public too.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/Sums.h"

#include "lib/Mapping/Search/ColumnSum.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

namespace scytale::mapping {
namespace {

/// About what it takes to add up the totals of pieces.
constexpr unsigned rotationsAfterPieces = 2;

struct Carry {
  Edges bits;
  Clear inTheClear;
};

class Adder {
public:
  Adder(BitHeap heap, Destination destination, NetworkBuilder &builder,
        Budget &budget)
      : heap(std::move(heap)), destination(destination), builder(builder),
        budget(budget), tau(budget.digitWidth),
        maxColumns(llvm::Log2_32(budget.polynomialSize)) {}

  /// The cheapest groups from `start`, as far up as any reach.
  Chain findRoute(unsigned start, Clear publicCarry, bool assumesVariables) {
    struct Arrival {
      double cost;
      std::pair<unsigned, unsigned> from;
      Clear publicCarry;
    };
    // By column and by the number of carry bits.
    std::map<std::pair<unsigned, unsigned>, Arrival> best{
        {{start, 0}, {0, {}, publicCarry}}};
    unsigned top = heap.width();
    while (top > start && heap.columns[top - 1].empty())
      --top;
    for (const WeightedBit &bit : heap.weighted)
      top = std::max(top, std::min(bit.end, heap.width()));

    for (auto state = best.begin(); state != best.end(); ++state) {
      auto [low, carryBits] = state->first;
      for (unsigned end = low; end < heap.width();) {
        // Past the last entry, more columns cost nothing.
        end = end + tau >= top ? heap.width() : end + tau;
        if (std::min(end, top) > low + maxColumns)
          break;
        PublicGroup group = publicGroupOf(low, end, state->second.publicCarry);
        auto step = price(low, end, carryBits, group, assumesVariables);
        if (!step)
          break;
        Arrival arrival{state->second.cost + step->first, state->first,
                        group.carry};
        Arrival &known =
            best.try_emplace({end, step->second}, arrival).first->second;
        if (arrival.cost < known.cost)
          known = arrival;
      }
    }

    auto last = std::min_element(
        best.lower_bound({best.rbegin()->first.first, 0}), best.end(),
        [](auto &lhs, auto &rhs) { return lhs.second.cost < rhs.second.cost; });
    Chain route{last->second.cost, {}};
    for (auto at = last->first; at.first != start; at = best.at(at).from)
      route.ends.push_back(at.first);
    std::ranges::reverse(route.ends);
    estimates.clear();
    return route;
  }

  Edges run() {
    addPiecesIfCheaper();
    Edges sum;
    Carry carry;
    while (sum.size() < heap.width()) {
      unsigned low = sum.size();
      std::vector<unsigned> ends = findRoute(low, carry.inTheClear, false).ends;
      if (ends.empty() && countTallestColumn(low))
        continue;
      // If even this is too noisy, the lowering says so.
      if (ends.empty())
        ends = {low + 1};
      for (unsigned end : ends)
        llvm::append_range(sum, addGroup(sum.size(), end, carry));
      heap.add(sum.size(), std::exchange(carry.bits, {}));
    }
    return sum;
  }

private:
  void addPiecesIfCheaper() {
    if (llvm::all_of(heap.weighted, std::mem_fn(&WeightedBit::isAddend)))
      return;
    Chain chain = findRoute(0, {}, /*assumesVariables=*/false);
    bool isComplete = !chain.ends.empty() && chain.ends.back() == heap.width();
    if (isComplete && chain.ends.size() == 1)
      return;
    Pieces pieces = planPieces(heap, builder, budget);
    if (!isComplete ||
        pieces.cost + budget.waveCost(rotationsAfterPieces) < chain.cost)
      addPieces(pieces, heap, builder, budget);
  }

  PublicGroup publicGroupOf(unsigned low, unsigned end, Clear carry) {
    return takeGroup(heap.weighted, low, end, end == heap.width(), carry,
                     builder.clear);
  }

  /// The range leaves out the public terms, since it depends on their carry.
  SumEstimate estimateOf(unsigned low, unsigned end, bool assumesVariables) {
    auto [entry, isNew] = estimates.try_emplace({low, end});
    if (isNew) {
      ColumnSum total(heap, low, end);
      total.add(PublicGroup{{publicGroupOf(low, end, {}).terms.amounts}});
      entry->second = total.estimate(assumesVariables, builder);
    }
    return entry->second;
  }

  /// The top of a sum is often clipped or compared. That logic joins the last
  /// table, and takes no bootstrap, if it reads no other.
  bool splitsWhatIsRead(unsigned column) const {
    return destination.firstRead > 0 && destination.firstRead < column &&
           column < heap.width();
  }

  /// Whether a group's lowest digit would have a walk to itself. It can then
  /// take a shorter one, over its own columns alone.
  bool readsLowDigitApart(unsigned low, unsigned end, unsigned carryBits,
                          int64_t rows) const {
    if (end == heap.width() && low <= destination.firstRead &&
        splitsWhatIsRead(low + tau))
      return false;
    unsigned numColumns = end - low;
    uint64_t others =
        llvm::divideCeil(std::min(numColumns, maxColumns + 1), tau) - 1 +
        llvm::divideCeil(carryBits, tau);
    return numColumns > tau && rows <= budget.polynomialSize &&
           others % (budget.polynomialSize / rows) == 0;
  }

  /// The cost of one group and the bits of its carry, if the group is possible.
  std::optional<std::pair<double, unsigned>> price(unsigned low, unsigned end,
                                                   unsigned carryIn,
                                                   const PublicGroup &group,
                                                   bool assumesVariables) {
    for (unsigned column = low; column < std::min(end, low + maxColumns);
         ++column)
      if (heap.columns[column].size() >= budget.polynomialSize)
        return std::nullopt;
    SumEstimate estimate = estimateOf(low, end, assumesVariables);
    estimate.min += group.constant;
    estimate.max += group.constant + group.terms.max + (1 << carryIn) - 1;
    estimate.path.length += carryIn;
    int64_t rows = estimate.max - estimate.min + 1;
    unsigned width = budget.widestDigit(estimate.path);
    if (rows > budget.polynomialSize || width == 0)
      return std::nullopt;

    unsigned resultBits = std::min(end - low, maxColumns + 1);
    unsigned carryOut = carryBitsOf(low, end, estimate.max);
    uint64_t rotations = llvm::divideCeil(carryOut, width);
    uint64_t tables = rotations + llvm::divideCeil(resultBits, width);
    if (!budget.allows(estimate.path, tau, destination.noiseClass))
      rotations = tables;
    uint64_t walks = llvm::divideCeil(tables, budget.polynomialSize / rows);
    double products = walks * (estimate.products + carryIn);
    if (readsLowDigitApart(low, end, carryOut, rows))
      products -= estimate.products -
                  estimateOf(low, low + tau, assumesVariables).products;
    if (low <= destination.firstRead && splitsWhatIsRead(end))
      products += budget.rotationCost;
    return std::pair(budget.waveCost(rotations) + products, carryOut);
  }

  unsigned carryBitsOf(unsigned low, unsigned end, int64_t maxTotal) const {
    if (end == heap.width())
      return 0;
    uint64_t max =
        maxTotal + heap.constant.extractBitsAsZExtValue(end - low, low);
    return std::min<unsigned>(std::bit_width(max >> (end - low)),
                              heap.width() - end);
  }

  ColumnSum totalWith(unsigned low, unsigned end, llvm::ArrayRef<Edge> carry,
                      const PublicGroup &group) const {
    ColumnSum total(heap, low, end);
    total.add(group);
    for (auto [position, bit] : llvm::enumerate(carry))
      if (bit != Edge::constant(false))
        total.add({bit}, int64_t{1} << position);
    return total;
  }

  /// Takes in the whole carry, as `price` assumes, even where that is wider
  /// than the group. Leaves the next one in its place.
  Edges addGroup(unsigned low, unsigned end, Carry &carry) {
    PublicGroup group = publicGroupOf(low, end, carry.inTheClear);
    ColumnSum total = totalWith(low, end, carry.bits, group);
    auto [min, max] = total.range();
    unsigned width = end - low;
    unsigned carryBits = carryBitsOf(low, end, max);
    Edges bits;
    if (readsLowDigitApart(low, end, carryBits, max - min + 1)) {
      ColumnSum lowest =
          totalWith(low, low + tau, llvm::ArrayRef(carry.bits).take_front(tau),
                    publicGroupOf(low, low + tau, carry.inTheClear));
      // Public weights may cancel in the whole group, and not in its digits.
      if (auto [least, most] = lowest.range();
          most - least < budget.polynomialSize)
        bits = lowest.lookUp(heap.constant.extractBits(tau, low), builder);
    }
    llvm::append_range(
        bits, total.lookUp(
                  heap.constant.extractBits(width, low).zext(width + carryBits),
                  builder, /*dropped=*/bits.size()));
    carry = {{bits.begin() + width, bits.end()}, group.carry};
    bits.resize(width);
    return bits;
  }

  /// Replaces entries of a column in the digit from `low` with their count.
  bool countTallestColumn(unsigned low) {
    unsigned tallest = low;
    for (unsigned column = low; column < std::min(low + tau, heap.width());
         ++column)
      if (heap.columns[column].size() > heap.columns[tallest].size())
        tallest = column;
    if (heap.columns[tallest].size() < fewestThatShrink)
      return false;
    heap.add(tallest, countSome(heap.columns[tallest], heap.width() - tallest,
                                builder, budget));
    return true;
  }

  BitHeap heap;
  Destination destination;
  NetworkBuilder &builder;
  Budget &budget;
  unsigned tau;
  unsigned maxColumns;
  llvm::DenseMap<std::pair<unsigned, unsigned>, SumEstimate> estimates;
};

} // namespace

void cutCostlyEntries(const BitHeap &heap, NetworkBuilder &builder,
                      Budget &budget) {
  llvm::MapVector<uint32_t, unsigned> uses;
  for (const std::vector<BitHeap::Entry> &column : heap.columns)
    for (const BitHeap::Entry &entry : column)
      for (Edge edge : {entry.lhs, entry.rhs})
        if (builder.diagrams.isCompound(edge))
          ++uses[edge.node()];
  for (const WeightedBit &weighted : heap.weighted)
    if (builder.diagrams.isCompound(weighted.bit))
      ++uses[weighted.bit.node()];

  // Each use copies the diagram into a few walks, and spends a share of a
  // group's noise. A group that runs out of it costs a few more carry digits.
  constexpr double copiesPerUse = 3;
  constexpr double rotationsPerGroup = 4;
  constexpr unsigned fewestEntriesInGroup = 4;
  unsigned longest = std::max(budget.longestPath(1, budget.summingWidth), 1U);
  for (auto [node, count] : uses) {
    Path path = builder.pathOf(Edge(node));
    if (path.length == 0)
      continue;
    double cost =
        copiesPerUse * builder.diagrams.size(Edge(node), budget.bitCost) +
        rotationsPerGroup * budget.rotationCost * path.length / longest;
    if (count * cost > budget.allowanceForAllReaders(1) ||
        !budget.allows({fewestEntriesInGroup * path.length,
                        fewestEntriesInGroup * path.uses},
                       budget.summingWidth))
      builder.cut(Edge(node));
  }
}

std::optional<Chain> planWeightedSums(const BitHeap &heap,
                                      Destination destination,
                                      bool assumesVariables,
                                      NetworkBuilder &builder, Budget &budget) {
  Chain chain = Adder(heap, destination, builder, budget)
                    .findRoute(0, {}, assumesVariables);
  if (chain.ends.empty() || chain.ends.back() != heap.width())
    return std::nullopt;
  return chain;
}

Edges addAsWeightedSums(BitHeap heap, Destination destination,
                        NetworkBuilder &builder, Budget &budget) {
  return Adder(std::move(heap), destination, builder, budget).run();
}

} // namespace scytale::mapping
