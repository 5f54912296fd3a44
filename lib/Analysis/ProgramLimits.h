//===- ProgramLimits.h - Preconditions of the noise analysis ----*- C++ -*-===//

#ifndef SCYTALE_LIB_ANALYSIS_PROGRAMLIMITS_H
#define SCYTALE_LIB_ANALYSIS_PROGRAMLIMITS_H

#include "scytale/Noise/Parameters.h"

#include "mlir/IR/BuiltinOps.h"

namespace scytale {

/// Checks that the module holds only `cggi` ops and public work around them,
/// and that its digits and polynomials fit the parameters.
mlir::LogicalResult checkProgramLimits(mlir::ModuleOp module,
                                       const noise::Parameters &parameters);

} // namespace scytale

#endif // SCYTALE_LIB_ANALYSIS_PROGRAMLIMITS_H
