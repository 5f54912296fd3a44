//===- ProgramReport.h - A program's counts and failure rates ---*- C++ -*-===//

#ifndef SCYTALE_REPORT_PROGRAMREPORT_H
#define SCYTALE_REPORT_PROGRAMREPORT_H

#include "scytale/Analysis/NoiseAnalysis.h"
#include "scytale/Cost/CostModel.h"
#include "scytale/Parameters/ParameterSet.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

#include <vector>

namespace scytale {

/// What one call of a program runs, and how often it fails.
struct ProgramReport {
  struct Line {
    /// Owned by the module's context. It is empty if the line is unknown.
    llvm::StringRef file;
    unsigned number = 0;
    Work work;
  };

  /// One pass through the body of a loop whose bounds are run-time values.
  struct LoopBody {
    Line line;
    uint64_t depth = 0;
    double log2Failure = 0;
    /// How many of the source's rounds the body runs.
    uint64_t rounds = 1;
  };

  struct RunTimeLoop {
    LoopBody round;
    /// The bodies that run several rounds at once, while enough are left.
    std::vector<LoopBody> groups;
  };

  ParameterSet parameters;
  /// These leave out the run-time loops.
  Work work;
  uint64_t depth = 0;
  /// Whether every call runs just this work.
  bool isExact = true;
  uint32_t keptDigits = 0;
  /// The costliest first.
  std::vector<Line> lines;
  std::vector<RunTimeLoop> runTimeLoops;

  /// Of a whole call, with each run-time loop's bodies counted once.
  double log2Failure = 0;
  double log2WorstBootstrap = 0;
  double argumentLog2Variance = 0;
  /// Nothing for a public result.
  llvm::SmallVector<std::optional<Prediction>> results;
};

/// Takes a module in `cggi` form. It fails, with an error, wherever
/// `--check-noise` would.
mlir::FailureOr<ProgramReport> buildProgramReport(mlir::ModuleOp module);

/// What `scytale info --json` prints. The manual's page on noise lists the
/// keys.
llvm::json::Value toJSON(const ProgramReport &report);

} // namespace scytale

#endif // SCYTALE_REPORT_PROGRAMREPORT_H
