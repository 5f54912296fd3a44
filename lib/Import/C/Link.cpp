//===- Link.cpp - Joins the files of a C program --------------------------===//

#include "lib/Import/C/Steps.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// Clang starts each module with this comment.
constexpr StringLiteral kModuleStart = "\n; ModuleID = ";

static Place findDefinition(const GlobalValue &symbol) {
  if (const auto *function = dyn_cast<Function>(&symbol))
    if (const DISubprogram *source = function->getSubprogram())
      return {source->getFilename().str(), source->getLine(), 1};
  if (const DIGlobalVariable *source = findSourceVariable(&symbol))
    return {source->getFilename().str(), source->getLine(), 1};
  return {};
}

/// Errors and counts are then charged to the user's lines.
static void dropSystemLines(Module &module, const StringSet<> &systemFiles) {
  for (Function &function : module)
    if (const DISubprogram *source = function.getSubprogram())
      if (systemFiles.contains(source->getFilename()))
        stripDebugInfo(function);
}

/// A program records only a file's name, so that it is the same wherever it is
/// compiled.
static void renameFiles(Module &module, ArrayRef<std::string> fileNames) {
  StringMap<StringRef> names;
  for (StringRef entry : fileNames) {
    auto [name, path] = entry.split('=');
    names[sys::path::remove_leading_dotslash(path)] = name;
  }
  DebugInfoFinder finder;
  finder.processModule(module);
  SetVector<DIFile *> files;
  for (DIScope *scope : finder.scopes())
    files.insert(scope->getFile());
  for (DISubprogram *function : finder.subprograms())
    files.insert(function->getFile());
  for (DIGlobalVariableExpression *global : finder.global_variables())
    files.insert(global->getVariable()->getFile());
  files.remove(nullptr);

  LLVMContext &context = module.getContext();
  for (DIFile *file : files) {
    StringRef path = sys::path::remove_leading_dotslash(file->getFilename());
    StringRef name = names.lookup(path);
    // With another folder, no later module can share the node.
    file->replaceOperandWith(1, MDString::get(context, "scytale"));
    file->replaceOperandWith(
        0, MDString::get(context,
                         name.empty() ? sys::path::filename(path) : name));
  }
}

/// LLVM's linker refuses these too, but does not say where they are.
static Error refuseDuplicates(const Module &earlier, const Module &next) {
  auto isSole = [](const GlobalValue *symbol) {
    return symbol && symbol->hasExternalLinkage() && !symbol->isDeclaration();
  };
  for (const GlobalValue &symbol : next.global_values()) {
    const GlobalValue *other = earlier.getNamedValue(symbol.getName());
    if (!isSole(&symbol) || !isSole(other))
      continue;
    Place first = findDefinition(*other);
    return make_error<SourceError>(
        findDefinition(symbol),
        ("'" + getSourceName(symbol) + "' is defined here and also at " +
         first.file + ":" + Twine(first.line) +
         "; keep one definition, or make them static")
            .str());
  }
  return Error::success();
}

static Error link(Module &whole, std::unique_ptr<Module> next) {
  if (Error error = refuseDuplicates(whole, *next))
    return error;
  // The default handler would end the process.
  std::string complaint;
  LLVMContext &context = whole.getContext();
  context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *problem, void *text) {
        raw_string_ostream out(*static_cast<std::string *>(text));
        DiagnosticPrinterRawOStream printer(out);
        problem->print(printer);
      },
      &complaint);
  bool hasFailed = Linker::linkModules(whole, std::move(next));
  context.setDiagnosticHandlerCallBack(nullptr);
  if (hasFailed)
    return make_error<SourceError>(Place(),
                                   "the files cannot be linked: " + complaint);
  return Error::success();
}

Expected<std::unique_ptr<Module>>
c::linkModules(StringRef text, ArrayRef<std::string> fileNames,
               ArrayRef<std::string> systemFiles, LLVMContext &context) {
  StringSet<> system(from_range, systemFiles);
  std::unique_ptr<Module> whole;
  do {
    // The parser needs a terminated string.
    std::string own(text.take_front(text.find(kModuleStart, 1)));
    text = text.drop_front(own.size());
    SMDiagnostic problem;
    std::unique_ptr<Module> next = parseAssemblyString(own, problem, context);
    if (!next)
      return make_error<SourceError>(
          Place(),
          ("this clang writes IR that LLVM " + Twine(LLVM_VERSION_MAJOR) +
           " cannot read (" + problem.getMessage() + "); use an older clang")
              .str());
    dropSystemLines(*next, system);
    renameFiles(*next, fileNames);
    if (!whole)
      whole = std::move(next);
    else if (Error error = link(*whole, std::move(next)))
      return error;
  } while (!text.empty());
  return whole;
}

Error c::callConstructors(Function &caller) {
  Module &module = *caller.getParent();
  for (const GlobalVariable &global : module.globals())
    for (StringRef section : {".init_array", ".preinit_array", ".ctors"})
      if (global.getSection().starts_with(section))
        return make_error<SourceError>(
            findDefinition(global),
            ("the section " + section +
             " is not run; mark the function __attribute__((constructor))")
                .str());

  GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors");
  if (!list)
    return Error::success();
  // Each is a priority and a function. Ties run in the order of the files.
  SmallVector<User *> constructors;
  for (Value *entry : list->getInitializer()->operands())
    constructors.push_back(cast<User>(entry));
  stable_sort(constructors, [](const User *lhs, const User *rhs) {
    return cast<ConstantInt>(lhs->getOperand(0))->getZExtValue() <
           cast<ConstantInt>(rhs->getOperand(0))->getZExtValue();
  });

  Builder builder(&*caller.front().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram *scope = caller.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(caller.getContext(), scope->getLine(), 1, scope));
  for (User *entry : constructors) {
    auto *constructor = cast<Function>(entry->getOperand(1));
    if (!constructor->arg_empty())
      return make_error<SourceError>(
          findDefinition(*constructor),
          "a constructor cannot take arguments, since there is no command "
          "line; declare it with (void)");
    builder.CreateCall(constructor);
  }
  list->eraseFromParent();
  return Error::success();
}
