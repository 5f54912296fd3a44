//===- CGGIOps.h - The cggi dialect -----------------------------*- C++ -*-===//

#ifndef SCYTALE_DIALECT_CGGI_CGGIOPS_H
#define SCYTALE_DIALECT_CGGI_CGGIOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "scytale/Dialect/CGGI/CGGIDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "scytale/Dialect/CGGI/CGGITypes.h.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/CGGI/CGGIOps.h.inc"

namespace scytale::cggi {

/// Constant phases are multiples of 2^-maxScale, so that each fits a byte.
constexpr unsigned maxScale = 8;

/// Creates the plain bootstrap for a one-bit digit, and else the batched one.
mlir::Operation *createBootstrap(mlir::OpBuilder &builder, mlir::Location loc,
                                 mlir::Value digit,
                                 llvm::ArrayRef<int32_t> bits);

/// The bit behind each result of a plain or a batched bootstrap.
llvm::SmallVector<int32_t> getBootstrappedBits(mlir::Operation *bootstrap);

} // namespace scytale::cggi

#endif // SCYTALE_DIALECT_CGGI_CGGIOPS_H
