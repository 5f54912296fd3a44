//===- Retyping.h - Lowers vectors and function values ----------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_LOWERING_RETYPING_H
#define SCYTALE_TRANSFORMS_FRONTEND_LOWERING_RETYPING_H

#include "mlir/IR/BuiltinOps.h"

namespace scytale::frontend {

/// The functions that an indirect call may reach: those whose address is taken.
/// A function's number is its position here.
llvm::SmallVector<mlir::FlatSymbolRefAttr>
findReferencedFunctions(mlir::ModuleOp module);

/// Makes each vector a tensor, each function value that function's number, and
/// each indirect call a switch between direct ones. Vector loads and stores are
/// left invalid, for `lowerTransferOp`.
void replaceVectorsAndFunctionValues(mlir::ModuleOp module);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_LOWERING_RETYPING_H
