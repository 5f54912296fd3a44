//===- Liveness.h - The terms that a program's results need -----*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LIVENESS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LIVENESS_H

#include "lib/Transforms/Frontend/Symbolic/Graph.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace scytale::frontend {

/// Looks through control, so that a carried value, a result or an argument that
/// nothing needs is dead along with all that computes it.
class Liveness {
public:
  Liveness(Scope *entry, size_t numTerms);

  bool isLive(const Term *term) const { return live[term->id]; }
  /// The live terms that `scope` computes, operands first.
  ArrayRef<Term *> getTerms(const Scope *scope) const;
  /// Which of the values that `scope` yields are live, in order.
  SmallVector<uint32_t> getYieldSlots(const Scope *scope) const;
  /// The entry, then every function that is called.
  ArrayRef<Scope *> getFunctions() const { return functions.getArrayRef(); }
  /// All live terms, in no order.
  ArrayRef<Term *> getTerms() const { return reached; }

private:
  void mark(Term *term);
  void markYield(Scope *scope, uint32_t slot);
  void visit(Term *term);

  llvm::BitVector live;
  std::vector<Term *> reached;
  llvm::SetVector<Scope *> functions;
  /// The visited loop or calls that run each body.
  llvm::DenseMap<const Scope *, SmallVector<Term *, 1>> owners;
  llvm::DenseMap<const Scope *, std::set<uint32_t>> yieldSlots;
  llvm::DenseMap<const Scope *, std::vector<Term *>> schedule;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LIVENESS_H
