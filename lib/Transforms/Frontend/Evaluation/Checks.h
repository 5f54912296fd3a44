//===- Checks.h - Records assertions during evaluation ----------*- C++ -*-===//
//
// A check with a public condition on a public path stops the call at once. Any
// other goes into the status, which is an encrypted result. Both kinds are kept
// in buffers, so that branches and loops carry them as they do any write.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_CHECKS_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_CHECKS_H

#include "lib/Transforms/Frontend/Evaluation/Memory.h"
#include "lib/Transforms/Frontend/Symbolic/Implication.h"

#include "llvm/ADT/ScopeExit.h"

namespace scytale::frontend {

class Checks {
public:
  /// All the checks so far.
  struct State {
    /// Leads to each `Assert` term. Its value means nothing.
    Term *assertions;
    Term *status;
  };

  /// What decides whether the current op runs.
  struct Path {
    /// Those in its function.
    SmallVector<Fact> branches;
    bool hasSecretCaller = false;
  };

  /// With a `statusWidth` of none, nothing is checked.
  Checks(Graph &graph, Arithmetic &math, Arrays &arrays, Memory &memory,
         std::optional<unsigned> statusWidth);

  /// Fails the call here unless `condition` holds.
  void require(Term *condition, Check check);

  /// Says that what follows runs only where `branch` holds.
  [[nodiscard]] auto enterBranch(Fact branch) {
    path.branches.push_back(branch);
    return llvm::make_scope_exit([this] { path.branches.pop_back(); });
  }
  /// Whether a secret decides if the current op runs.
  bool isOnSecretPath() const;

  /// Starts a body that stands for many calls, with no checks so far. Rolling
  /// the memory back brings back the caller's.
  [[nodiscard]] llvm::SaveAndRestore<Path> enterFunction();
  /// Adds those of a call to the checks so far.
  void append(State later);
  State getState();

private:
  Term *read(BufferId id) { return arrays.get(memory[id].contents, 0); }
  void write(BufferId id, Term *term);
  bool isKnownToHold(Term *condition, bool isSecret);

  Graph &graph;
  Arithmetic &math;
  Arrays &arrays;
  Memory &memory;
  bool isEnabled;
  State none;
  BufferId assertions, status;
  Path path;
};

/// A check that fails on every call, or null. `live` must be sorted by number.
const Term *findCertainFailure(const Scope *entry, ArrayRef<Term *> live);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_CHECKS_H
