//===- Formulas.h - The variance that each stage adds -----------*- C++ -*-===//
//
// Each is a mean square for one coefficient on the unit torus, and includes its
// safety margin. docs/internals/noise.md derives them.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_NOISE_FORMULAS_H
#define SCYTALE_NOISE_FORMULAS_H

#include "scytale/Noise/Parameters.h"

namespace scytale::noise {

double freshVariance(const Parameters &parameters);
double publicKeyVariance(const Parameters &parameters);

double keyswitchVariance(const Parameters &parameters);
/// For the centered-mean switch to 2N / 2^theta.
double modulusSwitchVariance(const Parameters &parameters);
/// The FFT's error in one of the blind rotation's external products.
double fftVariance(const Parameters &parameters);
double blindRotationVariance(const Parameters &parameters);
/// The rotation's error in the bit that lies `belowTop` under a digit's top
/// bit, which is a sum of several coefficients.
double extractionVariance(const Parameters &parameters, unsigned belowTop);
double traceVariance(const Parameters &parameters);
double schemeSwitchVariance(const Parameters &parameters);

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

ProductVariance externalProductVariance(const Parameters &parameters,
                                        unsigned belowTop);

/// What compression adds to each of N digits, if they have different masks.
double packingVariance(const Parameters &parameters);
/// The most that encryption or compression can add to any digit.
double transportVariance(const Parameters &parameters);
/// What the runtime, which has no model, takes that to be. A valid set stays
/// within it.
double transportAllowance(const Parameters &parameters);

} // namespace scytale::noise

#endif // SCYTALE_NOISE_FORMULAS_H
