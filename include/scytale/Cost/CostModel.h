//===- CostModel.h - Estimated run time -------------------------*- C++ -*-===//

#ifndef SCYTALE_COST_COSTMODEL_H
#define SCYTALE_COST_COSTMODEL_H

#include "scytale/Noise/Conversions.h"
#include "scytale/Noise/Parameters.h"

#include <array>
#include <cstdint>

namespace scytale {

/// The operations that take time. Counts saturate.
struct Work {
  uint64_t blindRotations = 0;
  uint64_t selectors = 0;
  uint64_t externalProducts = 0;
  /// Fresh digits that become selectors, each in place of a rotation.
  uint64_t expansions = 0;
  /// The selectors that those give, which `selectors` leaves out.
  uint64_t expandedBits = 0;
  /// Multiply-adds of whole ciphertexts, or other linear work in that unit.
  uint64_t additions = 0;
  /// Those of `externalProducts` that choose between packed constants.
  uint64_t constantProducts = 0;

  static constexpr std::array allCounts = {
      &Work::blindRotations,  &Work::selectors,    &Work::externalProducts,
      &Work::expansions,      &Work::expandedBits, &Work::additions,
      &Work::constantProducts};

  Work &operator+=(const Work &other);
  Work operator*(uint64_t times) const;
  bool operator==(const Work &) const = default;
};

/// The work of rebuilding so many digits from the selectors of their bits.
inline Work refreshWork(uint64_t digits, uint64_t bits) {
  return {
      .blindRotations = digits, .selectors = bits, .externalProducts = bits};
}

/// How much of some work can run at once.
struct Parallelism {
  unsigned cores = 1;
  /// The rotations come in so many equal waves, each after the one before.
  uint64_t waves = 1;
  /// The most external products that must run one after the other.
  uint64_t longestChain = 0;
};

/// Seconds on nominal cores, from counts of arithmetic operations. They
/// depend on the parameters alone, so a program compiles alike everywhere.
class CostModel {
public:
  explicit CostModel(const noise::Parameters &parameters);
  /// With these in place of the conversions that the kernel chooses.
  CostModel(const noise::Parameters &parameters,
            const noise::Conversions &conversions);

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
  /// One selector's share of the traces and scheme switches of a full digit.
  double selectorSeconds() const { return selector; }
  /// The same for one fresh bit.
  double expansionSeconds() const { return expansion; }
  double externalProductSeconds() const { return externalProduct; }
  /// The work on one core, with every batch full.
  double seconds(const Work &work) const;
  /// The time from start to end. Each wave's rotations are spread evenly over
  /// the cores, and run in batches there.
  double seconds(const Work &work, const Parallelism &parallelism) const;

  /// The external products of a vertical packing on so many secret selectors.
  uint64_t verticalPackingProducts(unsigned secretSelectors) const;

private:
  /// That of all products and additions.
  double leveledSeconds(const Work &work) const;

  double keyPass, rotation, selector, expansion, externalProduct, addition;
  double constantProduct;
  unsigned log2PolynomialSize;
};

/// The size of the server key's file, which has seeds in place of masks.
uint64_t serverKeyBytes(const noise::Parameters &parameters);
/// Its size in memory.
uint64_t expandedServerKeyBytes(const noise::Parameters &parameters);

} // namespace scytale

#endif // SCYTALE_COST_COSTMODEL_H
