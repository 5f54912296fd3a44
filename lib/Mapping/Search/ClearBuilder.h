//===- ClearBuilder.h - Clear integers and their ranges ---------*- C++ -*-===//
//
// Builds the arithmetic that the server does in the clear before a circuit. A
// value that depends only on inputs with known rounds is computed for every
// round, so its bounds are exact. Any other is bounded by interval arithmetic.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_CLEARBUILDER_H
#define SCYTALE_LIB_MAPPING_SEARCH_CLEARBUILDER_H

#include "scytale/Mapping/Amounts.h"
#include "scytale/Mapping/Mapper.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

namespace scytale::mapping {

/// An integer that the server computes in the clear. The default is zero.
struct Clear {
  Amounts::Operand step = 0;

  bool isZero() const { return step == 0; }
  auto operator<=>(const Clear &) const = default;
};

struct Interval {
  int64_t min = 0, max = 0;

  int64_t magnitude() const { return std::max(-min, max); }
};

class ClearBuilder {
public:
  struct Term {
    Clear value;
    int64_t factor = 1;
  };
  using Values = std::shared_ptr<const std::vector<int64_t>>;

  ClearBuilder(const Netlist &netlist, RoundFinder findRounds);

  /// The word's value, if each of its bits is a constant or a public input's.
  /// It has at most 62 bits.
  Clear read(llvm::ArrayRef<Signal> word, bool isSigned);
  bool canRead(llvm::ArrayRef<Signal> word) const;

  Clear sum(llvm::ArrayRef<Term> terms, int64_t constant = 0);
  Clear constant(int64_t value) { return sum({}, value); }
  Clear field(Clear value, unsigned low, unsigned width, bool isSigned);
  /// Rounds down.
  Clear shiftRight(Clear value, unsigned amount) {
    return field(value, amount, 64 - amount, /*isSigned=*/true);
  }
  Clear negativePart(Clear value);

  Interval boundsOf(Clear value) const { return nodes[value.step].bounds; }
  /// The value in each round, or null if it is constant or not known.
  Values valuesOf(Clear value);

  /// What it takes to compute these values.
  Amounts extract(llvm::ArrayRef<Clear> results) const;
  /// The values that have been computed so far, as a measure of time.
  size_t numSteps() const { return steps; }

private:
  struct Node {
    const Amounts::Step *step;
    Interval bounds;
    bool isKnown; ///< In every round.
  };

  const Netlist::Input *publicInputOf(WireId wire) const;
  const std::vector<uint64_t> &roundsOf(uint32_t input);
  Clear add(Amounts::Step step);
  bool isKnown(const Amounts::Step &step);
  Interval boundUnknown(const Amounts::Step &step);
  std::vector<int64_t> evaluate(const Amounts::Step &step);

  const Netlist &netlist;
  RoundFinder findRounds;
  /// By input, once any has been asked for.
  std::optional<Rounds> rounds;
  size_t numRounds = 0;

  std::vector<Node> nodes;
  std::map<Amounts::Step, Clear> numbers;
  llvm::DenseMap<Amounts::Operand, Values> cache;
  size_t steps = 0;
};

/// Bounds a sum of public amounts, each of which a secret bit may leave out.
class SubsetSums {
public:
  explicit SubsetSums(ClearBuilder &clear) : clear(&clear) {}

  /// Adds an amount times a positive factor.
  void add(Clear amount, int64_t factor, bool isOptional);

  /// Over all rounds and all subsets.
  Interval bounds() const;
  /// The most that two subsets differ by in one round.
  int64_t span() const;

private:
  ClearBuilder *clear;
  std::vector<int64_t> least, greatest; ///< By round, of the known amounts.
  Interval others;
  int64_t othersSpan = 0;
};

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_CLEARBUILDER_H
