//===- Rolling.h - Unrolls a loop, or keeps it ------------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLING_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLING_H

#include "lib/Transforms/Frontend/Evaluation/Slots.h"

namespace scytale::frontend {

/// One round of a loop: from the state before it and its number, counted from
/// zero, to the state after it.
using Round = llvm::function_ref<FailureOr<Data>(const Data &, Term *)>;

/// Watches what unrolled rounds cost.
class UnrollMeter {
public:
  explicit UnrollMeter(Graph &graph)
      : graph(graph), start(graph.tally), startSteps(graph.steps) {}

  /// Whether to unroll all `total` rounds, going by the `done` so far.
  bool canAfford(uint64_t done, uint64_t total) const;
  uint64_t getGates() const { return graph.tally.gates - start.gates; }
  bool sawSecrets() const {
    return graph.tally.secretTerms != start.secretTerms;
  }
  bool readArrays() const { return graph.tally.arrayReads != start.arrayReads; }
  /// Forgets the cost of the rounds, which will not be used.
  void discard() { graph.tally = start; }

private:
  Graph &graph;
  Tally start;
  uint64_t startSteps;
};

/// A loop with its body evaluated once, on unknown values.
class RolledLoop {
public:
  /// Finds the least that the loop must carry: it starts from the guess that a
  /// round changes nothing, and widens that until it holds. `numRounds` is null
  /// for a while loop, whose state starts with its condition.
  static FailureOr<RolledLoop> trace(Evaluator &evaluator, mlir::Operation *op,
                                     const Data &state, Term *numRounds,
                                     Round round);

  const Scope &getBody() const { return *body; }
  ArrayRef<Term *> getInitialValues() const { return initial; }

  /// Adds the loop to the graph, and returns the state after it.
  Data finish();

private:
  RolledLoop(Evaluator &evaluator, const Data &state, Term *numRounds);
  /// Evaluates the body, and returns whether the guess held.
  FailureOr<bool> tryGuess(mlir::Operation *op, Round round, bool giveUpDetail);

  Evaluator *evaluator;
  Term *numRounds;
  /// The state, then the contents of each buffer in `buffers`.
  Data start;
  SmallVector<BufferId> buffers;
  SmallVector<Slots> slots;
  Scope *body = nullptr;
  SmallVector<Term *> initial;
};

/// Runs `count` rounds: unrolled if that is affordable, and else as a loop over
/// groups of rounds. With `stopsEarly`, the state starts with a condition, and
/// no round changes anything once that is false.
FailureOr<Data> repeat(Evaluator &evaluator, mlir::Operation *op,
                       uint64_t count, Data state, Round round,
                       bool stopsEarly = false);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLING_H
