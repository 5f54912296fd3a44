//===- Budget.h - What the search may spend ---------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_BUDGET_H
#define SCYTALE_LIB_MAPPING_SEARCH_BUDGET_H

#include "scytale/Mapping/Lowering.h"
#include "scytale/Noise/NoiseModel.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"

#include <algorithm>
#include <tuple>

namespace scytale::mapping {

struct Strategy {
  /// The share of a bootstrap's cost that one cell may spend on CMUXes to avoid
  /// that bootstrap. The cell's readers inherit the larger diagram, so the best
  /// value is often well below 1.
  double collapseThreshold;
  /// A gate on so few variables is collapsed whatever its size.
  unsigned tableInputs;
  /// Prefer long paths in narrow digits to short paths in full ones.
  bool favorsDepth = false;
  /// Add the digits of any XOR that is too wide for a table. Rounds of a cipher
  /// are then all cut at the same place.
  bool addsXors = false;
  /// Spend bootstraps that can run side by side to break up carry chains.
  bool looksAhead = false;
};

/// The CMUXes that one ciphertext passes through.
struct Path {
  unsigned length = 0;
  unsigned uses = 1; ///< The most of them that have one selector.
};

/// The digits of the circuit's inputs that are added up in one parity.
struct InputCount {
  unsigned arguments = 0, boundaries = 0;

  /// Stops at more than any parity has room for.
  InputCount operator+(InputCount other) const;
};

/// Time, in CMUXes, and noise, in the length of paths.
class Budget {
public:
  Budget(const ParameterSet &parameters, const NoiseContract &contract,
         Strategy strategy);

  /// The longest path to a digit of `width` bits.
  unsigned
  longestPath(unsigned uses, unsigned width,
              noise::NoiseClass noiseClass = noise::NoiseClass::Result);
  bool allows(Path path, unsigned width,
              noise::NoiseClass noiseClass = noise::NoiseClass::Result) {
    return path.length <= longestPath(path.uses, width, noiseClass);
  }
  /// What one digit of an input counts as.
  InputCount countOf(unsigned input) const;
  /// Whether so many one-bit digits can be added up and bootstrapped.
  bool allowsParity(InputCount count);

  /// The cost of bootstrapping digits that nothing else can run beside.
  double waveCost(unsigned numDigits) const {
    return numDigits * rotationCost + (numDigits > 0 ? batchCost : 0);
  }
  /// The widest digit that can be bootstrapped after the path, or 0.
  unsigned widestDigit(Path path);

  /// The CMUXes that a cell may spend to leave so many bits without selectors.
  size_t allowance(size_t numBits) const {
    return static_cast<size_t>(strategy.collapseThreshold * bitCost * numBits);
  }
  /// What all readers of those bits may spend together: the allowances of a few
  /// cells, but never more than the bootstraps would cost.
  double allowanceForAllReaders(size_t numBits) const {
    constexpr size_t fewReaders = 4;
    return std::min<double>(bitCost * numBits, allowance(fewReaders * numBits));
  }

  unsigned digitWidth;
  unsigned polynomialSize;
  Strategy strategy;
  double rotationCost; ///< In a full batch.
  /// What a rotation costs on top of that if it is alone.
  double batchCost;
  /// The cost of one selector from a full digit.
  double bitCost;
  /// The strictest class among the outputs.
  noise::NoiseClass outputClass = noise::NoiseClass::Result;
  /// Diagrams stay quiet enough for digits of this many bits.
  unsigned packingWidth;
  /// The widest digit that allows paths of a useful length for sums.
  unsigned summingWidth;

private:
  unsigned widestFor(unsigned length);

  noise::NoiseModel model;
  llvm::ArrayRef<noise::NoiseClass> inputClasses;
  llvm::DenseMap<std::pair<unsigned, unsigned>, bool> parities;
  llvm::DenseMap<std::tuple<unsigned, unsigned, unsigned>, unsigned> longest;
};

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_BUDGET_H
