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

#define GET_OP_CLASSES
#include "scytale/Dialect/Scytale/ScytaleOps.h.inc"

namespace scytale::core {

/// Whether `op` is one of the dialect's divisions, remainders and shifts.
inline bool isTotalOp(mlir::Operation *op) {
  return llvm::isa_and_nonnull<ScytaleDialect>(op->getDialect());
}

} // namespace scytale::core

#endif // SCYTALE_DIALECT_SCYTALE_SCYTALEOPS_H
