//===- Formulas.cpp - The variance that each stage adds -------------------===//
//
// The first three stages follow
// `core_crypto::commons::noise_formulas` of tfhe-rs 1.8.
//
//===----------------------------------------------------------------------===//

#include "scytale/Noise/Formulas.h"

#include <algorithm>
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
  // Only the half of the steps whose key bit is set pass their rounding on.
  return {parameters.lweDimension * keyNoise(parameters, gadget, rows),
          parameters.lweDimension *
              (fftNoise(parameters, gadget, rows) +
               keyGain(parameters) * dropped(gadget) / 2)};
}

/// The errors of all steps of the trace, of which each later step keeps
/// `share`.
struct StepErrors {
  double exact = 0, fft = 0;

  double total() const { return exact + fft; }
};

StepErrors traceSteps(const Parameters &parameters, double share) {
  Gadget gadget = parameters.trace;
  unsigned rows = parameters.glweDimension;
  // The mask has just been halved, so its top term has a quarter of the energy.
  double halved = 1 - 0.75 / gadget.levels;
  double exact = halved * keyNoise(parameters, gadget, rows) +
                 keyGain(parameters) * dropped(gadget);
  double fft = halved * fftNoise(parameters, gadget, rows);
  StepErrors sum;
  for (unsigned later = parameters.log2PolynomialSize(); later-- > 0;)
    sum = {sum.exact * share + exact,
           sum.fft * share + (later < parameters.splitTraceSteps ? 0 : fft)};
  return sum;
}

/// Errors in a selector's mask rows, as variances of one coefficient.
struct RowError {
  double keyPeak = 0, spread = 0;
};

/// The part of a binary key's energy that lies at its lowest frequency.
constexpr double lowestFrequencyShare =
    4 / (std::numbers::pi * std::numbers::pi);

RowError traceError(const Parameters &parameters) {
  // Each later step projects an error onto half as many coefficients.
  double once =
      traceSteps(parameters, 0.5).total() * parameters.polynomialSize / 2;
  // The FFT's error has met the key already, and peaks where the key does.
  double twice = traceSteps(parameters, 0.25).fft * squaredKeyGain(parameters) /
                 keyGain(parameters);
  return {lowestFrequencyShare * once + twice,
          (1 - lowestFrequencyShare) * once};
}

RowError schemeSwitchError(const Parameters &parameters) {
  Gadget gadget = parameters.schemeSwitch;
  unsigned rows = parameters.glweDimension;
  return {squaredKeyGain(parameters) * dropped(gadget),
          keyNoise(parameters, gadget, rows) +
              fftNoise(parameters, gadget, rows)};
}

/// A digit keeps the errors of all steps of its own trace, and gains the other
/// digits' as they fall. Then the whole is rounded to 32 bits.
struct PackingError {
  double traces, rounding;
};

PackingError packingError(const Parameters &parameters) {
  return {traceSteps(parameters, 1).total() +
              (parameters.polynomialSize - 1) *
                  traceSteps(parameters, 0.5).total(),
          keyGain(parameters) * dropped({.levels = 1, .baseLog = 32})};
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

double keyswitchVariance(const Parameters &parameters) {
  double keyVariance = parameters.lweNoiseStdDev * parameters.lweNoiseStdDev;
  return keyMargin * parameters.digitDimension() *
         (minimalDigitEnergy(parameters.keyswitch) * keyVariance +
          dropped(parameters.keyswitch) / 2);
}

double modulusSwitchVariance(const Parameters &parameters) {
  double cell = std::exp2(parameters.theta()) / (2 * parameters.polynomialSize);
  // Centering leaves each rounding error the weight ±1/2; the body's has 1.
  return keyMargin * (parameters.lweDimension / 4.0 + 1) * cell * cell / 12;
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
  return ringMargin * traceSteps(parameters, 0.5).total();
}

double schemeSwitchVariance(const Parameters &parameters) {
  RowError error = schemeSwitchError(parameters);
  return ringMargin * (error.keyPeak + error.spread);
}

ProductVariance externalProductVariance(const Parameters &parameters,
                                        unsigned belowTop) {
  double energy = digitEnergy(parameters.selector);
  double rowGain = ringMargin * energy * parameters.digitDimension();
  RowError trace = traceError(parameters);
  RowError schemeSwitch = schemeSwitchError(parameters);
  double fft =
      fftNoise(parameters, parameters.selector, parameters.glweDimension + 1);
  return {.rotation = energy * keyGain(parameters) *
                      extractionVariance(parameters, belowTop),
          .keyPeak = rowGain * (trace.keyPeak + schemeSwitch.keyPeak),
          .spread =
              rowGain * (trace.spread + schemeSwitch.spread) + ringMargin * fft,
          .rounding = roundingMargin * keyGain(parameters) *
                      dropped(parameters.selector)};
}

double packingVariance(const Parameters &parameters) {
  PackingError error = packingError(parameters);
  return ringMargin * (error.traces + error.rounding);
}

double transportVariance(const Parameters &parameters) {
  // The traces of N copies of one digit have one error, so amplitudes add.
  PackingError error = packingError(parameters);
  return std::max(
      publicKeyVariance(parameters),
      ringMargin * (parameters.polynomialSize * error.traces + error.rounding));
}

double transportAllowance(const Parameters &parameters) {
  // 2^-16 of what a full digit can bear, by Chernoff's bound.
  double exponent = -parameters.log2FailureTarget * std::numbers::ln2;
  return powerOfFour(-9.0 - parameters.digitWidth) /
         (2 * std::max(exponent, 1.0));
}

} // namespace scytale::noise
