//===- Passes.h - From source MLIR to circuit form --------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_PASSES_H
#define SCYTALE_TRANSFORMS_FRONTEND_PASSES_H

#include "mlir/Pass/Pass.h"

#include <string>
#include <vector>

namespace scytale {

#define GEN_PASS_DECL
#include "scytale/Transforms/Frontend/Passes.h.inc"

struct FrontendOptions {
  /// The entry's name, or empty to find it.
  std::string entry;
  /// More secret arguments, by name or position.
  std::vector<std::string> secret;
  /// Public arguments to fix, each as `ARG=VALUE`.
  std::vector<std::string> bind;
};

/// Adds the passes that take a module from source to circuit form.
void buildFrontendPipeline(mlir::OpPassManager &passes,
                           const FrontendOptions &options);

/// Registers those passes, and their pipeline as `--mlir-to-circuits`.
void registerFrontendPasses();

/// Registers every dialect that a source may use, and those of circuit form.
void registerInputDialects(mlir::DialectRegistry &registry);

} // namespace scytale

#endif // SCYTALE_TRANSFORMS_FRONTEND_PASSES_H
