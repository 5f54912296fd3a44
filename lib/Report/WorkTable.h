//===- WorkTable.h - What one run of each op takes --------------*- C++ -*-===//

#ifndef SCYTALE_LIB_REPORT_WORKTABLE_H
#define SCYTALE_LIB_REPORT_WORKTABLE_H

#include "Tally.h"

#include "scytale/Analysis/KeptSelectors.h"
#include "scytale/Analysis/NoiseAnalysis.h"

namespace scytale {

/// The bootstraps that meet an argument's very digit, and so expand it if it
/// was sent as fresh bits. `always` also has the lookups and the addends that
/// read nothing but an argument's words.
struct FreshBootstraps {
  OpSet always, sometimes;

  static FreshBootstraps find(const ProgramNoise &program);
};

/// The ops that take time. Each counts at its worst, and so a join with a limit
/// as if it refreshed.
class WorkTable {
public:
  /// The bootstraps in `fresh` count as expansions.
  WorkTable(const ProgramNoise &program, const noise::Parameters &parameters,
            const OpSet &fresh);

  const OpWork *find(mlir::Operation *op) const;

private:
  llvm::DenseMap<mlir::Operation *, OpWork> ops;
};

/// One run of an op of the `bulk` dialect. `fresh` has the lookups and the
/// addends whose words are fresh.
OpWork countBulkOp(mlir::Operation *op, const ProgramNoise &program,
                   const noise::Parameters &parameters, const OpSet &fresh);

/// The work of a bootstrap whose digit is fresh.
Work expansionWork(mlir::Operation *bootstrap);

} // namespace scytale

#endif // SCYTALE_LIB_REPORT_WORKTABLE_H
