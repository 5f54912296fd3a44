//===- BoundValue.h - Reads the VALUE of `bind=ARG=VALUE` -------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_BOUNDVALUE_H
#define SCYTALE_TRANSFORMS_FRONTEND_BOUNDVALUE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"

namespace scytale::frontend {

/// Reads a number (decimal, negative or `0x`) or a nested list as a value of
/// `type`. A scalar comes back with rank 0, and a float as its bits. With
/// `isEncoded`, the text has those bits already.
mlir::FailureOr<mlir::DenseElementsAttr>
parseBoundValue(llvm::StringRef text, mlir::Type type, bool isEncoded,
                llvm::function_ref<mlir::InFlightDiagnostic()> complain);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_BOUNDVALUE_H
