//===- Windows.h - The noise of a wide sum's windows ------------*- C++ -*-===//
//
// A window with the top t is an LWE ciphertext of sum / 2^t, modulo 1. The
// kernel builds it from ciphertexts of the addends' bits, under multipliers
// that it rounds and decomposes at random, with mean zero. So the terms' errors
// are independent, whatever the weights are and whatever the addends share.
// docs/internals/noise-terms.md derives the figures.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_NOISE_WINDOWS_H
#define SCYTALE_NOISE_WINDOWS_H

#include "scytale/Noise/Parameters.h"

namespace scytale::noise {

/// The kernel keeps 32 bits of a rotation, which must hold half of the selector
/// gadget's finest weight.
bool supportsWindows(const Parameters &parameters);

/// What one addend adds to a window.
struct AddendVariance {
  /// From the rounding of its multipliers. It is sub-Gaussian.
  double rounding = 0;
  /// From its own errors, times the multipliers.
  double noise = 0;
};

/// For an addend of `width` fresh bits, from the public key.
AddendVariance freshAddendVariance(const Parameters &parameters, unsigned width,
                                   unsigned top);
/// For one whose bits are read from blind rotations.
AddendVariance rotatedAddendVariance(const Parameters &parameters,
                                     unsigned width, unsigned top);
/// How many ciphertexts the latter takes: one for each bit and level.
unsigned countRotatedLevels(const Parameters &parameters, unsigned width,
                            unsigned top);

/// That of one of the server's fresh zeros.
double freshZeroVariance(const Parameters &parameters);
/// What rounding a ciphertext to 32 bits adds.
double halfWordVariance(const Parameters &parameters);
/// The FFT's error for one fresh bit, in the product of their shared mask with
/// the multipliers.
double maskProductVariance(const Parameters &parameters);

} // namespace scytale::noise

#endif // SCYTALE_NOISE_WINDOWS_H
