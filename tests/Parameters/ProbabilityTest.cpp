//===- ProbabilityTest.cpp ------------------------------------------------===//

#include "scytale/Parameters/Probability.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace scytale {
namespace {

TEST(Probability, HasSeveralSpellings) {
  for (const char *text : {"2^-40", "2**-40", "2^(-40)", " 2 ^ -40 ", "-40",
                           "4^-20", "0.5^40", "9.094947017729282e-13"})
    EXPECT_NEAR(cantFail(parseLog2Probability(text)), -40, 1e-9) << text;
  EXPECT_NEAR(cantFail(parseLog2Probability("10^-12")),
              cantFail(parseLog2Probability("1E-12")), 1e-9);
}

TEST(Probability, LiesBetweenZeroAndOne) {
  for (const char *text : {"", "0", "1", "40", "2^40", "2^", "^-4", "-0.5",
                           "nan", "-inf", "1e-400", "2^-1000", "2^-4^2", "1%"})
    EXPECT_THAT(toString(parseLog2Probability(text).takeError()),
                testing::HasSubstr("is not a probability"))
        << text;
}

} // namespace
} // namespace scytale
