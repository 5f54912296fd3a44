//===- PortTypes.h - Checks the encodings of the entry's ports --*- C++ -*-===//

#ifndef SCYTALE_LIB_TRANSFORMS_FRONTEND_PORTTYPES_H
#define SCYTALE_LIB_TRANSFORMS_FRONTEND_PORTTYPES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace scytale::frontend {

/// Gives each float argument and result its `scytale.encoding`, and checks that
/// the encodings, paths and record names fit the ports' types and one another.
mlir::LogicalResult declarePortTypes(mlir::func::FuncOp entry);

} // namespace scytale::frontend

#endif // SCYTALE_LIB_TRANSFORMS_FRONTEND_PORTTYPES_H
