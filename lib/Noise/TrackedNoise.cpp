//===- TrackedNoise.cpp - Noise, source by source -------------------------===//

#include "scytale/Noise/TrackedNoise.h"

#include <algorithm>
#include <cmath>

namespace scytale::noise {

TrackedNoise TrackedNoise::input(const Noise &assumed) {
  TrackedNoise noise;
  noise.total = assumed;
  noise.inputVariance = assumed.variance;
  return noise;
}

TrackedNoise TrackedNoise::cmux(const SelectorNoise &selector,
                                const TrackedNoise &ifFalse,
                                const TrackedNoise &ifTrue) {
  TrackedNoise noise;
  noise.total = Noise::either(ifFalse.total, ifTrue.total);
  noise.inputVariance = std::max(ifFalse.inputVariance, ifTrue.inputVariance);
  noise.sources = SourceVariances::maximum(ifFalse.sources, ifTrue.sources);
  noise.rotateIf(selector);
  return noise;
}

void TrackedNoise::rotateIf(const SelectorNoise &selector) {
  if (selector.isPublic())
    return;
  // Each use meets other decomposition digits, so along a path even the uses
  // of one selector add their variances. Only the tails suffer.
  double before = sources.get(selector.source);
  double after = before + selector.variance;
  sources.set(selector.source, after);
  total.variance += selector.variance;
  total.largestSource = std::max(total.largestSource, after);
  total.sourceSquares =
      std::min(total.sourceSquares + after * after - before * before,
               total.variance * total.largestSource);
}

void TrackedNoise::add(double weight, const TrackedNoise &term) {
  Noise added = term.total.scaled(weight);
  double addedInput = weight * weight * term.inputVariance;
  Noise worst = Noise::sum(total, added);
  total = Noise::independentSum(total, added);

  // Two terms under one selector may hold the very same product, even from
  // different nodes, so the amplitudes of a shared source add.
  total.variance += 2 * std::sqrt(inputVariance * addedInput);
  inputVariance = addAmplitudes(inputVariance, addedInput);
  sources = SourceVariances::merge(
      sources, term.sources.scaled(weight * weight),
      [&](double lhs, double rhs) {
        double both = addAmplitudes(lhs, rhs);
        total.variance += both - lhs - rhs;
        total.largestSource = std::max(total.largestSource, both);
        total.sourceSquares += both * both - lhs * lhs - rhs * rhs;
        return both;
      });

  // That counts the sources of all paths, where only one is taken.
  total.variance = std::min(worst.variance, total.variance);
  total.sourceSquares = std::min(worst.sourceSquares, total.sourceSquares);
}

} // namespace scytale::noise
