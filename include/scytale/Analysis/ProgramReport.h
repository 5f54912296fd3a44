//===- ProgramReport.h - A program's counts and failure rates ---*- C++ -*-===//

#ifndef SCYTALE_ANALYSIS_PROGRAMREPORT_H
#define SCYTALE_ANALYSIS_PROGRAMREPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace scytale {

/// What `scytale info --json` prints for a module in `cggi` form; docs/noise.md
/// lists the keys. It fails, with an error, wherever `--check-noise` would.
mlir::FailureOr<llvm::json::Object> buildProgramReport(mlir::ModuleOp module);

} // namespace scytale

#endif // SCYTALE_ANALYSIS_PROGRAMREPORT_H
