//===- scytale-translate.cpp - Imports C, and emits programs --------------===//

#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Import/ImportC.h"
#include "scytale/Target/Emitters.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"
#include "mlir/Tools/mlir-translate/Translation.h"

using namespace mlir;

static void registerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, scf::SCFDialect, tensor::TensorDialect,
                  scytale::bulk::BulkDialect, scytale::cggi::CGGIDialect,
                  scytale::core::ScytaleDialect>();
}

int main(int argc, char **argv) {
  TranslateFromMLIRRegistration program("emit-program", "Write a program file",
                                        scytale::emitProgram, registerDialects);
  TranslateFromMLIRRegistration rust("emit-tfhe-rust",
                                     "Write the src/lib.rs of a Rust crate",
                                     scytale::emitTfheRust, registerDialects);
  TranslateToMLIRRegistration c("import-c", "Read the LLVM IR of a C program",
                                scytale::importC,
                                scytale::registerImportCDialects);
  return failed(mlirTranslateMain(argc, argv, "Scytale's translator")) ? 1 : 0;
}
