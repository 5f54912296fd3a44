//===- Pipeline.cpp - The whole way from source to cggi -------------------===//

#include "scytale/Pipeline/Pipeline.h"

#include "scytale/Conversion/Passes.h"
#include "scytale/Transforms/Frontend/Passes.h"
#include "scytale/Transforms/Noise/Passes.h"
#include "scytale/Transforms/Sharing/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace scytale;
namespace cl = llvm::cl;

namespace {

enum class Mapper : uint8_t { Auto, Lut };

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  FrontendOptions frontend{*this};
  Option<std::string> params{
      *this, "params", cl::desc("A parameter set's name or file, or auto"),
      cl::init("default")};
  ListOption<std::string> candidates{
      *this, "candidates",
      cl::desc("In place of params, take the fastest of these sets")};
  Option<std::string> maxFailure{
      *this, "max-failure",
      cl::desc("The most that a whole call may fail with, such as 2^-100")};
  Option<bool> allowInsecure{
      *this, "allow-insecure-parameters",
      cl::desc("For tests only: accept a set below 128 bits of security")};
  Option<Mapper> mapper{
      *this, "mapper", cl::desc("How to map circuits"), cl::init(Mapper::Auto),
      cl::values(clEnumValN(Mapper::Auto, "auto", "For the least run time"),
                 clEnumValN(Mapper::Lut, "lut", "To tables, with ABC"))};
  Option<unsigned> cores{
      *this, "cores", cl::desc("The cores to be fastest on, for mapper=auto"),
      cl::init(MapForBootstrapsOptions().cores)};
  Option<unsigned> lutWidth{
      *this, "lut-width",
      cl::desc("The most inputs of a table, for mapper=lut"),
      cl::init(YosysMapTablesOptions().width)};
};

} // namespace

static void buildElaboration(OpPassManager &passes,
                             const PipelineOptions &options) {
  buildFrontendPipeline(passes, options.frontend,
                        /*wholeArrays=*/options.mapper == Mapper::Auto);
  passes.addPass(createYosysElaborate());
}

/// The passes that depend on the parameter set.
static void buildMapping(OpPassManager &passes,
                         const PipelineOptions &options) {
  if (options.mapper == Mapper::Lut) {
    passes.addPass(createYosysMapTables({.width = options.lutWidth}));
    passes.addPass(createLutMergeTables());
  } else {
    passes.addPass(createMapForBootstraps({.cores = options.cores}));
  }
  passes.addPass(createLutToCGGI());
  passes.addPass(createLoopInvariantCodeMotionPass());
  passes.addPass(createCGGIShareBootstraps());
  passes.addPass(createCGGIKeepSelectors());
  passes.addPass(createCheckNoise());
}

static void buildPipeline(OpPassManager &passes,
                          const PipelineOptions &options) {
  if (options.params != "auto" && options.candidates.empty() &&
      options.maxFailure.empty()) {
    passes.addPass(
        createAttachParameters({options.params, options.allowInsecure}));
    buildElaboration(passes, options);
    buildMapping(passes, options);
    return;
  }
  ChooseParametersOptions choice{
      .candidates = {options.candidates.begin(), options.candidates.end()},
      .maxFailure = options.maxFailure,
      .allowInsecure = options.allowInsecure,
      .cores = options.cores};
  if (choice.candidates.empty())
    choice.candidates = {options.params};
  buildMapping(choice.passes.emplace_back(ModuleOp::getOperationName()),
               options);
  // Sums are made wide for the first candidate. Another may then drop out.
  StringRef first = choice.candidates.front();
  passes.addPass(createAttachParameters(
      {first == "auto" ? "default" : first.str(), options.allowInsecure}));
  buildElaboration(passes, options);
  passes.addPass(createChooseParameters(std::move(choice)));
}

void scytale::registerAllPasses() {
  registerFrontendPasses();
  registerConversionPasses();
  registerSharingPasses();
  registerNoisePasses();
  PassPipelineRegistration<PipelineOptions>(
      "mlir-to-cggi-cbs", "Compile integer MLIR to circuit bootstrapping",
      buildPipeline);
}
