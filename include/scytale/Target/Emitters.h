//===- Emitters.h - What scytale-translate writes ---------------*- C++ -*-===//
//
// Both take a module of `cggi` ops that has passed `--check-noise`.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TARGET_EMITTERS_H
#define SCYTALE_TARGET_EMITTERS_H

#include "mlir/IR/BuiltinOps.h"

namespace scytale {

/// Writes a program file, as docs/reference/program-file.md lays it out.
mlir::LogicalResult emitProgram(mlir::ModuleOp module, llvm::raw_ostream &out);

/// Writes the `src/lib.rs` of a crate that depends on `scytale-runtime`.
mlir::LogicalResult emitTfheRust(mlir::ModuleOp module, llvm::raw_ostream &out);

} // namespace scytale

#endif // SCYTALE_TARGET_EMITTERS_H
