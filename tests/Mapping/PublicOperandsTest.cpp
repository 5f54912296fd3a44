//===- PublicOperandsTest.cpp - Public operands cost what constants do ----===//

#include "tests/Mapping/Checks.h"
#include "tests/Mapping/Design.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

#include <functional>

namespace scytale::mapping {
namespace {

enum class Given : uint8_t { AsConstants, InRounds, AtRunTime };

/// A loop's body, whose operands come from a table with a row for each round.
struct Tile : Design {
  explicit Tile(Given given, unsigned seed = 0) : given(given), random(seed) {}

  Word operand(unsigned width, const std::function<int64_t()> &draw) {
    constexpr unsigned numRounds = 16;
    std::vector<uint64_t> values;
    while (values.size() < numRounds)
      values.push_back(draw() & llvm::maskTrailingOnes<uint64_t>(width));
    if (given == Given::AsConstants)
      return constantWord(values.front(), width);
    rounds.resize(inputs.size());
    rounds.push_back(given == Given::InRounds ? values : decltype(values)());
    return clear(width);
  }
  Word operand(unsigned width) {
    return operand(width, [&] { return random.bits(width).getZExtValue(); });
  }
  /// From -7 to 7, and mostly small, as in a trained network.
  Word weight() {
    return operand(4, [&] {
      return int64_t{random.below(5)} + random.below(6) + random.below(6) - 7;
    });
  }

  Word sum(const std::vector<Word> &addends, unsigned width) {
    SumCell total;
    for (const Word &addend : addends)
      total.terms.push_back({addend, constantWord(1, 1)});
    return cell(total, width);
  }

  Work check(const Setting &setting = Setting()) {
    rounds.resize(inputs.size());
    return checkMapping(*this, rounds, setting).timing.work;
  }

  Given given;
  Random random;
  Rounds rounds;
};

/// The rotations, those of the arguments included, and the products, those
/// that an amount of zero or a clear branch skips included.
using Counts = std::pair<uint64_t, uint64_t>;

Counts count(Given given, const std::function<void(Tile &)> &build) {
  Tile tile(given);
  build(tile);
  Work work = tile.check();
  return {work.blindRotations, work.externalProducts};
}

void expectCounts(const std::function<void(Tile &)> &build, Counts asConstants,
                  Counts inRounds, Counts atRunTime) {
  EXPECT_EQ(count(Given::AsConstants, build), asConstants);
  EXPECT_EQ(count(Given::InRounds, build), inRounds);
  EXPECT_EQ(count(Given::AtRunTime, build), atRunTime);
}

/// A dot product, shifted and clipped to four bits.
auto neuron(unsigned numTerms, unsigned shift) {
  return [=](Tile &tile) {
    constexpr unsigned width = 20;
    SumCell sum;
    for (const Word &input : tile.secrets(numTerms, 4))
      sum.terms.push_back({input, signExtended(tile.weight(), width)});
    Word total = slice(tile.cell(sum, width), shift, width - shift);
    total = tile.select({total.back()}, {total, constantWord(0, total.size())});
    Signal isLarge = tile.less(constantWord(15, total.size()), total);
    tile.outputs = {
        tile.select({isLarge}, {slice(total, 0, 4), constantWord(15, 4)})};
  };
}

TEST(PublicOperands, Neuron) {
  expectCounts(neuron(9, 3), {18, 36}, {18, 72}, {20, 98});
  expectCounts(neuron(784, 6), {1409, 16477}, {1594, 18903}, {1659, 19220});
}

auto dotProduct(unsigned numTerms, unsigned bits, unsigned width) {
  return [=](Tile &tile) {
    SumCell sum;
    for (const Word &input : tile.secrets(numTerms, bits))
      sum.terms.push_back({signExtended(input, width),
                           signExtended(tile.operand(bits), width)});
    tile.outputs = {tile.cell(sum, width)};
  };
}

TEST(PublicOperands, DotProduct) {
  expectCounts(dotProduct(3, 4, 10), {6, 55}, {6, 24}, {6, 54});
  expectCounts(dotProduct(9, 8, 32), {41, 485}, {41, 542}, {44, 790});
  expectCounts(dotProduct(128, 8, 32), {523, 13396}, {550, 17598},
               {564, 19823});
  expectCounts(dotProduct(1, 64, 64), {50, 1243}, {52, 1631}, {65, 1657});
}

TEST(PublicOperands, SumOfThoseChosen) {
  auto build = [](Tile &tile) {
    std::vector<Word> addends;
    for (const Word &isChosen : tile.secrets(200, 1))
      addends.push_back(
          tile.select(isChosen, {constantWord(0, 8), tile.operand(8)}));
    tile.outputs = {tile.sum(addends, 16)};
  };
  expectCounts(build, {203, 1508}, {206, 1840}, {217, 3068});
}

TEST(PublicOperands, Distance) {
  auto build = [](Tile &tile) {
    std::vector<Word> distances;
    for (const Word &coordinate : tile.secrets(8, 8)) {
      Word difference = tile.add(zeroExtended(tile.operand(8), 9),
                                 zeroExtended(coordinate, 9), true);
      Word low = slice(difference, 0, 8);
      distances.push_back(tile.select(
          {difference.back()}, {low, tile.add(constantWord(0, 8), low, true)}));
    }
    tile.outputs = {tile.sum(distances, 11)};
  };
  expectCounts(build, {34, 777}, {34, 1115}, {34, 1115});
}

TEST(PublicOperands, Membership) {
  auto build = [](Tile &tile) {
    Word wanted = tile.secret(32);
    Signal isFound;
    for (unsigned index = 0; index < 200; ++index)
      isFound = tile.orOf(isFound, tile.equal(wanted, tile.operand(32)));
    tile.outputs = {{isFound}};
  };
  expectCounts(build, {16, 3591}, {18, 6402}, {18, 6402});
}

/// Long enough for pieces, of one polynomial's rows and of two, with the sum's
/// top or bottom cut off.
TEST(PublicOperands, RandomDotProducts) {
  for (unsigned seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    Tile tile(seed % 4 == 0 ? Given::AtRunTime : Given::InRounds, seed);
    Random &random = tile.random;
    unsigned bits = random.between(1, 4);
    unsigned weightBits = random.between(1, 10);
    unsigned width = random.between(weightBits + bits, 24);
    SumCell sum;
    for (const Word &input : tile.secrets(random.between(50, 300), bits)) {
      Word weight = tile.operand(weightBits);
      sum.terms.push_back(
          {input, seed % 3 == 0 ? weight : signExtended(weight, width)});
    }
    sum.terms.push_back({tile.operand(width), constantWord(1, 1)});
    unsigned dropped = random.below(width);
    tile.outputs = {slice(tile.cell(sum, width), dropped, width - dropped)};
    tile.check(Setting::forSeed(seed));
  }
}

} // namespace
} // namespace scytale::mapping
