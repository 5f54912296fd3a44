//===- Formulas.cpp - The variance that each stage adds -------------------===//
//
// The security curve, the FFT's error and the first three stages follow
// `core_crypto::commons::noise_formulas` of tfhe-rs 1.8.
//
//===----------------------------------------------------------------------===//

#include "scytale/Noise/Formulas.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace scytale::noise {
namespace {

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
  return 0.00705 * powerOfFour(gadget.baseLog - mantissaBits) *
         std::pow(gadget.levels * rows, 1.01827) *
         std::pow(parameters.glweDimension, 1.22003) *
         std::pow(parameters.polynomialSize, 2.22003);
}

/// Errors in a selector's mask rows, as variances of one coefficient.
struct RowError {
  double keyPeak = 0, spread = 0;
};

/// The part of a binary key's energy that lies at its lowest frequency.
constexpr double lowestFrequencyShare =
    4 / (std::numbers::pi * std::numbers::pi);

RowError traceError(const Parameters &parameters) {
  unsigned rows = parameters.glweDimension;
  double size = parameters.polynomialSize;
  double exactStep = keyNoise(parameters, parameters.trace, rows) +
                     keyGain(parameters) * dropped(parameters.trace);
  RowError error;
  // Each later step projects an error onto half as many coefficients.
  for (unsigned later = 0; later < parameters.log2PolynomialSize(); ++later) {
    double fft = later < parameters.splitTraceSteps
                     ? 0
                     : fftNoise(parameters, parameters.trace, rows);
    double once = (exactStep + fft) * size / 2 / std::exp2(later);
    double twice = fft / keyGain(parameters) * squaredKeyGain(parameters) /
                   powerOfFour(later);
    error.keyPeak += lowestFrequencyShare * once + twice;
    error.spread += (1 - lowestFrequencyShare) * once;
  }
  return error;
}

RowError schemeSwitchError(const Parameters &parameters) {
  Gadget gadget = parameters.schemeSwitch;
  unsigned rows = parameters.glweDimension;
  return {squaredKeyGain(parameters) * dropped(gadget),
          keyNoise(parameters, gadget, rows) +
              fftNoise(parameters, gadget, rows)};
}

} // namespace

double minimalSecureVariance(unsigned dimension, unsigned modulusLog) {
  return powerOfFour(2.0 - modulusLog) +
         std::exp2(5.31469187675068 - 0.0497829131652661 * dimension);
}

double keyswitchVariance(const Parameters &parameters) {
  double keyVariance = parameters.lweNoiseStdDev * parameters.lweNoiseStdDev;
  return parameters.digitDimension() *
         (minimalDigitEnergy(parameters.keyswitch) * keyVariance +
          dropped(parameters.keyswitch) / 2);
}

double modulusSwitchVariance(const Parameters &parameters) {
  double cell = std::exp2(parameters.theta()) / (2 * parameters.polynomialSize);
  // Centering leaves each rounding error the weight ±1/2; the body's has 1.
  return (parameters.lweDimension / 4.0 + 1) * cell * cell / 12;
}

double blindRotationVariance(const Parameters &parameters) {
  Gadget gadget = parameters.bootstrap;
  unsigned rows = parameters.glweDimension + 1;
  return parameters.lweDimension * (keyNoise(parameters, gadget, rows) +
                                    fftNoise(parameters, gadget, rows) +
                                    keyGain(parameters) * dropped(gadget) / 2);
}

ProductVariance externalProductVariance(const Parameters &parameters,
                                        unsigned belowTop) {
  double coefficientsRead = std::max(1.0, std::exp2(belowTop) - 1);
  double energy = digitEnergy(parameters.selector);
  double rowGain = energy * parameters.digitDimension();
  RowError trace = traceError(parameters);
  RowError schemeSwitch = schemeSwitchError(parameters);
  double fft =
      fftNoise(parameters, parameters.selector, parameters.glweDimension + 1);
  return {.rotation = energy * keyGain(parameters) * coefficientsRead *
                      blindRotationVariance(parameters),
          .keyPeak = rowGain * (trace.keyPeak + schemeSwitch.keyPeak),
          .spread = rowGain * (trace.spread + schemeSwitch.spread) + fft,
          .rounding = keyGain(parameters) * dropped(parameters.selector)};
}

} // namespace scytale::noise
