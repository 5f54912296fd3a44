//===- Interchange.h - Loops that add to arrays -----------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_INTERCHANGE_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_INTERCHANGE_H

#include "lib/Transforms/Frontend/Evaluation/RolledLoop.h"

namespace scytale::frontend {

/// If all that a traced loop does with secrets is add to the elements of
/// arrays: the state after it, with each element a wide sum. The loops inside
/// must have been fused.
std::optional<Data> finishInterchanged(Evaluator &evaluator,
                                       mlir::Operation *op, RolledLoop &loop);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_INTERCHANGE_H
