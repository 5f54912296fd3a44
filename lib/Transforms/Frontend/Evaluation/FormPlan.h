//===- FormPlan.h - Where to use packed digits and wide sums ----*- C++ -*-===//
//
// Whether a form pays depends on who else reads its operands, and who reads its
// result. So an evaluation uses each wherever it may pay, and the next leaves
// out those that did not.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_FORMPLAN_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_FORMPLAN_H

#include "lib/Transforms/Frontend/Symbolic/Liveness.h"
#include "lib/Transforms/Frontend/Symbolic/WideSums.h"

namespace scytale {
class ParameterSet;
} // namespace scytale

namespace scytale::frontend {

struct FormPlan {
  Packing packing;
  /// Null, if no sum is to be wide.
  SumLimit sumLimit;
  /// The source ops whose sums are to stay in circuits.
  llvm::DenseSet<mlir::Operation *> narrowSums;

  /// These return whether `program` has any such.
  bool dropCostlyStores(const Graph &graph, const Liveness &program);
  bool dropCostlySums(const Graph &graph, const Liveness &program);
};

/// The accesses that the noise allows under these parameters.
Packing makePacking(const ParameterSet &set);

/// The sums that have a plan under these parameters.
SumLimit makeSumLimit(const ParameterSet &set);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_FORMPLAN_H
