//===- EquivalenceTest.cpp - The self-check finds differences -------------===//

#include "scytale/Mapping/Equivalence.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace scytale::mapping {
namespace {

using llvm::APInt;
using Inputs = llvm::ArrayRef<APInt>;
using Outputs = std::vector<APInt>;

Outputs add(Inputs inputs) { return {inputs[0] + inputs[1]}; }

std::string compareWithAdd(unsigned width, Behavior actual, unsigned vectors) {
  return llvm::toString(checkEquivalence({width, width}, add, actual, vectors));
}

TEST(Equivalence, AcceptsTheSameFunction) {
  auto swapped = [](Inputs inputs) { return Outputs{inputs[1] + inputs[0]}; };
  EXPECT_EQ(compareWithAdd(200, swapped, 64), "");
}

TEST(Equivalence, FindsOneWrongRowOfASmallDomain) {
  auto wrongOnce = [](Inputs inputs) {
    return inputs[0] == 13 && inputs[1] == 6 ? Outputs{inputs[0]} : add(inputs);
  };
  EXPECT_EQ(compareWithAdd(4, wrongOnce, 256), "(13, 6) gives (13), not (3)");
}

TEST(Equivalence, FindsAFaultThatOnlyTiesShow) {
  auto wrongOnTies = [](Inputs inputs) {
    return inputs[0] == inputs[1] ? Outputs{~add(inputs)[0]} : add(inputs);
  };
  EXPECT_THAT(compareWithAdd(64, wrongOnTies, 64), testing::HasSubstr("gives"));
}

TEST(Equivalence, PassesOnASimulatorsError) {
  auto broken = [](Inputs) -> llvm::Expected<Outputs> {
    return llvm::createStringError("garbage");
  };
  EXPECT_EQ(compareWithAdd(8, broken, 1), "garbage");
}

} // namespace
} // namespace scytale::mapping
