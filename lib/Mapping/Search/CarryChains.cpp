//===- CarryChains.cpp - Sums and comparisons as diagrams -----------------===//
//
// A bit of a sum is a question about its column's total. Testing one entry
// leaves a question about the others, and after the last, about the total of
// the column below. There are few such questions, so the diagram is linear in
// the width, and all bits share it. Where a path would grow too noisy, the
// carry is cut and a new segment starts.
//
// To look ahead, a segment instead works out its carry for each value of the
// carry into it. Those wait for no other segment, and the true carry is a small
// diagram on them.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/CarryChains.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>
#include <bit>

namespace scytale::mapping {
namespace {

/// Bit `t` is the answer if the total is `t`.
using Question = uint64_t;
/// Keeps every total, with its carry, within a `Question`.
constexpr size_t maxColumnHeight = 12;
/// A longer chain of CMUXes takes about as long as a wave of bootstraps.
constexpr unsigned longestPathAhead = 192;

Question bitOfTotal(unsigned bit) {
  Question question = 0;
  for (unsigned total = 0; total < 64; ++total)
    question |= Question{total >> bit & 1} << total;
  return question;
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
  Automaton(const BitHeap &heap, const Segment &segment, Draft &draft,
            Composition how)
      : diagrams(draft.diagrams), how(how) {
    unsigned maxCarry = 0;
    for (unsigned index = segment.low; index < segment.high; ++index) {
      Column &column = columns.emplace_back();
      column.constant = heap.constant[index] ? 1 : 0;
      for (auto [lhs, rhs, complemented] : heap.columns[index])
        column.addends.push_back(
            {diagrams.ifThenElse(draft.current(rhs), draft.current(lhs), Edge(),
                                 how) ^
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
  Edge ask(unsigned column, Question question) {
    return ask(column, 0, question >> columns[column].constant);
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

  /// The question is about the addends from `next` on, plus the carry.
  Edge ask(unsigned index, unsigned next, Question question) {
    const Column &column = columns[index];
    bool isAtCarry = next == column.addends.size();
    unsigned maxTotal =
        isAtCarry ? column.maxCarry : column.addends[next].maxTotal;
    bool inverted = (question & 1) != 0;
    question = (inverted ? ~question : question) & ((2ULL << maxTotal) - 1);
    if (question == 0 || diagrams.hasFailed())
      return Edge::constant(inverted);
    if (auto known = answers.find({index, next, question});
        known != answers.end())
      return known->second ^ inverted;

    Edge answer;
    if (isAtCarry) {
      Question below = 0;
      for (unsigned carry = 0; carry <= maxTotal; ++carry)
        below |= (question >> carry & 1) * 3 << 2 * carry;
      answer = ask(index - 1, below);
    } else {
      const Addend &addend = column.addends[next];
      Edge ifFalse = ask(index, next + 1, question);
      Edge ifTrue = ask(index, next + 1, question >> addend.weight);
      answer = diagrams.ifThenElse(addend.edge, ifTrue, ifFalse, how);
    }
    answers.try_emplace({index, next, question}, answer);
    return answer ^ inverted;
  }

  DiagramBuilder &diagrams;
  Composition how;
  std::vector<Column> columns;
  llvm::DenseMap<std::tuple<unsigned, unsigned, Question>, Edge> answers;
};

/// Whole digits of columns, as many as are quiet enough on variables.
unsigned endOfSegment(const BitHeap &heap, const Segment &segment,
                      Destination destination, Draft &draft, Budget &budget) {
  Path path;
  for (Edge bit : segment.carry)
    path.length += std::max(draft.pathOf(bit).length, 1U);
  unsigned longest =
      budget.strategy.looksAhead ? path.length + longestPathAhead : UINT32_MAX;
  unsigned height = path.length;
  llvm::DenseMap<uint32_t, unsigned> uses;
  unsigned end = segment.low;
  for (; end < heap.width(); ++end) {
    for (const BitHeap::Entry &entry : heap.columns[end]) {
      for (Edge edge : {entry.lhs, entry.rhs}) {
        if (draft.pathOf(edge).length == 0)
          continue;
        ++path.length;
        path.uses = std::max(path.uses, ++uses[edge.node()]);
      }
    }
    // An empty column still takes a step of the recursion.
    height += std::max(testsIn(heap.columns[end]), 1U);
    if (height > DiagramBuilder::maxHeight || path.length > longest ||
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
                Draft &draft, Budget &budget) {
  for (Edge &outcome : outcomes)
    outcome = draft.cut(outcome);
  draft.placeTogether(outcomes, segment.high - 1);
  size_t numBits = outcomes.size() / (segment.maxCarry + 1);

  auto build = [&](Composition how) {
    auto tree = [&](auto &self, size_t bit, size_t first,
                    size_t height) -> Edge {
      if (height == 0 || first >= segment.maxCarry)
        return outcomes[std::min<size_t>(first, segment.maxCarry) * numBits +
                        bit];
      Edge ifFalse = self(self, bit, first, height - 1);
      Edge ifTrue =
          self(self, bit, first + (size_t{1} << (height - 1)), height - 1);
      return draft.diagrams.ifThenElse(draft.current(segment.carry[height - 1]),
                                       ifTrue, ifFalse, how);
    };
    Edges carry;
    for (size_t bit = 0; bit < numBits; ++bit)
      carry.push_back(tree(tree, bit, 0, segment.carry.size()));
    return carry;
  };
  Edges carry = collapse(
      {segment.carry, segment.carry, 4 * outcomes.size(), {1}, [] {}, build},
      draft, budget);

  // Most of the next segment's noise is for its own columns.
  unsigned share = 3 * carry.size();
  for (Edge &bit : carry)
    if (Path path = draft.pathOf(bit);
        path.uses > 1 ||
        !budget.allows({share * path.length}, destination.width,
                       destination.noiseClass))
      bit = draft.cut(bit);
  return carry;
}

/// The same segment, with a known carry into it.
Segment assuming(Segment segment, unsigned carry) {
  for (auto [position, bit] : llvm::enumerate(segment.carry))
    bit = Edge::constant((carry >> position & 1) != 0);
  return segment;
}

} // namespace

std::optional<double>
estimateDiagrams(const BitHeap &heap, Destination destination, Budget &budget) {
  unsigned longest = std::max(
      budget.longestPath(1, destination.width, destination.noiseClass), 1U);
  double cost = 0;
  unsigned maxCarry = 0;
  unsigned length = 0;
  for (auto [index, column] : llvm::enumerate(heap.columns)) {
    if (column.size() > maxColumnHeight)
      return std::nullopt;
    // The digits' scales need a copy each, and a product twice the tests.
    cost += 2.0 * nodesIn(testsIn(column), maxCarry);
    length += testsIn(column);
    if (length > longest) {
      cost += budget.waveCost(std::bit_width(maxCarry));
      length = testsIn(column);
    }
    maxCarry = (maxCarry + column.size() + (heap.constant[index] ? 1 : 0)) / 2;
  }
  return cost;
}

Edges addAsDiagrams(const BitHeap &heap, unsigned firstWanted,
                    llvm::ArrayRef<Edges> operands, Destination destination,
                    Draft &draft, Budget &budget) {
  Edges sum;
  for (Segment segment; segment.low < heap.width();) {
    segment.high = endOfSegment(heap, segment, destination, draft, budget);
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
          edges.insert(edges.end(),
                       {draft.current(entry.lhs), draft.current(entry.rhs)});
        draft.placeTogether(edges, column);
      }
    };
    auto build = [&](Composition how) {
      Automaton automaton(heap, segment, draft, how);
      Edges bits;
      for (unsigned column : columns)
        bits.push_back(
            column < firstWanted
                ? Edge()
                : automaton.ask(column - segment.low, bitOfTotal(0)));
      auto askCarry = [&](Automaton &asked) {
        for (unsigned bit = 1; bit <= carryBits; ++bit)
          bits.push_back(asked.ask(columns.size() - 1, bitOfTotal(bit)));
      };
      if (!looksAhead)
        askCarry(automaton);
      for (unsigned carry = 0; looksAhead && carry <= segment.maxCarry;
           ++carry) {
        Automaton guess(heap, assuming(segment, carry), draft, how);
        askCarry(guess);
      }
      return bits;
    };
    Edges bits = collapse(
        {operands, tests, plainSize, destination, place, build}, draft, budget);

    Edges carry(bits.begin() + columns.size(), bits.end());
    sum.insert(sum.end(), bits.begin(), bits.begin() + columns.size());
    if (looksAhead)
      carry = pickCarry(segment, std::move(carry), destination, draft, budget);
    else
      for (Edge &bit : carry)
        bit = draft.cut(bit);
    segment = {segment.high, segment.high, std::move(carry), maxCarry};
  }
  return sum;
}

Edge compareLess(const Edges &lhs, const Edges &rhs, Draft &draft,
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
  return addAsDiagrams(heap, heap.width() - 1, {lhs, rhs}, {1}, draft, budget)
      .back();
}

Edge compareEqual(const Edges &lhs, const Edges &rhs, Draft &draft,
                  Budget &budget) {
  if (budget.strategy.looksAhead && lhs.size() > longestPathAhead) {
    Edges parts;
    for (size_t low = 0; low < lhs.size(); low += longestPathAhead / 2) {
      auto partOf = [&](llvm::ArrayRef<Edge> word) {
        return word.drop_front(low).take_front(longestPathAhead / 2).vec();
      };
      parts.push_back(
          draft.cut(compareEqual(partOf(lhs), partOf(rhs), draft, budget)));
    }
    return compareEqual(parts, Edges(parts.size(), Edge::constant(true)), draft,
                        budget);
  }

  size_t segmentWidth = std::max(budget.longestPath(2, 1) / 2, 2U) - 1;
  Edge equalBelow = Edge::constant(true);
  for (size_t low = 0; low < lhs.size(); low += segmentWidth) {
    equalBelow = draft.cut(equalBelow);
    auto columns = llvm::seq(low, std::min(low + segmentWidth, lhs.size()));
    Edges tests;
    for (size_t column : columns)
      tests.insert(tests.end(), {lhs[column], rhs[column]});

    auto place = [&] {
      draft.placeTogether(equalBelow, low);
      for (size_t column : columns)
        draft.placeTogether(
            {draft.current(lhs[column]), draft.current(rhs[column])}, column);
    };
    auto build = [&](Composition how) {
      DiagramBuilder &diagrams = draft.diagrams;
      Edge equal = equalBelow;
      for (size_t column : columns) {
        Edge left = draft.current(lhs[column]);
        Edge right = draft.current(rhs[column]);
        equal = diagrams.ifThenElse(
            diagrams.ifThenElse(right, left, !left, how), equal, Edge(), how);
      }
      return Edges{equal};
    };
    equalBelow =
        collapse({{lhs, rhs}, tests, 3 * tests.size(), {1}, place, build},
                 draft, budget)
            .front();
  }
  return equalBelow;
}

} // namespace scytale::mapping
