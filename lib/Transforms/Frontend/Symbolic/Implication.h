//===- Implication.h - Proves a condition from value ranges -----*- C++ -*-===//
//
// A term's own range holds everywhere. Under a branch or after a check, the
// condition narrows it: where `i < 4` holds, a check of `i < 5` can be dropped.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_IMPLICATION_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_IMPLICATION_H

#include "lib/Transforms/Frontend/Symbolic/Graph.h"

namespace scytale::frontend {

/// That `term` has `value`.
struct Fact {
  Term *term;
  uint64_t value;
};

/// Whether ranges show that `claim` holds wherever all of `facts` do.
bool implies(ArrayRef<Fact> facts, Fact claim);

/// The range of a select, with each side narrowed by the condition that picks
/// it: `x < 0 ? 0 : x` is never negative.
ConstantRange inferSelectRange(const Term *select);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_IMPLICATION_H
