//===- ArgumentLimits.h - How noisy an argument may be ----------*- C++ -*-===//

#ifndef SCYTALE_LIB_ANALYSIS_ARGUMENTLIMITS_H
#define SCYTALE_LIB_ANALYSIS_ARGUMENTLIMITS_H

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Noise/NoiseModel.h"
#include "scytale/Noise/TrackedNoise.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace scytale {

/// Circuits are built for arguments of the class `Argument`, but most have room
/// for more. This finds how much, so that a result which is fed back is
/// refreshed only when it has to be.
class ArgumentLimits {
public:
  explicit ArgumentLimits(const noise::NoiseModel &model) : model(model) {}

  /// Notes that a digit of `width` bits must stay in a class, whichever
  /// arguments it holds. A table stands for each of its digits.
  void require(mlir::Value digit, unsigned width,
               const noise::TrackedNoise &noise, noise::NoiseClass noiseClass);

  /// The log2 variance that each secret argument may have. The words of `fixed`
  /// must stay in the class `Argument`.
  llvm::SmallVector<std::optional<double>>
  solve(mlir::func::FuncOp entry, const WordFlow &flow,
        const llvm::DenseSet<mlir::Value> &fixed);

private:
  void lower(mlir::Value value, double limit);

  const noise::NoiseModel &model;
  /// The most variance of an argument that the value holds.
  llvm::DenseMap<mlir::Value, double> limits;
  /// Most digits have come the same way as their neighbours.
  std::map<std::tuple<double, double, double, unsigned, noise::NoiseClass>,
           double>
      limitsByPath;
};

} // namespace scytale

#endif // SCYTALE_LIB_ANALYSIS_ARGUMENTLIMITS_H
