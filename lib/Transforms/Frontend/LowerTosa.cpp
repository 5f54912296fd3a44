//===- LowerTosa.cpp - TOSA, by MLIR's own lowering -----------------------===//

#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace scytale {
#define GEN_PASS_DEF_LOWERTOSA
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;

static OpPassManager buildLowering() {
  OpPassManager passes(func::FuncOp::getOperationName());
  passes.addPass(tosa::createTosaOptionalDecompositionsPass());
  passes.addPass(createTosaToSCFPass());
  passes.addPass(tosa::createTosaToLinalgNamed());
  passes.addPass(tosa::createTosaToLinalg());
  passes.addPass(createTosaToArithPass({.includeApplyRescale = true}));
  passes.addPass(createTosaToTensorPass());
  // Shapes are ops of TOSA too, which nothing reads any more.
  passes.addPass(createCSEPass());
  return passes;
}

static Operation *findTosaOp(func::FuncOp function) {
  Operation *found = nullptr;
  function.walk([&](Operation *op) {
    if (!found && isa_and_nonnull<tosa::TosaDialect>(op->getDialect()))
      found = op;
  });
  return found;
}

namespace {

struct LowerTosaPass : scytale::impl::LowerTosaBase<LowerTosaPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    buildLowering().getDependentDialects(registry);
  }

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!findTosaOp(function))
        continue;
      OpPassManager lowering = buildLowering();
      if (failed(runPipeline(lowering, function)))
        return signalPassFailure();
      if (Operation *left = findTosaOp(function)) {
        emitError(left->getLoc())
            << "'" << left->getName() << "' has no lowering in MLIR";
        return signalPassFailure();
      }
    }
  }
};

} // namespace
