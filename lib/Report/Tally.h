//===- Tally.h - What a piece of a program runs -----------------*- C++ -*-===//

#ifndef SCYTALE_LIB_REPORT_TALLY_H
#define SCYTALE_LIB_REPORT_TALLY_H

#include "scytale/Cost/CostModel.h"

#include "mlir/IR/Location.h"
#include "llvm/ADT/MapVector.h"

namespace scytale {

/// One round of a loop whose rounds cannot be counted when compiling.
struct RunTimeRound {
  Work work;
  uint64_t depth = 0;
  double failure = 0;
};

struct Tally {
  Work work;
  llvm::MapVector<mlir::Location, Work> workByLocation;
  /// The sum of the bootstraps' failure probabilities.
  double failure = 0;
  /// These are in none of the above.
  llvm::MapVector<mlir::Operation *, RunTimeRound> runTimeLoops;
  /// The greatest failure probability of a bootstrap, in those loops too.
  double worstFailure = 0;
  /// Whether every run does just this work, whatever its public arguments.
  bool isExact = true;
  /// Whether a `Varying` value steers any of it.
  bool varies = false;

  void record(mlir::Location location, const Work &more);
  /// Takes back bootstraps that were recorded.
  void deduct(mlir::Location location, const Work &less);
  void recordFailure(double probability);
  void recordRunTimeLoop(mlir::Operation *loop, const RunTimeRound &round);
  void add(const Tally &part, uint64_t times = 1);
  /// Adds each count at its worse, and the lines of the slower alternative.
  void addEither(const Tally &lhs, const Tally &rhs, const CostModel &costs);
  /// Adds what `part` says besides its counts.
  void addRemarks(const Tally &part);
};

} // namespace scytale

#endif // SCYTALE_LIB_REPORT_TALLY_H
