//===- BoundValue.h - Reads the VALUE of `bind=ARG=VALUE` -------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_BOUNDVALUE_H
#define SCYTALE_TRANSFORMS_FRONTEND_BOUNDVALUE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"

namespace scytale::frontend {

/// Reads an integer (decimal, negative or `0x`) or a nested list as a value of
/// `type`. A scalar comes back with rank 0.
mlir::FailureOr<mlir::DenseElementsAttr>
parseBoundValue(llvm::StringRef text, mlir::Type type,
                llvm::function_ref<mlir::InFlightDiagnostic()> complain);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_BOUNDVALUE_H
