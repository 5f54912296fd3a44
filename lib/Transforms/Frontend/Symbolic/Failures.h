//===- Failures.h - Builds and emits the status of checks -------*- C++ -*-===//
//
// A status is 0, or says which check failed first. It is kept as a list of
// `First` terms, and becomes selects only when it is emitted, from the last
// check back to the first. No check then has to ask whether an earlier one has
// failed, which would take a bootstrap each time.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FAILURES_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FAILURES_H

#include "lib/Transforms/Frontend/Symbolic/Arithmetic.h"

#include "mlir/IR/Builders.h"

namespace scytale::frontend {

/// `status` if that is not 0, and else the status `next`.
Term *appendStatus(Graph &graph, Term *status, Term *next);

/// `status`, and then the check numbered `check`, which fails if `fails` is 1.
Term *appendFailure(Graph &graph, Term *status, Term *fails, uint32_t check);

/// The select of two statuses as one list, or null if they do not grow from the
/// same one.
Term *selectStatus(Graph &graph, Arithmetic &math, Term *condition,
                   Term *ifTrue, Term *ifFalse);

/// What a `First` term takes the first of, back to the start of its scope and
/// newest first: `Failure` terms, and other statuses.
SmallVector<Term *> listStatuses(const Term *first);

/// Emits a `First` term. A failure of check `n` gives the value of its position
/// in `secretChecks`, which is sorted, counting from 1.
mlir::Value emitStatus(mlir::OpBuilder &builder, const Term *first,
                       ArrayRef<uint32_t> secretChecks,
                       llvm::function_ref<mlir::Value(const Term *)> getValue);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FAILURES_H
