//===- Semantics.h - The value, range and cost of each term -----*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SEMANTICS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SEMANTICS_H

#include "lib/Transforms/Frontend/Symbolic/Graph.h"

namespace scytale::frontend {

/// Whether `kind` is a core op of two operands, the comparisons included.
inline bool isBinary(Kind kind) {
  return kind >= Kind::Add && kind <= Kind::LessS;
}

inline bool isCast(Kind kind) {
  return kind >= Kind::ExtendU && kind <= Kind::Truncate;
}

/// A binary op, a select or a cast.
inline bool isCoreOp(Kind kind) {
  return kind >= Kind::Add && kind <= Kind::Truncate;
}

inline bool isControl(Kind kind) { return kind >= Kind::For; }

/// The op of circuit form for a cast or a binary op other than a comparison.
llvm::StringRef getOpName(Kind kind);
std::optional<Kind> findKind(llvm::StringRef opName);

/// The value of a binary op, which is defined for all operands.
APInt foldBinary(Kind kind, const APInt &lhs, const APInt &rhs);

APInt foldCast(Kind kind, const APInt &value, unsigned width);

/// A range that holds every value of such a term.
ConstantRange inferRange(Kind kind, ArrayRef<Term *> operands, unsigned width);

/// The same for a binary op and a cast, from the ranges of their operands.
ConstantRange inferBinaryRange(Kind kind, const ConstantRange &lhs,
                               const ConstantRange &rhs);
ConstantRange inferCastRange(Kind kind, const ConstantRange &range,
                             unsigned width);

/// All the values that take no more bits than those of `range`.
ConstantRange roundUpToBits(const ConstantRange &range);

/// Roughly how much a term adds to the time to compile and to the file.
uint64_t estimateGates(const Term &term);

/// Whether a term multiplies or divides secrets.
bool isCostly(const Term &term);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SEMANTICS_H
