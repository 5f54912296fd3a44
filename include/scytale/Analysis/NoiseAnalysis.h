//===- NoiseAnalysis.h - The noise of a whole program -----------*- C++ -*-===//

#ifndef SCYTALE_ANALYSIS_NOISEANALYSIS_H
#define SCYTALE_ANALYSIS_NOISEANALYSIS_H

#include "scytale/Parameters/ParameterSet.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

#include <optional>

namespace scytale {

struct Prediction {
  double log2Failure;
  double log2Variance;
  /// For a result that has room for it: its variance once the runtime has added
  /// fresh noise. `log2Failure` includes that noise.
  std::optional<double> log2FloodedVariance = std::nullopt;
};

struct ProgramNoise {
  /// The variance is that of the phase which the blind rotation sees.
  llvm::MapVector<mlir::Operation *, Prediction> bootstraps;
  /// Null if no function has `scytale.entry`.
  mlir::func::FuncOp entry;
  /// For each of the entry's secret results: that any digit decrypts wrongly,
  /// and the effective variance of the noisiest.
  llvm::SmallVector<std::optional<Prediction>> results;
  /// The effective variance up to which the entry takes a digit as it is.
  double argumentLog2Variance = 0;
};

/// Analyzes a module in `cggi` form. It emits an error for whatever does not
/// fit the parameter set, or misses its failure target.
mlir::FailureOr<ProgramNoise> analyzeNoise(mlir::ModuleOp module,
                                           const ParameterSet &set,
                                           bool floodsResults = true);

} // namespace scytale

#endif // SCYTALE_ANALYSIS_NOISEANALYSIS_H
