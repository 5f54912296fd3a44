//===- CircuitAnalysisTest.cpp --------------------------------------------===//

#include "Sets.h"

#include "scytale/Noise/CircuitAnalysis.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <cmath>

using namespace scytale::mapping;
using testing::ElementsAre;
using testing::IsEmpty;

namespace scytale::noise {
namespace {

/// Builds a circuit on two-bit-128, in which each input is one digit.
class CircuitAnalysis : public testing::Test {
protected:
  DigitId newDigit(unsigned width = 2) {
    circuit.digits.push_back(DigitFormat::canonical(width));
    return circuit.digits.size() - 1;
  }

  DigitId input(NoiseClass noiseClass = NoiseClass::Argument,
                unsigned width = 2) {
    DigitId digit = newDigit(width);
    unsigned position = inputs.size();
    circuit.steps.push_back({SplitStep{position, {digit}}, 0});
    inputs.push_back(noiseClass);
    return digit;
  }

  SelectorId bootstrapLowBit(DigitId digit) {
    SelectorId selector = circuit.numSelectors++;
    circuit.steps.push_back({BootstrapStep{digit, {0}, {selector}}, 0});
    return selector;
  }

  /// The bits of new inputs, two from each bootstrap.
  std::vector<SelectorId> secretBits(unsigned count) {
    std::vector<SelectorId> bits;
    while (bits.size() < count) {
      DigitId digit = input();
      std::vector pair{circuit.numSelectors++, circuit.numSelectors++};
      circuit.steps.push_back({BootstrapStep{digit, {0, 1}, pair}, 0});
      bits.insert(bits.end(), pair.begin(), pair.end());
    }
    return bits;
  }

  SelectorId publicBit() {
    unsigned position = inputs.size();
    inputs.push_back(NoiseClass::Noiseless);
    SelectorId selector = circuit.numSelectors++;
    circuit.steps.push_back({PublicSelectorStep{position, 0, selector}, 0});
    return selector;
  }

  DigitId table(std::vector<SelectorId> selectors) {
    std::vector<uint8_t> rows(size_t{1} << selectors.size());
    DigitId digit = newDigit();
    circuit.steps.push_back(
        {VerticalPackingStep{std::move(selectors), rows, digit}, 0});
    return digit;
  }

  DigitId linear(std::vector<LinearStep::Term> terms, unsigned width = 2) {
    DigitId digit = newDigit(width);
    circuit.steps.push_back({LinearStep{std::move(terms), 0, digit}, 0});
    return digit;
  }

  AccumulatorId node(NetworkStep::Node next) {
    network.nodes.push_back(std::move(next));
    return network.nodes.size() - 1;
  }
  AccumulatorId constant() { return node(PolynomialNode{{1}, 2}); }

  DigitId endNetwork(AccumulatorId accumulator, unsigned width = 2) {
    DigitId digit = newDigit(width);
    network.extractions.push_back({accumulator, 0, digit});
    circuit.steps.push_back({std::exchange(network, {}), 0});
    return digit;
  }

  void output(DigitId digit, NoiseClass noiseClass) {
    circuit.outputs.push_back({digit});
    outputs.push_back(noiseClass);
  }

  CircuitNoise analyze() const {
    return analyzeCircuit(circuit, model, inputs, outputs);
  }
  /// A digit's variance, in CMUXes.
  double cmuxes(DigitId digit) const {
    return analyze().digits[digit].variance / step;
  }

