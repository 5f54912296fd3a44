//===- Affine.h - Public integers as weighted sums --------------*- C++ -*-===//
//
// Positions in arrays are mostly weighted sums of loop counters. In that form,
// two that are written differently are seen to be equal, or to differ by a
// constant, and a position can be split into its row and column.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_AFFINE_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_AFFINE_H

#include "lib/Transforms/Frontend/Symbolic/Arithmetic.h"

#include <optional>

namespace scytale::frontend {

/// `offset`, plus each part's term, read as signed, times its weight. Nothing
/// wraps.
struct Affine {
  struct Part {
    Term *term;
    int64_t weight;
    bool operator==(const Part &) const = default;
  };

  int64_t offset = 0;
  /// Oldest term first, and with no weight of zero.
  SmallVector<Part, 4> parts;

  /// The signed value of a public term. What is no small sum is a single part.
  static Affine of(Term *term);

  Affine operator+(const Affine &other) const;
  Affine operator*(int64_t factor) const;
  Affine operator-(const Affine &other) const { return *this + other * -1; }

  /// None, if the value may be far larger than any position.
  std::optional<Bounds> getBounds() const;
  /// Whether the value is always one of 0 to `size - 1`.
  bool isWithin(int64_t size) const;
  /// Whether it never is.
  bool isOutside(int64_t size) const;

  /// Removes the part of `term`, and returns its weight.
  int64_t take(const Term *term);
  /// The quotient, rounded down, and the remainder, if both are such sums.
  std::optional<std::pair<Affine, Affine>> divide(int64_t divisor) const;

  /// The value as an index. Equal sums give the same term.
  Term *build(Graph &graph, Arithmetic &math) const;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_AFFINE_H
