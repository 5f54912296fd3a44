//===- Interpreter.h - Runs a program's public control flow -----*- C++ -*-===//
//
// The compiler's one interpreter of partially evaluated programs. It computes
// the clear integers and arrays, and follows the branches, loops and calls that
// they steer. It skips what a public argument steers and what would take too
// long, so its time is bounded.
//
// An analysis is a subclass. It attaches events to the ops that it cares about,
// and may keep a number of its own for each encrypted word.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_INTERPRETER_INTERPRETER_H
#define SCYTALE_INTERPRETER_INTERPRETER_H

#include "scytale/Interpreter/Bytecode.h"

#include <memory>

namespace scytale::bytecode {

class Interpreter {
public:
  /// A step is a few nanoseconds, and a call takes at most about so many.
  static constexpr uint64_t stepBudget = 600'000'000;

  virtual ~Interpreter() = default;

protected:
  /// Sees each op outside circuits and networks once, in order. It must define
  /// the words that a `cggi` or a `bulk` op makes, if its events may read them.
  virtual void addEvents(mlir::Operation *op, Builder &builder) = 0;
  virtual Cell argumentWord(unsigned /*index*/, uint64_t /*position*/) {
    return 0;
  }
  /// A word that comes out of what could not be followed.
  virtual Cell unknownWord() { return 0; }
  /// Events may have been missed since the last one.
  virtual void noteGap() {}
  /// Whether `counts` is all that events change. Rounds that repeat earlier
  /// ones are then counted and not run.
  virtual bool onlyCounts() const { return true; }
  /// Runs a branch, a call, or a loop. A `while` loop has made its first test.
  virtual void visit(const Construct &construct) { follow(construct); }

  /// Translates the entry, for the events and for the listed results.
  void load(mlir::func::FuncOp entry, llvm::ArrayRef<unsigned> results = {});
  /// Runs one call, and returns whether it skipped nothing that matters. Clear
  /// arguments after the `known` ones are unknown.
  bool call(llvm::ArrayRef<llvm::APInt> known = {});
  /// The words of one of the listed results, after a call.
  llvm::ArrayRef<Cell> getResult(unsigned index) const;

  // For an override of `visit`.

  /// Returns false where it would have to skip all or the rest of it.
  bool tryFollow(const Construct &construct);
  /// The same, but then notes the gap and forgets the outputs.
  void follow(const Construct &construct);
  void run(uint32_t block);
  /// Those of an `scf.for`, if its bounds are known and its step is valid.
  std::optional<uint64_t> countRounds(const Construct &loop) const;
  void runRound(const Construct &loop, uint64_t round);
  /// Runs one round that stands for all. Its counter and the known integers
  /// that it carries are `anyInt`, which is `varyingInt` or `unknownInt`.
  void runAnyRound(const Construct &loop, Cell anyInt);
  /// The condition, or the least known of an `scf.for`'s bounds and step.
  Cell getControl(const Construct &construct) const;
  void forget(llvm::ArrayRef<Variable> variables);

  /// Registers share an array until one of them writes it. Null is an array of
  /// unknown integers.
  using Array = std::shared_ptr<std::vector<Cell>>;
  using Contents = std::vector<std::pair<Cell, Array>>;
  Contents save(llvm::ArrayRef<Variable> variables) const;
  void restore(llvm::ArrayRef<Variable> variables, const Contents &contents);

  Code code;
  std::vector<Cell> cells;   ///< By register.
  std::vector<Array> arrays; ///< By register.
  std::vector<uint64_t> counts;
  /// Those of the current call. An event that takes long adds its own.
  uint64_t steps = 0;
  bool isComplete = true;

private:
  /// What a loop carried into an earlier round.
  struct Snapshot;

  Cell compute(const Instruction &instruction);
  Cell extract(const Instruction &instruction);
  void insert(const Instruction &instruction);
  bool followFor(const Construct &loop);
  bool followWhile(const Construct &loop);
  uint64_t skipPeriods(Snapshot &snapshot, const Construct &loop,
                       uint64_t round, uint64_t rounds);
  Cell loseWord();
  void fill(const Variable &variable,
            llvm::function_ref<Cell(uint64_t position)> wordAt);
};

} // namespace scytale::bytecode

#endif // SCYTALE_INTERPRETER_INTERPRETER_H
