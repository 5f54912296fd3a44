//===- ImportC.cpp - From clang's output to source MLIR -------------------===//

#include "scytale/Import/ImportC.h"

#include "lib/Import/C/PointsTo.h"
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
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::c;

constexpr StringLiteral kCaller = "__scytale_caller";

static llvm::cl::list<std::string> fileNames(
    "c-file-name", llvm::cl::value_desc("name=path"),
    llvm::cl::desc("With --import-c: what locations call a source file"));
static llvm::cl::list<std::string> systemFiles(
    "c-system-file", llvm::cl::value_desc("path"),
    llvm::cl::desc("With --import-c: a header that locations never name"));
static llvm::cl::opt<std::string> argumentsFile(
    "c-arguments", llvm::cl::value_desc("file"),
    llvm::cl::desc(
        "With --import-c: list the entry's arguments here, as JSON"));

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

static llvm::Error removeMemory(llvm::Function &caller, Program &program) {
  SmallVector<llvm::Value *> roots;
  for (const Parameter &parameter : program.parameters)
    roots.push_back(parameter.storage);
  llvm::Expected<PointsTo> pointsTo = PointsTo::analyze(caller, roots);
  if (!pointsTo)
    return pointsTo.takeError();
  warnOfUnsetGlobals(caller, *pointsTo, program);
  if (llvm::Error error = checkAccesses(caller, *pointsTo, program))
    return error;
  return lowerMemory(caller, *pointsTo, program);
}

static void forgetDeadLoops(llvm::Function &caller, Program &program) {
  auto all = program.lastRounds;
  program.lastRounds.clear();
  for (llvm::BasicBlock &block : caller)
    if (auto found = all.find(&block); found != all.end())
      program.lastRounds.insert(*found);
}

static llvm::Error lowerControl(llvm::Function &caller, Program &program) {
  resumeAfterFailures(caller, program);
  simplify(caller);
  hoistLoopBounds(caller, program);
  warnOfNarrowSums(caller, program);
  // C lets a compiler assume that most loops end, and counting `i <= n` needs
  // it. A count that rests on this gets a check.
  caller.setWillReturn();
  // This learns from every check, also from one that cannot fail.
  limitLoops(caller, program);
  caller.removeFnAttr(llvm::Attribute::WillReturn);
  dropProvenChecks(caller);
  simplify(caller);
  forgetDeadLoops(caller, program);
  caller.setWillReturn();
  removeSideExits(caller, program);
  if (llvm::Error error = countLoops(caller, program))
    return error;
  limitCounts(caller, program);
  return llvm::Error::success();
}

static llvm::Expected<Program> lower(llvm::Module &module) {
  llvm::Function *caller = module.getFunction(kCaller);
  if (!caller || caller->isDeclaration())
    return llvm::make_error<SourceError>(
        Place(), ("there is no function @" + kCaller).str());
  removeCppRuntime(module);
  llvm::Expected<Program> program = readInterface(*caller);
  if (!program)
    return program;
  if (llvm::Error error = callConstructors(*caller))
    return error;
  if (llvm::Error error = flatten(*caller, *program))
    return error;
  holdFloatsAsBits(*caller, *program);
  if (llvm::Error error = refuseUnsupported(*caller))
    return error;
  if (llvm::Error error = removeMemory(*caller, *program))
    return error;
  simplify(*caller);
  promoteScalarColumns(*caller, *program);
  simplify(*caller);
  narrowArithmetic(*caller);
  simplify(*caller);
  if (llvm::Error error = lowerControl(*caller, *program))
    return error;
  for (Parameter &parameter : program->parameters)
    parameter.loc = {};
  dropTheRest(*caller);

  std::string complaint;
  if (llvm::raw_string_ostream out(complaint);
      llvm::verifyFunction(*caller, &out))
    return llvm::make_error<SourceError>(
        program->place,
        "the C frontend failed on this program, which is a bug in Scytale: " +
            complaint);
  return program;
}

static llvm::json::Array listPath(const Port &port) {
  llvm::json::Array path;
  for (const std::string &step : port.getPath())
    path.push_back(step.empty() ? llvm::json::Value(nullptr) : step);
  return path;
}

/// The arguments of the entry, in their order.
static llvm::json::Array listArguments(const Program &program) {
  llvm::json::Array arguments;
  for (const Parameter &parameter : program.parameters)
    if (parameter.input != Parameter::Input::No)
      for (const Port &port : parameter.ports)
        arguments.push_back(llvm::json::Object{
            {"name", port.getName()},
            {"path", listPath(port)},
            {"width", port.width},
            {"float", port.isFloat},
            {"signedness", port.isSigned ? "signed" : "unsigned"},
            {"shape", llvm::json::Array(program.columns[port.column].shape)}});
  return arguments;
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
  auto report = [&](llvm::Error error) {
    llvm::handleAllErrors(
        std::move(error),
        [&](const SourceError &refusal) {
          emitError(toLocation(context, refusal.place), refusal.text);
        },
        [&](const llvm::ErrorInfoBase &other) {
          emitError(UnknownLoc::get(context), other.message());
        });
    return nullptr;
  };
  llvm::LLVMContext llvmContext;
  llvm::Expected<std::unique_ptr<llvm::Module>> module =
      linkModules(sources.getMemoryBuffer(sources.getMainFileID())->getBuffer(),
                  fileNames, systemFiles, llvmContext);
  if (!module)
    return report(module.takeError());
  llvm::Expected<Program> program = lower(**module);
  if (!program)
    return report(program.takeError());
  for (const Warning &warning : program->warnings)
    emitWarning(toLocation(context, warning.place), warning.text);
  if (!argumentsFile.empty())
    if (llvm::Error error =
            llvm::writeToOutput(argumentsFile, [&](llvm::raw_ostream &out) {
              out << llvm::json::Value(listArguments(*program));
              return llvm::Error::success();
            }))
      return report(std::move(error));

  OwningOpRef<ModuleOp> imported = translateLLVMIRToModule(
      std::move(*module), context, /*emitExpensiveWarnings=*/false);
  if (!imported)
    return {};
  FailureOr<OwningOpRef<ModuleOp>> converted = convertToStandard(
      imported->lookupSymbol(kCaller)->getRegion(0), *program);
  return succeeded(converted) ? std::move(*converted) : nullptr;
}
