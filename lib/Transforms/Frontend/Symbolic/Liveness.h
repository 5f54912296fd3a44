//===- Liveness.h - Dead code elimination on the term graph -----*- C++ -*-===//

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
  /// What the entry yields is live, and each `Assert` that `assertions` leads
  /// to.
  Liveness(Scope *entry, Term *assertions, size_t numTerms);

  bool isLive(const Term *term) const { return live[term->id]; }
  /// The live terms that `scope` computes, operands first.
  ArrayRef<Term *> getTerms(const Scope *scope) const;
  /// Which of the values that `scope` yields are live, in order.
  SmallVector<uint32_t> getYieldSlots(const Scope *scope) const;
  /// The entry, then every function that is called.
  ArrayRef<Scope *> getFunctions() const { return functions.getArrayRef(); }
  /// All live terms, operands first.
  ArrayRef<Term *> getTerms() const { return reached; }
  /// The numbers of the checks that a live status can name, in order.
  SmallVector<uint32_t> getSecretChecks() const {
    return llvm::to_vector(secretChecks);
  }

private:
  void mark(Term *term);
  void markYield(Scope *scope, uint32_t slot);
  void markAssertions(Term *last);
  void visit(Term *term);

  llvm::BitVector live;
  std::vector<Term *> reached;
  llvm::SetVector<Scope *> functions;
  std::set<uint32_t> secretChecks;
  /// The visited loop or calls that run each body.
  llvm::DenseMap<const Scope *, SmallVector<Term *, 1>> owners;
  llvm::DenseMap<const Scope *, std::set<uint32_t>> yieldSlots;
  llvm::DenseMap<const Scope *, std::vector<Term *>> schedule;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LIVENESS_H
