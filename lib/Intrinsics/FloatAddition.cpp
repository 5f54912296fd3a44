//===- FloatAddition.cpp - The sum of two floats --------------------------===//
//
// Two words are bootstrapped: the smaller operand once it is aligned, and the
// sum. The rest is a few positions and flags.
//
//===----------------------------------------------------------------------===//

#include "lib/Intrinsics/Float.h"
#include "lib/Intrinsics/SoftFloat.h"

using namespace scytale;
using namespace scytale::intrinsics;

/// The guard, round and sticky bits.
constexpr int kExtraBits = 3;

/// How far the smaller operand moves, or the most that `width` bits hold.
static Word findDistance(const Float &a, const Float &b, const Word &swaps,
                         unsigned width) {
  // The fields differ by at most one more than the exponents.
  Bounded ofFields = Bounded(a.field) - Bounded(b.field);
  int64_t far = int64_t{1} << width;
  Word isFar = select(ofFields >= far, number(1), ~(ofFields >= 1 - far));
  return select(isFar, Word(width, -1),
                select(swaps, (b.exponent - a.exponent).toWord(width),
                       (a.exponent - b.exponent).toWord(width)));
}

/// Rounds a sum that has its leading one in one of its top three bits. Any
/// smaller sum is exact. The bits below the last place are left as they are.
static Word roundInPlace(const Word &sum) {
  auto incrementAt = [&](int position) {
    int place = kExtraBits - 1 + position;
    return roundsUpAt(sum, place).padLow(place);
  };
  return sum.resize(sum.width() + 1) +
         byLeadingOne(
             sum.top(2),
             [&](int position) { return incrementAt(position + 1); },
             incrementAt(0));
}

Word softfloat::add(const Word &lhs, const Word &rhs) {
  Float a(lhs);
  Float b(rhs);
  int precision = a.format.precision;
  Word swaps = a.magnitude < b.magnitude;
  Word subtracts = a.sign ^ b.sign;
  auto ofLarger = [&](auto part) { return select(swaps, part(b), part(a)); };

  Word distance = findDistance(a, b, swaps, number(precision + 2).width());
  Word smaller = select(swaps, a.significand, b.significand);
  Word aligned = shiftSticky(smaller.padLow(kExtraBits), distance);
  Word sum = ofLarger([&](const Float &x) {
    Word base = x.significand.slice(-kExtraBits, precision + kExtraBits + 1);
    return select(subtracts, base - aligned, base + aligned);
  });
  Word rounded = roundInPlace(sum);
  Word carriesOut = byLeadingOne(
      sum.top(2), [&](int position) { return rounded.top(2)[position]; },
      rounded.top(3)[0]);

  // A sum that is not 0 has a one at or above the guard bit. With the leading
  // one at `place` from there, the exponent is `place - precision` higher.
  Word leading = sum.dropLow(kExtraBits - 1);
  Word isNormal = ofLarger([&](const Float &x) {
    return byLeadingOne(
        leading, [&](int place) { return x.exponent >= precision + 1 - place; },
        number(0));
  });
  Word ifNormal = findLeadingOne(leading);
  Word place = select(
      isNormal, ifNormal, ofLarger([&](const Float &x) {
        return (Bounded(precision + 1) - x.exponent).toWord(ifNormal.width());
      }));
  Word fraction = sliceAt(rounded.padLow(precision - kExtraBits), place,
                          place.getLargest().getZExtValue(), precision - 1);
  Word field = ofLarger([&](const Float &x) {
    return (x.exponent + Bounded(place) + Bounded(carriesOut) - precision)
        .toWord(a.format.exponentBits);
  });

  // An overflow by rounding alone gives an infinity with no help.
  Word isHighest = ofLarger([&](const Float &x) {
    return x.exponent >= a.format.specialExponent - 1;
  });
  Word isNan = select(
      a.isSpecial,
      any(a.fraction) | (b.isSpecial & (any(b.fraction) | subtracts)), b.isNan);
  Word isInfinite = a.isSpecial | b.isSpecial | (isHighest & sum.top());
  Word sign = select(subtracts, (a.sign ^ swaps) & any(leading), a.sign);
  return packFloat(sign, select(isNormal, field, number(0)), fraction,
                   {isNan, isInfinite});
}

Word softfloat::subtract(const Word &lhs, const Word &rhs) {
  return add(lhs, rhs ^ APInt::getSignMask(rhs.width()));
}
