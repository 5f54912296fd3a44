//===- CombOps.h - The comb dialect -----------------------------*- C++ -*-===//

#ifndef SCYTALE_DIALECT_COMB_COMBOPS_H
#define SCYTALE_DIALECT_COMB_COMBOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "scytale/Dialect/Comb/CombDialect.h.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Comb/CombOps.h.inc"

#endif // SCYTALE_DIALECT_COMB_COMBOPS_H
