//===- WideSumsTest.cpp ---------------------------------------------------===//

#include "scytale/Cost/WideSums.h"
#include "tests/Parameters/Sets.h"

#include "gtest/gtest.h"

namespace scytale {
namespace {

std::optional<WideSumPlan> plan(const WideSumShape &shape, bool isFresh,
                                const ParameterSet &set = shipped("default")) {
  return planWideSum(*set, set.noiseModel(), shape, isFresh);
}

/// None if there is no plan.
std::vector<unsigned> tops(const WideSumShape &shape, bool isFresh) {
  std::vector<double> encoded =
      plan(shape, isFresh).value_or(WideSumPlan{}).encoded;
  std::vector<unsigned> result;
  for (size_t index = 1; index < encoded.size(); index += 3)
    result.push_back(static_cast<unsigned>(encoded[index]));
  return result;
}

using Tops = std::vector<unsigned>;
const WideSumShape scores{{{128, 8}}, 23, true};
const WideSumShape column{{{10'000, 16}}, 30, false};
const WideSumShape layer{{{784, 4}}, 18, false};

TEST(WideSums, TakeFewWindows) {
  EXPECT_EQ(tops(scores, true), (Tops{10, 18, 22, 23}));
  EXPECT_EQ(tops(scores, false),
            (Tops{4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 23}));
  EXPECT_EQ(tops(column, true), (Tops{6, 12, 18, 22, 26, 30}));
  EXPECT_EQ(tops(column, false),
            (Tops{4, 8, 12, 16, 18, 20, 22, 24, 26, 28, 30}));
  EXPECT_EQ(tops(layer, true), (Tops{10, 18}));
  EXPECT_EQ(tops(layer, false), (Tops{6, 12, 16, 18}));
}

TEST(WideSums, TheFloodIsFarAboveTheWeights) {
  for (bool isFresh : {true, false}) {
    double share = plan(scores, isFresh).value_or(WideSumPlan{}).weightShare;
    EXPECT_GT(share, 0);
    EXPECT_LT(share, 1.0 / 128);
  }
}

TEST(WideSums, EverySetMeetsItsTarget) {
  for (const ParameterSet &set : ParameterSet::allShipped())
    for (bool isFresh : {true, false})
      for (const WideSumShape &shape :
           {scores, layer, WideSumShape{{{8, 16}}, 32, false}})
        EXPECT_LE(plan(shape, isFresh, set)
                      .value_or(WideSumPlan{.log2Failure = 0})
                      .log2Failure,
                  set.log2FailureTarget())
            << set->name << ", " << shape.width << " bits, " << isFresh;
}

TEST(WideSums, TheDefaultSetServesTheGreatestWidth) {
  for (bool isReturned : {true, false})
    EXPECT_TRUE(plan({{{100, 64}}, 128, isReturned}, false));
}

TEST(WideSums, TooManyBitsHaveNoPlan) {
  EXPECT_FALSE(plan({{{1 << 20, 16}}, 44, false}, false));
  EXPECT_FALSE(plan({{{2, 8}}, 129, false}, true));
}

TEST(WideSums, ReadingStopsAtTheHighestDigitThatIsWanted) {
  WideSumPlan planned = plan(scores, true).value_or(WideSumPlan{});
  EXPECT_EQ(planned.workToRead(5), (Work{3, 6, 6}));
  EXPECT_EQ(planned.workToRead(32), (Work{12, 23, 23}));
}

} // namespace
} // namespace scytale
