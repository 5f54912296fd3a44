//===- StatusEmitter.h - Writes a status out as selects ---------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STATUSEMITTER_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STATUSEMITTER_H

#include "lib/Transforms/Frontend/Symbolic/Graph.h"

#include "mlir/IR/Builders.h"

namespace scytale::frontend {

/// Emits a `First` term. A failure of check `n` gives the value of its position
/// in `secretChecks`, which is sorted, counting from 1.
mlir::Value emitStatus(mlir::OpBuilder &builder, const Term *first,
                       ArrayRef<uint32_t> secretChecks,
                       llvm::function_ref<mlir::Value(const Term *)> getValue);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STATUSEMITTER_H
