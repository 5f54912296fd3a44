//===- DiagnosticCodes.h - Codes for advice in each language ----*- C++ -*-===//
//
// Some errors are fixed differently in each source language, so their messages
// end in a code. That language's frontend replaces the code with its advice;
// see python/scytale/frontends/source.py.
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
