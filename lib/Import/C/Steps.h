//===- Steps.h - The steps on LLVM IR, in their order -----------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_STEPS_H
#define SCYTALE_IMPORT_C_STEPS_H

#include "lib/Import/C/Program.h"

namespace scytale::c {

class PointsTo;

/// Reads the modules that clang has printed one after another, and links them.
/// Each of `fileNames` is `NAME=PATH`: what locations call a source file. The
/// functions of `systemFiles` lose their lines, and so take those of their
/// calls.
llvm::Expected<std::unique_ptr<llvm::Module>>
linkModules(llvm::StringRef text, llvm::ArrayRef<std::string> fileNames,
            llvm::ArrayRef<std::string> systemFiles,
            llvm::LLVMContext &context);

/// Removes unwinding, aliases, and what refers to C++'s runtime to no purpose.
void removeCppRuntime(llvm::Module &module);
llvm::Error refuseExceptions(llvm::Function &function);
/// False if `callee` is a virtual function, and is not in the slot that an
/// indirect call reads.
bool mayCallVirtually(const llvm::CallInst &call, const llvm::Function &callee);

/// Calls the functions marked `constructor` before the entry.
llvm::Error callConstructors(llvm::Function &caller);

/// Reads the parameters from the calls in the generated caller, and drops the
/// debug records of variables.
llvm::Expected<Program> readInterface(llvm::Function &caller);

/// Spells out the intrinsics that have no op in `arith` or `math`.
void expandIntrinsics(llvm::Function &function);

/// Makes each loop with a `SCYTALE_MAX_ITER` fail past it.
void applyLoopMarks(llvm::Function &function, Program &program);

/// Inlines every call, and moves what it can from memory to SSA values. A path
/// on which the native program stops ends in a check and `unreachable`.
llvm::Error flatten(llvm::Function &caller, Program &program);

/// Turns memcpy, memmove and memset into loads and stores, and tells the string
/// functions how far they may go.
llvm::Error expandTransfers(llvm::Function &function);
/// Does so only where the length and the variables are known, and returns
/// whether there were any. The rest may become known once these are done.
bool expandKnownTransfers(llvm::Function &function);

/// The ABI passes a small struct as one integer, or as a vector of floats.
/// Copies its fields apart.
void splitCopies(llvm::Function &function);

/// Folds what needs no new instruction, and drops what is dead.
void simplify(llvm::Function &function);

/// Leaves no `float` or `double` but in what is not supported.
void holdFloatsAsBits(llvm::Function &function, Program &program);

/// Refuses all but integers, pointers, memory and branches.
llvm::Error refuseUnsupported(llvm::Function &function);

/// Warns of a global that the entry reads, and that only other code sets.
void warnOfUnsetGlobals(llvm::Function &function, const PointsTo &pointsTo,
                        Program &program);

/// Turns each access marker into checks.
llvm::Error checkAccesses(llvm::Function &function, const PointsTo &pointsTo,
                          Program &program);

/// Leaves no pointer: memory becomes the columns of `program`, and loads and
/// stores become markers. Also settles which ports are inputs and outputs.
llvm::Error lowerMemory(llvm::Function &function, const PointsTo &pointsTo,
                        Program &program);

/// Makes an SSA value of each column that holds one integer.
void promoteScalarColumns(llvm::Function &function, const Program &program);
/// Moves what a loop's test reads of a constant column out of the loop.
void hoistLoopBounds(llvm::Function &function, const Program &program);

/// Undoes C's promotions to `int` where only the low bits are used.
void narrowArithmetic(llvm::Function &function);

/// Leaves no `unreachable`: the program goes on after a failed check.
void resumeAfterFailures(llvm::Function &function, const Program &program);

/// Warns of a sum that can wrap in a loop, and is then stored in a wider type.
void warnOfNarrowSums(llvm::Function &function, Program &program);

/// Drops the checks that earlier checks and enclosing branches imply.
void dropProvenChecks(llvm::Function &function);

/// Proves a limit, where it can, for each loop that a secret may end.
void limitLoops(llvm::Function &function, Program &program);

/// Makes a loop with a run-time count and other exits leave only at its top.
void removeSideExits(llvm::Function &function, Program &program);

/// Gives a counter and a marker to each loop whose rounds are known on entry.
/// Refuses one that is sure to leave an array.
llvm::Error countLoops(llvm::Function &function, Program &program);

/// Limits a secret count to what the checks before its loop allow.
void limitCounts(llvm::Function &function, const Program &program);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_STEPS_H
