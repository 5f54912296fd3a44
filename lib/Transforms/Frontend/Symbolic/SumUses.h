//===- SumUses.h - Who reads a wide sum, and its addends --------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SUMUSES_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SUMUSES_H

#include "lib/Transforms/Frontend/Symbolic/Storage.h"

#include "llvm/ADT/DenseSet.h"

namespace scytale::frontend {

/// How the live wide sums read one secret array.
struct AddendUse {
  /// Their terms, in one pass through the array's scope.
  double numTerms = 0;
  /// The positions that they can read.
  Bounds span{INT64_MAX, INT64_MIN};
  /// Whether no two read the same stretch of the array.
  bool readsEachOnce = true;
  /// Whether a circuit would need no bootstraps of its own to add it up.
  bool isShared = false;
};

class SumUses {
public:
  SumUses(const Graph &graph, const Liveness &liveness, const Storage &storage);

  /// The live wide sums.
  ArrayRef<const Term *> getSums() const { return sums; }
  /// Whether a sum goes nowhere but to the entry's results.
  bool isOnlyReturned(const Term *sum) const { return !read.contains(sum); }
  const AddendUse &of(const Term *values) const { return uses.at(values); }

private:
  void findReaders(const Liveness &liveness, const Storage &storage);
  void findAddendUses(const Graph &graph);

  SmallVector<const Term *> sums;
  llvm::DenseSet<const Term *> read;
  llvm::DenseMap<const Term *, AddendUse> uses;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SUMUSES_H
