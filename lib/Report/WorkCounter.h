//===- WorkCounter.h - Counts what one call of a program runs ---*- C++ -*-===//

#ifndef SCYTALE_LIB_REPORT_WORKCOUNTER_H
#define SCYTALE_LIB_REPORT_WORKCOUNTER_H

#include "Tally.h"

#include "scytale/Analysis/NoiseAnalysis.h"

namespace scytale {

struct ProgramWork {
  Tally tally;
  /// Blind rotations on the longest path to a result.
  uint64_t depth = 0;
  /// The most digits whose selectors the executor keeps for later circuits.
  uint32_t keptDigits = 0;
};

/// Counts one call of the program's entry. Recursion is an error.
mlir::FailureOr<ProgramWork> countProgram(const ProgramNoise &program,
                                          const CostModel &costs);

} // namespace scytale

#endif // SCYTALE_LIB_REPORT_WORKCOUNTER_H
