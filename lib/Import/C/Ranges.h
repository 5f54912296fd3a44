//===- Ranges.h - What the branches and checks on a path imply --*- C++ -*-===//
//
// The common pipeline's ranges hold for a value wherever it is used. These hold
// at one use, as for `i` in `if (i < 5) a[i]`. LLVM's lazy value analysis is
// similar, but it knows no checks, and forgets inside a loop what held before.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_IMPORT_C_RANGES_H
#define SCYTALE_IMPORT_C_RANGES_H

#include "lib/Import/C/Analyses.h"

namespace scytale::c {

/// Every answer assumes that no earlier check has failed.
class Ranges {
public:
  Ranges(llvm::Function &function, Analyses &analyses);

  /// The values that `value` can have when control reaches the use `at`.
  llvm::ConstantRange getRange(llvm::Value *value, const llvm::Use &at);
  /// Whether a condition is sure to be `outcome` there.
  bool isKnown(llvm::Value *condition, bool outcome, const llvm::Use &at);

private:
  /// Some value compares so with `other`, after a check or else on an edge.
  struct Fact {
    llvm::CmpInst::Predicate predicate;
    llvm::Value *other;
    llvm::Instruction *check;
    llvm::BasicBlockEdge edge;
  };

  void addFacts(llvm::Value *condition, bool outcome, Fact fact);
  llvm::ArrayRef<Fact> getFacts(llvm::Value *value);
  bool holds(const Fact &fact, const llvm::Use &at) const;
  llvm::ConstantRange infer(llvm::Value *value, const llvm::Use &at,
                            unsigned depth);
  llvm::ConstantRange inferPhi(llvm::PHINode *phi,
                               const llvm::ConstantRange &allowed,
                               unsigned depth);

  Analyses &analyses;
  /// Keyed by expression, since clang repeats a computation at each mention.
  llvm::DenseMap<const llvm::SCEV *, llvm::SmallVector<Fact, 2>> facts;
  /// What is left of the work allowed for the current question.
  unsigned budget = 0;
};

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_RANGES_H
