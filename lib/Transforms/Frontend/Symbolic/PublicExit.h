//===- PublicExit.h - A public bound on a secret loop exit ------*- C++ -*-===//
//
// A search such as `i < n && words[i] != key` needs no `max_iter` when `n` is
// public: it can run for as long as `i < n`.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_PUBLICEXIT_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_PUBLICEXIT_H

#include "lib/Transforms/Frontend/Symbolic/Arithmetic.h"

namespace scytale::frontend {

/// A public bit that is true whenever `condition` is.
Term *mayHold(Graph &graph, Arithmetic &math, Term *condition);

/// Whether the condition that a while loop's `body` yields first changes with
/// counters alone, so that the loop can be trusted to end.
bool endsByCounting(const Scope &body);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_PUBLICEXIT_H
