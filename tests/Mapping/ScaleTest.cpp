//===- ScaleTest.cpp - Netlists that are deep, wide or large --------------===//

#include "tests/Mapping/Checks.h"
#include "tests/Mapping/Design.h"

#include <gtest/gtest.h>

namespace scytale::mapping {
namespace {

TEST(Scale, PacksComparisonsOfThousandsOfBits) {
  Design design;
  Word x = design.secret(2400);
  Word results;
  for (unsigned count = 0; count < 3; ++count)
    results.push_back(design.less(design.clear(2400), x));
  design.outputs = {results};
  EXPECT_LE(checkMapping(design, Setting::threeBitDigits(), 1)
                .timing.work.blindRotations,
            800U + 6);
}

TEST(Scale, FollowsALongChainOfPublicSelects) {
  Design design;
  Word other = design.secret(2);
  Word data = design.secret(2);
  for (Signal condition : design.clear(100'000))
    data = design.select({condition}, {data, other});
  design.outputs = {data};
  EXPECT_EQ(checkMapping(design, Setting(), 1).timing.work, Work{});
}

TEST(Scale, FlattensALongChainOfSums) {
  Design design;
  Word count = constantWord(0, 16);
  for (Signal bit : design.secret(20'000))
    count = design.add(count, {bit});
  design.outputs = {count};
  EXPECT_LE(checkMapping(design, Setting(), 1).timing.work.blindRotations,
            10'200U);
}

/// Layers of random gates on nearby wires, 500 wide.
Design randomGates(unsigned count) {
  constexpr unsigned width = 500;
  Design design;
  Random random(count);
  Word wires = design.secret(width);
  while (design.cells.size() < count) {
    Word layer;
    for (unsigned position = 0; position < width; ++position) {
      Signal lhs = wires[position] ^ random.oneIn(2);
      Signal rhs = wires[(position + random.between(1, 20)) % width];
      layer.push_back(random.oneIn(2) ? design.xorOf(lhs, rhs)
                                      : design.andOf(lhs, !rhs));
    }
    wires = layer;
  }
  design.outputs = {wires};
  return design;
}

void checkRandomGates(unsigned count) {
  EXPECT_LE(
      checkMapping(randomGates(count), Setting(), 1).timing.work.blindRotations,
      count / 6);
}

TEST(Scale, MapsTenThousandGates) { checkRandomGates(10'000); }
// To measure how time and memory grow: --gtest_also_run_disabled_tests.
TEST(Scale, DISABLED_MapsAHundredThousandGates) { checkRandomGates(100'000); }

} // namespace
} // namespace scytale::mapping
