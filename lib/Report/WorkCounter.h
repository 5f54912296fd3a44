//===- WorkCounter.h - Counts what one call of a program runs ---*- C++ -*-===//

#ifndef SCYTALE_LIB_REPORT_WORKCOUNTER_H
#define SCYTALE_LIB_REPORT_WORKCOUNTER_H

#include "WorkTable.h"

namespace scytale {

struct ProgramWork {
  Tally tally;
  /// Blind rotations on the longest path to a result, apart from refreshes.
  uint64_t depth = 0;
};

/// Counts one call of the entry, with each op as the table has it. Recursion is
/// an error.
mlir::FailureOr<ProgramWork> countProgram(mlir::func::FuncOp entry,
                                          const WorkTable &table,
                                          const CostModel &costs);

/// The same by following every round, if no public argument steers the call and
/// it is short enough.
std::optional<Tally> countBlocks(mlir::func::FuncOp entry,
                                 const WorkTable &table);

} // namespace scytale

#endif // SCYTALE_LIB_REPORT_WORKCOUNTER_H
