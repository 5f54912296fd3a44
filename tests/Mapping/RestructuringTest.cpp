//===- RestructuringTest.cpp - Trees that mean what their chains do -------===//

#include "lib/Mapping/Restructuring/Restructuring.h"
#include "lib/Mapping/Operands.h"
#include "tests/Mapping/Checks.h"
#include "tests/Mapping/Design.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace scytale::mapping {
namespace {

/// The most cells of a kind on any path.
template <typename Kind>
unsigned longestRunOf(const Netlist &netlist) {
  std::vector<unsigned> runs(netlist.numWires);
  for (const Netlist::Cell &cell : netlist.cells) {
    unsigned run = 0;
    forEachOperand(cell,
                   [&](Signal bit) { run = std::max(run, runs[bit.wire()]); });
    run += std::holds_alternative<Kind>(cell.function) ? 1 : 0;
    std::fill_n(runs.begin() + cell.firstWire, cell.width, run);
  }
  return std::ranges::max(runs);
}

/// A running maximum or minimum, in one of the ways that people write it.
struct Scan : Design {
  enum Trait : uint8_t {
    Minimum = 1,
    TakesTies = 2,
    Signed = 4,
    Guarded = 8,
    KeepsPrefixes = 16,
    /// The best key is chosen by a second, mirrored comparison.
    Mirrored = 32,
    AllTraits = 63,
  };

  Scan(unsigned count, unsigned width, unsigned traits) : traits(traits) {
    std::vector<Word> keys = secrets(count, width);
    Word best = keys[0];
    Word index = constantWord(0, 8);
    Signal hasMoved;
    for (unsigned position = 1; position < count; ++position) {
      const Word &key = keys[position];
      Signal takes = beats(key, best, has(TakesTies));
      if (has(Guarded))
        takes = andOf(secret(1)[0], takes);
      Signal takesKey = has(Mirrored) && !has(Guarded)
                            ? beats(key, best, !has(TakesTies))
                            : takes;
      index = select({!takes}, {constantWord(position, 8), index});
      best = select({takesKey}, {best, key});
      hasMoved = orOf(hasMoved, takes);
      if (has(KeepsPrefixes))
        outputs.insert(outputs.end(), {best, index});
    }
    outputs.insert(outputs.end(), {best, index, {hasMoved}});
  }

  bool has(Trait trait) const { return (traits & trait) != 0; }

  Signal beats(Word key, Word best, bool takesTies) {
    if (has(Signed))
      for (Word *word : {&key, &best})
        word->back() = !word->back();
    if (has(Minimum))
      std::swap(key, best);
    return takesTies ? !less(key, best) : less(best, key);
  }

