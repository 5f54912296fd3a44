//===- Polyhedron.h - Linear constraints on integers ------------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_POLYHEDRON_H
#define SCYTALE_IMPORT_C_POLYHEDRON_H

#include "mlir/Analysis/Presburger/Simplex.h"

namespace scytale::c {

using Integer = llvm::DynamicAPInt;

/// Both ends are included.
struct Interval {
  Integer least, most;

  bool contains(const Interval &other) const {
    return least <= other.least && other.most <= most;
  }
  void include(const Interval &other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

/// A constant, and multiples of the variables of a polyhedron.
struct Linear {
  Linear(const Integer &constant) : constant(constant) {}
  Linear(int64_t constant = 0) : constant(constant) {}

  friend Linear operator+(Linear lhs, const Linear &rhs);
  friend Linear operator*(Linear lhs, const Integer &factor);
  friend Linear operator-(const Linear &lhs, const Linear &rhs) {
    return lhs + rhs * Integer(-1);
  }

  Integer constant;
  /// By variable. Those past the end are 0.
  llvm::SmallVector<Integer, 0> factors;
};

/// Its answers come from the rational points, rounded inward. So they hold for
/// every integer point, and may not be the tightest.
class Polyhedron {
public:
  Linear addVariable(const Interval &range);
  void requireAtMost(const Linear &lhs, const Linear &rhs);
  void requireWithin(const Linear &value, const Interval &range);
  /// Rounds down. The divisor is positive.
  Linear divide(const Linear &dividend, const Integer &divisor);

  bool isEmpty() const { return simplex.isEmpty(); }
  /// Means nothing if the polyhedron is empty, as this may find it to be.
  Interval getBounds(const Linear &value);
  /// A quick estimate, from the ranges that the variables were given.
  Interval estimateBounds(const Linear &value) const;
  /// A measure of the time spent so far.
  uint64_t getWork() const { return work; }

private:
  llvm::SmallVector<Integer> getRow(const Linear &value);

  mlir::presburger::Simplex simplex{0};
  std::vector<Interval> ranges;
  uint64_t work = 0;
};

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_POLYHEDRON_H
