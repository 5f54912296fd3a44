//===- Passes.h - Passes on parameters and noise ----------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_NOISE_PASSES_H
#define SCYTALE_TRANSFORMS_NOISE_PASSES_H

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

#include <string>

namespace scytale {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "scytale/Transforms/Noise/Passes.h.inc"

} // namespace scytale

#endif // SCYTALE_TRANSFORMS_NOISE_PASSES_H
