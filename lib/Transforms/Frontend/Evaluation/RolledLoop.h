//===- RolledLoop.h - A loop whose body is evaluated once -------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLEDLOOP_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLEDLOOP_H

#include "lib/Transforms/Frontend/Evaluation/MemRefSlots.h"
#include "lib/Transforms/Frontend/Evaluation/Slots.h"

namespace scytale::frontend {

/// One round of a loop: from the state before it and its number, counted from
/// zero, to the state after it.
using Round = llvm::function_ref<FailureOr<Data>(const Data &, Term *)>;

/// The guess at what a loop does to one value or buffer.
struct Carried {
  Slots slots;
  std::optional<StridedWrites> strided;
  unsigned numWrongStrides = 0;
};

/// A loop is evaluated again for each guess of each loop around it, which takes
/// exponential time in a deep nest. So a costly loop starts from what it found
/// the last time.
struct RollingHints {
  struct Hint {
    SmallVector<Carried, 0> values;
    SmallVector<std::pair<BufferId, Carried>, 0> buffers;
    SmallVector<ConstantRange, 0> ranges;
  };
  llvm::DenseMap<mlir::Operation *, Hint> guesses;
  /// Loops, with their counts, that keep just one round in their body.
  llvm::DenseSet<std::pair<mlir::Operation *, uint64_t>> ungrouped;
  /// What has been spent on trying each loop as a wide sum, in vain.
  struct Waste {
    unsigned tries = 0;
    uint64_t steps = 0;
  };
  llvm::DenseMap<mlir::Operation *, Waste> failedSums;

  static RollingHints &of(Evaluator &evaluator);
  /// The steps from which a loop is costly.
  static constexpr uint64_t kSteps = 100'000;
};

/// A loop with its body evaluated once, on unknown values.
class RolledLoop {
public:
  /// Finds the least that the loop must carry: it starts from the guess that a
  /// round changes nothing, and widens that until it holds. `numRounds` is null
  /// for a while loop, whose state starts with its condition. `hint` is where
  /// to start from instead, if the loop has been traced before.
  static FailureOr<RolledLoop> trace(Evaluator &evaluator, mlir::Operation *op,
                                     const Data &state, Term *numRounds,
                                     Round round,
                                     const RollingHints::Hint *hint = nullptr);
  RollingHints::Hint makeHint() const;

  Scope &getBody() const { return *body; }
  Term *getNumRounds() const { return numRounds; }
  SmallVector<Term *> &getInitialValues() { return initial; }

  /// Has readers compute the elements of the arrays that the loop fills. Fails
  /// if it fills no secret one.
  mlir::LogicalResult fuse();
  /// The slots that `fuse` has found to be filled, and how.
  ArrayRef<std::pair<uint32_t, Fill>> getFills() const { return fills; }
  /// Adds the loop to the graph, and returns the state after it.
  Data finish() { return getState(addToGraph()); }
  /// The same in two steps, between which the results can be changed.
  SmallVector<Term *> addToGraph();
  /// For a loop whose secret results will all be replaced. It ends no circuit.
  SmallVector<Term *> addPublicWorkToGraph();
  Data getState(ArrayRef<Term *> results);

private:
  enum class Verdict : uint8_t { Held, Widened, MovedMemRefs };

  RolledLoop(Evaluator &evaluator, mlir::Operation *op, const Data &state,
             Term *numRounds);
  void restart();
  void addBuffer(BufferId id);
  void follow(const RollingHints::Hint &hint);
  /// The state and the buffers at the start of any round.
  Data parameterize();
  /// Evaluates the body under the current guess.
  FailureOr<Verdict> tryGuess(Round round, bool giveUpDetail);
  /// Returns whether the guess for one value held.
  bool widen(Carried &guess, const Datum &before, const Datum &after,
             bool giveUpDetail);
  SmallVector<Term *> gather(const Data &data) const;
  /// Widens the guessed ranges to hold `values`, which has one for each slot.
  void guessRanges(ArrayRef<Term *> values);
  /// Returns whether the guessed ranges held, and widens them if not.
  bool proveRanges();
  /// The same for a loop of few rounds, by following them one at a time.
  bool followRanges();

  Evaluator *evaluator;
  mlir::Operation *op;
  Term *numRounds;
  Data entered;
  MemRefSlots memrefs;
  /// The packed state, then the contents of each buffer in `buffers`.
  Data start;
  SmallVector<BufferId> buffers;
  SmallVector<Carried, 0> carried;
  /// The guess at each parameter's range.
  SmallVector<ConstantRange, 0> ranges;
  unsigned numWrongRanges = 0;
  /// The rounds after which the guess is known to hold.
  unsigned numFollowedRounds = 0;
  SmallVector<std::pair<uint32_t, Fill>, 0> fills;
  Scope *body = nullptr;
  SmallVector<Term *> initial;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ROLLEDLOOP_H
