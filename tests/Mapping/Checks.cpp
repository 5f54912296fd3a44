//===- Checks.cpp - Equivalence and noise checks for tests ----------------===//

#include "tests/Mapping/Checks.h"

#include "scytale/Mapping/Lowering.h"
#include "scytale/Mapping/Simulation.h"
#include "tests/Mapping/CheckNoise.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

using llvm::APInt;
using scytale::noise::NoiseClass;

namespace scytale::mapping {
namespace {

constexpr unsigned maxExhaustiveBits = 10;
constexpr unsigned numSampledVectors = 48;

using Values = std::vector<APInt>;

/// Words that are equal or nearly so make comparisons and carries run long.
APInt sampleValue(Random &random, unsigned width, const Values &earlier) {
  switch (random.below(8)) {
  case 0:
    return APInt::getLowBitsSet(width, random.between(0, width));
  case 1:
    return random.oneIn(2) ? APInt::getAllOnes(width) : APInt::getZero(width);
  case 2:
    return random.bits(width).lshr(random.below(width));
  case 3:
  case 4:
    if (!earlier.empty()) {
      APInt value = earlier[random.below(earlier.size())].zextOrTrunc(width);
      if (random.oneIn(2))
        value.flipBit(random.below(width));
      return random.oneIn(4) ? ~value : value;
    }
    [[fallthrough]];
  default:
    return random.bits(width);
  }
}

template <typename Input>
std::vector<Values> testVectors(const std::vector<Input> &inputs) {
  unsigned totalBits = 0;
  for (const Input &input : inputs)
    totalBits += input.width;
  bool isExhaustive = totalBits <= maxExhaustiveBits;

  Random random(totalBits);
  std::vector<Values> vectors(isExhaustive ? 1U << totalBits
                                           : numSampledVectors);
  for (auto [index, values] : llvm::enumerate(vectors)) {
    uint64_t unusedBits = index;
    for (const Input &input : inputs) {
      if (isExhaustive) {
        values.push_back(APInt(64, unusedBits).trunc(input.width));
        unusedBits >>= input.width;
      } else if (index == 0) {
        values.push_back(APInt::getAllOnes(input.width));
      } else {
        values.push_back(sampleValue(random, input.width, values));
      }
    }
  }
  return vectors;
}

std::string print(llvm::ArrayRef<APInt> values) {
  std::string text;
  for (const APInt &value : values)
    text += " " + llvm::toString(value, 16, /*Signed=*/false);
  return text;
}

template <typename Function>
NoiseContract contractFor(const Network<Function> &network,
                          const Setting &setting) {
  NoiseContract contract;
  for (const auto &input : network.inputs)
    contract.inputs.push_back(input.isSecret ? setting.inputs
                                             : NoiseClass::Noiseless);
  contract.outputs.assign(network.outputs.size(), setting.outputs);
  return contract;
}

/// The network may have more inputs than the netlist.
template <typename Function>
void expectSameOutputs(const Network<Function> &network, const Netlist &netlist,
                       llvm::ArrayRef<Values> vectors) {
  for (llvm::ArrayRef<APInt> inputs : vectors) {
    std::string expected =
        print(simulate(netlist, inputs.take_front(netlist.inputs.size())));
    if (std::string actual = print(simulate(network, inputs));
        actual != expected) {
      ADD_FAILURE() << "on" << print(inputs) << " the network gives" << actual
                    << " and its netlist" << expected;
      break;
    }
  }
}

Work checkLoweringOn(llvm::ArrayRef<Values> vectors, const LutNetwork &network,
                     const Setting &setting) {
  NoiseContract contract = contractFor(network, setting);
  llvm::Expected<Circuit> circuit =
      lower(network, setting.parameters, contract);
  if (!circuit) {
    ADD_FAILURE() << llvm::toString(circuit.takeError());
    return {};
  }

  for (const Values &inputs : vectors) {
    llvm::Expected<Values> outputs =
        simulate(*circuit, inputs, setting.parameters->polynomialSize);
    std::string actual =
        outputs ? print(*outputs) : " " + llvm::toString(outputs.takeError());
    if (std::string expected = print(simulate(network, inputs));
        actual != expected) {
      ADD_FAILURE() << "on" << print(inputs) << " the circuit gives" << actual
                    << " and its network" << expected;
      break;
    }
  }

  EXPECT_EQ(checkNoise(network, *circuit, setting.parameters, contract), "");
  return estimateTiming(*circuit, CostModel(*setting.parameters), 1).work;
}

/// Random bits reach only the middle of a long sum's table. These take the
/// secret inputs all the way up or down by the signs of the public ones.
void addExtremes(const Netlist &netlist, std::vector<Values> &vectors) {
  std::vector<size_t> secrets, publics;
  for (auto [index, input] : llvm::enumerate(netlist.inputs))
    (input.isSecret ? secrets : publics).push_back(index);
  for (size_t index = 1; index < vectors.size(); index += 3)
    for (auto [secret, weight] : llvm::zip(secrets, publics))
      vectors[index][secret] = APInt(
          netlist.inputs[secret].width,
          vectors[index][weight].isNegative() == (index % 2 == 0) ? -1 : 0,
          /*isSigned=*/true);
}

} // namespace

Setting::Setting(llvm::StringRef shippedSet)
    : parameters(llvm::cantFail(ParameterSet::load(shippedSet))) {}

Setting Setting::oneBitDigits() { return Setting("one-bit-128"); }

Setting Setting::threeBitDigits() {
  Setting setting;
  noise::Parameters parameters = *setting.parameters;
  parameters.digitWidth = 3;
  parameters.lweDimension = 800;
  parameters.glweDimension = 1;
  parameters.polynomialSize = 2048;
  parameters.lweNoiseStdDev = 6.39e-6;
  parameters.keyswitch = {5, 3};
  setting.parameters = llvm::cantFail(ParameterSet::create(parameters));
  return setting;
}

Setting Setting::onCores(unsigned cores) {
  Setting setting;
  setting.cores = cores;
  return setting;
}

Setting Setting::forSeed(unsigned seed) {
  static const std::array settings = {Setting(), Setting("paper-1"),
                                      Setting("paper-2"), oneBitDigits(),
                                      threeBitDigits()};
  Setting setting = settings[seed % settings.size()];
  seed /= settings.size();
  if (seed % 2 == 1)
    setting.inputs = NoiseClass::Boundary;
  else if (seed % 5 == 2)
    setting.inputs = NoiseClass::Quiet;
  if (seed % 3 == 1)
    setting.outputs = NoiseClass::Boundary;
  if (seed % 4 >= 2)
    setting.cores = 1000;
  return setting;
}

Work checkLowering(const LutNetwork &network, const Setting &setting) {
  return checkLoweringOn(testVectors(network.inputs), network, setting);
}

MapperStatistics checkMapping(const Netlist &netlist, const Setting &setting,
                              unsigned effort) {
  return checkMapping(netlist, Rounds(netlist.inputs.size()), setting, effort);
}

MapperStatistics checkMapping(const Netlist &netlist, const Rounds &rounds,
                              const Setting &setting, unsigned effort) {
  auto findRounds = [&](llvm::ArrayRef<unsigned> inputs) {
    Rounds found;
    for (unsigned input : inputs)
      found.push_back(rounds[input]);
    return found;
  };
  MapperStatistics statistics;
  llvm::Expected<MappedNetlist> mapped = mapForBootstraps(
      netlist, setting.parameters, contractFor(netlist, setting),
      {effort, setting.cores, findRounds}, &statistics);
  if (!mapped) {
    ADD_FAILURE() << llvm::toString(mapped.takeError());
    return {};
  }

  std::vector<Values> vectors = testVectors(netlist.inputs);
  for (auto [index, inputs] : llvm::enumerate(vectors))
    for (auto [input, values] : llvm::zip_equal(inputs, rounds))
      if (!values.empty())
        input = values[index % values.size()];
  if (!mapped->amounts.results.empty())
    addExtremes(netlist, vectors);
  for (Values &inputs : vectors)
    llvm::append_range(inputs, simulate(mapped->amounts, inputs));
  expectSameOutputs(mapped->network, netlist, vectors);
  EXPECT_EQ(checkLoweringOn(vectors, mapped->network, setting),
            statistics.timing.work);
  return statistics;
}

void expectEquivalent(const Netlist &actual, const Netlist &expected) {
  expectSameOutputs(actual, expected, testVectors(expected.inputs));
}

APInt Random::bits(unsigned width) {
  llvm::SmallVector<uint64_t> words((width + 63) / 64);
  for (uint64_t &word : words)
    word = engine();
  return {width, words};
}

const Word &Random::recent(llvm::ArrayRef<Word> words) {
  if (!oneIn(3))
    words = words.take_back(6);
  return words[below(words.size())];
}

Signal Random::signal(llvm::ArrayRef<Word> words) {
  if (oneIn(24))
    return Signal::constant(oneIn(2));
  const Word &word = recent(words);
  Signal bit = word[below(word.size())];
  return bit ^ oneIn(3);
}

Word Random::word(llvm::ArrayRef<Word> words, unsigned width) {
  Word word;
  switch (below(12)) {
  case 0:
    while (word.size() < width)
      word.push_back(signal(words));
    return word;
  case 1:
    while (word.size() < width)
      word.push_back(Signal::constant(oneIn(2)));
    return word;
  case 2:
    word.resize(between(1, 3));
    llvm::append_range(word, recent(words));
    break;
  case 3:
    word = recent(words);
    word.erase(word.begin(), word.begin() + below(word.size()));
    break;
  case 4:
    for (Signal bit : recent(words))
      word.push_back(!bit);
    break;
  default:
    word = recent(words);
  }
  word.resize(width, oneIn(2) ? Signal(word.back()) : Signal());
  return word;
}

} // namespace scytale::mapping
