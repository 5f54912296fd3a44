//===- Equivalence.cpp - Comparing two stages of a circuit ----------------===//

#include "scytale/Mapping/Equivalence.h"

#include "llvm/ADT/StringExtras.h"

#include <numeric>

using namespace llvm;
using scytale::mapping::randomWord;

APInt scytale::mapping::randomWord(unsigned width, std::mt19937_64 &random) {
  SmallVector<uint64_t> limbs(APInt::getNumWords(width));
  for (uint64_t &limb : limbs)
    limb = random();
  return APInt(width, limbs);
}

/// Uniform words almost never tie, or carry a long way.
static APInt cornerWord(unsigned width, ArrayRef<APInt> earlier,
                        std::mt19937_64 &random) {
  switch (random() % 6) {
  case 0:
    return APInt::getZero(width);
  case 1:
    return APInt::getAllOnes(width);
  case 2:
    return APInt::getOneBitSet(width, random() % width);
  case 3:
    return APInt::getLowBitsSet(width, random() % width);
  case 4:
    if (!earlier.empty())
      return earlier[random() % earlier.size()].zextOrTrunc(width);
    [[fallthrough]];
  default:
    return randomWord(width, random).lshr(random() % width);
  }
}

static std::vector<APInt> sampleInputs(ArrayRef<unsigned> widths, bool corners,
                                       std::mt19937_64 &random) {
  std::vector<APInt> inputs;
  for (unsigned width : widths)
    inputs.push_back(corners ? cornerWord(width, inputs, random)
                             : randomWord(width, random));
  return inputs;
}

static std::vector<APInt> spellInputs(ArrayRef<unsigned> widths,
                                      uint64_t bits) {
  std::vector<APInt> inputs;
  for (unsigned width : widths) {
    inputs.emplace_back(width, bits & maskTrailingOnes<uint64_t>(width));
    bits >>= width;
  }
  return inputs;
}

static std::string describe(ArrayRef<APInt> words) {
  constexpr size_t maxShown = 8;
  SmallVector<std::string> texts;
  for (const APInt &word : words.take_front(maxShown))
    texts.push_back(toString(word, 10, /*Signed=*/false));
  if (words.size() > maxShown)
    texts.emplace_back("...");
  return "(" + join(texts, ", ") + ")";
}

Error scytale::mapping::checkEquivalence(ArrayRef<unsigned> inputWidths,
                                         Behavior expected, Behavior actual,
                                         unsigned maxVectors,
                                         Constraint constrain) {
  uint64_t numBits =
      std::reduce(inputWidths.begin(), inputWidths.end(), uint64_t(0));
  bool isExhaustive = numBits < 32 && 1U << numBits <= maxVectors;
  unsigned numVectors = isExhaustive ? 1U << numBits : maxVectors;
  std::mt19937_64 random(numBits);
  for (unsigned vector = 0; vector < numVectors; ++vector) {
    std::vector<APInt> inputs =
        isExhaustive ? spellInputs(inputWidths, vector)
                     : sampleInputs(inputWidths, vector % 2 == 0, random);
    if (constrain && !constrain(inputs))
      continue;
    Expected<std::vector<APInt>> wanted = expected(inputs);
    if (!wanted)
      return wanted.takeError();
    Expected<std::vector<APInt>> found = actual(inputs);
    if (!found)
      return found.takeError();
    if (*found != *wanted)
      return createStringError(describe(inputs) + " gives " + describe(*found) +
                               ", not " + describe(*wanted));
  }
  return Error::success();
}
