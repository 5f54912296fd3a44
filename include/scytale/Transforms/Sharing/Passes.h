//===- Passes.h - Passes that share work ------------------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_SHARING_PASSES_H
#define SCYTALE_TRANSFORMS_SHARING_PASSES_H

#include "mlir/Pass/Pass.h"

namespace scytale {

#define GEN_PASS_DECL
#include "scytale/Transforms/Sharing/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "scytale/Transforms/Sharing/Passes.h.inc"

} // namespace scytale

#endif // SCYTALE_TRANSFORMS_SHARING_PASSES_H
