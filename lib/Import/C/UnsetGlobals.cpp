//===- UnsetGlobals.cpp - Warns of globals that only other code sets ------===//
//
// A native program may fill a table in `main` and then call the entry. Here
// `main` never runs, so the entry would read the table's initial zeros.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/PointsTo.h"
#include "lib/Import/C/Steps.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// Whether a function of the C library may write through this argument.
static bool mayWriteArgument(const CallInst &call, unsigned number) {
  StringRef name = call.getCalledOperand()->getName();
  if (name.contains("scanf"))
    return number > 0;
  if (name == "read")
    return number == 1;
  return number == 0 &&
         (isa<MemIntrinsic>(call) ||
          is_contained({"fread", "fgets", "getrandom", "getentropy", "qsort",
                        "strcpy", "strncpy", "strcat", "sprintf", "snprintf"},
                       name));
}

/// Whether this use of a pointer into `global` changes it, there or later.
static bool mayWrite(const Use &use, const GlobalVariable &global,
                     SmallPtrSetImpl<const Value *> &seen) {
  auto follow = [&](const Value *pointer) {
    return seen.insert(pointer).second &&
           any_of(pointer->uses(), [&](const Use &next) {
             return mayWrite(next, global, seen);
           });
  };
  // Where the pointer is lost sight of, a table with no values is suspect.
  bool isBlank = global.getInitializer()->isNullValue();
  const User *user = use.getUser();
  if (const auto *store = dyn_cast<StoreInst>(user))
    return use.getOperandNo() == StoreInst::getPointerOperandIndex()
               ? store->getValueOperand() != global.getInitializer()
               : isBlank;
  if (isa<GEPOperator, PHINode, SelectInst, BitCastOperator>(user) ||
      marker::kindOf(user) == marker::kField)
    return follow(user);
  const auto *call = dyn_cast<CallInst>(user);
  if (!call || !call->isArgOperand(&use) || !marker::kindOf(call).empty())
    return false;
  unsigned number = use.getOperandNo();
  const Function *callee = call->getCalledFunction();
  if (callee && !callee->isDeclaration() && number < callee->arg_size())
    return !call->isByValArgument(number) && follow(callee->getArg(number));
  return mayWriteArgument(*call, number) ||
         (isBlank && !isa<MemIntrinsic>(call));
}

/// An instruction that the entry never reaches, and that may write `global`
/// through `pointer`; or null.
static const Instruction *findWriter(const Value &pointer,
                                     const GlobalVariable &global,
                                     const Program &program) {
  for (const Use &use : pointer.uses()) {
    SmallPtrSet<const Value *, 8> seen;
    if (const auto *user = dyn_cast<Instruction>(use.getUser())) {
      if (!program.called.contains(user->getFunction()) &&
          mayWrite(use, global, seen))
        return user;
    } else if (isa<ConstantExpr>(use.getUser())) {
      if (const Instruction *writer =
              findWriter(*use.getUser(), global, program))
        return writer;
    }
  }
  return nullptr;
}

void c::warnOfUnsetGlobals(Function &function, const PointsTo &pointsTo,
                           Program &program) {
  struct Accesses {
    SmallVector<Instruction *> loads, stores;
  };
  std::vector<Accesses> accesses(pointsTo.getObjects().size());
  for (Instruction *access : collect<Instruction>(function))
    if (Value *pointer = getLoadStorePointerOperand(access))
      for (const Target &target : pointsTo.lookup(pointer))
        (isa<LoadInst>(access) ? accesses[target.object].loads
                               : accesses[target.object].stores)
            .push_back(access);

  DominatorTree dominators(function);
  for (auto [object, own] : zip(pointsTo.getObjects(), accesses)) {
    auto *global = dyn_cast<GlobalVariable>(object.variable);
    const DIGlobalVariable *source = findSourceVariable(object.variable);
    if (!source || global->isConstant())
      continue;
    const Instruction *writer = findWriter(*global, *global, program);
    if (!writer)
      continue;
    // An array that the entry writes too is most likely its scratch space.
    if (!own.stores.empty() && global->getValueType()->isArrayTy())
      continue;
    auto *load = find_if(own.loads, [&](Instruction *candidate) {
      return none_of(own.stores, [&](Instruction *store) {
        return dominators.dominates(store, candidate);
      });
    });
    if (load == own.loads.end())
      continue;
    const DISubprogram *setter = writer->getFunction()->getSubprogram();
    program.warnings.push_back(
        {Place::of(**load),
         ("'" + source->getName() + "' is set in '" +
          (setter ? setter->getName() : writer->getFunction()->getName()) +
          "', which '" + program.name +
          "' never calls, so here it has its initial value; set it in '" +
          program.name + "' or in a constructor, or pass it as an argument")
             .str()});
  }
}
