//===- Rolling.h - Unrolls a loop, or keeps it ------------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLING_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLING_H

#include "lib/Transforms/Frontend/Evaluation/Grouping.h"
#include "lib/Transforms/Frontend/Evaluation/RolledLoop.h"

namespace scytale::frontend {

/// Runs `count` rounds: unrolled if that is affordable, and else as a loop over
/// groups of rounds. With `stopsEarly`, the state starts with a condition, and
/// no round changes anything once that is false.
FailureOr<Data> repeat(Evaluator &evaluator, mlir::Operation *op,
                       uint64_t count, Data state, Round round,
                       bool stopsEarly = false);

/// Runs a nest of loops that the source does not have. The last of `counts` is
/// the outermost's, and `round` takes the number of each.
FailureOr<Data> repeatNest(
    Evaluator &evaluator, ArrayRef<int64_t> counts, const Data &state,
    llvm::function_ref<FailureOr<Data>(const Data &, ArrayRef<Term *>)> round);

/// Runs a public number of rounds, in groups as large as that number allows.
FailureOr<Data> repeatAtRunTime(Evaluator &evaluator, mlir::Operation *op,
                                Term *count, Data state, Round round);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLING_H
