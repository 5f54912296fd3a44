//===- Circuits.h - What passes on circuits share ---------------*- C++ -*-===//

#ifndef SCYTALE_CONVERSION_CIRCUITS_H
#define SCYTALE_CONVERSION_CIRCUITS_H

#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/IR/BuiltinOps.h"

namespace scytale {

/// The module's `secret.generic` ops. It is an error if one of them takes or
/// gives anything but scalar integers, or reads a value that is no operand.
mlir::FailureOr<llvm::SmallVector<secret::GenericOp>>
findCircuits(mlir::ModuleOp module);

/// Erases the ops of a circuit's body that its results don't depend on.
void eraseUnusedOps(mlir::Block &body);

} // namespace scytale

#endif // SCYTALE_CONVERSION_CIRCUITS_H
