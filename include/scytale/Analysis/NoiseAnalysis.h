//===- NoiseAnalysis.h - The noise of a whole program -----------*- C++ -*-===//

#ifndef SCYTALE_ANALYSIS_NOISEANALYSIS_H
#define SCYTALE_ANALYSIS_NOISEANALYSIS_H

#include "scytale/Analysis/SumPlans.h"
#include "scytale/Noise/Noise.h"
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
  /// Whether a result leaves with the bound that the executor has tracked. The
  /// figures here are then for arguments of the class `Argument`.
  bool isTracked = false;
  /// The bits of a result that leaves as a wide sum, or 0.
  unsigned wideBits = 0;
};

/// How the executor bounds the noise of the word that a `cggi.join` makes, or
/// of those of a packed op.
struct JoinNoise {
  noise::Growth growth;
  /// If the bound passes this, the executor refreshes each digit that holds a
  /// word's digit as data.
  std::optional<double> limit;
  /// How many those are, and their bits.
  uint32_t movedDigits = 0, movedBits = 0;
  /// That any of their refreshes fails, and that the worst does.
  double refreshFailure = 0, worstRefreshFailure = 0;
};

struct ProgramNoise {
  /// The variance is that of the phase which the blind rotation sees.
  llvm::MapVector<mlir::Operation *, Prediction> bootstraps;
  /// The joins whose words can reach a limit or a tracked result, and all
  /// packed lookups and stores.
  llvm::MapVector<mlir::Operation *, JoinNoise> joins;
  /// A packed store first refreshes any word of its row that is noisier.
  double rowLimit = 0;
  /// The log2 failure probability of a bootstrap of the words of a
  /// `bulk.addends`, or of the row of a packed store.
  llvm::DenseMap<mlir::Operation *, double> operandFailures;
  llvm::MapVector<mlir::Operation *, SumPlans> sums;
  /// Null if no function has `scytale.entry`.
  mlir::func::FuncOp entry;
  /// For each of the entry's secret results: that any digit decrypts wrongly,
  /// and the effective variance of the noisiest.
  llvm::SmallVector<std::optional<Prediction>> results;
  /// That of the class `Argument`, which the failure rates assume.
  double argumentLog2Variance = 0;
  /// For each secret argument, the log2 variance up to which the entry takes it
  /// as it is, and still meets the target.
  llvm::SmallVector<std::optional<double>> argumentLimits;
};

/// Analyzes a module in `cggi` form. It emits an error for whatever does not
/// fit the parameter set, or misses its failure target.
mlir::FailureOr<ProgramNoise> analyzeNoise(mlir::ModuleOp module,
                                           const ParameterSet &set,
                                           bool floodsResults = true);

} // namespace scytale

#endif // SCYTALE_ANALYSIS_NOISEANALYSIS_H
