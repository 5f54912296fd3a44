//===- Checks.h - Where a call of a C program must fail ---------*- C++ -*-===//
//
// A check is a marker with a condition, and becomes `cf.assert`. The program
// goes on after it, since every op is total and only the first failure counts.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_IMPORT_C_CHECKS_H
#define SCYTALE_IMPORT_C_CHECKS_H

#include "lib/Import/C/Program.h"

namespace scytale::c {

/// The values of `scytale.check`.
namespace failure {
constexpr llvm::StringLiteral kAssertion = "assertion";
constexpr llvm::StringLiteral kAbort = "abort";
constexpr llvm::StringLiteral kIndex = "index";
constexpr llvm::StringLiteral kLoopBound = "loop_bound";
} // namespace failure

/// Makes the call fail unless `condition` holds.
void emitCheck(Builder &builder, Program &program, llvm::Value *condition,
               llvm::StringRef kind, llvm::StringRef message,
               const llvm::Twine &detail = "");

// Before inlining, on each function.

/// Ends with a failing check each path on which the native program stops.
void markFailures(llvm::Function &function, Program &program);

/// Checks subscripts, and puts a marker before each access. Both must precede
/// folding and SROA, which discard an access that is out of range.
void markAccesses(llvm::Function &function, Program &program);

// On the caller.

/// Drops the access markers that are plainly within a variable, so that SROA
/// can take it apart. Returns whether there were any.
bool dropSafeAccesses(llvm::Function &function);

/// Gives each edge that can lead only to one failure a block with just that
/// check. What lay between, such as a call to `fprintf`, is dropped.
void isolateFailures(llvm::Function &function);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_CHECKS_H
