//===- Grouping.h - Chooses the unroll factor of a loop ---------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_GROUPING_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_GROUPING_H

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

namespace scytale::frontend {

/// Watches what unrolled rounds cost.
class UnrollMeter {
public:
  explicit UnrollMeter(Graph &graph)
      : graph(graph), start(graph.estimate), startSteps(graph.steps) {}

  /// Whether to unroll all `total` rounds, going by the `done` so far.
  bool canAfford(const Budgets &budgets, uint64_t done, uint64_t total) const;
  uint64_t getGates() const { return graph.estimate.gates - start.gates; }
  uint64_t getSteps() const { return graph.steps - startSteps; }
  bool sawControl() const { return graph.estimate.controls != start.controls; }
  bool sawSecrets() const {
    return graph.estimate.secretTerms != start.secretTerms;
  }
  bool readArrays() const {
    return graph.estimate.arrayReads != start.arrayReads;
  }
  bool sawSparseReads() const {
    return graph.estimate.sparseReads != start.sparseReads;
  }
  uint64_t getSecretWrites() const {
    return graph.estimate.secretWrites - start.secretWrites;
  }
  /// Forgets the cost of the rounds, which will not be used.
  void discard() { graph.estimate = start; }

private:
  Graph &graph;
  WorkEstimate start;
  uint64_t startSteps;
};

/// The first `peeled` rounds run before the loop, and the rest `size` at a
/// time.
struct Grouping {
  uint64_t peeled, size;
};

/// The most rounds for the body of a loop that is too long to unroll, going by
/// the `done` that `meter` has watched; or `count`, if it is to unroll after
/// all. `trace` gives a body of one round, or null.
uint64_t findLargestGroup(Evaluator &evaluator, uint64_t count,
                          const UnrollMeter &meter, uint64_t done,
                          llvm::function_ref<const Scope *()> trace);

/// Prefers large groups, and writes out about `most` rounds in all whatever the
/// count, so that the program's size does not depend on it.
Grouping chooseGrouping(uint64_t count, uint64_t most, bool peelsFirst);

/// For a loop with a run-time bound, whose one round `meter` has watched: the
/// rounds in the body of each of the loops that replace it, down to one.
SmallVector<uint32_t> chooseRunTimeGroups(const Evaluator &evaluator,
                                          mlir::Operation *op,
                                          const UnrollMeter &meter,
                                          const Scope &body);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_GROUPING_H
