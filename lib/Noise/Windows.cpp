//===- Windows.cpp - The noise of a wide sum's windows --------------------===//

#include "scytale/Noise/Windows.h"

#include "scytale/Noise/Formulas.h"

#include <algorithm>
#include <cmath>

namespace scytale::noise {
namespace {

/// Hoeffding's bound for a random choice, with mean zero, between two values
/// that are 2^`log2Distance` apart.
double choiceVariance(double log2Distance) {
  return std::exp2(2 * log2Distance) / 4;
}

/// Only the bits more than `precision` places below the top have multipliers
/// that need rounding.
double roundingVariance(unsigned width, unsigned top, unsigned precision) {
  unsigned rounded = top > precision ? std::min(width, top - precision) : 0;
  return rounded * choiceVariance(-1.0 * precision);
}

} // namespace

bool supportsWindows(const Parameters &parameters) {
  return parameters.selector.levels * parameters.selector.baseLog < 32;
}

AddendVariance freshAddendVariance(const Parameters &parameters, unsigned width,
                                   unsigned top) {
  unsigned scale = parameters.freshScale();
  double perBit = choiceVariance(scale) * publicKeyVariance(parameters) +
                  maskProductVariance(parameters);
  return {roundingVariance(width, top, scale), std::min(width, top) * perBit};
}

unsigned countRotatedLevels(const Parameters &parameters, unsigned width,
                            unsigned top) {
  auto [levels, baseLog] = parameters.selector;
  unsigned count = 0;
  for (unsigned bit = 0; bit < std::min(width, top); ++bit)
    count += std::min(levels, (top - bit + baseLog - 1) / baseLog);
  return count;
}

AddendVariance rotatedAddendVariance(const Parameters &parameters,
                                     unsigned width, unsigned top) {
  auto [levels, baseLog] = parameters.selector;
  double error =
      extractionVariance(parameters, parameters.digitWidth - 1) +
      std::exp2(parameters.digitWidth) * halfWordVariance(parameters);
  return {roundingVariance(width, top, levels * baseLog),
          countRotatedLevels(parameters, width, top) * choiceVariance(baseLog) *
              error};
}

} // namespace scytale::noise
