//===- BigReal.h - Real numbers for computing coefficients ------*- C++ -*-===//
//
// A fixed-point function may have 128 bits, more than any float of the host's.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_LIB_INTRINSICS_BIGREAL_H
#define SCYTALE_LIB_INTRINSICS_BIGREAL_H

#include "llvm/ADT/APInt.h"

namespace scytale::intrinsics {

/// In fixed point, with 208 bits after the point and 48 before it.
class BigReal {
public:
  BigReal(int64_t whole = 0);
  /// `value` / 2^`fraction`.
  static BigReal fromFixed(int64_t value, unsigned fraction);
  /// The nearest integer to this times 2^`fraction`, modulo 2^`width`.
  llvm::APInt toFixed(int fraction, unsigned width) const;

  static BigReal pi();
  static BigReal ln2();

  BigReal operator+(const BigReal &other) const {
    return BigReal(raw + other.raw);
  }
  BigReal operator-(const BigReal &other) const {
    return BigReal(raw - other.raw);
  }
  BigReal operator-() const { return BigReal(-raw); }
  BigReal operator*(const BigReal &other) const;
  BigReal operator/(const BigReal &other) const;
  BigReal operator/(int64_t divisor) const {
    return BigReal(raw.sdiv(divisor));
  }

  bool isNegative() const { return raw.isNegative(); }
  /// Whether the magnitude is below 2^-`fraction`.
  bool isWithin(unsigned fraction) const;

  /// For a value from -512 to 1.
  BigReal exp() const;
  /// The logarithm of 1 + this, for a value from 0 to 1.
  BigReal log1p() const;
  /// For a magnitude below 7.
  BigReal sin() const;

private:
  explicit BigReal(llvm::APInt raw) : raw(std::move(raw)) {}
  /// The series of atanh, or with `sign` -1 that of atan.
  BigReal addOddPowers(int sign) const;

  llvm::APInt raw;
};

} // namespace scytale::intrinsics

#endif // SCYTALE_LIB_INTRINSICS_BIGREAL_H
