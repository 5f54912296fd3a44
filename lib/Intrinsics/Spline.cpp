//===- Spline.cpp - A smooth function as piecewise polynomials ------------===//
//
// The error, in units of the result's last place, is at most 2 from
// interpolation, 2 from Horner's rule, and 1 from dropping the guard bits.
//
//===----------------------------------------------------------------------===//

#include "lib/Intrinsics/Spline.h"

#include <cmath>
#include <numbers>

using namespace scytale::intrinsics;

/// The most that one lookup takes with no tree of CMUXes.
constexpr unsigned kIndexBits = 10;

using Polynomial = SmallVector<BigReal, 0>;
using Curve = llvm::function_ref<BigReal(const BigReal &)>;

/// Newton's interpolation, at Chebyshev's nodes between 0 and 1.
static Polynomial interpolate(Curve curve, unsigned degree) {
  constexpr int kNodeBits = 16;
  Polynomial nodes;
  Polynomial differences;
  for (unsigned i : llvm::seq(degree + 1)) {
    double angle = std::numbers::pi * (i + 0.5) / (degree + 1);
    nodes.push_back(BigReal::fromFixed(
        std::lround(std::ldexp(1 - std::cos(angle), kNodeBits - 1)),
        kNodeBits));
    differences.push_back(curve(nodes.back()));
  }
  for (unsigned order : llvm::seq(1U, degree + 1))
    for (unsigned i = degree; i >= order; --i)
      differences[i] =
          (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order]);
  // Multiply out the nested factors.
  for (unsigned node : llvm::reverse(llvm::seq(degree)))
    for (unsigned i : llvm::seq(node, degree))
      differences[i] = differences[i] - nodes[node] * differences[i + 1];
  return differences;
}

/// The error of such a polynomial is greatest at the ends.
static bool fits(const Polynomial &polynomial, Curve curve, unsigned fraction) {
  BigReal atOne;
  for (const BigReal &coefficient : polynomial)
    atOne = atOne + coefficient;
  return (polynomial.front() - curve(0)).isWithin(fraction) &&
         (atOne - curve(1)).isWithin(fraction);
}

Spline::Spline(Curve function, unsigned fraction) {
  constexpr int64_t kPieces = 1 << kIndexBits;
  std::vector<Polynomial> pieces;
  unsigned degree = 0;
  for (int64_t piece : llvm::seq(kPieces)) {
    auto curve = [&](const BigReal &offset) {
      return function((offset + piece) / kPieces);
    };
    pieces.push_back(interpolate(curve, degree));
    while (!fits(pieces.back(), curve, fraction))
      pieces.back() = interpolate(curve, ++degree);
  }

  // Each step of Horner's rule loses less than 2 units.
  guardBits = llvm::Log2_32_Ceil(degree + 1);
  unsigned room = fraction + guardBits + 8;
  coefficients.resize(degree + 1);
  for (auto [power, column] : llvm::enumerate(coefficients)) {
    unsigned width = 1;
    for (Polynomial &piece : pieces) {
      piece.resize(degree + 1);
      column.push_back(piece[power].toFixed(fraction + guardBits, room));
      width = std::max(width, column.back().getSignificantBits());
    }
    for (APInt &coefficient : column)
      coefficient = coefficient.trunc(width);
  }
}

Word Spline::at(const Word &argument) const {
  Word index = argument.top(kIndexBits);
  Word sum = lookUp(index, coefficients.back());
  for (ArrayRef<APInt> column : llvm::drop_begin(llvm::reverse(coefficients))) {
    // More of the offset's bits would change the product by less than half.
    unsigned count = sum.width();
    Word offset = argument.top(kIndexBits + count).resize(count);
    Word product =
        multiply(sum.resizeSigned(2 * count), offset, 2 * count).dropLow(count);
    Word coefficient = lookUp(index, column);
    unsigned width = std::max(count, coefficient.width()) + 1;
    sum = coefficient.resizeSigned(width) + product.resizeSigned(width);
  }
  return sum.resizeSigned(sum.width() + guardBits).dropLow(guardBits);
}
