//===- NoiseClasses.h - The noise contract between circuits -----*- C++ -*-===//

#ifndef SCYTALE_ANALYSIS_NOISECLASSES_H
#define SCYTALE_ANALYSIS_NOISECLASSES_H

#include "scytale/Noise/Noise.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/DenseSet.h"

namespace scytale {

/// Has the circuit that makes `word` keep it as quiet as an `Argument`. The
/// op's `scytale.quiet` attribute lists such results, and the noise check holds
/// it to them.
void promiseQuiet(mlir::OpResult word);
bool isPromisedQuiet(mlir::Value word);

/// What each circuit may assume of the words it reads, and must ensure of those
/// it makes. The mapper asks this of a `secret.generic`, and the noise check
/// asks it of `cggi.split` and `cggi.join`, so the two agree.
class NoiseClasses {
public:
  explicit NoiseClasses(mlir::ModuleOp module);

  /// The widest class among the words that can reach this one: `Boundary` or
  /// `Quiet` for a circuit's, `Argument` for the entry's, else `Noiseless`.
  noise::NoiseClass ofOperand(mlir::Value word) const;
  /// `Quiet` if the word is promised quiet, else `Boundary` if a circuit can
  /// read it, else `Result`.
  noise::NoiseClass ofResult(mlir::Value word) const;

private:
  llvm::DenseSet<mlir::Value> fromArgument, fromQuiet, fromCircuit, toCircuit;
};

} // namespace scytale

#endif // SCYTALE_ANALYSIS_NOISECLASSES_H
