//===- BulkWork.h - What lookups and wide sums take -------------*- C++ -*-===//

#ifndef SCYTALE_REPORT_BULKWORK_H
#define SCYTALE_REPORT_BULKWORK_H

#include "Tally.h"

#include "scytale/Analysis/KeptSelectors.h"
#include "scytale/Analysis/NoiseAnalysis.h"

namespace scytale {

/// One run of an op of the `bulk` dialect. `fresh` has the lookups and the
/// addends whose words are fresh.
OpWork countBulkOp(mlir::Operation *op, const ProgramNoise &program,
                   const noise::Parameters &parameters, const OpSet &fresh);

} // namespace scytale

#endif // SCYTALE_REPORT_BULKWORK_H
