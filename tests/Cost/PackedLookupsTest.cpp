//===- PackedLookupsTest.cpp ----------------------------------------------===//

#include "scytale/Cost/PackedLookups.h"
#include "tests/Parameters/Sets.h"

#include "gtest/gtest.h"

namespace scytale {
namespace {

LookupProducts count(llvm::ArrayRef<LookupAxis> axes, uint64_t numOffsets,
                     unsigned width) {
  return countPackedLookup(*shipped("default"), axes, numOffsets, width);
}

// The kernel's `lookups.rs` holds its walks to the same numbers.
TEST(PackedLookups, CountsAreTheKernels) {
  EXPECT_EQ(count({{4, 16}}, 1, 8).total(), 4);
  EXPECT_EQ(count({{9, 300}}, 32, 8).total(), 43);
  EXPECT_EQ(count({{70, 5}}, 3, 7).total(), 70);
  EXPECT_EQ(count({{2, 3}, {4, 11}}, 100, 5).total(), 24);
  EXPECT_EQ(count({{3, 6}}, 70, 33).total(), 12);
  EXPECT_EQ(count({{2, 100}}, 200, 8).total(), 3);
}

TEST(PackedLookups, HalfOfALargeTreeChoosesBetweenConstants) {
  LookupProducts products = count({{20, 1'000'000}}, 32, 8);
  EXPECT_EQ(products.ofConstants, 62'500);
  EXPECT_EQ(products.others, 62'510);
}

TEST(PackedLookups, FreshWordsMoveWhole) {
  ParameterSet set = shipped("default");
  EXPECT_EQ(boundWordLookup(*set, {{9, 500}}, 1, 32, true), 501);
  EXPECT_EQ(boundWordLookup(*set, {{9, 500}}, 1, 32, false), 16 * 501);
}

} // namespace
} // namespace scytale
