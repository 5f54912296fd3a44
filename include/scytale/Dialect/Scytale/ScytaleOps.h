//===- ScytaleOps.h - The scytale dialect -----------------------*- C++ -*-===//

#ifndef SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_H
#define SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "scytale/Dialect/Scytale/ScytaleDialect.h.inc"
#include "scytale/Dialect/Scytale/ScytaleEnums.h.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Scytale/ScytaleOps.h.inc"

namespace scytale::core {

/// Whether `op` is one of the dialect's divisions, remainders and shifts.
inline bool isTotalOp(mlir::Operation *op) {
  return llvm::isa<DivUIOp, DivSIOp, RemUIOp, RemSIOp, ShLIOp, ShRUIOp,
                   ShRSIOp>(op);
}

inline bool isFixedPoint(Intrinsic function) {
  return function >= Intrinsic::FixedSqrt && function <= Intrinsic::FixedCos;
}

/// Whether the function is the C library's, which no circuit reproduces.
inline bool isFromLibrary(Intrinsic function) {
  return function >= Intrinsic::Acos;
}

} // namespace scytale::core

#endif // SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_H
