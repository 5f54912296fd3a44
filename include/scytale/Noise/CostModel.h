//===- CostModel.h - Estimated run time -------------------------*- C++ -*-===//

#ifndef SCYTALE_NOISE_COSTMODEL_H
#define SCYTALE_NOISE_COSTMODEL_H

#include <cstdint>

namespace scytale::noise {

class ParameterSet;
struct Parameters;

/// The operations that take time. Counts saturate.
struct Work {
  uint64_t blindRotations = 0;
  uint64_t selectors = 0;
  uint64_t externalProducts = 0;

  Work &operator+=(const Work &other);
  Work operator*(uint64_t times) const;
  bool operator==(const Work &) const = default;
};

/// Seconds on one nominal core, from counts of arithmetic operations. They
/// depend on the parameters alone, so a program compiles alike everywhere.
class CostModel {
public:
  explicit CostModel(const ParameterSet &set);
  explicit CostModel(const Parameters &parameters);

  /// The most rotations that share one pass over the server key.
  static constexpr unsigned fullBatch() { return 16; }
  /// One batch of so many rotations, from 1 to `fullBatch()`.
  double batchSeconds(unsigned rotations) const {
    return keyPass + rotations * rotation;
  }
  /// A keyswitch, a modulus switch and a blind rotation, in a full batch.
  double rotationSeconds() const {
    return batchSeconds(fullBatch()) / fullBatch();
  }
  /// The traces and scheme switches that make one selector from a rotation.
  double selectorSeconds() const { return selector; }
  double externalProductSeconds() const { return externalProduct; }
  double seconds(const Work &work) const;

  /// The external products of a vertical packing on so many secret selectors.
  uint64_t verticalPackingProducts(unsigned secretSelectors) const;

private:
  double keyPass, rotation, selector, externalProduct;
  unsigned log2PolynomialSize;
};

/// The size of the server key's file, which has seeds in place of masks.
uint64_t serverKeyBytes(const Parameters &parameters);
/// Its size in memory.
uint64_t expandedServerKeyBytes(const Parameters &parameters);

} // namespace scytale::noise

#endif // SCYTALE_NOISE_COSTMODEL_H
