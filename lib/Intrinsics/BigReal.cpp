//===- BigReal.cpp - Real numbers for computing coefficients --------------===//

#include "lib/Intrinsics/BigReal.h"

using namespace scytale::intrinsics;
using llvm::APInt;

constexpr unsigned kWidth = 256;
constexpr unsigned kFraction = 208;
/// A series ends at a term below 2 to the minus this.
constexpr unsigned kAccuracy = kFraction - 4;

BigReal::BigReal(int64_t whole)
    : raw(APInt(kWidth, whole, /*isSigned=*/true).shl(kFraction)) {}

BigReal BigReal::fromFixed(int64_t value, unsigned fraction) {
  return BigReal(
      APInt(kWidth, value, /*isSigned=*/true).shl(kFraction - fraction));
}

APInt BigReal::toFixed(int fraction, unsigned width) const {
  APInt twice = raw.sext(2 * kWidth).relativeAShr(kFraction - fraction - 1);
  return (twice + 1).ashr(1).sextOrTrunc(width);
}

BigReal BigReal::operator*(const BigReal &other) const {
  APInt product = raw.sext(2 * kWidth) * other.raw.sext(2 * kWidth);
  return BigReal(product.extractBits(kWidth, kFraction));
}

BigReal BigReal::operator/(const BigReal &other) const {
  APInt dividend = raw.sext(2 * kWidth).shl(kFraction);
  return BigReal(dividend.sdiv(other.raw.sext(2 * kWidth)).trunc(kWidth));
}

bool BigReal::isWithin(unsigned fraction) const {
  return raw.abs().getActiveBits() + fraction <= kFraction;
}

BigReal BigReal::addOddPowers(int sign) const {
  BigReal ratio = *this * *this * sign;
  BigReal sum;
  int64_t degree = 1;
  for (BigReal power = *this; !power.isWithin(kAccuracy); degree += 2) {
    sum = sum + power / degree;
    power = power * ratio;
  }
  return sum;
}

/// By Machin's formula.
BigReal BigReal::pi() {
  static const BigReal value = (BigReal(1) / 5).addOddPowers(-1) * 16 -
                               (BigReal(1) / 239).addOddPowers(-1) * 4;
  return value;
}

BigReal BigReal::ln2() {
  static const BigReal value = BigReal(1).log1p();
  return value;
}

BigReal BigReal::exp() const {
  // The series is short for a small argument, and squaring undoes each halving.
  constexpr unsigned kHalvings = 12;
  BigReal small(raw.ashr(kHalvings));
  BigReal sum;
  int64_t degree = 0;
  for (BigReal term = 1; !term.isWithin(kAccuracy);
       term = term * small / ++degree)
    sum = sum + term;
  for (unsigned round = 0; round < kHalvings; ++round)
    sum = sum * sum;
  return sum;
}

BigReal BigReal::log1p() const {
  return (*this / (*this + 2)).addOddPowers(1) * 2;
}

BigReal BigReal::sin() const {
  BigReal ratio = -*this * *this;
  BigReal sum;
  int64_t degree = 1;
  for (BigReal term = *this; !term.isWithin(kAccuracy); degree += 2) {
    sum = sum + term;
    term = term * ratio / ((degree + 1) * (degree + 2));
  }
  return sum;
}
