//===- DiagnosticCodes.h - Errors whose cure varies by language -*- C++ -*-===//
//
// Such an error ends in a code. The frontend of the source's language puts its
// advice in the code's place; see python/scytale/frontends/source.py.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_DIAGNOSTICCODES_H
#define SCYTALE_TRANSFORMS_FRONTEND_DIAGNOSTICCODES_H

#include "llvm/ADT/StringRef.h"

namespace scytale::frontend::codes {

constexpr llvm::StringLiteral kUnboundedFor = "[unbounded-for]";
constexpr llvm::StringLiteral kUnboundedWhile = "[unbounded-while]";
constexpr llvm::StringLiteral kBoundSecret = "[bound-secret]";
constexpr llvm::StringLiteral kInexactFunction = "[inexact-function]";

} // namespace scytale::frontend::codes

#endif // SCYTALE_TRANSFORMS_FRONTEND_DIAGNOSTICCODES_H
