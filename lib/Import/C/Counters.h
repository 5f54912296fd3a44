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
void simplifyLoops(Analyses &analyses);

/// Whether a count can be computed before its loop.
bool canExpand(const llvm::SCEV *count, llvm::Loop *loop,
               llvm::ScalarEvolution &evolution);
/// Computes an exit's count there, in 64 bits.
llvm::Value *expandCount(llvm::Loop *loop, llvm::BasicBlock *exiting,
                         llvm::ScalarEvolution &evolution, Program &program);
/// The same count, in a form that shows the pipeline a small known maximum.
llvm::Value *limitCount(Builder &builder, llvm::Value *count,
                        const llvm::APInt &most);

/// Whether the count of an exit is right only if the loop ends at all, as for
/// `i <= n`, or `i != n` in steps of two.
bool assumesAnEnd(llvm::Loop *loop, llvm::BasicBlock *exiting,
                  Analyses &analyses);
/// Fails unless such a loop has indeed ended after its count of rounds.
void checkEnd(Builder &builder, llvm::Value *hasEnded, Program &program);

/// A guess, which follows data alone. Secrecy is settled later.
bool looksSecret(llvm::Value *value, const Program &program);
bool looksSecret(const llvm::SCEV *count, const Program &program);

/// The value as one that moves by a constant in each round of a loop, or null.
const llvm::SCEVAddRecExpr *asCounter(const llvm::SCEV *value,
                                      const llvm::Loop *loop);
Counters findCounters(llvm::Loop *loop, llvm::ScalarEvolution &evolution);
/// Makes each a function of the round's number.
void replaceCounters(const Counters &counters, llvm::Loop *loop,
                     llvm::Value *round);

/// That of a load or a store marker.
const View &getView(const llvm::Instruction &access, const Program &program);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_COUNTERS_H
