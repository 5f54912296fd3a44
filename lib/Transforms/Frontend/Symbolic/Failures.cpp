//===- Failures.cpp - The status of secret checks, as terms ---------------===//

#include "lib/Transforms/Frontend/Symbolic/Failures.h"

using namespace scytale;
using namespace scytale::frontend;

Term *frontend::appendStatus(Graph &graph, Term *status, Term *next) {
  if (next->isZero())
    return status;
  return graph.get(Kind::First, {status, next}, status->width);
}

Term *frontend::appendFailure(Graph &graph, Term *status, Term *fails,
                              uint32_t check) {
  if (fails->isZero())
    return status;
  return appendStatus(graph, status,
                      graph.get(Kind::Failure, fails, status->width, 0, check));
}

Term *frontend::selectStatus(Graph &graph, Arithmetic &math, Term *condition,
                             Term *ifTrue, Term *ifFalse) {
  // What each side has added, newest first, and whether it is the true side.
  SmallVector<std::pair<Term *, bool>> added;
  while (ifTrue != ifFalse) {
    bool side = ifTrue->id > ifFalse->id;
    Term *&newer = side ? ifTrue : ifFalse;
    if (newer->kind != Kind::First)
      return nullptr;
    added.emplace_back(newer->operands[1], side);
    newer = newer->operands[0];
  }
  Term *status = ifTrue;
  for (auto [next, side] : llvm::reverse(added)) {
    Term *taken = side ? condition : math.invert(condition);
    status =
        next->kind == Kind::Failure
            ? appendFailure(graph, status, math.both(taken, next->operands[0]),
                            next->slot)
            : appendStatus(
                  graph, status,
                  math.select(taken, next, math.constantLike(next, 0)));
  }
  return status;
}

SmallVector<Term *> frontend::listStatuses(const Term *first) {
  SmallVector<Term *> statuses{first->operands[1]};
  Term *earlier = first->operands[0];
  for (; earlier->kind == Kind::First &&
         earlier->scope->resolve() == first->scope->resolve();
       earlier = earlier->operands[0])
    statuses.push_back(earlier->operands[1]);
  if (!earlier->isZero())
    statuses.push_back(earlier);
  return statuses;
}
