//===- PublicRounds.h - What a circuit's public operands can be -*- C++ -*-===//

#ifndef SCYTALE_LIB_CONVERSION_PUBLICROUNDS_H
#define SCYTALE_LIB_CONVERSION_PUBLICROUNDS_H

#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Mapping/Amounts.h"
#include "scytale/Mapping/Equivalence.h"

namespace scytale {

/// The values of the public operands at these positions, each time that the
/// circuit may run. An operand is known if it has at most 64 bits and follows
/// from constants, constant arrays and the counters of counted loops. None is
/// known if the rounds are too many to go through.
mapping::Rounds findRounds(secret::GenericOp circuit,
                           llvm::ArrayRef<unsigned> operands);

/// Draws values that a circuit's public operands can have together: those of a
/// seeded random round, with random values for whatever is not known.
mapping::Constraint sampleRounds(secret::GenericOp circuit);

} // namespace scytale

#endif // SCYTALE_LIB_CONVERSION_PUBLICROUNDS_H
