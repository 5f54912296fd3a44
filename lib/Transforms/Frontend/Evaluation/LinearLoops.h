//===- LinearLoops.h - Loops that only add up -------------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_LINEARLOOPS_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_LINEARLOOPS_H

#include "lib/Transforms/Frontend/Evaluation/RolledLoop.h"

namespace scytale::frontend {

/// If all that a traced loop does with secrets is add them,
/// with public weights, to its totals: the state after it, with each total a
/// wide sum. The loop then stays only for its public work.
std::optional<Data> finishAsWideSums(Evaluator &evaluator, mlir::Operation *op,
                                     RolledLoop &loop);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_LINEARLOOPS_H
