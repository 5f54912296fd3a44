//===- Support.cpp - What the steps on LLVM IR share ----------------------===//

#include "lib/Import/C/Support.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

constexpr StringLiteral kMarkerPrefix = "scytale.";

char SourceError::ID;

Place Place::of(const Instruction &instruction) {
  // Phis and allocas have no line, but what follows them does.
  for (const Instruction *at = &instruction; at; at = at->getNextNode())
    if (const DebugLoc &loc = at->getDebugLoc(); loc && loc.getLine() != 0)
      return {loc->getFilename().str(), loc.getLine(), loc.getCol()};
  const DISubprogram *function = instruction.getFunction()->getSubprogram();
  if (!function)
    return {};
  return {function->getFilename().str(), function->getLine(), 1};
}

Error c::refuse(const Instruction &at, const Twine &text) {
  return make_error<SourceError>(Place::of(at), text.str());
}

CallInst *marker::create(Builder &builder, StringRef kind, Type *result,
                         ArrayRef<Value *> inputs) {
  auto *type = FunctionType::get(
      result, map_to_vector(inputs, [](Value *v) { return v->getType(); }),
      /*isVarArg=*/false);
  std::string name;
  raw_string_ostream(name) << kMarkerPrefix << kind << "." << *type;
  Module *module = builder.GetInsertBlock()->getModule();
  auto *function =
      cast<Function>(module->getOrInsertFunction(name, type).getCallee());
  function->setDoesNotThrow();
  function->setWillReturn();
  if (!result->isVoidTy())
    function->setOnlyReadsMemory();
  return builder.CreateCall(function, inputs);
}

StringRef marker::kindOf(StringRef function) {
  return function.consume_front(kMarkerPrefix) ? function.split('.').first : "";
}

StringRef marker::kindOf(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  return call ? kindOf(call->getCalledOperand()->getName()) : "";
}

SmallVector<CallInst *> marker::collect(Function &function, StringRef kind) {
  return filter_to_vector(c::collect<CallInst>(function),
                          [&](CallInst *call) { return kindOf(call) == kind; });
}

void c::emitLoop(Builder &builder, Value *rounds,
                 function_ref<void(Value *)> body) {
  Instruction *next = &*builder.GetInsertPoint();
  DebugLoc loc = builder.getCurrentDebugLocation();
  BasicBlock *before = next->getParent();
  BasicBlock *after = before->splitBasicBlock(next);
  auto addBlock = [&] {
    return BasicBlock::Create(next->getContext(), "", after->getParent(),
                              after);
  };
  BasicBlock *header = addBlock();
  BasicBlock *round = addBlock();
  before->getTerminator()->setSuccessor(0, header);

  builder.SetInsertPoint(header);
  PHINode *counter = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.CreateCondBr(builder.CreateICmpULT(counter, rounds), round, after);
  builder.SetInsertPoint(round);
  Value *following = builder.CreateAdd(counter, builder.getInt64(1));
  BranchInst *back = builder.CreateBr(header);
  counter->addIncoming(builder.getInt64(0), before);
  counter->addIncoming(following, round);

  builder.SetInsertPoint(back);
  body(counter);
  builder.SetInsertPoint(next);
  builder.SetCurrentDebugLocation(loc);
}

std::optional<uint64_t> c::getVariableSize(const Value *value,
                                           const DataLayout &layout) {
  if (const auto *global = dyn_cast<GlobalVariable>(value))
    if (global->hasInitializer())
      return layout.getTypeAllocSize(global->getValueType());
  if (const auto *local = dyn_cast<AllocaInst>(value))
    if (std::optional<TypeSize> size = local->getAllocationSize(layout))
      return size->getFixedValue();
  return std::nullopt;
}

std::string c::getSourceName(const Value &symbol) {
  std::string name = symbol.getName().str();
  // Any other name might be read as that of a type.
  char *demangled = name.starts_with("_Z")
                        ? itaniumDemangle(name, /*ParseParams=*/false)
                        : nullptr;
  if (!demangled)
    return name;
  name = demangled;
  std::free(demangled);
  return name;
}

const DIGlobalVariable *c::findSourceVariable(const Value *value) {
  SmallVector<DIGlobalVariableExpression *> found;
  if (const auto *global = dyn_cast<GlobalVariable>(value))
    global->getDebugInfo(found);
  return found.empty() ? nullptr : found.front()->getVariable();
}

void c::replace(Instruction *old, Value *replacement) {
  old->replaceAllUsesWith(replacement);
  old->eraseFromParent();
}
