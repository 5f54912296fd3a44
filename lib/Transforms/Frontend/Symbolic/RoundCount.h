//===- RoundCount.h - The trip count of a while loop ------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_ROUNDCOUNT_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_ROUNDCOUNT_H

#include "lib/Transforms/Frontend/Symbolic/Graph.h"

#include <optional>

namespace scytale::frontend {

struct RoundCount {
  uint64_t most;
  /// Whether the loop can never stop sooner.
  bool isExact;
};

/// Runs just the constants of a loop whose first carried value is its
/// condition, until they alone make that false, if they soon do. Gives a count
/// that is not exact only for a secret exit, and only within `bound`.
std::optional<RoundCount> countRounds(Graph &graph, const Scope &body,
                                      ArrayRef<Term *> initial,
                                      std::optional<uint64_t> bound);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_ROUNDCOUNT_H
