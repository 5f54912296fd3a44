//===- Formulas.cpp - The variance that each stage adds -------------------===//
//
// The first three stages follow
// `core_crypto::commons::noise_formulas` of tfhe-rs 1.8.
//
//===----------------------------------------------------------------------===//

#include "scytale/Noise/Formulas.h"

#include "scytale/Noise/Windows.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace scytale::noise {
namespace {

// Margins over the formulas; docs/internals/noise-terms.md says what each
// covers.
const double keyMargin = std::exp2(0.05);
const double roundingMargin = std::exp2(0.15);
const double ringMargin = std::exp2(0.3);

double powerOfFour(double exponent) { return std::exp2(2 * exponent); }

/// The summed mean squares of the digits of a uniform value.
double digitEnergy(Gadget gadget) {
  return gadget.levels * (powerOfFour(gadget.baseLog) + 2) / 12;
}

/// The same for the decomposition of tfhe-rs, which gives a digit of ±B/2 the
/// sign that makes the next digit smaller. That matters for a small base.
double minimalDigitEnergy(Gadget gadget) {
  double base = std::exp2(gadget.baseLog);
  double energy = 0;
  double afterTie = 0; // The probability that the last digit was ±B/2.
  for (unsigned level = 0; level < gadget.levels; ++level) {
    energy += (1 - afterTie) * (base * base + 2) / 12 +
              afterTie * (base - 2) * (base - 1) / 12;
    afterTie = (1 - afterTie) / base;
  }
  return energy;
}

/// The variance of what a decomposition drops from a uniform value.
double dropped(Gadget gadget) {
  return 1 / (12 * powerOfFour(gadget.levels * gadget.baseLog));
}

/// How much an error in every coefficient of a ciphertext grows in its phase.
double keyGain(const Parameters &parameters) {
  return parameters.digitDimension() / 2.0 + 1;
}

/// The same for a rounding error, once its product with the key's mean has been
/// taken off the body, in runs of so many coefficients.
double centeredGain(const Parameters &parameters, unsigned run = 0) {
  return (parameters.digitDimension() + parameters.glweDimension * run) / 4.0 +
         1;
}

/// The same for an error in the mask that meets the key twice. The key's mean
/// of one half puts nearly all of it at the lowest frequency.
double squaredKeyGain(const Parameters &parameters) {
  double size = parameters.polynomialSize;
  return parameters.glweDimension * size * size * size / 48;
}

/// The key's noise in a gadget product of so many polynomials.
double keyNoise(const Parameters &parameters, Gadget gadget, unsigned rows) {
  return digitEnergy(gadget) * rows * parameters.polynomialSize *
         parameters.glweNoiseStdDev * parameters.glweNoiseStdDev;
}

/// The error of a double-precision FFT in the phase of that product.
double fftNoise(const Parameters &parameters, Gadget gadget, unsigned rows) {
  constexpr double mantissaBits = 53;
  // Measured, for the noisiest of the kernel's instruction sets.
  constexpr double errorPerStage = 1.6;
  double unreduced =
      digitEnergy(gadget) * rows * parameters.polynomialSize / 12;
  return errorPerStage * parameters.log2PolynomialSize() *
         powerOfFour(-mantissaBits) * unreduced * keyGain(parameters);
}

/// The blind rotation's error, by how its coefficients are related.
struct RotationError {
  /// From the key's noise: they are independent.
  double white;
  /// From errors in the mask: the key's mean correlates them.
  double throughKey;
};

RotationError rotationError(const Parameters &parameters) {
  Gadget gadget = parameters.bootstrap;
  unsigned rows = parameters.glweDimension + 1;
  // A block key's products are multiplied by X^a - 1, which doubles variances.
  double gain = parameters.lweBlockSize > 1 ? 2 : 1;
  // Only the key bits that are set pass their step's rounding on.
  double rounding =
      keyGain(parameters) * dropped(gadget) / (parameters.lweBlockSize + 1);
  double steps = gain * parameters.lweDimension;
  return {steps * keyNoise(parameters, gadget, rows),
          steps * (fftNoise(parameters, gadget, rows) + rounding)};
}

/// The errors of all steps of a trace.
struct TraceError {
  /// The mean square of a coefficient.
  double all = 0;
  /// What is left of the FFT's errors at the key's lowest frequency.
  double fft = 0;
  /// In the constant coefficient of an unshared trace, which keeps them all.
  double constant = 0;
};

TraceError traceError(const Parameters &parameters,
                      const Conversion &conversion, double roundingGain) {
  Gadget gadget = parameters.trace;
  unsigned rows = parameters.glweDimension;
  TraceError error;
  auto step = [&](double keptOfAll, double keptOfFft, double energy,
                  bool isExact) {
    double fft = isExact ? 0 : energy * fftNoise(parameters, gadget, rows);
    double added = energy * keyNoise(parameters, gadget, rows) +
                   roundingGain * dropped(gadget) + fft;
    error = {error.all * keptOfAll + added, error.fft * keptOfFft + fft,
             error.constant + added};
  };
  unsigned splits = std::countr_zero(conversion.blockSize);
  // The mask has just been halved, so its top term has a quarter of the energy.
  double halved = 1 - 0.75 / gadget.levels;
  // A step that halves projects an error onto half as many coefficients.
  for (unsigned later = parameters.log2PolynomialSize() - splits; later-- > 0;)
    step(0.5, 0.25, halved, later < parameters.splitTraceSteps);
  // A split keeps the error, and adds its image, which peaks elsewhere.
  for (unsigned split = 0; split < splits; ++split)
    step(2, 1, 1, conversion.exactSplits);
  return error;
}

TraceError unsharedTraceError(const Parameters &parameters) {
  return traceError(parameters, {}, centeredGain(parameters));
}

/// Errors in a selector's mask rows, as variances of one coefficient.
struct RowError {
  double keyPeak = 0, spread = 0;
};

/// The part of a binary key's energy that lies at its lowest frequency.
constexpr double lowestFrequencyShare =
    4 / (std::numbers::pi * std::numbers::pi);

RowError schemeSwitchError(const Parameters &parameters) {
  Gadget gadget = parameters.schemeSwitch;
  unsigned rows = parameters.glweDimension;
  return {squaredKeyGain(parameters) * dropped(gadget),
          keyNoise(parameters, gadget, rows) +
              fftNoise(parameters, gadget, rows)};
}

/// The error of a level's constant before its trace.
struct LevelError {
  double variance;
  /// The most of it that all levels can have in common.
  double commonShare;
};

LevelError rotatedLevel(const Parameters &parameters, unsigned belowTop) {
  // The levels read adjacent coefficients of the rotation, whose errors have a
  // correlation of up to one half.
  double levels = parameters.selector.levels;
  return {extractionVariance(parameters, belowTop),
          (levels + 1) / (2 * levels)};
}

/// The public key's error times each level's factor, and a fresh zero's.
LevelError freshLevel(const Parameters &parameters, Gadget gadget) {
  double dimension = parameters.digitDimension();
  double factors = 0;
  for (unsigned level = 1; level <= gadget.levels; ++level)
    factors += powerOfFour(parameters.freshScale() - level * gadget.baseLog);
  double gain = factors / gadget.levels * (dimension + 1);
  return {ringMargin * gain * parameters.glweNoiseStdDev *
                  parameters.glweNoiseStdDev +
              freshZeroVariance(parameters),
          1};
}

enum class Rounding : bool { Plain, Centered };

ProductVariance productVariance(const Parameters &parameters,
                                const Conversion &conversion, LevelError level,
                                Rounding rounding) {
  // As in the kernel's cmux.rs.
  constexpr unsigned cmuxRun = 32;
  auto roundingGain = [&](unsigned run) {
    return rounding == Rounding::Centered ? centeredGain(parameters, run)
                                          : keyGain(parameters);
  };
  Gadget gadget = conversion.selector;
  double rowGain =
      ringMargin * digitEnergy(gadget) * parameters.digitDimension();
  TraceError trace = traceError(parameters, conversion, roundingGain(0));
  double once = rowGain * trace.all * parameters.polynomialSize / 2;
  // The FFT's error has met the key already, and peaks where the key does.
  double twice =
      rowGain * trace.fft * squaredKeyGain(parameters) / keyGain(parameters);
  RowError schemeSwitch = schemeSwitchError(parameters);
  double oncePeak = lowestFrequencyShare * once;
  double switchPeak = rowGain * schemeSwitch.keyPeak;
  double keyPeak = oncePeak + twice + switchPeak;
  double rotation = digitEnergy(gadget) * keyGain(parameters) * level.variance;

  // Each level has one complex number of its own. The levels of a block share
  // the FFT's, and a third of the rest is common to pairs of them.
  double numbers = 2.0 * gadget.levels;
  double largestKeyPeak =
      conversion.blockSize == 1
          ? keyPeak / numbers
          : (oncePeak * 4 / 3 + switchPeak) / numbers + twice / 2;
  double fft = fftNoise(parameters, gadget, parameters.glweDimension + 1);
  return {.rotation = rotation,
          .keyPeak = keyPeak,
          .spread = once - oncePeak + rowGain * schemeSwitch.spread +
                    ringMargin * fft,
          .rounding = roundingMargin * roundingGain(cmuxRun) * dropped(gadget),
          .largestRotation = rotation * level.commonShare,
          .largestKeyPeak = largestKeyPeak};
}

} // namespace

