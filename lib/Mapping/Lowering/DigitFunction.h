//===- DigitFunction.h - A phase as a function of a few bits ----*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_LOWERING_DIGITFUNCTION_H
#define SCYTALE_LIB_MAPPING_LOWERING_DIGITFUNCTION_H

#include "lib/Mapping/Phase.h"
#include "scytale/Mapping/LutNetwork.h"

#include "llvm/ADT/ArrayRef.h"

#include <array>
#include <optional>

namespace scytale::mapping {

/// A wire, or a node inside a `DiagramForm`. The default is the constant false.
struct Atom {
  static constexpr uint32_t noCell = UINT32_MAX;

  static Atom ofWire(WireId wire) { return {noCell, wire}; }
  bool isWire() const { return cell == noCell; }
  bool isConstant() const { return id == 0; }
  auto operator<=>(const Atom &) const = default;

  uint32_t cell = noCell;
  uint32_t id = 0; ///< The wire, or the node in the cell's diagram.
};

struct Literal {
  Atom atom;
  bool inverted = false;
};

/// A table of phases over atoms. They are distinct and sorted, which puts nodes
/// before wires, and the table depends on each.
class DigitFunction {
public:
  static constexpr unsigned maxAtoms = 4;
  using Phases = std::array<Phase, 1 << maxAtoms>;

  /// The canonical digit of these bits.
  static DigitFunction ofBits(llvm::ArrayRef<Signal> bits);

  llvm::ArrayRef<Atom> atoms() const { return {storage.data(), numAtoms}; }
  /// The phase when the atoms spell `row`, the first lowest.
  Phase operator[](unsigned row) const { return phases[row]; }

  /// Replaces each atom with the literal that `replace` gives for it.
  template <typename Replace>
  DigitFunction substitute(Replace replace) const {
    std::array<Literal, maxAtoms> literals;
    for (unsigned position = 0; position < numAtoms; ++position)
      literals[position] = replace(storage[position]);
    return {{literals.data(), numAtoms}, phases};
  }
  DigitFunction cofactor(Atom atom, bool value) const;

  DigitFunction operator-() const;
  DigitFunction operator+(Phase offset) const;
  auto operator<=>(const DigitFunction &) const = default;

  /// How to get this function by adding a constant to a digit, or to its
  /// negative.
  struct Affine {
    bool negated;
    Phase offset;
  };
  /// The digit is the canonical one of `width` wires from `first`.
  std::optional<Affine> fromDigit(WireId first, unsigned width) const;

  /// For `llvm::DenseMap`. A constant function is never a key.
  struct KeyInfo {
    static DigitFunction getEmptyKey() { return DigitFunction(0); }
    static DigitFunction getTombstoneKey() { return DigitFunction(1); }
    static unsigned getHashValue(const DigitFunction &function);
    static bool isEqual(const DigitFunction &lhs, const DigitFunction &rhs) {
      return lhs == rhs;
    }
  };

private:
  explicit DigitFunction(Phase constant) : phases{constant} {}
  DigitFunction(llvm::ArrayRef<Literal> literals, const Phases &table);
  bool dependsOn(unsigned position) const;

  unsigned numAtoms = 0;
  std::array<Atom, maxAtoms> storage{};
  Phases phases{}; ///< Zero past the last row.
};

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_LOWERING_DIGITFUNCTION_H
