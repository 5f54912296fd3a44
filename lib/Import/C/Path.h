//===- Path.h - One path through a round, as linear constraints -*- C++ -*-===//
//
// Values are read backward, on demand, so a branch that decides nothing of
// interest costs nothing. Wherever the program could go two ways, and wherever
// a sum may or may not wrap, the path takes one. `Choices` then lists all such
// paths. Whatever is not linear becomes a variable with a range. Every check on
// the way is taken to hold.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_IMPORT_C_PATH_H
#define SCYTALE_IMPORT_C_PATH_H

#include "lib/Import/C/Polyhedron.h"
#include "lib/Import/C/Ranges.h"

namespace scytale::c {

/// Whether the program mostly reads a value as signed.
bool isReadAsSigned(const llvm::Value *value);
/// All the values of a type.
Interval getLimits(const llvm::Type *type, bool isSigned);
/// The operands from which a path computes an instruction.
llvm::SmallVector<llvm::Value *> getInputs(llvm::Instruction &instruction);

/// Walks a tree of decisions depth first, by replaying those made so far.
class Choices {
public:
  unsigned choose(unsigned count);
  /// Moves on to the next sequence, if there is one.
  bool advance();

private:
  struct Decision {
    unsigned taken, count;
  };
  llvm::SmallVector<Decision> decisions;
  size_t position = 0;
};

/// What the paths through the loops of one function share.
class PathContext {
public:
  PathContext(llvm::Function &function, Analyses &analyses)
      : analyses(analyses), ranges(function, analyses),
        postDominators(function) {}

  /// Calls `walk` for each path. Returns false if they are too many, or if
  /// `budget` has run out.
  bool forEachPath(llvm::function_ref<void(Polyhedron &, Choices &)> walk);
  /// What is known of a value at the end of a block.
  Interval getRange(llvm::Value *value, llvm::BasicBlock *block, bool isSigned);
  /// Whether a value changes with the variables that `loop` carries.
  bool varies(llvm::Value *value, const llvm::Loop *loop);
  /// How far a header's phi can move in one round.
  Interval getStep(llvm::PHINode *phi);

  Analyses &analyses;
  Ranges ranges;
  llvm::PostDominatorTree postDominators;
  /// In the unit of `Polyhedron::getWork`.
  int64_t budget = 0;

private:
  llvm::DenseMap<std::pair<llvm::Value *, llvm::BasicBlock *>,
                 std::optional<llvm::ConstantRange>>
      knownRanges;
  llvm::DenseMap<const llvm::Loop *, llvm::DenseSet<llvm::Value *>> varying;
  llvm::DenseMap<llvm::PHINode *, Interval> steps;
};

/// The loop has a preheader and one latch, and every cycle in it is a loop.
class Path {
public:
  Path(PathContext &context, llvm::Loop *loop, Polyhedron &facts,
       Choices &choices)
      : context(context), loop(loop), facts(facts), choices(choices) {}

  void bind(llvm::Value *value, const Linear &meaning) {
    values[value] = meaning;
  }
  /// From now on, reads the values before the loop by how they are computed.
  void lookBeforeLoop();
  /// The integer that a value stands for.
  Linear read(llvm::Value *value, bool isSigned);
  /// The path runs through all of `from`, and then goes to `to`, if any.
  void follow(llvm::BasicBlock *from, llvm::BasicBlock *to);

private:
  /// An integer with the same low bits as the value.
  Linear get(llvm::Value *value);
  Linear wrap(const Linear &value, llvm::Type *type, bool isSigned);
  std::optional<Linear> compute(llvm::Instruction &instruction);
  Linear computeBits(llvm::Instruction &instruction);
  std::optional<Linear> computeQuotient(llvm::Instruction &instruction,
                                        llvm::StringRef op);
  Linear computePhi(llvm::PHINode &phi);
  Linear addUnknown(llvm::Value *value, bool isSigned);
  bool isComputed(llvm::Instruction &instruction);

  void enter(llvm::BasicBlock *block);
  llvm::BasicBlock *getPredecessor(llvm::BasicBlock *block);
  void assume(llvm::Value *condition, bool outcome);
  void assume(llvm::CmpInst::Predicate predicate, llvm::Value *lhs,
              llvm::Value *rhs);
  bool decide(llvm::Value *condition);
  unsigned choose(unsigned count) {
    return facts.isEmpty() ? 0 : choices.choose(count);
  }

  PathContext &context;
  llvm::Loop *loop;
  Polyhedron &facts;
  Choices &choices;
  llvm::DenseMap<llvm::Value *, Linear> values;
  llvm::DenseMap<llvm::PointerIntPair<llvm::Value *, 1, bool>, Linear> readings;
  llvm::DenseMap<llvm::Value *, bool> outcomes;
  /// Null where it has not mattered yet.
  llvm::DenseMap<llvm::BasicBlock *, llvm::BasicBlock *> cameFrom;
  /// How many more instructions before the loop may be looked into.
  unsigned numEarlier = 0;
  unsigned depth = 0;
};

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_PATH_H
