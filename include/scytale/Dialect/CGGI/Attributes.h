//===- Attributes.h - The attributes of the cggi dialect --------*- C++ -*-===//

#ifndef SCYTALE_DIALECT_CGGI_ATTRIBUTES_H
#define SCYTALE_DIALECT_CGGI_ATTRIBUTES_H

#include "scytale/Parameters/ParameterSet.h"

#include "mlir/IR/BuiltinOps.h"

namespace scytale {

/// What `--check-noise` predicts of a bootstrap, and of the entry's arguments
/// and results.
constexpr llvm::StringLiteral kLog2Failure = "cggi.log2_failure";
constexpr llvm::StringLiteral kLog2Variance = "cggi.log2_variance";
constexpr llvm::StringLiteral kLog2FloodedVariance =
    "cggi.log2_flooded_variance";

/// On a result whose bound is the one that the executor has tracked.
constexpr llvm::StringLiteral kTracked = "cggi.tracked";
/// On a `cggi.join` whose noise the executor tracks: the fields of `JoinNoise`.
constexpr llvm::StringLiteral kOwnVariance = "cggi.own_variance";
constexpr llvm::StringLiteral kAddedVariance = "cggi.added_variance";
constexpr llvm::StringLiteral kRefreshAbove = "cggi.refresh_above";

/// On a `cggi.split`: how many digits the executor keeps the selectors of.
constexpr llvm::StringLiteral kKeep = "cggi.keep";
/// The most that `cggi.keep` may be, which the runtime checks too.
constexpr uint32_t kMostKeptDigits = 49152;

/// The `cggi.keep` of an op, or 0.
uint32_t getKeptDigits(mlir::Operation *op);

/// Stores the fields of the set's file in the attribute `cggi.parameters`.
/// An insecure set, and a tightened target, each add an attribute.
void setParameters(mlir::ModuleOp module, const ParameterSet &set);

bool hasParameters(mlir::ModuleOp module);

/// Reads those attributes and validates them again, or emits an error.
mlir::FailureOr<ParameterSet> getParameters(mlir::ModuleOp module);

} // namespace scytale

#endif // SCYTALE_DIALECT_CGGI_ATTRIBUTES_H
