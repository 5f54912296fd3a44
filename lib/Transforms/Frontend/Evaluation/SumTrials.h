//===- SumTrials.h - Tries a loop as wide sums ------------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SUMTRIALS_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SUMTRIALS_H

#include "lib/Transforms/Frontend/Evaluation/RolledLoop.h"

namespace scytale::frontend {

/// The state after a loop of `count` rounds, if it gains from wide sums or is
/// needed in a certain form by a loop that may.
std::optional<Data> tryAsWideSums(Evaluator &evaluator, mlir::Operation *op,
                                  Term *count, const Data &state, Round round);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SUMTRIALS_H
