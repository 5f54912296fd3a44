//===- Refusals.cpp - Refuses the C that no circuit can run ---------------===//

#include "lib/Import/C/Steps.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

static Error checkType(const Instruction &at, Type *type) {
  if (type->isVectorTy() || type->isAggregateType())
    return refuse(at, "vector and complex types are not supported; use arrays");
  if (type->isFloatingPointTy() && !type->isHalfTy() && !type->isFloatTy() &&
      !type->isDoubleTy())
    return refuse(at, "of the floating types, only float, double and _Float16 "
                      "are supported; use one of those");
  return Error::success();
}

static bool usesHeap(StringRef name) {
  return is_contained({"malloc", "calloc", "realloc", "aligned_alloc", "free",
                       "strdup", "posix_memalign"},
                      name) ||
         name.starts_with("operator new") ||
         name.starts_with("operator delete") ||
         (name.starts_with("std::") &&
          (name.contains("allocator<") || name.contains("_Rb_tree")));
}

static Error checkCall(const CallInst &call) {
  if (!marker::kindOf(&call).empty() ||
      is_contained({Intrinsic::abs, Intrinsic::ctpop, Intrinsic::ctlz,
                    Intrinsic::cttz, Intrinsic::smin, Intrinsic::smax,
                    Intrinsic::umin, Intrinsic::umax},
                   call.getIntrinsicID()))
    return Error::success();
  const auto *callee = dyn_cast<Function>(call.getCalledOperand());
  if (!callee)
    return refuse(call, "no function in the program has the type that this "
                        "pointer calls");

  std::string name = getSourceName(*callee);
  if (usesHeap(name))
    return refuse(call, (StringRef(name).starts_with("std::")
                             ? "a container that allocates"
                             : "'" + name + "'") +
                            " is not supported, since a circuit has no heap; "
                            "use an array of a fixed size");
  if (name == "__dynamic_cast")
    return refuse(call,
                  "dynamic_cast is not supported; call a virtual function");
  if (StringRef(name).starts_with("std::"))
    return refuse(call,
                  "'" + name +
                      "' is in the compiled part of the C++ library, which "
                      "a circuit cannot call; hide this under "
                      "`#ifndef __SCYTALE__`");
  if (callee->isIntrinsic())
    return refuse(call, "the builtin behind '" + name +
                            "' is not supported; write it in plain C");
  if (callee->isDeclaration())
    return refuse(call, "'" + name +
                            "' has no body here; add the file that defines it, "
                            "where it must not be static, or "
                            "hide the call under `#ifndef __SCYTALE__`");
  if (callee->isVarArg())
    return refuse(call, "'" + name +
                            "' takes a variable number of arguments, which is "
                            "not supported; pass an array");
  return refuse(call, "this call does not match the definition of '" + name +
                          "'; declare the function as it is defined");
}

static Error check(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (call && call->isInlineAsm())
    return refuse(*call, "assembly is not supported; write it in C");
  if (Error error = checkType(instruction, instruction.getType()))
    return error;
  for (const Value *operand : instruction.operands())
    if (Error error = checkType(instruction, operand->getType()))
      return error;
  if (call)
    return checkCall(*call);
  if (isa<AllocaInst>(instruction) &&
      !getVariableSize(&instruction, instruction.getDataLayout()))
    return refuse(instruction,
                  "this array's length is not known when compiling; declare "
                  "the largest that it can be, or fix it with --bind");
  if (isa<AllocaInst, LoadInst, StoreInst, GetElementPtrInst, BinaryOperator,
          CastInst, ICmpInst, SelectInst, PHINode, FreezeInst, BranchInst,
          SwitchInst, ReturnInst, UnreachableInst>(instruction))
    return Error::success();
  return refuse(instruction, "this needs LLVM's '" +
                                 Twine(instruction.getOpcodeName()) +
                                 "', which is not supported; write it in "
                                 "plain C");
}

Error c::refuseUnsupported(Function &function) {
  for (Instruction *instruction : collect<Instruction>(function))
    if (Error error = check(*instruction))
      return error;
  return Error::success();
}
