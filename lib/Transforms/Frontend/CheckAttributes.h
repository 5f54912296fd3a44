//===- CheckAttributes.h - Refuses misspelt marks ---------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_CHECKATTRIBUTES_H
#define SCYTALE_TRANSFORMS_FRONTEND_CHECKATTRIBUTES_H

#include "mlir/IR/Operation.h"

namespace scytale::frontend {

/// Attributes of other dialects are ignored, so one of ours that is misspelt or
/// misplaced would be too, and might leave a secret public. This refuses those
/// on `op`, and on its arguments and results if it is a function.
mlir::LogicalResult checkAttributes(mlir::Operation *op);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_CHECKATTRIBUTES_H
