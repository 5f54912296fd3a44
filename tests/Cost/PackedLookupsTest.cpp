//===- PackedLookupsTest.cpp ----------------------------------------------===//

#include "scytale/Cost/PackedLookups.h"
#include "tests/Parameters/Sets.h"

#include "gtest/gtest.h"

namespace scytale {
namespace {

Work count(llvm::ArrayRef<LookupAxis> axes, uint64_t numOffsets,
           unsigned width) {
  return countPackedLookup(*shipped("default"), axes, numOffsets, width);
}

TEST(PackedLookups, SubtreesPastTheExtentAreSkipped) {
  EXPECT_EQ(count({{4, 16}}, 1, 8).externalProducts, 4);
  EXPECT_EQ(count({{9, 300}}, 32, 8).externalProducts, 43);
  EXPECT_EQ(count({{70, 5}}, 3, 7).externalProducts, 70);
  EXPECT_EQ(count({{2, 3}, {4, 11}}, 100, 5).externalProducts, 24);
  EXPECT_EQ(count({{3, 6}}, 70, 33).externalProducts, 12);
  EXPECT_EQ(count({{2, 100}}, 200, 8).externalProducts, 3);
}

TEST(PackedLookups, HalfOfALargeTreeChoosesBetweenConstants) {
  Work products = count({{20, 1'000'000}}, 32, 8);
  EXPECT_EQ(products.constantProducts, 62'500);
  EXPECT_EQ(products.externalProducts, 125'010);
}

TEST(PackedLookups, FreshWordsMoveWhole) {
  ParameterSet set = shipped("default");
  EXPECT_EQ(boundWordLookup(*set, {{9, 500}}, 1, 32, true), 501);
  EXPECT_EQ(boundWordLookup(*set, {{9, 500}}, 1, 32, false), 16 * 501);
  EXPECT_EQ(boundWordLookup(*set, {{9, 500, 1}}, 1, 32, true), 213);
}

TEST(PackedLookups, AStoreWalksTheTreeTwice) {
  ParameterSet set = shipped("default");
  Work packed = boundWordStore(*set, {{9, 500}}, 1, 32, 500, true);
  EXPECT_EQ(packed.externalProducts, 2 * 501);
  EXPECT_EQ(boundWordStore(*set, {{9, 500}}, 1, 32, 500, false).additions,
            51 * packed.additions);
}

} // namespace
} // namespace scytale
