//===- ToStandard.h - From the LLVM dialect to source MLIR ------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_TOSTANDARD_H
#define SCYTALE_IMPORT_C_TOSTANDARD_H

#include "lib/Import/C/Program.h"

#include "mlir/IR/BuiltinOps.h"

namespace scytale::c {

mlir::Location toLocation(mlir::MLIRContext *context, const Place &place);

/// Makes the entry from the imported function, whose blocks it takes.
mlir::FailureOr<mlir::OwningOpRef<mlir::ModuleOp>>
convertToStandard(mlir::Region &body, const Program &program);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_TOSTANDARD_H
