//===- KeptSelectors.h - Selectors that outlive a circuit -------*- C++ -*-===//
//
// A rolled loop or a shared function may read one word many times, each time
// through a `cggi.split` of its own. If those splits have `cggi.keep = N`, the
// executor keeps the selectors of the N digits that were last bootstrapped
// through them. This file predicts what that saves; `executor/kept.rs` in the
// runtime must follow the same rules.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_ANALYSIS_KEPTSELECTORS_H
#define SCYTALE_ANALYSIS_KEPTSELECTORS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

#include <vector>

namespace scytale {

constexpr llvm::StringLiteral kKeep = "cggi.keep";
/// The most that `cggi.keep` may be, which the runtime checks too.
constexpr uint32_t kMostKeptDigits = 4096;

/// The `cggi.keep` of an op, or 0.
uint32_t getKeptDigits(mlir::Operation *op);

using OpSet = llvm::DenseSet<mlir::Operation *>;

/// The splits that may keep selectors. The noise analysis takes two bootstraps
/// for independent, so two that meet must never share selectors. The executor
/// ensures that between one `cggi.join` and the next, and so all that these
/// splits' selectors lead to must lie between two joins.
OpSet findConfinedSplits(mlir::ModuleOp module);

/// The bootstraps of some splits' digits, in the order of one call.
struct BootstrapTrace {
  struct Request {
    mlir::Operation *bootstrap;
    /// Numbers the distinct digits from 0.
    uint32_t digit;
    /// Changes at each join.
    uint32_t circuit;
    uint8_t bitMask;
    /// Whether bootstraps that the trace lacks may come just before.
    bool followsGap;
  };

  std::vector<Request> requests;
  uint32_t numDigits = 0;
  /// False if it depends on public arguments, or was too long to follow.
  bool isComplete = true;
};

BootstrapTrace traceBootstraps(mlir::func::FuncOp entry, const OpSet &splits);

struct Savings {
  uint64_t total = 0;
  /// How often each bootstrap finds its selectors kept, and so does not run.
  llvm::MapVector<mlir::Operation *, uint64_t> byBootstrap;
  /// The bootstraps that make or find those selectors.
  OpSet involved;
};

/// What is sure to be saved by keeping `capacity` digits.
Savings countSavings(const BootstrapTrace &trace, uint32_t capacity);

} // namespace scytale

#endif // SCYTALE_ANALYSIS_KEPTSELECTORS_H
