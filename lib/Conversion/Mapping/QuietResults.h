//===- QuietResults.h - Words that the next circuit only XORs ---*- C++ -*-===//

#ifndef SCYTALE_LIB_CONVERSION_MAPPING_QUIETRESULTS_H
#define SCYTALE_LIB_CONVERSION_MAPPING_QUIETRESULTS_H

#include "mlir/IR/BuiltinOps.h"

namespace scytale {

/// The XOR of a `Boundary` word and any other is too noisy to be one itself, so
/// a circuit that only XORs, as a sponge does between two permutations, would
/// need bootstraps. This has the circuits before it promise quieter words where
/// they build those afresh anyway. Every circuit must hold a netlist.
mlir::LogicalResult promiseQuietResults(mlir::ModuleOp module);

} // namespace scytale

#endif // SCYTALE_LIB_CONVERSION_MAPPING_QUIETRESULTS_H
