//===- CarryChains.cpp - Sums and comparisons as diagrams -----------------===//
//
// Each output bit of an addition is a predicate on the sum of its column and
// the carry into it. Testing one entry of the column leaves a predicate on the
// sum of the others. After the last entry, it leaves a predicate on the sum of
// the column below. Few distinct predicates occur, so the diagram is linear in
// the width, and all output bits share it. Where a path would grow too noisy,
// the carry is bootstrapped and a new segment of columns starts.
//
// With carry lookahead, a segment instead computes its carry out for each
// possible carry in. The segments then run in parallel, and a small diagram on
// their results selects the true carries.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/Sums.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>
#include <bit>

namespace scytale::mapping {
namespace {

/// A truth table: bit `t` is the predicate's value where the total is `t`.
using Predicate = uint64_t;
/// Keeps every total, with its carry, within a `Predicate`.
constexpr size_t maxColumnHeight = 12;
/// A longer chain of CMUXes takes about as long as a wave of bootstraps.
constexpr unsigned longestPathAhead = 192;
// Sizes on plain variables, against which `collapse` judges a diagram's growth.
constexpr size_t nodesPerCarryOutcome = 4;
constexpr size_t nodesPerEqualityTest = 3;
/// A carry stays a diagram while it takes at most the inverse of this of the
/// next segment's noise budget. The rest is for that segment's own columns.
constexpr unsigned carryNoiseDivisor = 3;

Predicate bitOfTotal(unsigned bit) {
  Predicate predicate = 0;
  for (unsigned total = 0; total < 64; ++total)
    predicate |= Predicate{total >> bit & 1} << total;
  return predicate;
}

unsigned testsIn(llvm::ArrayRef<BitHeap::Entry> column) {
  unsigned tests = 0;
  for (const BitHeap::Entry &entry : column)
    tests += entry.rhs.isConstant() ? 1 : 2;
  return tests;
}

/// The nodes for one column: its entries times the totals that they can see.
size_t nodesIn(size_t height, unsigned maxCarry) {
  return (height + 1) * (height + 2 * maxCarry + 1);
}

/// Columns from `low` up to `high`, and the bits of the carry into them.
struct Segment {
  unsigned low = 0, high = 0;
  Edges carry = {};
  unsigned maxCarry = 0;
};

/// The diagrams of one segment, for one attempt.
class Automaton {
public:
  Automaton(const BitHeap &heap, const Segment &segment,
            NetworkBuilder &builder, Composition how)
      : diagrams(builder.diagrams), how(how) {
    unsigned maxCarry = 0;
    for (unsigned index = segment.low; index < segment.high; ++index) {
      Column &column = columns.emplace_back();
      column.constant = heap.constant[index] ? 1 : 0;
      for (auto [lhs, rhs, complemented] : heap.columns[index])
        column.addends.push_back(
            {diagrams.ifThenElse(builder.current(rhs), builder.current(lhs),
                                 Edge(), how) ^
             complemented});
      llvm::stable_sort(column.addends, [&](Addend lhs, Addend rhs) {
        return diagrams.rank(diagrams[lhs.edge].variable) >
               diagrams.rank(diagrams[rhs.edge].variable);
      });
      if (index == segment.low)
        for (auto [bit, edge] : llvm::enumerate(segment.carry))
          column.addends.push_back({edge, 1U << bit});
      column.maxCarry = maxCarry;
      for (Addend &addend : llvm::reverse(column.addends))
        addend.maxTotal = maxCarry += addend.weight;
      maxCarry = (maxCarry + column.constant) / 2;
    }
  }

  /// `column` counts from the segment's first.
  Edge diagramOf(unsigned column, Predicate predicate) {
    return diagramOf(column, 0, predicate >> columns[column].constant);
  }

private:
  struct Addend {
    Edge edge;
    unsigned weight = 1;
    unsigned maxTotal = 0; ///< Of this, the later addends and the carry.
  };
  struct Column {
    llvm::SmallVector<Addend> addends;
    unsigned constant = 0;
    unsigned maxCarry = 0;
  };