double freshVariance(const Parameters &parameters) {
  return keyMargin * parameters.glweNoiseStdDev * parameters.glweNoiseStdDev;
}

double publicKeyVariance(const Parameters &parameters) {
  // One fresh error, and two inner products of errors with kN/2 ones.
  return ringMargin * (parameters.digitDimension() + 1) *
         freshVariance(parameters);
}

double freshZeroVariance(const Parameters &parameters) {
  constexpr double zeroGain = 2.5;
  return ringMargin * zeroGain * parameters.digitDimension() *
         powerOfFour(parameters.bootstrap.baseLog) *
         parameters.glweNoiseStdDev * parameters.glweNoiseStdDev;
}

double halfWordVariance(const Parameters &parameters) {
  return ringMargin * keyGain(parameters) *
         dropped({.levels = 1, .baseLog = 32});
}

double maskProductVariance(const Parameters &parameters) {
  // Uniform terms of this size have a greater mean square than any multiplier.
  Gadget multipliers{.levels = 1, .baseLog = parameters.freshScale() + 2};
  return ringMargin * fftNoise(parameters, multipliers, 1) /
         parameters.polynomialSize;
}

double keyswitchVariance(const Parameters &parameters) {
  double keyVariance = parameters.lweNoiseStdDev * parameters.lweNoiseStdDev;
  return keyMargin * parameters.digitDimension() *
         (minimalDigitEnergy(parameters.keyswitch) * keyVariance +
          dropped(parameters.keyswitch) / 2);
}

