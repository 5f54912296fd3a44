//===- Formulas.h - The variance that each stage adds -----------*- C++ -*-===//
//
// Variances are on the unit torus, and have no safety margin: `NoiseModel` adds
// that. docs/noise.md derives each term.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_NOISE_FORMULAS_H
#define SCYTALE_NOISE_FORMULAS_H

#include "scytale/Noise/Parameters.h"

namespace scytale::noise {

/// The least Gaussian noise that gives a binary key 132 bits of security, by
/// the curve of tfhe-rs.
double minimalSecureVariance(unsigned dimension, unsigned modulusLog);

double keyswitchVariance(const Parameters &parameters);
/// For the centered-mean switch to 2N / 2^theta.
double modulusSwitchVariance(const Parameters &parameters);
double blindRotationVariance(const Parameters &parameters);

/// The variance that one external product adds, by how its tails behave.
struct ProductVariance {
  /// Scaled by the rotation's error in one coefficient for each level.
  double rotation;
  /// Scaled by the selector's error at the frequency where a binary key peaks,
  /// which is one complex number for each level.
  double keyPeak;
  /// Scaled by many errors at once, and so Gaussian.
  double spread;
  /// What the decomposition drops. It is absent when the selector is 0.
  double rounding;

  double total() const { return rotation + keyPeak + spread + rounding; }
};

/// For the selector of the bit that lies `belowTop` under its digit's top bit.
ProductVariance externalProductVariance(const Parameters &parameters,
                                        unsigned belowTop);

} // namespace scytale::noise

#endif // SCYTALE_NOISE_FORMULAS_H