  /// The predicate is on the sum of the addends from `next` on, plus the carry.
  Edge diagramOf(unsigned index, unsigned next, Predicate predicate) {
    const Column &column = columns[index];
    bool isAtCarry = next == column.addends.size();
    unsigned maxTotal =
        isAtCarry ? column.maxCarry : column.addends[next].maxTotal;
    bool inverted = (predicate & 1) != 0;
    predicate = (inverted ? ~predicate : predicate) & ((2ULL << maxTotal) - 1);
    if (predicate == 0 || diagrams.hasFailed())
      return Edge::constant(inverted);
    if (auto known = memo.find({index, next, predicate}); known != memo.end())
      return known->second ^ inverted;

    Edge result;
    if (isAtCarry) {
      Predicate below = 0;
      for (unsigned carry = 0; carry <= maxTotal; ++carry)
        below |= (predicate >> carry & 1) * 3 << 2 * carry;
      result = diagramOf(index - 1, below);
    } else {
      const Addend &addend = column.addends[next];
      Edge ifFalse = diagramOf(index, next + 1, predicate);
      Edge ifTrue = diagramOf(index, next + 1, predicate >> addend.weight);
      result = diagrams.ifThenElse(addend.edge, ifTrue, ifFalse, how);
    }
    memo.try_emplace({index, next, predicate}, result);
    return result ^ inverted;
  }