double modulusSwitchVariance(const Parameters &parameters) {
  double cell = std::exp2(parameters.theta()) / (2 * parameters.polynomialSize);
  // Centering leaves each rounding error the variance of a key bit as its
  // weight; the body's has 1.
  double mean = 1.0 / (parameters.lweBlockSize + 1);
  double weights = parameters.lweDimension * mean * (1 - mean) + 1;
  return keyMargin * weights * cell * cell / 12;
}

double fftVariance(const Parameters &parameters) {
  return ringMargin * fftNoise(parameters, parameters.bootstrap,
                               parameters.glweDimension + 1);
}

double blindRotationVariance(const Parameters &parameters) {
  return extractionVariance(parameters, 0);
}

double extractionVariance(const Parameters &parameters, unsigned belowTop) {
  RotationError error = rotationError(parameters);
  if (belowTop == 0)
    return ringMargin * (error.white + error.throughKey);
  // The signs alternate, which cancels the part that the key's mean gives.
  double waves = std::exp2(belowTop) - 1;
  return ringMargin *
         (waves * error.white + (waves + 1) / 2 * error.throughKey);
}

double traceVariance(const Parameters &parameters) {
  return ringMargin * unsharedTraceError(parameters).all;
}

double sharedTraceVariance(const Parameters &parameters,
                           const Conversion &conversion) {
  return ringMargin *
         traceError(parameters, conversion, centeredGain(parameters)).all;
}

double schemeSwitchVariance(const Parameters &parameters) {
  RowError error = schemeSwitchError(parameters);
  return ringMargin * (error.keyPeak + error.spread);
}

ProductVariance externalProductVariance(const Parameters &parameters,
                                        unsigned belowTop) {
  return productVariance(parameters, {.selector = parameters.selector},
                         rotatedLevel(parameters, belowTop), Rounding::Plain);
}

ProductVariance bootstrapProductVariance(const Parameters &parameters,
                                         const Conversion &conversion,
                                         unsigned belowTop) {
  return productVariance(parameters, conversion,
                         rotatedLevel(parameters, belowTop),
                         Rounding::Centered);
}

ProductVariance expansionProductVariance(const Parameters &parameters,
                                         const Conversion &conversion) {
  return productVariance(parameters, conversion,
                         freshLevel(parameters, conversion.selector),
                         Rounding::Centered);
}

double packingVariance(const Parameters &parameters) {
  // A digit keeps the errors of all merges on its own path, and of no other.
  return ringMargin * unsharedTraceError(parameters).constant +
         halfWordVariance(parameters);
}

double transportVariance(const Parameters &parameters) {
  return std::max(publicKeyVariance(parameters), packingVariance(parameters));
}

double transportAllowance(const Parameters &parameters) {
  // 2^-16 of what a full digit can bear, by Chernoff's bound.
  double exponent = -parameters.log2FailureTarget * std::numbers::ln2;
  return powerOfFour(-9.0 - parameters.digitWidth) /
         (2 * std::max(exponent, 1.0));
}

} // namespace scytale::noise
