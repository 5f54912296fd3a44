//===- SoftFloat.cpp - IEEE 754 arithmetic as circuits --------------------===//

#include "lib/Intrinsics/SoftFloat.h"

#include "lib/Intrinsics/Float.h"

using namespace scytale;
using namespace scytale::intrinsics;

Word softfloat::multiplyAdd(const Word &lhs, const Word &rhs,
                            const Word &addend) {
  Float a(lhs);
  Float b(rhs);
  Float c(addend);
  int precision = a.format.precision;
  Word sign = a.sign ^ b.sign;
  Word subtracts = sign ^ c.sign;

  // The product stays put, above three extra bits. The addend starts two places
  // above it, where the product can only be sticky, and moves right.
  unsigned width = 3 * precision + 5;
  Word product = (a.significand * b.significand).slice(-3, width + 2);
  Bounded distance =
      a.exponent + b.exponent - c.exponent + (precision + 3 - a.format.bias);
  Word moves = (distance >= 0) & ~a.isZero & ~b.isZero;
  Bounded shift(
      select(moves, distance.toWord(a.format.exponentBits + 2), number(0)), 0,
      std::max<int64_t>(distance.getMost(), 0));
  Word aligned = shiftSticky(c.significand.padLow(width - precision),
                             shift.clamp(width - 1));
  Word sum = select(subtracts, product - aligned, product + aligned);
  Word isNegative = sum.top();

  Specials ofProduct = findProductSpecials(a, b);
  Word finiteSign = (sign ^ isNegative) & ~(subtracts & isZero(sum));
  return roundToFloat(a.format,
                      select(c.isSpecial, c.sign,
                             select(ofProduct.isInfinite, sign, finiteSign)),
                      {negateIf(isNegative, sum.resize(width + 1)),
                       c.exponent + shift + 1, width},
                      {ofProduct.isNan | c.isNan |
                           (ofProduct.isInfinite & c.isSpecial & subtracts),
                       ofProduct.isInfinite | c.isSpecial});
}

Word softfloat::divide(const Word &lhs, const Word &rhs) {
  Float a = Float(lhs).normalized();
  Float b = Float(rhs).normalized();
  unsigned precision = a.format.precision;
  auto [quotient, rest] = intrinsics::divide(
      a.significand.padLow(precision + 1), b.significand, precision + 2);
  return roundToFloat(
      a.format, a.sign ^ b.sign,
      {select(a.isZero | b.isSpecial, number(0), concat({quotient, any(rest)})),
       a.exponent - b.exponent + a.format.bias, 1},
      {a.isNan | b.isNan | (a.isSpecial & b.isSpecial) | (a.isZero & b.isZero),
       a.isSpecial | b.isZero});
}

/// 2^`exponent` modulo a number whose top bit is set, by squaring.
static Word powerOfTwo(const Word &exponent, const Word &modulus) {
  unsigned width = modulus.width();
  if (modulus.isConstant()) {
    SmallVector<APInt> powers{APInt(width, 1)};
    while (powers.size() <= exponent.getLargest().getZExtValue())
      powers.push_back(
          (Word(powers.back()).padLow(1) % modulus).resize(width).getValue());
    return lookUp(exponent, powers);
  }
  // The exponent's top bits give a power that is still below the modulus.
  unsigned direct = std::min(llvm::Log2_32(width - 1), exponent.width());
  Word power = shiftLeft(Word(width, 1), exponent.top(direct));
  for (int position :
       llvm::reverse(llvm::seq<int>(exponent.width() - direct))) {
    Word square = (power * power).resize(2 * width + 1);
    power = divide(shiftLeft(square, exponent[position]), modulus, width + 1)
                .remainder;
  }
  return power;
}

Word softfloat::remainder(const Word &lhs, const Word &rhs) {
  Float a(lhs);
  Float b = Float(rhs).normalized();
  unsigned precision = a.format.precision;
  Bounded difference = a.exponent - b.exponent;
  Word scale =
      powerOfTwo(difference.clamp(std::max<int64_t>(difference.getMost(), 0)),
                 b.significand);
  Word rest =
      intrinsics::divide(a.significand * scale, b.significand, precision)
          .remainder;
  Word isNan = a.isSpecial | b.isNan | b.isZero;
  return select((a.magnitude < b.magnitude) & ~isNan, lhs,
                roundToFloat(a.format, a.sign,
                             {rest, b.exponent, precision - 1}, {isNan}));
}

