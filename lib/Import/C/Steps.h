//===- Steps.h - The steps on LLVM IR, in their order -----------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_STEPS_H
#define SCYTALE_IMPORT_C_STEPS_H

#include "lib/Import/C/Program.h"

namespace scytale::c {

/// Reads the parameters from the calls in the generated caller, and drops the
/// debug records of variables.
llvm::Expected<Program> readInterface(llvm::Function &caller);

/// Spells out the intrinsics that have no op in `arith` or `math`.
void expandIntrinsics(llvm::Function &function);

/// Inlines every call, and moves what it can from memory to SSA values.
llvm::Error flatten(llvm::Function &caller);

/// Turns memcpy, memmove and memset into loads and stores, and tells the string
/// functions how far they may go.
llvm::Error expandTransfers(llvm::Function &function);

/// The ABI passes a small struct as one integer. Copies its fields apart.
void splitCopies(llvm::Function &function);

/// Folds what needs no new instruction, and drops what is dead.
void simplify(llvm::Function &function);

/// Refuses all but integers, pointers, memory and branches.
llvm::Error checkInstructions(llvm::Function &function);

/// Leaves no pointer: memory becomes the columns of `program`, and loads and
/// stores become markers. Also settles which ports are inputs and outputs.
llvm::Error lowerMemory(llvm::Function &function, Program &program);

/// Undoes C's promotions to `int` where only the low bits are used.
void narrowArithmetic(llvm::Function &function);

/// Makes a loop with a run-time count and other exits leave only at its top.
void removeSideExits(llvm::Function &function, const Program &program);

/// Gives a counter and a marker to each loop whose rounds are known on entry.
/// Refuses one that is sure to leave an array.
llvm::Error countLoops(llvm::Function &function, const Program &program);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_STEPS_H
