//===- Counters.h - The counts and the counters of loops --------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_COUNTERS_H
#define SCYTALE_IMPORT_C_COUNTERS_H

#include "lib/Import/C/Analyses.h"
#include "lib/Import/C/Program.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

namespace scytale::c {

/// The phis that move by a constant in each round, and those constants.
using Counters =
    llvm::SmallVector<std::pair<llvm::PHINode *, llvm::ConstantInt *>>;

/// Gives every loop a preheader, one latch, and exits of its own.
void simplifyLoops(llvm::Function &function, Analyses &analyses);

/// Whether a count can be computed before its loop.
bool canExpand(const llvm::SCEV *count, llvm::Loop *loop,
               llvm::ScalarEvolution &evolution);
/// Computes it there, in 64 bits.
llvm::Value *expandCount(const llvm::SCEV *count, llvm::Loop *loop,
                         llvm::ScalarEvolution &evolution);

Counters findCounters(llvm::Loop *loop, llvm::ScalarEvolution &evolution);
/// Makes each a function of the round's number.
void replaceCounters(const Counters &counters, llvm::Loop *loop,
                     llvm::Value *round);

/// That of a load or a store marker.
const View &getView(const llvm::Instruction &access, const Program &program);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_COUNTERS_H
