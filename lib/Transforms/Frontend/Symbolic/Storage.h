//===- Storage.h - Narrows stored values to the bits that vary --*- C++ -*-===//
//
// A secret that passes through an array, a loop, a branch or a call is stored
// as digits, each of which takes memory and a bootstrap to read. So only the
// bits that can vary are stored.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STORAGE_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STORAGE_H

#include "lib/Transforms/Frontend/Symbolic/BitField.h"
#include "lib/Transforms/Frontend/Symbolic/Liveness.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace scytale::frontend {

class Storage {
public:
  explicit Storage(const Liveness &liveness);

  /// How an array keeps its elements, or a parameter or a result its value.
  BitField get(const Term *term) const;
  /// How `scope` yields a live value.
  BitField getYield(const Scope *scope, uint32_t slot) const;
  /// The same term for all that are stored alike.
  const Term *getWeb(const Term *term) const {
    return webs.getLeaderValue(term);
  }

  /// The bits of a scalar that can vary.
  BitField getVarying(const Term *term) const {
    return BitField::inDigits(term->range, countZeros(term));
  }

private:
  /// Values that are stored alike, since control or an array passes one on as
  /// another.
  using Web = llvm::EquivalenceClasses<const Term *>;

  void connect(const Term *term);
  void findZeros(ArrayRef<Term *> terms);
  unsigned inferZeros(const Term *term) const;
  unsigned countZeros(const Term *term) const;
  BitField fit(const Term *leader) const;

  const Scope *entry;
  Web webs;
  /// What flows into each parameter and result.
  llvm::DenseMap<const Term *, SmallVector<const Term *, 2>> sources;
  /// One result for each slot that a body yields.
  llvm::DenseMap<std::pair<const Scope *, uint32_t>, const Term *> results;
  llvm::DenseMap<const Term *, unsigned> zeros;
  /// The arrays of wide sums, whose low bits stay even if they are zero.
  llvm::DenseSet<const Term *> unshifted;
  llvm::DenseMap<const Term *, BitField> fields;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STORAGE_H
