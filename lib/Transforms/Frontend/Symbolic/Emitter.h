//===- Emitter.h - Writes the live terms out as IR --------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_EMITTER_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_EMITTER_H

#include "lib/Transforms/Frontend/Symbolic/Liveness.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace scytale::frontend {

/// Adds the live functions to `module`, and returns the entry. A result of the
/// entry is secret if it must be, or if `secretResults` says so.
mlir::func::FuncOp emitProgram(const Graph &graph, const Liveness &liveness,
                               mlir::ModuleOp module, mlir::Location loc,
                               ArrayRef<bool> secretResults);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_EMITTER_H
