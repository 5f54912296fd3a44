//===- BootstrapTrace.h - Which digits one call bootstraps ------*- C++ -*-===//
//
// Predicts how many bootstraps the executor saves by keeping selectors.
// `executor/kept.rs` in the runtime must follow the same rules.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_REPORT_BOOTSTRAPTRACE_H
#define SCYTALE_REPORT_BOOTSTRAPTRACE_H

#include "scytale/Analysis/KeptSelectors.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"

#include <vector>

namespace scytale {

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

#endif // SCYTALE_REPORT_BOOTSTRAPTRACE_H
