//===- SecretOps.h - The secret dialect -------------------------*- C++ -*-===//

#ifndef SCYTALE_DIALECT_SECRET_SECRETOPS_H
#define SCYTALE_DIALECT_SECRET_SECRETOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "scytale/Dialect/Secret/SecretDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "scytale/Dialect/Secret/SecretTypes.h.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Secret/SecretOps.h.inc"

namespace scytale::secret {

/// Whether `type` is a secret, or a tensor of secrets.
bool isSecret(mlir::Type type);

/// `type` as it is in the clear, with no secret around it or its elements.
mlir::Type getClearType(mlir::Type type);

} // namespace scytale::secret

#endif // SCYTALE_DIALECT_SECRET_SECRETOPS_H
