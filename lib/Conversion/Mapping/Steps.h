//===- Steps.h - What the mapping passes do to the IR -----------*- C++ -*-===//

#ifndef SCYTALE_LIB_CONVERSION_MAPPING_STEPS_H
#define SCYTALE_LIB_CONVERSION_MAPPING_STEPS_H

#include "scytale/Conversion/SourceTable.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Mapping/Amounts.h"
#include "scytale/Mapping/Circuit.h"
#include "scytale/Mapping/LutNetwork.h"
#include "scytale/Parameters/ParameterSet.h"

#include "mlir/IR/BuiltinOps.h"

namespace scytale {

/// With one-bit digits, the XOR of a `Boundary` word and any other is too noisy
/// to be one itself. So a circuit that only XORs, as a sponge does between two
/// permutations, would need bootstraps. This has the circuits before it promise
/// quieter words where they build those afresh anyway. Each must hold a
/// netlist.
mlir::LogicalResult
promiseQuietResults(mlir::ModuleOp module,
                    llvm::ArrayRef<secret::GenericOp> circuits);

/// Computes the amounts before `circuit`, and appends them to its operands.
void writeAmounts(const mapping::Amounts &amounts, secret::GenericOp circuit);

/// Replaces the body of `circuit` by `lut` ops.
void writeLutOps(const mapping::LutNetwork &network, const SourceTable &sources,
                 secret::GenericOp circuit);

/// Replaces `circuit`, whose secret operands are words by now, by `cggi` ops.
void writeCGGIOps(const mapping::Circuit &lowered, const SourceTable &sources,
                  secret::GenericOp circuit);

/// Once a module's secrets are words: bootstraps the indices of its tables,
/// and marks the wide sums that are only returned.
void lowerBulkOps(mlir::ModuleOp module, const ParameterSet &set);

} // namespace scytale

#endif // SCYTALE_LIB_CONVERSION_MAPPING_STEPS_H
