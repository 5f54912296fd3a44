//===- Cpp.cpp - Removes what C++ adds for its runtime --------------------===//

#include "lib/Import/C/Steps.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// Stands before each call whose exceptions the user's code would catch.
constexpr StringLiteral kTry = "__scytale_try";

static StringRef getCalleeName(const CallBase &call) {
  return call.getCalledOperand()->getName();
}

static void removeUnwinding(Function &function) {
  // A `noexcept` function has a clause too, but no handler. The library's own
  // handlers only clean up, and throw again.
  bool hasHandler = function.getSubprogram() &&
                    any_of(collect<CallBase>(function), [](CallBase *call) {
                      return getCalleeName(*call) == "__cxa_begin_catch";
                    });
  for (InvokeInst *call : collect<InvokeInst>(function)) {
    Builder builder(call);
    if (hasHandler && call->getLandingPadInst()->getNumClauses() != 0)
      builder.CreateCall(
          function.getParent()->getOrInsertFunction(kTry, builder.getVoidTy()));
    changeToCall(call);
  }
  EliminateUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
}

void c::removeCppRuntime(Module &module) {
  module.setModuleInlineAsm("");
  // Clang makes one constructor of a class an alias of the other.
  for (GlobalAlias &alias : module.aliases())
    alias.replaceAllUsesWith(alias.getAliasee());
  // Each table of virtual functions leads to the runtime's type information.
  for (GlobalVariable &global : module.globals())
    if (global.isDeclaration() &&
        (global.getName().starts_with("_ZTVN10__cxxabiv1") ||
         global.getName().starts_with("_ZTI")))
      global.setInitializer(Constant::getNullValue(global.getValueType()));

  for (Function &function : module) {
    if (function.hasPersonalityFn())
      removeUnwinding(function);
    // Merely to include <iostream> starts its streams, and plans their end.
    for (CallInst *call : collect<CallInst>(function))
      if (call->use_empty() &&
          is_contained({"_ZNSt8ios_base4InitC1Ev", "__cxa_atexit"},
                       getCalleeName(*call)))
        call->eraseFromParent();
  }
}

Error c::refuseExceptions(Function &function) {
  for (CallInst *call : collect<CallInst>(function))
    if (is_contained<StringRef>(
            {kTry, "__cxa_allocate_exception", "__cxa_rethrow"},
            getCalleeName(*call)))
      return refuse(*call, "exceptions are not supported; return an error "
                           "code, or fail the call with assert or abort");
  return Error::success();
}

/// The place of the function that a call takes from a table which it has just
/// loaded, as a virtual call does.
static std::optional<int64_t> findSlot(const CallInst &call) {
  const auto *load = dyn_cast<LoadInst>(call.getCalledOperand());
  const DataLayout &layout = call.getDataLayout();
  APInt offset(64, 0);
  if (!load || !isa<LoadInst, PHINode, SelectInst>(
                   load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                       layout, offset, /*AllowNonInbounds=*/true)))
    return std::nullopt;
  return offset.getSExtValue() / layout.getPointerSize();
}

/// Whether this is one of the arrays in a table of virtual functions.
static bool isVirtualTable(const User *user) {
  return isa<ConstantArray>(user) && any_of(user->users(), [](const User *all) {
           return any_of(all->users(), [](const User *global) {
             return global->getName().starts_with("_ZTV");
           });
         });
}

bool c::mayCallVirtually(const CallInst &call, const Function &callee) {
  std::optional<int64_t> slot = findSlot(call);
  return !slot || any_of(callee.uses(), [&](const Use &use) {
    const User *user = use.getUser();
    if (const auto *direct = dyn_cast<CallBase>(user))
      return !direct->isCallee(&use);
    if (!isVirtualTable(user))
      return !isa<ICmpInst>(user);
    // Slots are counted from just after the type information.
    auto type = find_if(user->operands(), [](const Use &entry) {
      return entry->getName().starts_with("_ZTI");
    });
    return type == user->op_end() || &use - type - 1 == *slot;
  });
}
