//===- Traces.h - Work that the executor turns out to skip ------*- C++ -*-===//

#ifndef SCYTALE_LIB_REPORT_TRACES_H
#define SCYTALE_LIB_REPORT_TRACES_H

#include "scytale/Analysis/NoiseAnalysis.h"
#include "scytale/Report/ProgramReport.h"

namespace scytale {

struct RefreshTrace {
  /// How often each join with a limit is sure to stay within it, in a call on
  /// arguments that are straight from encryption.
  llvm::MapVector<mlir::Operation *, uint64_t> spared;
  /// False if it depends on public arguments, or was too long to follow.
  bool isComplete = true;
  /// Its work is what such a call takes more than that one.
  ProgramReport::SteadyState steadyState;
};

RefreshTrace traceRefreshes(const ProgramNoise &program,
                            const noise::NoiseModel &model);

struct ProductTrace {
  /// The products of each network that one call is sure to skip.
  llvm::MapVector<mlir::Operation *, uint64_t> skipped;
  /// False if it depends on public arguments, or was too long to follow.
  bool isComplete = true;
};

/// Whether a network's node is an external product, unless it is skipped.
bool isProduct(mlir::Operation &node);

ProductTrace traceProducts(mlir::func::FuncOp entry, unsigned polynomialSize);

} // namespace scytale

#endif // SCYTALE_LIB_REPORT_TRACES_H
