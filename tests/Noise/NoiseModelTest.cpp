//===- NoiseModelTest.cpp -------------------------------------------------===//
//
// The measured figures are base-2 logarithms of mean squares, from real
// ciphertexts. The kernel's own tests measure them again.
//
//===----------------------------------------------------------------------===//

#include "tests/Parameters/Sets.h"

#include "scytale/Noise/NoiseModel.h"
#include "scytale/Noise/TrackedNoise.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <cmath>
#include <random>

using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::Le;

namespace scytale::noise {
namespace {

auto isJustAbove(double measured, double slack) {
  return AllOf(Ge(measured), Le(measured + slack));
}

TEST(NoiseModel, SwitchingIsJustAboveItsMeasurements) {
  for (const auto &[set, measured] :
       {std::pair(shipped("two-bit-128"), -13.94),
        std::pair(shipped("two-bit-128"), -13.93),
        std::pair(shipped("paper-1"), -14.71),
        std::pair(shipped("paper-1"), -14.77),
        std::pair(shipped("paper-2"), -12.23), std::pair(wideSet(), -17.31)})
    EXPECT_THAT(std::log2(set.noiseModel().switchingVariance()),
                isJustAbove(measured, 0.1));
}

TEST(NoiseModel, CmuxIsJustAboveItsMeasurements) {
  struct Measurement {
    ParameterSet set;
    std::vector<double> fromTopBit;
  };
  for (const auto &[set, fromTopBit] :
       {Measurement{shipped("two-bit-128"), {-25.26, -25.28}},
        Measurement{shipped("paper-1"), {-20.90, -20.96, -20.62}},
        Measurement{shipped("paper-2"), {-21.04, -21.03}},
        Measurement{wideSet(), {-25.0, -25.0, -25.0}}}) {
    NoiseModel model = set.noiseModel();
    for (unsigned width = 1; width <= set->digitWidth; ++width)
      for (unsigned bit = 0; bit < width; ++bit)
        EXPECT_THAT(std::log2(model.cmuxVariance(width, bit)),
                    isJustAbove(fromTopBit[width - 1 - bit], 0.5));
  }
}

TEST(NoiseModel, IsExactForAGaussian) {
  NoiseModel model = shipped("two-bit-128").noiseModel();
  auto atSigmas = [&](double sigmas) {
    return model.log2DecryptionFailure({.variance = std::pow(8 * sigmas, -2)},
                                       2);
  };
  EXPECT_NEAR(std::exp2(atSigmas(2)), 0.0455003, 1e-7);
  EXPECT_NEAR(atSigmas(7.1436), -40, 0.01);
  EXPECT_NEAR(atSigmas(13.1086), -128, 0.01);
}

TEST(NoiseModel, StaysFiniteAtBothEnds) {
  NoiseModel model = shipped("two-bit-128").noiseModel();
  EXPECT_EQ(model.log2DecryptionFailure({}, 2), log2FailureFloor);
  TrackedNoise huge;
  huge.rotateIf({0, model.cmuxVariance(1, 0)});
  for (int doubling = 0; doubling < 2000; ++doubling)
    huge.add(1, TrackedNoise(huge));
  EXPECT_EQ(model.log2BootstrapFailure(huge.bound(), 1), 0);
  EXPECT_EQ(model.effectiveVariance(huge.bound()), 1);
  EXPECT_FALSE(model.fits(huge.bound(), 1, NoiseClass::Result));
  EXPECT_FALSE(model.fits(huge.bound(), 1, NoiseClass::Boundary));
}

TEST(NoiseModel, SecureNoiseCostsPaperTwoItsPublishedRate) {
  EXPECT_THAT(shipped("paper-2").noiseModel().log2BootstrapFailure({}, 2),
              isJustAbove(-58, 2.5));
}

/// How often the error of sixteen CMUXes passes five of its standard
/// deviations, under the lowest bits of so many bootstraps.
double log2TailOfSixteen(llvm::StringRef name, unsigned bootstraps) {
  // The measurements used zero selectors, which round nothing. A finer gadget
  // takes the rounding out of the model too, and scales the other terms alike.
  Parameters parameters = *shipped(name);
  parameters.selector.baseLog += 2;
  parameters.log2FailureTarget = -10;
  NoiseModel model =
      llvm::cantFail(ParameterSet::create(parameters)).noiseModel();
  TrackedNoise noise;
  for (unsigned step = 0; step < 16; ++step)
    noise.rotateIf(
        {step % bootstraps, model.cmuxVariance(model.digitWidth(), 0)});
  double toThreshold = 0.25 / 5 / std::sqrt(noise.bound().variance);
  return model.log2DecryptionFailure(noise.bound().scaled(toThreshold), 1);
}

// A Gaussian would give -20.7.
TEST(NoiseModel, TailsAreJustAboveTheirMeasurements) {
  EXPECT_THAT(log2TailOfSixteen("two-bit-128", 1), isJustAbove(-12.0, 3));
  EXPECT_THAT(log2TailOfSixteen("two-bit-128", 4), isJustAbove(-17.0, 3.5));
  EXPECT_THAT(log2TailOfSixteen("two-bit-128", 16), isJustAbove(-19.3, 3));
  EXPECT_THAT(log2TailOfSixteen("paper-1", 1), isJustAbove(-10.4, 3));
  EXPECT_THAT(log2TailOfSixteen("paper-1", 4), isJustAbove(-13.9, 3));
  EXPECT_THAT(log2TailOfSixteen("paper-1", 16), isJustAbove(-16.9, 3));
}

TEST(NoiseModel, ReuseShortensAPath) {
  NoiseModel model = shipped("two-bit-128").noiseModel();
  EXPECT_THAT(
      (std::array{model.longestPath({}, 1, 2), model.longestPath({}, 16, 2),
                  model.longestPath({}, 64, 2),
                  model.longestPath({}, 1000, 2)}),
      ElementsAre(930, 915, 836, 332));
}

TEST(NoiseModel, PathsStayWithinThoseThatMeasurementsAllow) {
  NoiseModel model = shipped("two-bit-128").noiseModel();
  EXPECT_THAT(model.longestPath({}, 1, 1), AllOf(Ge(10000), Le(12040)));
  EXPECT_THAT(model.longestPath({}, 1, 2), AllOf(Ge(900), Le(1079)));
  NoiseModel wide = wideSet().noiseModel();
  EXPECT_THAT(wide.longestPath({}, 1, 3), AllOf(Ge(350), Le(544)));
  EXPECT_THAT(wide.longestPath({}, 1000, 3), AllOf(Ge(30), Le(45)));
}

TEST(NoiseModel, LongestPathIsTheLastThatFits) {
  for (llvm::StringRef name : ParameterSet::shippedNames()) {
    NoiseModel model = shipped(name).noiseModel();
    unsigned scale = model.digitWidth();
    for (NoiseClass limit : {NoiseClass::Boundary, NoiseClass::Result}) {
      Noise start = model.assumed(NoiseClass::Argument);
      unsigned length = model.longestPath(start, 2, scale, limit);
      EXPECT_TRUE(model.fits(model.afterPath(start, length, 2), scale, limit));
      EXPECT_FALSE(
          model.fits(model.afterPath(start, length + 1, 2), scale, limit));
      EXPECT_EQ(
          model.log2BootstrapFailure(model.afterPath(start, length + 1, 2),
                                     scale) > model.log2FailureTarget(),
          limit == NoiseClass::Result);
    }
  }
}

TEST(NoiseModel, EverySetLeavesRoomBetweenItsClasses) {
  for (llvm::StringRef name : ParameterSet::shippedNames()) {
    NoiseModel model = shipped(name).noiseModel();
    unsigned scale = model.digitWidth();
    Noise argument = model.assumed(NoiseClass::Argument);
    Noise boundary = model.assumed(NoiseClass::Boundary);
    // A table of twelve inputs gives a valid argument.
    EXPECT_GE(model.longestPath({}, 1, scale, NoiseClass::Argument), 12);
    EXPECT_GE(model.longestPath(argument, 1, scale, NoiseClass::Boundary), 9);
    EXPECT_GE(model.longestPath(boundary, 1, scale, NoiseClass::Result),
              name.starts_with("paper") ? 5 : 200);
    EXPECT_TRUE(model.fits(boundary, scale, NoiseClass::Boundary));
    EXPECT_FALSE(model.fits(boundary, scale, NoiseClass::Argument));
    EXPECT_FALSE(model.fits(argument, scale, NoiseClass::Noiseless));
  }
}

TEST(NoiseModel, FloodingKeepsAResultInItsClass) {
  NoiseModel model = shipped("default").noiseModel();
  double argument = model.assumed(NoiseClass::Argument).variance;
  double boundary = model.assumed(NoiseClass::Boundary).variance;
  auto justBelow = [](double limit) {
    return testing::Optional(AllOf(Ge(0.99 * limit), testing::Lt(limit)));
  };
  EXPECT_THAT(model.floodedVariance(0), justBelow(argument));
  EXPECT_THAT(model.floodedVariance(model.refreshedVariance()),
              justBelow(argument));
  EXPECT_THAT(model.floodedVariance(1.01 * argument), justBelow(boundary));
  for (double full : {argument, boundary, model.budget(2)})
    EXPECT_EQ(model.floodedVariance(full), std::nullopt);
}

TEST(NoiseModel, OneBitInputsCanBeAdded) {
  NoiseModel model = shipped("one-bit-128").noiseModel();
  Noise argument = model.assumed(NoiseClass::Argument);
  Noise boundary = model.assumed(NoiseClass::Boundary);
  EXPECT_TRUE(model.fits(argument.scaled(4), 1));
  EXPECT_FALSE(model.fits(argument.scaled(5), 1));
  EXPECT_TRUE(model.fits(Noise::sum(boundary, argument), 1));
  EXPECT_FALSE(model.fits(boundary.scaled(2), 1));
  EXPECT_TRUE(model.fits(argument.scaled(3), 1, NoiseClass::Boundary));
}

// A class must say enough of an error's tails to answer for its multiples.
TEST(NoiseModel, AClassCoversWhateverIsInIt) {
  for (const ParameterSet &set : ParameterSet::allShipped()) {
    NoiseModel model = set.noiseModel();
    for (NoiseClass limit : {NoiseClass::Argument, NoiseClass::Boundary}) {
      Noise heaviest =
          model.afterPath({}, model.longestPath({}, 10000, 1, limit), 10000);
      EXPECT_LE(model.effectiveVariance(heaviest),
                model.assumed(limit).variance * (1 + 1e-9));
      for (double weight : {1, 2, 3, 4, 8})
        EXPECT_LE(
            model.log2BootstrapFailure(heaviest.scaled(weight), 1),
            model.log2BootstrapFailure(model.assumed(limit).scaled(weight), 1) +
                1e-4);
    }
  }
}

TEST(NoiseModel, ATighterTargetShortensPathsAndQuietensArguments) {
  ParameterSet set = shipped("two-bit-128");
  NoiseModel model = set.noiseModel();
  NoiseModel tighter = cantFail(set.tightened(-150)).noiseModel();
  unsigned length = tighter.longestPath({}, 1, 2);
  EXPECT_LT(length, model.longestPath({}, 1, 2) / 2);
  EXPECT_NEAR(model.log2BootstrapFailure(model.afterPath({}, length), 2), -150,
              0.1);
  EXPECT_LT(tighter.assumed(NoiseClass::Argument).variance,
            model.assumed(NoiseClass::Argument).variance / 2);
  // Results of one program are arguments of another, whatever their targets.
  Noise heavy = model.afterPath({}, 100, 100);
  EXPECT_EQ(tighter.effectiveVariance(heavy), model.effectiveVariance(heavy));
}

// The mapper's search relies on this: what the constant-time bounds accept, the
// analysis by source accepts too.
TEST(NoiseModel, CheapBoundsCoverTrackedNoise) {
  struct Both {
    Noise cheap;
    TrackedNoise tracked;
  };
  constexpr double rounding = 1 + 1e-9;
  std::mt19937 random(1);
  auto below = [&](size_t limit) -> unsigned { return random() % limit; };
  for (llvm::StringRef name : ParameterSet::shippedNames()) {
    NoiseModel model = shipped(name).noiseModel();
    unsigned tau = model.digitWidth();
    Noise argument = model.assumed(NoiseClass::Argument);
    for (int trial = 0; trial < 200; ++trial) {
      std::vector<Both> pool{{}, {argument, TrackedNoise::input(argument)}};
      for (int step = 0; step < 10; ++step) {
        Both next = pool[below(pool.size())];
        const Both &other = pool[below(pool.size())];
        if (below(3) == 0) {
          double weight = below(5) - 2.0;
          next.cheap = Noise::sum(next.cheap, other.cheap.scaled(weight));
          next.tracked.add(weight, other.tracked);
        } else {
          unsigned length = 1 + below(40);
          unsigned uses = 1 + below(6);
          unsigned first = below(100);
          next.cheap = model.afterPath(Noise::either(next.cheap, other.cheap),
                                       length, uses);
          for (unsigned position = 0; position < length; ++position) {
            unsigned selector = first + position / uses;
            next.tracked = TrackedNoise::cmux(
                {selector / tau, model.cmuxVariance(tau, selector % tau)},
                next.tracked, other.tracked);
          }
        }
        Noise exact = next.tracked.bound();
        ASSERT_LE(model.effectiveVariance(exact),
                  model.effectiveVariance(next.cheap) * rounding);
        ASSERT_LE(model.log2BootstrapFailure(exact, 1),
                  model.log2BootstrapFailure(next.cheap, 1) + 1e-4);
        pool.push_back(next);
      }
    }
  }
}

} // namespace
} // namespace scytale::noise
