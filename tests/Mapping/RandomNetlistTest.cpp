//===- RandomNetlistTest.cpp - The mapper keeps a netlist's meaning -------===//

#include "tests/Mapping/Checks.h"
#include "tests/Mapping/Design.h"

#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>

namespace scytale::mapping {
namespace {

/// How a family of netlists is drawn.
struct Mix {
  unsigned maxWidth, maxCells;
  // The odds of each kind of cell.
  unsigned gates, bitwise, compares, sums, selects;
  unsigned numPublics = 0; ///< More public inputs, for sums to multiply by.
};

class RandomNetlist {
public:
  RandomNetlist(unsigned seed, const Mix &mix) : random(seed), mix(mix) {
    usualWidth = random.between(1, mix.maxWidth);
    for (unsigned count = random.between(1, 5); count > 0; --count) {
      bool isSecret = !random.oneIn(5);
      words.push_back(design.addInput(width(), isSecret));
    }
    for (unsigned count = 0; count < mix.numPublics; ++count)
      publics.push_back(design.clear(width()));
    for (unsigned count = random.between(1, mix.maxCells); count > 0; --count)
      words.push_back(addCell());
    design.outputs = {words.back()};
    for (unsigned count = random.below(4); count > 0; --count)
      design.outputs.push_back(word(width()));
    rounds.resize(design.inputs.size());
    if (!publics.empty())
      drawRounds();
  }

  Design design;
  Rounds rounds;

private:
  unsigned width() {
    return random.oneIn(3) ? random.between(1, mix.maxWidth) : usualWidth;
  }
  Word word(unsigned width) {
    return random.word(!publics.empty() && random.oneIn(3) ? publics : words,
                       width);
  }

  /// Most public inputs are known, and many of them are small.
  void drawRounds() {
    unsigned count = random.between(1, 6);
    for (auto [input, values] : llvm::zip_equal(design.inputs, rounds)) {
      if (input.isSecret || input.width > 64 || random.oneIn(4))
        continue;
      unsigned bits = random.between(1, input.width);
      while (values.size() < count)
        values.push_back(random.bits(bits).sext(input.width).getZExtValue());
    }
  }

  Signal gate(Signal lhs, Signal rhs, bool isXor) {
    return isXor ? design.xorOf(lhs, rhs) : design.andOf(lhs, rhs);
  }

  Word addCell() {
    unsigned draw = random.below(mix.gates + mix.bitwise + mix.compares +
                                 mix.sums + mix.selects);
    auto drew = [&](unsigned odds) {
      return std::exchange(draw, draw - odds) < odds;
    };
    unsigned bits = width();
    Word result;
    if (drew(mix.gates)) {
      while (result.size() < bits) {
        Word operands{random.signal(words), random.signal(words)};
        result.push_back(gate(operands[0], operands[1], random.oneIn(2)));
      }
      return result;
    }
    if (drew(mix.bitwise)) {
      Word lhs = word(bits);
      Word rhs = word(bits);
      rhs = rotatedRight(rhs, random.below(2 * bits));
      bool isXor = !random.oneIn(3);
      for (unsigned bit = 0; bit < bits; ++bit)
        result.push_back(gate(lhs[bit], rhs[bit], isXor));
      return result;
    }
    if (drew(mix.compares)) {
      Word lhs = word(bits);
      Word rhs = word(bits);
      return {random.oneIn(3) ? design.equal(lhs, rhs) : design.less(lhs, rhs)};
    }
    return drew(mix.sums) ? addSum(bits) : addSelect(bits);
  }

  Word addSum(unsigned bits) {
    // Narrow operands leave room, so that sums nest without overflow.
    auto operand = [&] {
      if (random.oneIn(2))
        return word(random.oneIn(2) ? bits : width());
      Word narrow = word(random.between(1, (bits + 2) / 3));
      return random.oneIn(2) ? narrow : signExtended(narrow, bits);
    };
    SumCell sum;
    for (unsigned count = random.between(1, random.oneIn(8) ? 16 : 3);
         count > 0; --count)
      sum.terms.push_back({operand(),
                           random.oneIn(publics.empty() ? 4 : 2)
                               ? operand()
                               : constantWord(1, 1),
                           random.oneIn(4)});
    return design.cell(sum, bits);
  }

  Word addSelect(unsigned bits) {
    bool isTable = random.oneIn(4);
    unsigned count =
        random.oneIn(2) ? 2 : random.between(2, isTable ? 600 : 20);
    std::vector<Word> choices;
    while (choices.size() < count)
      choices.push_back(isTable ? constantWord(random.below(1 << 16), bits)
                                : word(bits));
    return design.select(word(llvm::Log2_32_Ceil(count)), choices);
  }

  Random random;
  Mix mix;
  unsigned usualWidth;
  std::vector<Word> words, publics;
};

/// `--gtest_repeat=N --gtest_shuffle` goes on to other seeds.
void checkFamily(const Mix &mix, unsigned count) {
  unsigned first = GTEST_FLAG_GET(shuffle)
                       ? testing::UnitTest::GetInstance()->random_seed() * count
                       : 0;
  for (unsigned seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(seed);
    RandomNetlist netlist(seed, mix);
    checkMapping(netlist.design, netlist.rounds, Setting::forSeed(seed),
                 /*effort=*/seed % 7);
    if (testing::Test::HasFailure())
      return;
  }
}

TEST(RandomNetlists, NarrowOfEveryCell) {
  checkFamily({4, 12, 1, 1, 1, 2, 2}, 300);
}
TEST(RandomNetlists, WideOfEveryCell) {
  checkFamily({40, 20, 1, 1, 2, 3, 3}, 120);
}
TEST(RandomNetlists, WithACarryWiderThanItsGroup) {
  checkMapping(RandomNetlist(1650, {40, 20, 1, 1, 2, 3, 3}).design);
}
TEST(RandomNetlists, NestedSums) { checkFamily({14, 6, 0, 0, 0, 1, 0}, 600); }
TEST(RandomNetlists, SumsThatFeedGates) {
  checkFamily({32, 8, 0, 1, 0, 2, 0}, 60);
}
TEST(RandomNetlists, Gates) { checkFamily({24, 60, 2, 1, 0, 0, 0}, 90); }
TEST(RandomNetlists, Selects) { checkFamily({16, 40, 0, 0, 1, 0, 3}, 90); }
TEST(RandomNetlists, WithPublicOperands) {
  checkFamily({14, 6, 0, 0, 0, 3, 1, 4}, 200);
  checkFamily({40, 10, 1, 1, 2, 4, 2, 6}, 40);
  checkFamily({130, 3, 0, 0, 1, 4, 1, 3}, 10);
}
TEST(RandomNetlists, VeryWide) { checkFamily({300, 4, 0, 1, 2, 2, 1}, 15); }

} // namespace
} // namespace scytale::mapping
