//===- Parameters.h - A module's parameter set ------------------*- C++ -*-===//

#ifndef SCYTALE_ANALYSIS_PARAMETERS_H
#define SCYTALE_ANALYSIS_PARAMETERS_H

#include "scytale/Noise/ParameterSet.h"

#include "mlir/IR/BuiltinOps.h"

namespace scytale {

/// Stores the fields of the set's file in the attribute `cggi.parameters`.
/// An insecure set, and a tightened target, each add an attribute.
void setParameters(mlir::ModuleOp module, const noise::ParameterSet &set);

/// Reads those attributes and validates them again, or emits an error.
mlir::FailureOr<noise::ParameterSet> getParameters(mlir::ModuleOp module);

} // namespace scytale

#endif // SCYTALE_ANALYSIS_PARAMETERS_H
