//===- LinearForms.h - Secrets as sums with public weights ------*- C++ -*-===//
//
// Sees through additions, products with public values, public choices and casts
// that cannot wrap, to the secrets that are added up. Weights and the bias are
// public terms of `kFormWidth` bits, so a form equals its term modulo the
// term's own width.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LINEARFORMS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LINEARFORMS_H

#include "lib/Transforms/Frontend/Symbolic/Affine.h"
#include "lib/Transforms/Frontend/Symbolic/Arrays.h"

namespace scytale::frontend {

constexpr unsigned kFormWidth = 64;

/// The integers that a range holds. None, if any is past 2^62.
std::optional<Bounds> getBounds(const ConstantRange &range, Sign sign);
/// These too are none if an operand is, or if they would pass 2^62.
std::optional<Bounds> operator+(std::optional<Bounds> lhs,
                                std::optional<Bounds> rhs);
std::optional<Bounds> operator*(std::optional<Bounds> lhs,
                                std::optional<Bounds> rhs);

/// A scalar, or an element of an array, read as an integer.
struct Factor {
  Term *term;
  Sign sign;
  /// If `term` is an array.
  Affine position;
  /// If set, `position` is a constant one in this array. That has positions in
  /// `term`, counted from 1, and a 0 where there is no term.
  Term *positions = nullptr;

  /// `scalar` as an element of its array, if it is read from one.
  static Factor of(Term *scalar, Sign sign);
};

/// A secret value times a public weight, summed over the axes, times a scale.
struct Addend {
  Factor value, weight;
  Term *scale;
  std::vector<SumLayout::Axis> axes;

  uint64_t countTerms() const;
};

struct LinearForm {
  Term *bias;
  std::vector<Addend> addends;
  /// Those of the wide sums that it has taken in.
  std::set<mlir::Operation *> origins;
  /// Whether it holds one of those times more than 2.
  bool isScaled = false;
  /// Set if that may be taken back: see `SumLayout`.
  mlir::Operation *scaledAt = nullptr;

  void append(const LinearForm &other, Arithmetic &math);
};

class Linearizer {
public:
  Linearizer(Graph &graph, Arithmetic &math, Arrays &arrays)
      : graph(graph), math(math), arrays(arrays) {}

  /// How much a form would hold, with a term that is shared counted each time.
  struct Size {
    uint64_t terms = 0;
    /// The bits of each value times those of its weight, which is about how
    /// many CMUXes a circuit would need.
    uint64_t bitProducts = 0;
  };
  /// Takes constant time for each term, however often it is asked.
  Size measure(Term *term) { return analyze(term).size; }

  /// `term` must have at most `kFormWidth` bits. The wide sums in it that
  /// `mayOpen` allows give their own addends.
  LinearForm linearize(Term *term, llvm::function_ref<bool(Term *)> mayOpen);

private:
  struct Node {
    /// If set, the term is this value, or its extension.
    Term *leaf = nullptr;
    /// How that is read; or for a product, its public factor.
    Sign sign = Sign::Unsigned;
    /// Of the term's form over the integers.
    std::optional<Bounds> bounds;
    Size size;
  };

  const Node &analyze(Term *root);
  Node describe(Term *term);
  Node describeLeaf(Term *value, Sign sign) const;
  /// What a product or a shift multiplies its secret operand by.
  Term *getFactor(Term *term, Sign sign);
  LinearForm open(Term *sum, Term *scale);

  Graph &graph;
  Arithmetic &math;
  Arrays &arrays;
  llvm::DenseMap<const Term *, Node> nodes;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LINEARFORMS_H
