//===- Spline.h - A smooth function as piecewise polynomials ----*- C++ -*-===//

#ifndef SCYTALE_LIB_INTRINSICS_SPLINE_H
#define SCYTALE_LIB_INTRINSICS_SPLINE_H

#include "lib/Intrinsics/BigReal.h"
#include "scytale/Intrinsics/Word.h"

#include <vector>

namespace scytale::intrinsics {

/// The argument's top bits choose a polynomial in the rest. A table costs far
/// less than a product, so there are many pieces of low degree.
class Spline {
public:
  /// For `function` from 0 to 1, with an error below 5 · 2^-`fraction`.
  Spline(llvm::function_ref<BigReal(const BigReal &)> function,
         unsigned fraction);

  /// All the argument's bits are after the point. The result is signed, with
  /// `fraction` bits after the point.
  Word at(const Word &argument) const;

private:
  /// By degree and then by piece. Each degree's are as narrow as they can be.
  std::vector<SmallVector<APInt, 0>> coefficients;
  /// The coefficients have so many more bits after the point than the result.
  unsigned guardBits;
};

} // namespace scytale::intrinsics

#endif // SCYTALE_LIB_INTRINSICS_SPLINE_H
