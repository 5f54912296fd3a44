//===- ImportC.h - From clang's output to source MLIR -----------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_IMPORTC_H
#define SCYTALE_IMPORT_IMPORTC_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace scytale {

/// Reads the unoptimized LLVM IR of a C program's files, one after another,
/// with their debug information and the caller that
/// `python/scytale/frontends/c` writes. Gives one function of `arith`,
/// `memref`, `scf` and `cf` ops, or reports why not.
mlir::OwningOpRef<mlir::ModuleOp> importC(llvm::SourceMgr &sources,
                                          mlir::MLIRContext *context);

void registerImportCDialects(mlir::DialectRegistry &registry);

} // namespace scytale

#endif // SCYTALE_IMPORT_IMPORTC_H
