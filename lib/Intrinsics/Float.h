//===- Float.h - Takes floats apart, and puts them together -----*- C++ -*-===//

#ifndef SCYTALE_LIB_INTRINSICS_FLOAT_H
#define SCYTALE_LIB_INTRINSICS_FLOAT_H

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

/// The parts of a float. What is not read is never mapped.
struct Float {
  explicit Float(const Word &bits);

  /// The same value, with a subnormal's leading one moved to the top.
  Float normalized() const;

  FloatFormat format;
  Word sign, magnitude, field, fraction;
  Word significand;
  Bounded exponent; ///< Biased; 1 in a subnormal.
  Word isSpecial;   ///< An infinity or a NaN.
  Word isNan, isZero;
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
  Word isInfinite = number(0); ///< Unless it is a NaN.
};

Specials findProductSpecials(const Float &a, const Float &b);

/// Every NaN is the positive quiet one with no payload.
Word packFloat(const Word &sign, const Word &field, const Word &fraction,
               const Specials &specials);

/// Whether rounding to nearest, ties to even, adds one at `place`.
Word roundsUpAt(const Word &word, int place);

/// The nearest float, and on a tie the even one.
Word roundToFloat(FloatFormat format, const Word &sign, const Unrounded &value,
                  const Specials &specials);

} // namespace scytale::intrinsics

#endif // SCYTALE_LIB_INTRINSICS_FLOAT_H