  unsigned traits;
};

void expectTournament(const Scan &scan, unsigned rounds) {
  Netlist shared = shareComparisons(scan).value_or(scan);
  std::optional<Netlist> tree = balanceScans(shared);
  ASSERT_TRUE(tree);
  expectEquivalent(tree.value_or(shared), scan);
  EXPECT_EQ(longestRunOf<CompareCell>(tree.value_or(shared)), rounds);
}

TEST(Restructuring, EveryKindOfScanKeepsItsWinner) {
  for (unsigned traits = 0; traits <= Scan::AllTraits; ++traits) {
    SCOPED_TRACE(traits);
    // Narrow keys tie often, and the first of these is checked on every input.
    expectTournament(Scan(4, (traits & Scan::Guarded) != 0 ? 1 : 2, traits), 2);
    expectTournament(Scan(13, 2, traits), 4);
    expectTournament(Scan(32, 5, traits), 5);
  }
}

TEST(Restructuring, AScanOfASecretLengthKeepsItsWinner) {
  for (bool isInverted : {false, true}) {
    Design design;
    Word length = design.secret(4);
    Word best = design.secret(2);
    Word tag = design.secret(2);
    for (unsigned position = 1; position < 16; ++position) {
      Word key = design.secret(2);
      Signal isActive = design.less(constantWord(position, 4), length);
      Signal takes = !design.less(key, best);
      auto ifElse = [&](Signal condition, const Word &yes, const Word &no) {
        return isInverted ? design.select({!condition}, {yes, no})
                          : design.select({condition}, {no, yes});
      };
      best = ifElse(isActive, ifElse(takes, key, best), best);
      tag = ifElse(isActive, ifElse(takes, design.secret(2), tag), tag);
    }
    design.outputs = {best, tag};
    Netlist merged = mergeNestedSelects(design).value_or(design);
    Netlist tree = balanceScans(merged).value_or(merged);
    expectEquivalent(tree, design);
    // The tests of the length come first.
    EXPECT_EQ(longestRunOf<CompareCell>(tree), 1U + 4);
  }
}

TEST(Restructuring, SecondPriceAndSortingKeepTheirMeaning) {
  Design auction;
  Word first = auction.secret(3);
  Word second = first;
  for (const Word &bid : auction.secrets(15, 3)) {
    Signal leads = auction.less(first, bid);
    Word beaten = auction.select({leads}, {bid, first});
    first = auction.select({leads}, {first, bid});
    second = auction.select({auction.less(second, beaten)}, {second, beaten});
  }
  auction.outputs = {second};
  Netlist tree = balanceScans(auction).value_or(auction);
  expectEquivalent(tree, auction);
  EXPECT_LE(longestRunOf<CompareCell>(tree), 9U);

  Design sorter;
  sorter.outputs = sorter.secrets(8, 3);
  for (unsigned end = 8; end > 1; --end)
    for (unsigned index = 1; index < end; ++index)
      sorter.compareAndSwap(sorter.outputs[index - 1], sorter.outputs[index]);
  std::optional<Netlist> balanced = balanceScans(sorter);
  EXPECT_TRUE(balanced);
  expectEquivalent(balanced.value_or(sorter), sorter);
}

/// Steps that change their rule, their operands or their selects at random.
TEST(Restructuring, NearMissesKeepTheirMeaning) {
  unsigned numChanged = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Design design;
    std::vector<Word> words = design.secrets(4, 2);
    Word best = words[0];
    Word payload = words[1];
    for (unsigned step = 0; step < 12; ++step) {
      Word key = random.word(words, 2);
      bool isFlipped = (seed % 2 == 0) != random.oneIn(12);
      auto compare = [&](bool flip) {
        return flip ? !design.less(key, best) : design.less(best, key);
      };
      Signal takes = compare(isFlipped) ^ random.oneIn(12);
      if (random.oneIn(6))
        takes = design.andOf(random.signal(words), takes) ^ random.oneIn(4);
      payload = design.select({takes}, {payload, random.word(words, 2)});
      best = design.select({random.oneIn(6) ? compare(!isFlipped) : takes},
                           {best, random.oneIn(12) ? payload : key});
      words.push_back(random.oneIn(2) ? best : payload);
      words.push_back(words[random.below(4)]);
    }
    design.outputs = {best, payload, random.word(words, 2)};
    Netlist shared = shareComparisons(design).value_or(design);
    std::optional<Netlist> tree = balanceScans(shared);
    numChanged += tree ? 1 : 0;
    expectEquivalent(tree.value_or(shared), design);
  }
  EXPECT_GT(numChanged, 100U);
}

TEST(Restructuring, KeepsAComparisonWhoseTiesMatter) {
  Design design;
  std::vector<Word> x = design.secrets(2, 3);
  Word greater = design.select({design.less(x[0], x[1])}, {x[0], x[1]});
  design.outputs = {greater, {design.less(x[1], x[0])}};
  Netlist shared = shareComparisons(design).value_or(design);
  expectEquivalent(shared, design);
  EXPECT_EQ(shared.cells.size(), 2U);

  design.outputs.push_back(design.select({Signal(design.cells[0].firstWire)},
                                         {x[0], rotatedRight(x[1], 1)}));
  shared = shareComparisons(design).value_or(design);
  expectEquivalent(shared, design);
  EXPECT_EQ(shared.cells.size(), 4U);
}

TEST(Restructuring, BalancesChainsOfGates) {
  Design design;
  Word bits = design.secret(5);
  Signal any = design.andOf(bits[0], bits[1]);
  Signal parity = bits[0];
  for (unsigned step = 1; step < 64; ++step) {
    any = design.orOf(any, bits[2 + step % 3] ^ (step % 3 == 0));
    parity = design.xorOf(!parity, bits[step % 5]);
  }
  design.outputs = {{any, parity}};
  Netlist tree = balanceGates(design).value_or(design);
  expectEquivalent(tree, design);
  EXPECT_EQ(longestRunOf<AndCell>(tree), 7U);
  EXPECT_EQ(longestRunOf<XorCell>(tree), 6U);
}

} // namespace
} // namespace scytale::mapping
