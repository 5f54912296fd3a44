//===- WideSums.h - The windows of a wide sum -------------------*- C++ -*-===//

#ifndef SCYTALE_COST_WIDESUMS_H
#define SCYTALE_COST_WIDESUMS_H

#include "scytale/Cost/CostModel.h"
#include "scytale/Noise/NoiseModel.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace scytale {

/// All that a plan depends on. The weights are not among it.
struct WideSumShape {
  struct Part {
    uint64_t numTerms = 0;
    unsigned valueWidth = 0;
    auto operator<=>(const Part &) const = default;
  };
  std::vector<Part> parts;
  /// The sum is modulo 2^width, for a width of up to 128.
  unsigned width = 0;
  /// Whether it goes to the key's owner as it is, and so must be flooded.
  bool isReturned = false;
  auto operator<=>(const WideSumShape &) const = default;
};

struct WideSumPlan {
  /// What the runtime's `WidePlan` reads: the variance of a CMUX, and then for
  /// each window its top, its own variance and that of its flood.
  std::vector<double> encoded;
  /// The additions alone.
  Work work;
  /// That of the worst bootstrap that takes it apart. It meets the model's
  /// target, and bounds that of a decryption too.
  double log2Failure = noise::log2FailureFloor;
  /// For a returned sum: the greatest ratio, among the windows, of the variance
  /// that can depend on the weights to that of the flood.
  double weightShare = 0;
  unsigned width = 0, digitWidth = 1;

  /// What it takes to rebuild the digits that hold so many low bits.
  Work workToRead(unsigned lowBits) const;
};

/// The fewest windows that the noise allows, if any. Unless `isFresh`, the plan
/// serves any mix of fresh digits and others.
std::optional<WideSumPlan> planWideSum(const noise::Parameters &parameters,
                                       const noise::NoiseModel &model,
                                       const WideSumShape &shape, bool isFresh);

} // namespace scytale

#endif // SCYTALE_COST_WIDESUMS_H
