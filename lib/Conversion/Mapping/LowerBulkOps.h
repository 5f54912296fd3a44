//===- LowerBulkOps.h - Lookups and wide sums in cggi form ------*- C++ -*-===//

#ifndef SCYTALE_CONVERSION_MAPPING_LOWERBULKOPS_H
#define SCYTALE_CONVERSION_MAPPING_LOWERBULKOPS_H

#include "mlir/IR/BuiltinOps.h"

namespace scytale {

/// Once a module's secrets are words: bootstraps the indices of its tables,
/// and marks the wide sums that are only returned.
mlir::LogicalResult lowerBulkOps(mlir::ModuleOp module);

} // namespace scytale

#endif // SCYTALE_CONVERSION_MAPPING_LOWERBULKOPS_H
