//===- Passes.h - From source MLIR to circuit form --------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_PASSES_H
#define SCYTALE_TRANSFORMS_FRONTEND_PASSES_H

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassOptions.h"

#include <string>

namespace scytale {

#define GEN_PASS_DECL
#include "scytale/Transforms/Frontend/Passes.h.inc"

/// The frontend's options, as part of those of a pipeline.
struct FrontendOptions {
  using Options = mlir::detail::PassOptions;
  explicit FrontendOptions(Options &pipeline) : pipeline(pipeline) {}

  Options &pipeline;
  Options::Option<std::string> entry{pipeline, "entry",
                                     llvm::cl::desc("The function to compile")};
  Options::ListOption<std::string> secret{
      pipeline, "secret",
      llvm::cl::desc("More secret arguments, by name or position")};
  Options::ListOption<std::string> bind{
      pipeline, "bind",
      llvm::cl::desc("Public arguments to fix, each as ARG=VALUE")};
  Options::Option<std::string> bindFile{
      pipeline, "bind-file",
      llvm::cl::desc("A file with more of those, one on each line")};
  Options::Option<bool> unchecked{pipeline, "unchecked",
                                  llvm::cl::desc("Drop every check")};
  Options::Option<unsigned> unrollLimit{
      pipeline, "unroll-limit",
      llvm::cl::desc("The estimated gates that one loop may unroll to"),
      llvm::cl::init(PartiallyEvaluateOptions().unrollLimit)};
  Options::Option<unsigned> maxIter{
      pipeline, "max-iter",
      llvm::cl::desc("The most rounds of a loop that has no other limit")};
};

/// Adds the passes that take a module from source to circuit form.
void buildFrontendPipeline(mlir::OpPassManager &passes,
                           const FrontendOptions &options,
                           bool wholeArrays = true);

/// Registers those passes, and their pipeline as `--mlir-to-circuits`.
void registerFrontendPasses();

/// Registers every dialect that a source may use, and those of circuit form.
void registerInputDialects(mlir::DialectRegistry &registry);

} // namespace scytale

#endif // SCYTALE_TRANSFORMS_FRONTEND_PASSES_H