  DiagramBuilder &diagrams;
  Composition how;
  std::vector<Column> columns;
  llvm::DenseMap<std::tuple<unsigned, unsigned, Predicate>, Edge> memo;
};

/// Whole digits of columns, as many as are quiet enough on variables.
unsigned endOfSegment(const BitHeap &heap, const Segment &segment,
                      Destination destination, NetworkBuilder &builder,
                      Budget &budget) {
  Path path;
  for (Edge bit : segment.carry)
    path.length += std::max(builder.pathOf(bit).length, 1U);
  unsigned longest =
      budget.strategy.looksAhead ? path.length + longestPathAhead : UINT32_MAX;
  unsigned height = path.length;
  llvm::DenseMap<uint32_t, unsigned> uses;
  unsigned end = segment.low;
  for (; end < heap.width(); ++end) {
    for (const BitHeap::Entry &entry : heap.columns[end]) {
      for (Edge edge : {entry.lhs, entry.rhs}) {
        if (builder.pathOf(edge).length == 0)
          continue;
        ++path.length;
        path.uses = std::max(path.uses, ++uses[edge.node()]);
      }
    }
    // An empty column still takes a step of the recursion.
    height += std::max(testsIn(heap.columns[end]), 1U);
    if (height > DiagramBuilder::maxDepth || path.length > longest ||
        !budget.allows(path, destination.width, destination.noiseClass))
      break;
  }
  if (end == heap.width())
    return end;
  return std::min(heap.width(), std::max(end - end % budget.digitWidth,
                                         segment.low + budget.digitWidth));
}

/// The carry out of a segment, given its bits for each carry into it in turn.
Edges pickCarry(const Segment &segment, Edges outcomes, Destination destination,
                NetworkBuilder &builder, Budget &budget) {
  for (Edge &outcome : outcomes)
    outcome = builder.cut(outcome);
  builder.placeTogether(outcomes, segment.high - 1);
  size_t numBits = outcomes.size() / (segment.maxCarry + 1);

  auto build = [&](Composition how) {
    Edges carry;
    for (size_t bit = 0; bit < numBits; ++bit)
      carry.push_back(builder.select(
          segment.carry, segment.maxCarry + 1,
          [&](size_t into) { return outcomes[into * numBits + bit]; }, how));
    return carry;
  };
  Edges carry = collapse({segment.carry,
                          segment.carry,
                          nodesPerCarryOutcome * outcomes.size(),
                          {1},
                          [] {},
                          build},
                         builder, budget);

  unsigned share = carryNoiseDivisor * carry.size();
  for (Edge &bit : carry)
    if (Path path = builder.pathOf(bit);
        path.uses > 1 ||
        !budget.allows({share * path.length}, destination.width,
                       destination.noiseClass))
      bit = builder.cut(bit);
  return carry;
}

/// The same segment, with a known carry into it.
Segment assuming(Segment segment, unsigned carry) {
  for (auto [position, bit] : llvm::enumerate(segment.carry))
    bit = Edge::constant((carry >> position & 1) != 0);
  return segment;
}

} // namespace

std::optional<double> estimateDiagrams(const BitHeap &heap,
                                       Destination destination,
                                       const NetworkBuilder &builder,
                                       Budget &budget) {
  unsigned longest = std::max(
      budget.longestPath(1, destination.width, destination.noiseClass), 1U);
  double cost = 0;
  unsigned maxCarry = 0;
  unsigned length = 0;
  for (auto [index, column] : llvm::enumerate(heap.columns)) {
    if (column.size() > maxColumnHeight)
      return std::nullopt;
    unsigned tests = 0;
    for (const BitHeap::Entry &entry : column)
      for (Edge edge : {entry.lhs, entry.rhs})
        tests += builder.isSecret(edge) ? 1 : 0;
    // The digits' scales need a copy each, and a product twice the tests.
    cost += 2.0 * nodesIn(tests, maxCarry);
    length += tests;
    if (length > longest) {
      cost += budget.waveCost(std::bit_width(maxCarry));
      length = tests;
    }
    maxCarry = (maxCarry + column.size() + (heap.constant[index] ? 1 : 0)) / 2;
  }
  return cost;
}

Edges addAsDiagrams(const BitHeap &heap, unsigned firstWanted,
                    llvm::ArrayRef<Edges> operands, Destination destination,
                    NetworkBuilder &builder, Budget &budget) {
  Edges sum;
  for (Segment segment; segment.low < heap.width();) {
    segment.high = endOfSegment(heap, segment, destination, builder, budget);
    auto columns = llvm::seq(segment.low, segment.high);
    Edges tests;
    size_t plainSize = 0;
    unsigned maxCarry = segment.maxCarry;
    for (unsigned column : columns) {
      size_t height = heap.columns[column].size();
      for (const BitHeap::Entry &entry : heap.columns[column])
        tests.insert(tests.end(), {entry.lhs, entry.rhs});
      plainSize += nodesIn(testsIn(heap.columns[column]), maxCarry);
      maxCarry = (maxCarry + height + (heap.constant[column] ? 1 : 0)) / 2;
    }
    unsigned carryBits =
        segment.high == heap.width() ? 0 : std::bit_width(maxCarry);
    bool looksAhead = budget.strategy.looksAhead && carryBits > 0;
    if (looksAhead)
      plainSize *= segment.maxCarry + 2;

    auto place = [&] {
      for (unsigned column : columns) {
        Edges edges = column == segment.low ? segment.carry : Edges();
        for (const BitHeap::Entry &entry : heap.columns[column])
          edges.insert(edges.end(), {builder.current(entry.lhs),
                                     builder.current(entry.rhs)});
        builder.placeTogether(edges, column);
      }
    };
    auto build = [&](Composition how) {
      Automaton automaton(heap, segment, builder, how);
      Edges bits;
      for (unsigned column : columns)
        bits.push_back(
            column < firstWanted
                ? Edge()
                : automaton.diagramOf(column - segment.low, bitOfTotal(0)));
      auto addCarry = [&](Automaton &source) {
        for (unsigned bit = 1; bit <= carryBits; ++bit)
          bits.push_back(source.diagramOf(columns.size() - 1, bitOfTotal(bit)));
      };
      if (!looksAhead)
        addCarry(automaton);
      for (unsigned carry = 0; looksAhead && carry <= segment.maxCarry;
           ++carry) {
        Automaton guess(heap, assuming(segment, carry), builder, how);
        addCarry(guess);
      }
      return bits;
    };
    Edges bits =
        collapse({operands, tests, plainSize, destination, place, build},
                 builder, budget);

    Edges carry(bits.begin() + columns.size(), bits.end());
    sum.insert(sum.end(), bits.begin(), bits.begin() + columns.size());
    if (looksAhead)
      carry =
          pickCarry(segment, std::move(carry), destination, builder, budget);
    else
      for (Edge &bit : carry)
        bit = builder.cut(bit);
    segment = {segment.high, segment.high, std::move(carry), maxCarry};
  }
  return sum;
}

Edge compareLess(const Edges &lhs, const Edges &rhs, NetworkBuilder &builder,
                 Budget &budget) {
  // The carry out of ~lhs + rhs. Equal bits pass a carry on, and so need no
  // column; that takes care of extended operands.
  BitHeap heap;
  std::vector<bool> ones;
  for (auto [left, right] : llvm::zip_equal(lhs, rhs)) {
    if (left == right)
      continue;
    if (left.isConstant() && right.isConstant()) {
      // Bits that differ decide, whatever comes from below.
      heap.columns = {{}};
      ones = {right.isInverted()};
      if (right.isInverted())
        heap.columns.back().push_back({Edge::constant(true)});
      continue;
    }
    std::vector<BitHeap::Entry> &column = heap.columns.emplace_back();
    for (Edge edge : {!left, right})
      if (!edge.isConstant())
        column.push_back({edge});
    ones.push_back(left == Edge::constant(false) ||
                   right == Edge::constant(true));
  }
  heap.columns.emplace_back();
  heap.constant = llvm::APInt(heap.width(), 0);
  for (size_t column = 0; column < ones.size(); ++column)
    heap.constant.setBitVal(column, ones[column]);
  return addAsDiagrams(heap, heap.width() - 1, {lhs, rhs}, {1}, builder, budget)
      .back();
}

Edge compareEqual(const Edges &lhs, const Edges &rhs, NetworkBuilder &builder,
                  Budget &budget) {
  if (budget.strategy.looksAhead && lhs.size() > longestPathAhead) {
    Edges parts;
    for (size_t low = 0; low < lhs.size(); low += longestPathAhead / 2) {
      auto partOf = [&](llvm::ArrayRef<Edge> word) {
        return word.drop_front(low).take_front(longestPathAhead / 2).vec();
      };
      parts.push_back(
          builder.cut(compareEqual(partOf(lhs), partOf(rhs), builder, budget)));
    }
    return compareEqual(parts, Edges(parts.size(), Edge::constant(true)),
                        builder, budget);
  }

  size_t segmentWidth = std::max(budget.longestPath(2, 1) / 2, 2U) - 1;
  Edge equalBelow = Edge::constant(true);
  for (size_t low = 0; low < lhs.size(); low += segmentWidth) {
    equalBelow = builder.cut(equalBelow);
    auto columns = llvm::seq(low, std::min(low + segmentWidth, lhs.size()));
    Edges tests;
    for (size_t column : columns)
      tests.insert(tests.end(), {lhs[column], rhs[column]});

    auto place = [&] {
      builder.placeTogether(equalBelow, low);
      for (size_t column : columns)
        builder.placeTogether(
            {builder.current(lhs[column]), builder.current(rhs[column])},
            column);
    };
    auto build = [&](Composition how) {
      DiagramBuilder &diagrams = builder.diagrams;
      Edge equal = equalBelow;
      for (size_t column : columns) {
        Edge left = builder.current(lhs[column]);
        Edge right = builder.current(rhs[column]);
        equal = diagrams.ifThenElse(
            diagrams.ifThenElse(right, left, !left, how), equal, Edge(), how);
      }
      return Edges{equal};
    };
    equalBelow = collapse({{lhs, rhs},
                           tests,
                           nodesPerEqualityTest * tests.size(),
                           {1},
                           place,
                           build},
                          builder, budget)
                     .front();
  }
  return equalBelow;
}

} // namespace scytale::mapping
