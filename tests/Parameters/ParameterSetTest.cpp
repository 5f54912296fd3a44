//===- ParameterSetTest.cpp -----------------------------------------------===//

#include "Sets.h"

#include "scytale/Cost/CostModel.h"
#include "scytale/Parameters/Security.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <cmath>
#include <fstream>

namespace json = llvm::json;
using testing::HasSubstr;
using testing::StartsWith;
using testing::UnorderedElementsAre;

using namespace scytale::noise;

namespace scytale {
namespace {

std::string errorOf(llvm::Expected<ParameterSet> set) {
  return set ? "accepted" : toString(set.takeError());
}

/// What is said of two-bit-128 with one field replaced.
std::string errorWith(llvm::StringRef key, json::Value value) {
  json::Value file = shipped("two-bit-128").toJSON();
  (*file.getAsObject())[key] = std::move(value);
  return errorOf(ParameterSet::fromJSON(file));
}

json::Value gadget(int64_t levels, int64_t baseLog) {
  return json::Object{{"levels", levels}, {"base_log", baseLog}};
}

std::string errorOfFile(const std::string &text) {
  std::string path = testing::TempDir() + "set.json";
  std::ofstream(path) << text;
  return errorOf(ParameterSet::load(path));
}

std::string hashOf(const ParameterSet &set) {
  return llvm::toHex(set.contentHash(), /*LowerCase=*/true);
}

TEST(ParameterSet, EmbedsEachFile) {
  EXPECT_THAT(ParameterSet::shippedNames(),
              UnorderedElementsAre("default", "one-bit-128", "paper-1",
                                   "paper-2", "two-bit-128", "two-bit-128-v2",
                                   "two-bit-40", "one-bit-128-block",
                                   "two-bit-128-block"));
  for (llvm::StringRef name : ParameterSet::shippedNames()) {
    ParameterSet set = shipped(name);
    EXPECT_EQ(set->name, name == "default" ? "two-bit-128-v2" : name);
    EXPECT_EQ(shipped(("params/" + name + ".json").str()).toJSON(),
              set.toJSON());
    EXPECT_EQ(cantFail(json::parse(set.toText())), set.toJSON());
    EXPECT_EQ(hashOf(llvm::cantFail(ParameterSet::fromJSON(set.toJSON()))),
              hashOf(set));
  }
}

// Keys and programs in the wild carry these. The kernel finds the same.
TEST(ParameterSet, NamedSetsNeverChange) {
  EXPECT_EQ(hashOf(shipped("two-bit-128-v2")),
            "f13c22152fdffd59f664087309e4e1e372f6de62432ebb12f2437e66f1d28a8d");
  EXPECT_EQ(hashOf(shipped("two-bit-40")),
            "3846229927f2c8fec37ffab089f2908abbdee1e4414dfb74f47f4ab657363f47");
  EXPECT_EQ(hashOf(shipped("one-bit-128")),
            "e1ca6f4e3a0eaaf8529570c212278d469c8052733a565f3d621bee0524b0b8b5");
  EXPECT_EQ(hashOf(shipped("two-bit-128")),
            "fbd9975201eab0233cd5322672061df9e7056871c97f40bc41cf30c2719b666a");
  EXPECT_EQ(hashOf(shipped("two-bit-128-block")),
            "93b276ebfecffd03403379c963eeb004f58c4a1b05f91cc8d40e05ef52aced27");
  EXPECT_EQ(hashOf(shipped("one-bit-128-block")),
            "f99ca2be93513f99cf677e23c49a8dd0a3a42fadbc4aaf8f25e6d152dd5abeef");
  EXPECT_EQ(hashOf(shipped("paper-1")),
            "d74343deec981f99086486b6eb3d23432490df994bbc85e2dfd2980a1cc925b4");
  EXPECT_EQ(hashOf(shipped("paper-2")),
            "45fced92ba9ac4b2f4ed7ac677dbc7ab43f54a6f407a9906fc91477e41e7afb7");
}

TEST(ParameterSet, HashIgnoresTheName) {
  Parameters renamed = *shipped("default");
  renamed.name = "mine";
  renamed.description = "";
  EXPECT_EQ(hashOf(llvm::cantFail(ParameterSet::create(renamed))),
            hashOf(shipped("default")));
}

TEST(ParameterSet, NamesEachMissingOrMistypedKey) {
  json::Value complete = shipped("default").toJSON();
  for (const auto &[key, value] : *complete.getAsObject()) {
    std::string quoted = "'" + key.str() + "'";
    json::Value file = complete;
    file.getAsObject()->erase(key);
    EXPECT_THAT(errorOf(ParameterSet::fromJSON(file)), HasSubstr(quoted));
    EXPECT_THAT(errorWith(key, nullptr), HasSubstr(quoted));
  }
}

TEST(ParameterSet, RefusesMalformedFields) {
  EXPECT_EQ(errorWith("tau", 2), "'tau' is not a known key");
  EXPECT_EQ(errorWith("version", 2), "'version' must be 1");
  EXPECT_EQ(errorWith("trace", json::Object{{"levels", 3}, {"base", 12}}),
            "'trace.base_log' is missing; 'trace.base' is not a known key");
  for (const json::Value &bad :
       {json::Value(2.5), json::Value(-2), json::Value(1e30), json::Value("2")})
    EXPECT_THAT(errorWith("digit_width", bad),
                HasSubstr("must be an unsigned 32-bit integer"));
  EXPECT_THAT(errorWith("name", "a\"b"), HasSubstr("'name' must be made of"));
  EXPECT_THAT(errorWith("name", ""), HasSubstr("'name' must be made of"));
}

TEST(ParameterSet, RefusesValuesOutOfRange) {
  EXPECT_EQ(errorWith("digit_width", 0),
            "'digit_width' is 0, but must be from 1 to 4");
  EXPECT_EQ(errorWith("lwe_dimension", 1000000),
            "'lwe_dimension' is 1000000, but must be from 1 to 4096");
  EXPECT_EQ(errorWith("glwe_dimension", 0),
            "'glwe_dimension' is 0, but must be from 1 to 8");
  EXPECT_EQ(errorWith("polynomial_size", 1000),
            "'polynomial_size' is 1000, but must be a power of two");
  EXPECT_EQ(errorWith("split_trace_steps", 11),
            "'split_trace_steps' is 11, but the trace has 10 steps");
  EXPECT_EQ(errorWith("keyswitch", gadget(8, 4)),
            "'keyswitch' has 8 levels of 4 bits, but must cover from 1 to 31 "
            "bits in all");
  EXPECT_THAT(errorWith("selector", gadget(0, 8)), HasSubstr("0 levels"));
  EXPECT_THAT(errorWith("trace", gadget(40, 1)), HasSubstr("exceed 32"));
  // The product wraps to 2 in 32 bits.
  EXPECT_THAT(errorWith("trace", gadget(2, 0x80000001)),
              HasSubstr("must cover from 1 to 63 bits"));
  for (double target : {0.0, 128.0, -5000.0})
    EXPECT_THAT(errorWith("log2_failure_target", target),
                HasSubstr("must be above -1000 and at most -1"));
}

TEST(ParameterSet, RefusesLessThan128Bits) {
  EXPECT_THAT(errorWith("lwe_noise_std_dev", 1e-5),
              StartsWith("'lwe_noise_std_dev' is 1.0000e-05, which is "
                         "insecure: it gives a key of dimension 740 about 126 "
                         "bits of security, and 128 bits need at least "
                         "1.2073e-05"));
  EXPECT_EQ(errorWith("lwe_noise_std_dev", 1.2073e-5), "accepted");
  EXPECT_THAT(errorWith("lwe_noise_std_dev", 1.2072e-5), HasSubstr("insecure"));
  // The kernel's tests find the same threshold.
  EXPECT_EQ(errorWith("lwe_dimension", 718), "accepted");
  EXPECT_THAT(errorWith("lwe_dimension", 717), HasSubstr("insecure"));
  EXPECT_THAT(errorWith("glwe_noise_std_dev", 5e-16), HasSubstr("insecure"));
  EXPECT_THAT(errorWith("glwe_dimension", 1), HasSubstr("insecure"));
  for (double stdDev : {-1.0, 0.0, 1e300})
    EXPECT_THAT(errorWith("lwe_noise_std_dev", stdDev),
                HasSubstr("must be between 0 and 1"));
}

TEST(ParameterSet, NoiseThatTheModulusRoundsAwayGivesNoSecurity) {
  EXPECT_EQ(securityBits(std::exp2(-31), 4096, 32), 0);
  EXPECT_GT(securityBits(secureStdDev(132, 4096, 32), 4096, 32), 132);
}

TEST(ParameterSet, AWeakSetNeedsAWaiver) {
  Parameters parameters = *shipped("default");
  parameters.lweDimension = 8;
  EXPECT_THAT(errorOf(ParameterSet::create(parameters)), HasSubstr("insecure"));
  EXPECT_FALSE(
      cantFail(ParameterSet::create(parameters, Security::Waived)).isSecure());
}

TEST(ParameterSet, ShippedSetsLieOnTheCurve) {
  for (const ParameterSet &set : ParameterSet::allShipped()) {
    EXPECT_GE(securityBits(*set), curveSecurityBits);
    EXPECT_EQ(set->lweNoiseStdDev,
              secureStdDev(curveSecurityBits, binaryLweDimension(*set), 32));
  }
  EXPECT_LT(serverKeyBytes(*shipped("default")), 60'000'000);
}

TEST(ParameterSet, RatesABlockBinaryKeyAsAShorterBinaryOne) {
  Parameters parameters = *shipped("two-bit-128-block");
  EXPECT_EQ(binaryLweDimension(parameters), 733);
  // As long as a secure binary key, it is refused.
  parameters.lweDimension = 735;
  EXPECT_THAT(errorOf(ParameterSet::create(parameters)), HasSubstr("insecure"));
  EXPECT_THAT(errorWith("lwe_block_size", 2), HasSubstr("must be 1 or 3"));
  EXPECT_THAT(errorWith("lwe_block_size", 3), HasSubstr("must be a multiple"));
}

TEST(ParameterSet, TighteningKeepsTheHash) {
  ParameterSet set = shipped("two-bit-128");
  ParameterSet tighter = cantFail(set.tightened(-150));
  EXPECT_EQ(tighter.log2FailureTarget(), -150);
  EXPECT_EQ(hashOf(tighter), hashOf(set));
  EXPECT_EQ(cantFail(set.tightened(-40)).log2FailureTarget(), -128);
  double tightest = set.tightestLog2FailureTarget();
  EXPECT_EQ(errorOf(set.tightened(tightest)), "accepted");
  EXPECT_THAT(errorOf(set.tightened(tightest - 0.2)),
              HasSubstr("'two-bit-128' cannot hold a bootstrap to 2^-1"));
}

TEST(ParameterSet, RefusesWhatTheModelCannotVouchFor) {
  EXPECT_THAT(errorWith("trace", gadget(2, 12)),
              HasSubstr("a refreshed digit"));
  for (const std::string &error : {errorWith("trace", gadget(1, 16)),
                                   errorWith("glwe_noise_std_dev", 0.5)})
    EXPECT_THAT(error, HasSubstr("encryption or compression can add"));

  Parameters parameters = *shipped("two-bit-128");
  parameters.lweDimension = 1000;
  parameters.lweNoiseStdDev = secureStdDev(132, 1000, 32);
  parameters.keyswitch = {2, 7};
  EXPECT_THAT(errorOf(ParameterSet::create(parameters)),
              HasSubstr("'keyswitch' has a base of 7 bits, but may have 6"));
}

TEST(ParameterSet, RefusesASetThatMissesItsTarget) {
  for (const std::string &error :
       {errorWith("digit_width", 3), errorWith("log2_failure_target", -200),
        errorWith("lwe_noise_std_dev", 0.5)})
    EXPECT_THAT(error, HasSubstr("the bootstrap of a noiseless digit fails"));
  for (const std::string &error : {errorWith("selector", gadget(1, 4)),
                                   errorWith("bootstrap", gadget(1, 20)),
                                   errorWith("scheme_switch", gadget(1, 20))})
    EXPECT_THAT(error, HasSubstr("a refreshed digit has the variance"));
}

TEST(ParameterSet, ExplainsAnUnreadableFile) {
  EXPECT_THAT(errorOf(ParameterSet::load("paper-3")),
              HasSubstr("'paper-3' is neither a parameter set (default, "
                        "one-bit-128, one-bit-128-block, paper-1, paper-2"));
  EXPECT_THAT(errorOf(ParameterSet::load("params")), HasSubstr("directory"));
  EXPECT_THAT(errorOfFile("{\"kind\":"), HasSubstr("set.json': not JSON"));
  EXPECT_THAT(errorOfFile("[]"), HasSubstr("expected an object"));
  EXPECT_THAT(errorOfFile(std::string(1000000, '[')), HasSubstr("too many"));
}

} // namespace
} // namespace scytale
