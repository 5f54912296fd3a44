//===- Noise.cpp - A bound on a ciphertext's noise ------------------------===//

#include "scytale/Noise/Noise.h"

#include <algorithm>
#include <cmath>

namespace scytale::noise {

double addAmplitudes(double lhs, double rhs) {
  return lhs + rhs + 2 * std::sqrt(lhs * rhs);
}

Noise Noise::scaled(double weight) const {
  double factor = weight * weight;
  return {variance * factor, largestSource * factor,
          sourceSquares * factor * factor, inputWeight * std::abs(weight),
          hasDependentInput};
}

Noise Noise::either(const Noise &lhs, const Noise &rhs) {
  return {std::max(lhs.variance, rhs.variance),
          std::max(lhs.largestSource, rhs.largestSource),
          std::max(lhs.sourceSquares, rhs.sourceSquares),
          std::max(lhs.inputWeight, rhs.inputWeight),
          lhs.hasDependentInput || rhs.hasDependentInput};
}

Noise Noise::sum(const Noise &lhs, const Noise &rhs) {
  // Minkowski's inequality, on the fourth powers of the amplitudes.
  double root =
      addAmplitudes(std::sqrt(lhs.sourceSquares), std::sqrt(rhs.sourceSquares));
  return {addAmplitudes(lhs.variance, rhs.variance),
          addAmplitudes(lhs.largestSource, rhs.largestSource), root * root,
          lhs.inputWeight + rhs.inputWeight,
          lhs.hasDependentInput || rhs.hasDependentInput};
}

Noise Noise::independentSum(const Noise &lhs, const Noise &rhs) {
  return {lhs.variance + rhs.variance,
          std::max(lhs.largestSource, rhs.largestSource),
          lhs.sourceSquares + rhs.sourceSquares,
          lhs.inputWeight + rhs.inputWeight,
          lhs.hasDependentInput || rhs.hasDependentInput};
}

} // namespace scytale::noise
