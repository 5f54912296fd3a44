//===- Intrinsics.h - The meaning of each intrinsic -------------*- C++ -*-===//

#ifndef SCYTALE_INTRINSICS_INTRINSICS_H
#define SCYTALE_INTRINSICS_INTRINSICS_H

#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Intrinsics/Word.h"

namespace scytale::intrinsics {

/// The most run-time bits that index one table.
constexpr unsigned kTableBits = 16;

struct Function {
  core::Intrinsic name;
  unsigned width; ///< Of the result.
  unsigned fraction = 0;
};

inline Function getFunction(core::IntrinsicOp op) {
  return {op.getFunction(), op.getType().getWidth(), op.getFraction()};
}

/// For 16, 32 or 64 bits.
const llvm::fltSemantics &getFloatSemantics(unsigned width);

/// Whether the function has no circuit, and can only be a table.
bool needsTable(Function function);

APInt evaluate(Function function, ArrayRef<APInt> operands);

/// A circuit with the values of `evaluate`, for a function that needs no table.
Word expand(Function function, ArrayRef<Word> operands);

enum class DivisionKind : uint8_t { Unsigned, TowardZero, Down };

/// For a positive `divisor`, which is read as unsigned. Each gives a word as
/// wide as the dividend.
Word divideByConstant(const Word &dividend, const APInt &divisor,
                      DivisionKind kind);
Word reduceByConstant(const Word &dividend, const APInt &divisor,
                      DivisionKind kind);

} // namespace scytale::intrinsics

#endif // SCYTALE_INTRINSICS_INTRINSICS_H
