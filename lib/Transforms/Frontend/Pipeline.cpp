//===- Pipeline.cpp - From source MLIR to circuit form --------------------===//

#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace scytale;

namespace {

#define GEN_PASS_REGISTRATION
#include "scytale/Transforms/Frontend/Passes.h.inc"

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> entry{*this, "entry",
                            llvm::cl::desc("The entry function")};
  ListOption<std::string> secret{
      *this, "secret",
      llvm::cl::desc("More secret arguments, by name or position")};
  ListOption<std::string> bind{
      *this, "bind",
      llvm::cl::desc("Public arguments to fix, each as ARG=VALUE")};
};

} // namespace

void scytale::buildFrontendPipeline(OpPassManager &passes,
                                    const FrontendOptions &options) {
  passes.addPass(
      createSelectEntry({options.entry, llvm::to_vector(options.secret),
                         llvm::to_vector(options.bind)}));
  passes.addPass(createCheckSource());
  passes.addPass(createLowerToLoops());
  passes.addPass(createLiftControlFlowToSCFPass());
  passes.addPass(createSinkLoopBodies());
  passes.addPass(createPartiallyEvaluate());
  passes.addPass(createOutlineCircuits());
  passes.addPass(createVerifyCircuitForm());
}

void scytale::registerFrontendPasses() {
  registerSourcePasses();
  registerPass([] { return createLiftControlFlowToSCFPass(); });
  PassPipelineRegistration<PipelineOptions>(
      "mlir-to-circuits", "Take source MLIR to circuit form",
      [](OpPassManager &passes, const PipelineOptions &options) {
        buildFrontendPipeline(passes,
                              {options.entry,
                               {options.secret.begin(), options.secret.end()},
                               {options.bind.begin(), options.bind.end()}});
      });
}
