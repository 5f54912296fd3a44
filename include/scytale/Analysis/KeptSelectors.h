//===- KeptSelectors.h - Selectors that outlive a circuit -------*- C++ -*-===//
//
// A rolled loop or a shared function may read one word many times, each time
// through a `cggi.split` of its own. If those splits have `cggi.keep = N`, the
// executor keeps the selectors of the N digits that were last bootstrapped
// through them.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_ANALYSIS_KEPTSELECTORS_H
#define SCYTALE_ANALYSIS_KEPTSELECTORS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/DenseSet.h"

namespace scytale {

using OpSet = llvm::DenseSet<mlir::Operation *>;

/// The splits that may keep selectors. The noise analysis takes two bootstraps
/// for independent, so two that meet must never share selectors. The executor
/// ensures that between one `cggi.join` and the next, and so all that these
/// splits' selectors lead to must lie between two joins.
OpSet findConfinedSplits(mlir::ModuleOp module);

} // namespace scytale

#endif // SCYTALE_ANALYSIS_KEPTSELECTORS_H
