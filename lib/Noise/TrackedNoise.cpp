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
  noise.sourceVariance =
      std::max(ifFalse.sourceVariance, ifTrue.sourceVariance);
  noise.hasCovariance = ifFalse.hasCovariance || ifTrue.hasCovariance;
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
  sourceVariance += selector.variance;
  total.largestSource = std::max(total.largestSource, after);
  total.sourceSquares =
      std::min(total.sourceSquares + after * after - before * before,
               total.variance * total.largestSource);
}

void TrackedNoise::add(double weight, const TrackedNoise &term) {
  Noise added = term.total.scaled(weight);
  double addedInput = weight * weight * term.inputVariance;
  double addedSources = weight * weight * term.sourceVariance;
  hasCovariance = hasCovariance || term.hasCovariance ||
                  (total.hasDependentInput && addedSources > 0) ||
                  (added.hasDependentInput && sourceVariance > 0);
  Noise worst = Noise::sum(total, added);
  total = Noise::independentSum(total, added);

  // Two terms under one selector may hold the very same product, even from
  // different nodes, so the amplitudes of a shared source add.
  double shared = 0;
  sources = SourceVariances::merge(
      sources, term.sources.scaled(weight * weight),
      [&](double lhs, double rhs) {
        double both = addAmplitudes(lhs, rhs);
        shared += both - lhs - rhs;
        total.largestSource = std::max(total.largestSource, both);
        total.sourceSquares += both * both - lhs * lhs - rhs * rhs;
        return both;
      });
  total.variance += shared + 2 * std::sqrt(inputVariance * addedInput);
  inputVariance = addAmplitudes(inputVariance, addedInput);

  // That counts the sources of all paths, where only one is taken.
  total.variance = std::min(worst.variance, total.variance);
  total.sourceSquares = std::min(worst.sourceSquares, total.sourceSquares);
  sourceVariance = std::min(addAmplitudes(sourceVariance, addedSources),
                            sourceVariance + addedSources + shared);
}

Noise TrackedNoise::bound() const {
  if (!hasCovariance || inputVariance == 0 || sourceVariance == 0)
    return total;
  // The input may hold the very products that were added to it. For amplitudes
  // x and y and any t > 0, (x + y)^2 <= (1 + t) x^2 + (1 + 1/t) y^2. This t
  // makes that tight on average, and the factors carry over to the tails.
  double ratio = std::sqrt(sourceVariance / inputVariance);
  double sourceFactor = 1 + 1 / ratio;
  Noise noise = total;
  noise.variance += 2 * std::sqrt(inputVariance * sourceVariance);
  noise.inputWeight *= std::sqrt(1 + ratio);
  noise.largestSource *= sourceFactor;
  noise.sourceSquares *= sourceFactor * sourceFactor;
  return noise;
}

} // namespace scytale::noise
