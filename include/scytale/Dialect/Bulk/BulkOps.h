//===- BulkOps.h - The bulk dialect -----------------------------*- C++ -*-===//

#ifndef SCYTALE_DIALECT_BULK_BULKOPS_H
#define SCYTALE_DIALECT_BULK_BULKOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace scytale::bulk {

/// The bits of a word, in circuit form or in `cggi`; or 0 for any other type.
unsigned getWordWidth(mlir::Type type);

/// The table of a lookup or a store, as it was before any `bulk.pack`.
mlir::Value getTable(mlir::Operation *access);

/// The most bits of a sum, of an addend and of a weight.
constexpr unsigned kWidestSum = 64;

/// What `--check-noise` has planned for a `bulk.wide_sum` whose addends are all
/// fresh, and for any other. Only the runtime reads them.
constexpr llvm::StringLiteral kFreshPlan = "bulk.fresh_plan";
constexpr llvm::StringLiteral kDigitPlan = "bulk.digit_plan";
/// How the executor is to bound the noise of what a packed op gives. They are
/// the fields of `JoinNoise`.
constexpr llvm::StringLiteral kOwnVariance = "bulk.own_variance";
constexpr llvm::StringLiteral kAddedVariance = "bulk.added_variance";
constexpr llvm::StringLiteral kRefreshAbove = "bulk.refresh_above";
/// On a packed store: it first refreshes any word of its row that is noisier.
constexpr llvm::StringLiteral kRowLimit = "bulk.row_limit";

} // namespace scytale::bulk

#include "scytale/Dialect/Bulk/BulkDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "scytale/Dialect/Bulk/BulkAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "scytale/Dialect/Bulk/BulkTypes.h.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Bulk/BulkOps.h.inc"

#endif // SCYTALE_DIALECT_BULK_BULKOPS_H
