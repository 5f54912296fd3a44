//===- CostModel.h - Estimated run time -------------------------*- C++ -*-===//

#ifndef SCYTALE_NOISE_COSTMODEL_H
#define SCYTALE_NOISE_COSTMODEL_H

#include <cstdint>

namespace scytale::noise {

class ParameterSet;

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

  /// A keyswitch, a modulus switch and a blind rotation.
  double rotationSeconds() const { return rotation; }
  /// The traces and scheme switches that make one selector from a rotation.
  double selectorSeconds() const { return selector; }
  double externalProductSeconds() const { return externalProduct; }
  double seconds(const Work &work) const;

  /// The external products of a vertical packing on so many secret selectors.
  uint64_t verticalPackingProducts(unsigned secretSelectors) const;

private:
  double rotation, selector, externalProduct;
  unsigned log2PolynomialSize;
};

} // namespace scytale::noise

#endif // SCYTALE_NOISE_COSTMODEL_H