  ParameterSet set = shipped("two-bit-128");
  NoiseModel model{set};
  double step = model.cmuxVariance(2, 0);
  double argument = model.assumed(NoiseClass::Argument).variance / step;
  Circuit circuit;
  NetworkStep network;
  std::vector<NoiseClass> inputs, outputs;
};

constexpr double rounding = 1e-6;

TEST_F(CircuitAnalysis, PublicSelectorsAreFree) {
  std::vector<SelectorId> bits = secretBits(12);
  SelectorId clear = publicBit();
  bits.push_back(clear);
  DigitId looked = table(bits);
  AccumulatorId chosen =
      node(CmuxNode{clear, constant(), node(EmbedNode{looked})});
  chosen = node(RotateIfNode{clear, node(RotateNode{chosen, 3}), 1});
  DigitId digit = endNetwork(node(RotateIfNode{bits[0], chosen, 2}));

  EXPECT_NEAR(cmuxes(looked), 12, rounding);
  EXPECT_NEAR(cmuxes(digit), 13, rounding);
  EXPECT_EQ(countWork(circuit, CostModel(set)), (Work{6, 12, 13 + 1}));
}

TEST_F(CircuitAnalysis, IndependentTermsAddVariances) {
  std::vector<SelectorId> bits = secretBits(4);
  DigitId sum = linear(
      {{1, table({bits[0], bits[1]})}, {-3, table({bits[2]})}, {1, input()}});
  EXPECT_NEAR(cmuxes(sum), 2 + 9 + argument, rounding);
}

TEST_F(CircuitAnalysis, ReconvergingPathsAddAmplitudes) {
  std::vector<SelectorId> bits = secretBits(8);
  DigitId shared = table({bits[0], bits[1], bits[2]});
  DigitId left = linear({{1, shared}, {1, table({bits[4]})}});
  DigitId right = linear({{1, shared}, {1, table({bits[6]})}});
  EXPECT_NEAR(cmuxes(linear({{1, left}, {1, right}})), 4 * 3 + 2, rounding);

  AccumulatorId base = node(EmbedNode{shared});
  AccumulatorId further = node(RotateIfNode{bits[4], base, 0});
  DigitId combined = endNetwork(node(CombineNode{{{2, base}, {1, further}}}));
  EXPECT_NEAR(cmuxes(combined), 9 * 3 + 1, rounding);
}

TEST_F(CircuitAnalysis, RepeatedWorkRepeatsItsErrors) {
  DigitId digit = input();
  DigitId once = table({bootstrapLowBit(digit)});
  DigitId again = table({bootstrapLowBit(digit)});
  EXPECT_NEAR(cmuxes(linear({{1, once}, {1, again}})), 4, rounding);
}

TEST_F(CircuitAnalysis, InputsMayBeOneCiphertext) {
  std::vector<LinearStep::Term> terms(4);
  for (LinearStep::Term &term : terms)
    term = {1, input(NoiseClass::Argument, 1)};
  DigitId four = linear(terms, 1);
  DigitId five = linear({{1, four}, {1, input(NoiseClass::Argument, 1)}}, 1);
  bootstrapLowBit(four);
  bootstrapLowBit(five);
  EXPECT_NEAR(cmuxes(four), 16 * argument, rounding);
  EXPECT_THAT(analyze().tooNoisy, ElementsAre(five));
}

TEST_F(CircuitAnalysis, ASelectPassesOnOneInput) {
  std::vector<SelectorId> index = secretBits(10);
  std::vector<AccumulatorId> level(1024);
  for (AccumulatorId &word : level)
    word = node(EmbedNode{input()});
  for (SelectorId bit : index) {
    std::vector<AccumulatorId> next;
    for (size_t low = 0; low < level.size(); low += 2)
      next.push_back(node(CmuxNode{bit, level[low], level[low + 1]}));
    level = next;
  }
  DigitId chosen = endNetwork(level.front());
  output(chosen, NoiseClass::Boundary);
  EXPECT_NEAR(cmuxes(chosen), argument + 10, rounding);
  EXPECT_THAT(analyze().tooNoisy, IsEmpty());
}

TEST_F(CircuitAnalysis, ABoundaryWordHasNoRoomToStayOne) {
  DigitId carried = input(NoiseClass::Boundary);
  SelectorId condition = secretBits(2).front();
  DigitId chosen = endNetwork(
      node(CmuxNode{condition, constant(), node(EmbedNode{carried})}));
  output(carried, NoiseClass::Boundary);
  output(chosen, NoiseClass::Result);
  EXPECT_THAT(analyze().tooNoisy, IsEmpty());
  output(chosen, NoiseClass::Boundary);
  EXPECT_THAT(analyze().tooNoisy, ElementsAre(chosen));
}

TEST_F(CircuitAnalysis, ReuseCountsAlongAPathOnly) {
  std::vector<SelectorId> bits = secretBits(600);
  auto chain = [&](unsigned selectors) {
    AccumulatorId accumulator = constant();
    for (unsigned position = 0; position < 600; ++position)
      accumulator =
          node(RotateIfNode{bits[position % selectors], accumulator, 1});
    return endNetwork(accumulator);
  };
  DigitId distinct = chain(600);
  DigitId reused = chain(1);
  bootstrapLowBit(distinct);
  bootstrapLowBit(reused);
  EXPECT_NEAR(cmuxes(reused), cmuxes(distinct), rounding);
  EXPECT_THAT(analyze().tooNoisy, ElementsAre(reused));

  AccumulatorId chosen = constant();
  SelectorId clear = publicBit();
  for (int branch = 0; branch < 600; ++branch)
    chosen = node(
        CmuxNode{clear, chosen, node(RotateIfNode{bits[0], constant(), 1})});
  DigitId sideBySide = endNetwork(chosen);
  EXPECT_EQ(analyze().digits[sideBySide].largestSource, step);
}

// The top four columns of a 64-bit product, with six bits of carry. On real
// ciphertexts the bootstrap after it fails at 2^-164.
TEST_F(CircuitAnalysis, AWideProductIsAValidArgument) {
  std::vector<SelectorId> lhs = secretBits(64);
  std::vector<SelectorId> rhs = secretBits(64);
  std::vector<SelectorId> carry = secretBits(6);
  AccumulatorId sum = constant();
  for (unsigned row = 0; row < 64; ++row) {
    AccumulatorId withRow = sum;
    for (unsigned column = std::max(60U, row); column < 64; ++column)
      withRow =
          node(RotateIfNode{lhs[column - row], withRow, 1 << (column - 60)});
    sum = node(CmuxNode{rhs[row], sum, withRow});
  }
  for (SelectorId bit : carry)
    sum = node(RotateIfNode{bit, sum, 1});
  DigitId digit = endNetwork(sum);
  output(digit, NoiseClass::Argument);

  CircuitNoise noise = analyze();
  EXPECT_THAT(noise.tooNoisy, IsEmpty());
  EXPECT_NEAR(cmuxes(digit), 250 + 64 + 6, rounding);
  EXPECT_NEAR(noise.digits[digit].largestSource / step, 8, rounding);
  double log2Failure = model.log2BootstrapFailure(noise.digits[digit], 2);
  EXPECT_GT(log2Failure, -164);
  EXPECT_LT(log2Failure, -155);
}

// A sum modulo 100: 200,000 nodes, in which no two paths need ever meet.
TEST_F(CircuitAnalysis, HandlesADeepWideDiagram) {
  std::vector<AccumulatorId> states(100);
  std::ranges::generate(states, [&] { return constant(); });
  for (SelectorId bit : secretBits(2000)) {
    std::vector<AccumulatorId> next(states.size());
    for (size_t state = 0; state < states.size(); ++state)
      next[state] = node(
          CmuxNode{bit, states[state], states[(state + 1) % states.size()]});
    states = next;
  }
  DigitId digit = endNetwork(states.front(), 1);
  output(digit, NoiseClass::Result);

  CircuitNoise noise = analyze();
  EXPECT_THAT(noise.tooNoisy, IsEmpty());
  EXPECT_NEAR(noise.digits[digit].variance / step, 2000, rounding);
  EXPECT_NEAR(noise.digits[digit].sourceSquares / step / step, 4000, rounding);
}

} // namespace
} // namespace scytale::noise
