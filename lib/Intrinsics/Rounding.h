//===- Rounding.h - The layout of floats, and rounding to it ----*- C++ -*-===//

#ifndef SCYTALE_LIB_INTRINSICS_ROUNDING_H
#define SCYTALE_LIB_INTRINSICS_ROUNDING_H

#include "lib/Intrinsics/Blocks.h"

namespace scytale::intrinsics {

struct FloatFormat {
  /// Of 16, 32 or 64 bits.
  explicit FloatFormat(unsigned width);

  unsigned precision; ///< The fraction's bits, and the hidden one.
  unsigned exponentBits;
  int bias;
  /// The exponent field of an infinity or a NaN.
  int specialExponent;
};

/// A finite value that may have too many bits, or leading zeros.
struct Unrounded {
  /// Its lowest bit may be sticky: set if any bit from there down would be.
  Word significand;
  /// The biased exponent that the significand's top bit stands for.
  Bounded exponent;
  /// With more leading zeros than this, the value is 0 or subnormal.
  unsigned mostZeros;
};

/// The cases that overrule a finite result.
struct Specials {
  Word isNan = number(0);
  Word isInfinite = number(0);
};

/// The nearest float, and on a tie the even one. Every NaN is the positive
/// quiet one with no payload.
Word roundToFloat(FloatFormat format, const Word &sign, const Unrounded &value,
                  const Specials &specials);

} // namespace scytale::intrinsics

#endif // SCYTALE_LIB_INTRINSICS_ROUNDING_H
