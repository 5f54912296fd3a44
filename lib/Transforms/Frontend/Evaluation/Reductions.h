//===- Reductions.h - Turns a loop's total into a tree ----------*- C++ -*-===//
//
// A carried total makes each round wait for the one before, and costs its
// bootstraps in each. So each round starts from the neutral element instead,
// and stores its own part. The parts are combined after the loop.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_REDUCTIONS_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_REDUCTIONS_H

#include "lib/Transforms/Frontend/Symbolic/Arrays.h"

namespace scytale::frontend {

struct Reduction {
  /// The associative op.
  Kind kind;
  /// The slot of the total, which nothing needs any more, and that of the array
  /// of parts.
  uint32_t total, parts;
};

/// Whether a loop has a secret total that nothing reads on the way.
bool hasReduction(const Scope &body);

/// Adds a slot for the parts of each such total, to `body` and to `initial`.
SmallVector<Reduction> splitReductions(Graph &graph, Arithmetic &math,
                                       Arrays &arrays, Scope &body,
                                       SmallVector<Term *> &initial,
                                       uint64_t count);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_REDUCTIONS_H
