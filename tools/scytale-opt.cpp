//===- scytale-opt.cpp - Runs Scytale's passes ----------------------------===//

#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Lut/LutOps.h"
#include "scytale/Pipeline/Pipeline.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  scytale::registerInputDialects(registry);
  registry.insert<scytale::cggi::CGGIDialect, scytale::lut::LutDialect>();
  scytale::registerAllPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  mlir::registerLoopInvariantCodeMotionPass();

  // Sources from ML exporters carry attributes of dialects that we lack.
  std::string allowForeignDialects = "--allow-unregistered-dialect";
  std::vector<char *> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, allowForeignDialects.data());
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(static_cast<int>(arguments.size()), arguments.data(),
                        "Scytale's optimizer\n", registry));
}
