//===- Failures.cpp - Builds and emits the status of checks ---------------===//

#include "lib/Transforms/Frontend/Symbolic/Failures.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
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

Value frontend::emitStatus(OpBuilder &builder, const Term *first,
                           ArrayRef<uint32_t> secretChecks,
                           function_ref<Value(const Term *)> getValue) {
  auto constant = [&](uint64_t value) -> Value {
    return builder.create<arith::ConstantIntOp>(first->loc, value,
                                                first->width);
  };
  // The status of all that is newer, or null before there is any.
  Value later;
  SmallVector<Term *> statuses = listStatuses(first);
  for (ArrayRef<Term *> rest = statuses; !rest.empty();) {
    const Term *next = rest.consume_front();
    Location loc = next->loc;
    Value fails;
    Value code;
    if (next->kind == Kind::Failure) {
      fails = getValue(next->operands[0]);
      // A run of one check, as in an unrolled loop, needs no order within it.
      while (!rest.empty() && rest.front()->kind == Kind::Failure &&
             rest.front()->slot == next->slot)
        fails = arith::OrIOp::create(
            builder, loc, fails, getValue(rest.consume_front()->operands[0]));
      code = first->width == 1
                 ? fails
                 : constant(llvm::lower_bound(secretChecks, next->slot) -
                            secretChecks.begin() + 1);
    } else {
      code = getValue(next);
    }

    if (first->width == 1) {
      later = later ? arith::OrIOp::create(builder, loc, code, later) : code;
    } else if (!fails && !later) {
      later = code;
    } else {
      if (!fails)
        fails = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne,
                                      code, constant(0));
      later = arith::SelectOp::create(builder, loc, fails, code,
                                      later ? later : constant(0));
    }
  }
  return later;
}