Word softfloat::squareRoot(const Word &operand) {
  Float a = Float(operand).normalized();
  unsigned precision = a.format.precision;
  // Twice the result's biased exponent, and one more if the operand's is odd.
  Word twice = (a.exponent + a.format.bias).toWord(a.format.exponentBits + 1);
  Word root = intrinsics::squareRoot(
                  shiftLeft(a.significand.resize(precision + 1), twice[0])
                      .padLow(precision + 1))
                  .value;
  // A root is never subnormal, and never halfway between two floats.
  Word magnitude =
      concat({twice.dropLow(1), root.slice(1, precision - 1)}) + root[0];
  Word nan = Word(a.format.exponentBits + 1, -1).padLow(precision - 2);
  Word isNan = a.isNan | (a.sign & ~a.isZero);
  return select(isNan, nan, select(a.isZero | a.isSpecial, operand, magnitude));
}

Word softfloat::roundToIntegral(const Word &operand, llvm::RoundingMode mode) {
  using enum llvm::RoundingMode;
  Float a(operand);
  int bias = a.format.bias;
  int fractionBits = a.fraction.width();
  auto encodeExponent = [&](int field) {
    return Word(a.format.exponentBits, field).padLow(fractionBits);
  };

  // From 1 up, add to the encoding and clear the bits after the point.
  Word afterPoint;
  for (int position : llvm::seq(fractionBits))
    afterPoint =
        concat({a.field < number(bias + fractionBits - position), afterPoint});
  Word half = afterPoint ^ afterPoint.dropLow(1);
  Word addend = number(0);
  Word reachesOne = number(0);
  if (mode == TowardPositive || mode == TowardNegative) {
    Word isOutward = mode == TowardNegative ? a.sign : ~a.sign;
    addend = select(isOutward, afterPoint, number(0));
    reachesOne = isOutward & ~a.isZero;
  } else if (mode == NearestTiesToAway) {
    addend = half;
    reachesOne = a.field == number(bias - 1);
  } else if (mode == NearestTiesToEven) {
    Word isOdd = any(a.significand.dropLow(1) & half);
    addend = select(isOdd, half, afterPoint.dropLow(1));
    reachesOne = encodeExponent(bias - 1) < a.magnitude;
  }
  Word large = (a.magnitude + addend) & ~afterPoint.resize(a.magnitude.width());
  Word small = select(reachesOne, encodeExponent(bias), number(0));
  Word nan = Word(a.format.exponentBits + 1, -1).padLow(fractionBits - 1);
  return select(a.isNan, nan,
                concat({a.sign, select(a.field < number(bias), small, large)}));
}

Word softfloat::convert(const Word &operand, unsigned width) {
  Float a(operand);
  FloatFormat format(width);
  // Only a wider format can make a subnormal normal.
  unsigned mostZeros = width > operand.width() ? a.fraction.width() : 0;
  return roundToFloat(
      format, a.sign,
      {a.significand, a.exponent + (format.bias - a.format.bias), mostZeros},
      {a.isNan, a.isSpecial});
}

Word softfloat::fromInteger(const Word &integer, bool isSigned,
                            unsigned width) {
  FloatFormat format(width);
  Word sign = isSigned ? integer.top() : number(0);
  Word magnitude = negateIf(sign, integer);
  // Any higher bit is an overflow.
  unsigned count = std::min<unsigned>(integer.width(), format.bias + 1);
  return roundToFloat(
      format, sign,
      {magnitude.resize(count), format.bias + count - 1, count - 1},
      {.isInfinite = any(magnitude.dropLow(count))});
}

Word softfloat::toInteger(const Word &operand, bool isSigned, unsigned width) {
  Float a(operand);
  int bias = a.format.bias;
  // The bits of the largest magnitude that is not out of range.
  int count = std::min<int>(width - isSigned, bias + 1);
  Word magnitude;
  if (count > 0) {
    Word shift = (Bounded(bias + count - 1) - Bounded(a.field))
                     .toWord(number(count - 1).width());
    Word significand = concat({number(1), a.fraction}).top(count);
    magnitude = sliceAt(significand, shift, count - 1, count);
  }
  Word value = magnitude.resize(width);
  Word largest = APInt::getLowBitsSet(width, width - isSigned);
  Word isLarge = ~(a.field < number(bias + count));
  Word isNothing = a.isNan | (a.field < number(bias));
  if (!isSigned)
    return select(isNothing | a.sign, number(0),
                  select(isLarge, largest, value));
  return select(isNothing, number(0),
                select(isLarge, select(a.sign, ~largest, largest),
                       negateIf(a.sign, value)));
}
