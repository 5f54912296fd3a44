//===- SoftFloat.h - IEEE 754 arithmetic as circuits ------------*- C++ -*-===//
//
// A float is a word of 16, 32 or 64 bits. Results round to nearest, ties to
// even.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_LIB_INTRINSICS_SOFTFLOAT_H
#define SCYTALE_LIB_INTRINSICS_SOFTFLOAT_H

#include "scytale/Intrinsics/Word.h"

#include "llvm/ADT/FloatingPointMode.h"

namespace scytale::intrinsics::softfloat {

Word add(const Word &lhs, const Word &rhs);
Word subtract(const Word &lhs, const Word &rhs);
Word multiply(const Word &lhs, const Word &rhs);
Word divide(const Word &lhs, const Word &rhs);
/// C's `fmod`.
Word remainder(const Word &lhs, const Word &rhs);
Word multiplyAdd(const Word &lhs, const Word &rhs, const Word &addend);
Word squareRoot(const Word &operand);

Word roundToIntegral(const Word &operand, llvm::RoundingMode mode);
Word convert(const Word &operand, unsigned width);
Word fromInteger(const Word &integer, bool isSigned, unsigned width);
/// Rounds toward zero, and saturates. A NaN gives 0.
Word toInteger(const Word &operand, bool isSigned, unsigned width);

} // namespace scytale::intrinsics::softfloat

#endif // SCYTALE_LIB_INTRINSICS_SOFTFLOAT_H
