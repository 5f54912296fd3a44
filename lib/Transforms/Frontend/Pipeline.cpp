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
  FrontendOptions frontend{*this};
};

} // namespace

void scytale::buildFrontendPipeline(OpPassManager &passes,
                                    const FrontendOptions &options,
                                    bool wholeArrays) {
  passes.addPass(
      createSelectEntry({options.entry, llvm::to_vector(options.secret),
                         llvm::to_vector(options.bind), options.bindFile}));
  passes.addPass(createLowerTosa());
  passes.addPass(createCheckSource());
  passes.addPass(createLowerToLoops());
  passes.addPass(createLowerReals());
  passes.addPass(createLiftControlFlowToSCFPass());
  passes.addPass(createSinkLoopBodies());
  passes.addPass(createPartiallyEvaluate(
      {options.unchecked, wholeArrays, options.unrollLimit, options.maxIter}));
  passes.addPass(createTabulateIntrinsics());
  passes.addPass(createExpandIntrinsics());
  passes.addPass(createOutlineCircuits());
  passes.addPass(createVerifyCircuitForm());
}

void scytale::registerFrontendPasses() {
  registerSourcePasses();
  registerPass([] { return createLiftControlFlowToSCFPass(); });
  PassPipelineRegistration<PipelineOptions>(
      "mlir-to-circuits", "Take source MLIR to circuit form",
      [](OpPassManager &passes, const PipelineOptions &options) {
        buildFrontendPipeline(passes, options.frontend);
      });
}
