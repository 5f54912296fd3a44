//===- FloatMultiplication.cpp - The product of two floats ----------------===//
//
// The operands tell where in the product the result lies, to within one bit. So
// a window of the product is moved there as digits, and only that window is
// bootstrapped. The sticky bit comes from the operands too.
//
//===----------------------------------------------------------------------===//

#include "lib/Intrinsics/Float.h"
#include "lib/Intrinsics/SoftFloat.h"

using namespace scytale;
using namespace scytale::intrinsics;

/// Whether the lowest `count` bits of `lhs * rhs` have a one. Trailing zeros
/// add up, so this goes by the lowest one of `lhs`.
static Word anyInProduct(const Word &lhs, ArrayRef<Word> anyBelowInRhs,
                         int count) {
  Word found = number(0);
  for (int position :
       llvm::reverse(llvm::seq(std::clamp<int>(count, 0, lhs.width()))))
    found = select(lhs[position],
                   anyBelowInRhs[std::min<size_t>(count - position,
                                                  anyBelowInRhs.size() - 1)],
                   found);
  return found;
}

/// Whether the result's last place is `subnormalPlace`, since that is no lower
/// than a whole precision below where the product's leading one can be.
static Word isTiny(const Float &a, const Float &b,
                   const Bounded &subnormalPlace) {
  int precision = a.format.precision;
  auto ifSubnormal = [&](const Float &x, const Float &other) {
    Bounded place = Bounded(precision - 1 + a.format.bias) - other.exponent;
    return byLeadingOne(
        x.fraction, [&](int position) { return place >= position; }, number(1));
  };
  return select(a.significand.top(),
                select(b.significand.top(), subnormalPlace >= precision - 1,
                       ifSubnormal(b, a)),
                ifSubnormal(a, b));
}

Word softfloat::multiply(const Word &lhs, const Word &rhs) {
  Float a(lhs);
  Float b(rhs);
  FloatFormat format = a.format;
  int precision = format.precision;

  // `start` is one more than the result's last place, unless the product's
  // leading one turns out a bit higher. Past `most`, the result is 0.
  int most = 2 * precision + 2;
  Bounded subnormalPlace =
      Bounded(precision + format.bias) - (a.exponent + b.exponent);
  Word ifNormal =
      select(a.significand.top(), findLeadingOne(b.significand.padLow(1)),
             findLeadingOne(a.fraction.padLow(1)));
  Word start =
      select(isTiny(a, b, subnormalPlace),
             (subnormalPlace + 1).toWord(number(most).width()), ifNormal);

  // Only whole digits can move with no bootstrap.
  Word window = (a.significand * b.significand).padLow(2);
  for (int stage = start.width() - 1; stage > 0; --stage) {
    unsigned width = llvm::alignTo(precision + 1, 2) + (1 << stage);
    window = select(start[stage], window.slice(1 << stage, width),
                    window.resize(width));
  }
  SmallVector<Word> anyInB = anyBelow(b.significand);
  SmallVector<Word> lost;
  for (int count = -2; count + 2 <= most; count += 2)
    lost.push_back(anyInProduct(a.significand, anyInB, count));
  window = concat({window, choose(start.dropLow(1), lost)});

  // The last place is now 2, 3 or 4.
  auto roundAt = [&](int place) {
    return window.slice(place, precision).resize(precision + 1) +
           roundsUpAt(window, place);
  };
  Word isHighIfOdd = any(window.dropLow(precision + 3));
  Word isHighIfEven = window[precision + 2];
  Word isHigh = select(start[0], isHighIfOdd, isHighIfEven);
  Word rounded = select(start[0], select(isHighIfOdd, roundAt(4), roundAt(3)),
                        select(isHighIfEven, roundAt(3), roundAt(2)));

  // The whole part is 0 in a subnormal, and 2 if rounding has carried out.
  Word raise = rounded.top(2) + isHigh;
  // This is `start - 1 - subnormalPlace + raise`, as a sum that shares no part
  // with another, and so is one table.
  Word field = start.resize(format.exponentBits) + raise;
  for (const Float *operand : {&a, &b})
    field = field + operand->field + ~operand->significand.top();
  field =
      field - number(precision + format.bias + 1).resize(format.exponentBits);

  // Only normal operands can overflow. If rounding alone makes them, the result
  // is an infinity with no help.
  int highest = precision - 1 - format.specialExponent;
  Word overflows = ~select(isHigh, subnormalPlace >= highest + 3,
                           subnormalPlace >= highest + 2);
  Word vanishes =
      select(subnormalPlace >= most, number(1), a.isZero | b.isZero);
  auto [isNan, isInfinite] = findProductSpecials(a, b);
  Word sign = a.sign ^ b.sign;
  Word special =
      concat({sign & ~isNan,
              (isInfinite | ~vanishes).repeat(format.exponentBits), isNan});
  return select(vanishes | isInfinite | overflows,
                special.padLow(precision - 2),
                concat({sign, field, rounded.resize(precision - 1)}));
}
