//===- Formulas.h - The variance that each stage adds -----------*- C++ -*-===//
//
// Each is a mean square for one coefficient on the unit torus, and includes its
// safety margin. docs/internals/noise-terms.md derives them.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_NOISE_FORMULAS_H
#define SCYTALE_NOISE_FORMULAS_H

#include "scytale/Noise/Parameters.h"

namespace scytale::noise {

/// How the levels of a digit's bits become selectors.
struct Conversion {
  Gadget selector;
  /// How many levels share a trace.
  unsigned blockSize = 1;
  /// Whether a block is split with the split FFT.
  bool exactSplits = false;
};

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
double sharedTraceVariance(const Parameters &parameters,
                           const Conversion &conversion);
double schemeSwitchVariance(const Parameters &parameters);

/// The variance that one external product adds, by how its tails behave.
struct ProductVariance {
  /// Scaled by the rotation's error in one coefficient for each level, or by
  /// a fresh bit's own.
  double rotation;
  /// Scaled by the selector's error at the frequency where a binary key peaks,
  /// which is one complex number for each level.
  double keyPeak;
  /// Scaled by many errors at once, and so Gaussian.
  double spread;
  /// What the decomposition drops. It is absent when the selector is 0.
  double rounding;
  /// The first two are sums of products of two Gaussians. These are the
  /// greatest variances that one product can have.
  double largestRotation, largestKeyPeak;

  double total() const { return rotation + keyPeak + spread + rounding; }
};

/// The bound that programs are checked against, under any selector: the noise
/// of a bootstrap with unshared traces and with no centered rounding. Stored
/// programs rely on it, so it must never fall below what the kernel adds.
ProductVariance externalProductVariance(const Parameters &parameters,
                                        unsigned belowTop);
/// What the kernel does add, under a bootstrap's selector.
ProductVariance bootstrapProductVariance(const Parameters &parameters,
                                         const Conversion &conversion,
                                         unsigned belowTop);
/// The same under a fresh bit's, from the public key.
ProductVariance expansionProductVariance(const Parameters &parameters,
                                         const Conversion &conversion);

/// What packing adds to each digit, with the rounding of a compressed file.
double packingVariance(const Parameters &parameters);
/// The most that encryption or compression can add to any digit.
double transportVariance(const Parameters &parameters);
/// What the runtime, which has no model, takes that to be. A valid set stays
/// within it.
double transportAllowance(const Parameters &parameters);

} // namespace scytale::noise

#endif // SCYTALE_NOISE_FORMULAS_H
