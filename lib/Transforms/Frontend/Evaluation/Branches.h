//===- Branches.h - Evaluates branches, secret or public --------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_BRANCHES_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_BRANCHES_H

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

namespace scytale::frontend {

using Side = llvm::function_ref<FailureOr<Data>()>;

/// Runs one side or the other. Under a secret condition both run, and their
/// results and writes are selected. A public one stays a branch if that saves
/// work.
FailureOr<Data> branch(Evaluator &evaluator, mlir::Operation *op,
                       Term *condition, Side ifTrue, Side ifFalse);

/// Runs `side` whatever the condition, but keeps its writes only if that holds.
FailureOr<Data> speculate(Evaluator &evaluator, Term *condition, Side side);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_BRANCHES_H
