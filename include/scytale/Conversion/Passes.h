//===- Passes.h - From circuits down to cggi --------------------*- C++ -*-===//

#ifndef SCYTALE_CONVERSION_PASSES_H
#define SCYTALE_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace scytale {

#define GEN_PASS_DECL
#include "scytale/Conversion/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "scytale/Conversion/Passes.h.inc"

} // namespace scytale

#endif // SCYTALE_CONVERSION_PASSES_H
