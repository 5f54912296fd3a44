//===- ImportC.cpp - From clang's output to source MLIR -------------------===//

#include "scytale/Import/ImportC.h"

#include "lib/Import/C/Steps.h"
#include "lib/Import/C/ToStandard.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::c;

constexpr StringLiteral kCaller = "__scytale_caller";

/// Leaves the caller, with its lines, and the declarations that it uses.
static void dropTheRest(llvm::Function &caller) {
  llvm::Module &module = *caller.getParent();
  for (llvm::Function &function : module)
    if (&function != &caller)
      function.deleteBody();
  for (llvm::GlobalVariable &global : module.globals())
    global.setInitializer(nullptr);
  for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module.aliases()))
    alias.eraseFromParent();
  for (llvm::GlobalVariable &global :
       llvm::make_early_inc_range(module.globals())) {
    global.removeDeadConstantUsers();
    global.eraseFromParent();
  }
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    function.removeDeadConstantUsers();
    if (&function != &caller && function.use_empty())
      function.eraseFromParent();
  }
  llvm::stripNonLineTableDebugInfo(module);
}

static llvm::Expected<Program> lower(llvm::Function &caller) {
  llvm::Expected<Program> program = readInterface(caller);
  if (!program)
    return program;
  if (llvm::Error error = flatten(caller))
    return error;
  if (llvm::Error error = checkInstructions(caller))
    return error;
  if (llvm::Error error = lowerMemory(caller, *program))
    return error;
  simplify(caller);
  narrowArithmetic(caller);
  simplify(caller);
  removeSideExits(caller, *program);
  if (llvm::Error error = countLoops(caller, *program))
    return error;
  for (Parameter &parameter : program->parameters)
    parameter.loc = {};
  dropTheRest(caller);
  return program;
}

void scytale::registerImportCDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, bufferization::BufferizationDialect,
                  cf::ControlFlowDialect, DLTIDialect, func::FuncDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect,
                  tensor::TensorDialect>();
  registerLLVMDialectImport(registry);
}

OwningOpRef<ModuleOp> scytale::importC(llvm::SourceMgr &sources,
                                       MLIRContext *context) {
  Location nowhere = UnknownLoc::get(context);
  llvm::LLVMContext llvmContext;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseAssembly(
      *sources.getMemoryBuffer(sources.getMainFileID()), problem, llvmContext);
  if (!module) {
    emitError(nowhere) << "this clang writes IR that LLVM "
                       << LLVM_VERSION_MAJOR << " cannot read ("
                       << problem.getMessage() << "); use an older clang";
    return {};
  }
  llvm::Function *caller = module->getFunction(kCaller);
  if (!caller || caller->isDeclaration()) {
    emitError(nowhere) << "there is no function @" << kCaller;
    return {};
  }

  llvm::Expected<Program> program = lower(*caller);
  if (!program) {
    llvm::handleAllErrors(program.takeError(), [&](const SourceError &error) {
      emitError(toLocation(context, error.place), error.text);
    });
    return {};
  }
  std::string complaint;
  if (llvm::raw_string_ostream out(complaint);
      llvm::verifyFunction(*caller, &out)) {
    emitError(toLocation(context, program->place))
        << "the C frontend failed on this program, which is a bug in Scytale: "
        << complaint;
    return {};
  }

  OwningOpRef<ModuleOp> imported = translateLLVMIRToModule(
      std::move(module), context, /*emitExpensiveWarnings=*/false);
  if (!imported)
    return {};
  FailureOr<OwningOpRef<ModuleOp>> converted = convertToStandard(
      imported->lookupSymbol(kCaller)->getRegion(0), *program);
  return succeeded(converted) ? std::move(*converted) : nullptr;
}
