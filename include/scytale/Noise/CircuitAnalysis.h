//===- CircuitAnalysis.h - Noise and work of a mapped circuit ---*- C++ -*-===//

#ifndef SCYTALE_NOISE_CIRCUITANALYSIS_H
#define SCYTALE_NOISE_CIRCUITANALYSIS_H

#include "scytale/Mapping/Circuit.h"
#include "scytale/Noise/CostModel.h"
#include "scytale/Noise/NoiseModel.h"

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace scytale::noise {

struct CircuitNoise {
  std::vector<Noise> digits; ///< By `DigitId`.
  /// The digits that are too noisy for their bootstrap or for their output's
  /// class, ascending. If there are none, the circuit passes `--check-noise`.
  std::vector<mapping::DigitId> tooNoisy;
};

/// Takes one class for each input, `Noiseless` for a public one, and one for
/// each output.
CircuitNoise analyzeCircuit(const mapping::Circuit &circuit,
                            const NoiseModel &model,
                            llvm::ArrayRef<NoiseClass> inputs,
                            llvm::ArrayRef<NoiseClass> outputs);

/// What one evaluation runs. A CMUX under a public selector is free.
Work countWork(const mapping::Circuit &circuit, const CostModel &costs);

} // namespace scytale::noise

#endif // SCYTALE_NOISE_CIRCUITANALYSIS_H
