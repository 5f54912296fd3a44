//===- Flatten.cpp - Makes one function of a C program --------------------===//
//
// LLVM's optimizer does not run. It would exploit undefined behaviour, and
// rewrite the sums and selects that the mapper looks for. Only inlining, SROA
// and folding run, on IR from which every promise has been removed.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Checks.h"
#include "lib/Import/C/Steps.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

constexpr uint64_t kMostInstructions = 500'000;
/// Endless recursion is refused only once it has grown this far.
constexpr uint64_t kMostRecursiveInstructions = 100'000;
/// Each round of inlining may reveal what a function pointer points to, and
/// goes one call deeper into a recursion.
constexpr unsigned kMostRounds = 72;

constexpr std::array kPartialOps = {
    Instruction::UDiv, Instruction::SDiv, Instruction::URem, Instruction::SRem,
    Instruction::Shl,  Instruction::LShr, Instruction::AShr};

/// Whether LLVM defines the op for this right operand and every left one.
static bool isDefined(Instruction::BinaryOps opcode, Value *rhs) {
  auto *constant = dyn_cast<ConstantInt>(rhs);
  if (!constant)
    return false;
  if (Instruction::isShift(opcode))
    return constant->getValue().ult(constant->getBitWidth());
  return !constant->isZero() && !constant->isMinusOne();
}

static void hideUndefinedOps(Function &function) {
  for (BinaryOperator *op : collect<BinaryOperator>(function)) {
    if (!is_contained(kPartialOps, op->getOpcode()) ||
        isDefined(op->getOpcode(), op->getOperand(1)))
      continue;
    Builder builder(op);
    replace(op, marker::create(builder, op->getOpcodeName(), op->getType(),
                               {op->getOperand(0), op->getOperand(1)}));
  }
}

/// The op of a marker whose right operand has turned out harmless, or null.
static Value *reveal(Instruction &call) {
  StringRef kind = marker::kindOf(&call);
  for (Instruction::BinaryOps opcode : kPartialOps)
    if (kind == Instruction::getOpcodeName(opcode) &&
        isDefined(opcode, call.getOperand(1)))
      return Builder(&call).CreateBinOp(opcode, call.getOperand(0),
                                        call.getOperand(1));
  return nullptr;
}

/// A pointer made from a struct's array stays within that array. Folding would
/// lose this, since it drops a GEP of zeros.
static void markFields(Function &function) {
  for (auto *decay : collect<GetElementPtrInst>(function)) {
    auto *array = dyn_cast<ArrayType>(decay->getSourceElementType());
    auto *field = dyn_cast<GetElementPtrInst>(decay->getPointerOperand());
    if (!array || array->getNumElements() < 2 || !field ||
        !field->getSourceElementType()->isStructTy() ||
        field->getResultElementType() != array ||
        all_of(decay->users(), [&](User *user) {
          return getLoadStorePointerOperand(user) == decay;
        }))
      continue;
    Builder builder(decay);
    Value *size =
        builder.getInt64(function.getDataLayout().getTypeAllocSize(array));
    decay->setOperand(0, marker::create(builder, marker::kField,
                                        field->getType(), {field, size}));
  }
}

/// `container_of` goes from a struct's array back to the struct: by a constant
/// to before the array, or by a cast to a type that is larger than it. Such a
/// pointer is no longer held to the array.
static void leaveFields(Function &function) {
  const DataLayout &layout = function.getDataLayout();
  for (auto *gep : collect<GetElementPtrInst>(function)) {
    APInt before(64, 0), own(64, 0);
    Value *field = gep->getPointerOperand()->stripAndAccumulateConstantOffsets(
        layout, before, /*AllowNonInbounds=*/true);
    if (marker::kindOf(field) != marker::kField)
      continue;
    auto *size = cast<ConstantInt>(cast<User>(field)->getOperand(1));
    Type *type = gep->getSourceElementType();
    if ((gep->accumulateConstantOffset(layout, own) &&
         (before + own).isNegative()) ||
        (type->isStructTy() &&
         size->getValue().ult(layout.getTypeAllocSize(type)))) {
      Builder builder(gep);
      gep->setOperand(0, builder.CreatePtrAdd(cast<User>(field)->getOperand(0),
                                              builder.getInt(before)));
    }
  }
}

/// Functions of the C library come from the frontend's `library.c`.
static void linkLibrary(Module &module) {
  for (Function &function : module)
    if (function.isDeclaration())
      if (Function *ours =
              module.getFunction(("__scytale_lib_" + function.getName()).str()))
        function.replaceAllUsesWith(ours);
}

/// Clang computes a loop's `a && b` as a value, and then branches on it.
/// Leaving at once keeps what `b` changes, such as a counter, apart from a
/// secret `a`.
static void threadConditions(Function &function) {
  for (PHINode *phi : collect<PHINode>(function)) {
    BasicBlock *block = phi->getParent();
    auto *branch = dyn_cast<BranchInst>(phi->getNextNode());
    if (!branch || &block->front() != phi || !phi->hasOneUse() ||
        phi->user_back() != branch)
      continue;
    for (unsigned i = phi->getNumIncomingValues(); i-- > 0;) {
      auto *known = dyn_cast<ConstantInt>(phi->getIncomingValue(i));
      auto *from = dyn_cast<BranchInst>(&phi->getIncomingBlock(i)->back());
      BasicBlock *to = known ? branch->getSuccessor(known->isZero()) : nullptr;
      if (!to || !from || isa<PHINode>(to->front()) ||
          count(from->successors(), block) > 1 ||
          phi->getNumIncomingValues() == 1)
        continue;
      from->replaceSuccessorWith(block, to);
      phi->removeIncomingValue(i);
    }
  }
}

static void promoteScalars(Function &function) {
  DominatorTree dominators(function);
  PromoteMemToReg(filter_to_vector(collect<AllocaInst>(function),
                                   [](AllocaInst *local) {
                                     return local->isStaticAlloca() &&
                                            isAllocaPromotable(local);
                                   }),
                  dominators);
}

static void prepare(Function &function, Program &program) {
  markFailures(function, program);
  applyLoopMarks(function, program);
  expandIntrinsics(function);
  hideUndefinedOps(function);
  markFields(function);
  for (Instruction *instruction : collect<Instruction>(function)) {
    instruction->dropPoisonGeneratingAnnotations();
    instruction->dropUnknownNonDebugMetadata();
    if (auto *load = dyn_cast<LoadInst>(instruction))
      load->setVolatile(false);
    if (auto *store = dyn_cast<StoreInst>(instruction))
      store->setVolatile(false);
  }
  threadConditions(function);
  promoteScalars(function);
  markAccesses(function, program);
}

/// The checks that Scytale adds do not count against the user's limit.
static uint64_t countInstructions(Function &function) {
  return function.getInstructionCount() -
         marker::collect(function, marker::kAccess).size() -
         marker::collect(function, marker::kCheck).size();
}

static Function *getInlinable(CallInst *call) {
  Function *callee = call->getCalledFunction();
  return callee && !callee->isDeclaration() && !callee->isVarArg() ? callee
                                                                   : nullptr;
}

namespace {

/// Inlines in rounds. A recursive call waits for the next round, by which
/// folding may have shown that it never happens, as when constants end it.
class Inliner {
public:
  explicit Inliner(Program &program) : program(program) {}
  Error runRound(ArrayRef<CallInst *> calls);

private:
  Error inlineCall(CallInst *call);
  Error refuseRecursion() const {
    return make_error<SourceError>(
        recursion->place,
        "recursion is supported only where constants soon end it, but '" +
            recursion->name +
            "' is called from within itself; write it as a loop");
  }

  struct Recursion {
    Place place;
    std::string name;
  };

  Program &program;
  /// The functions that the current call is in.
  SmallVector<Function *> running;
  uint64_t size = 0, laterSize = 0;
  unsigned round = 0;
  /// The last call that had to wait.
  std::optional<Recursion> recursion;
};

} // namespace

Error Inliner::runRound(ArrayRef<CallInst *> calls) {
  if (++round > kMostRounds) {
    if (!recursion)
      recursion = {Place::of(*calls.front()),
                   getSourceName(*calls.front()->getCalledOperand())};
    return refuseRecursion();
  }
  for (CallInst *call : calls)
    if (Error error = inlineCall(call))
      return error;
  return Error::success();
}

Error Inliner::inlineCall(CallInst *call) {
  Function *callee = getInlinable(call);
  if (!callee)
    return Error::success();
  if (is_contained(running, callee)) {
    recursion = {Place::of(*call), getSourceName(*callee)};
    return Error::success();
  }
  uint64_t added = countInstructions(*callee);
  size += added;
  laterSize += round > 1 ? added : 0;
  if (recursion && laterSize > kMostRecursiveInstructions)
    return refuseRecursion();
  if (size > kMostInstructions)
    return refuse(*call, "with every call inlined, the program passes the "
                         "limit of " +
                             Twine(kMostInstructions) +
                             " instructions; put repeated calls in a loop");
  InlineFunctionInfo info;
  InlineResult result =
      InlineFunction(*call, info, /*MergeAttributes=*/false,
                     /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
  if (!result.isSuccess())
    return refuse(*call,
                  "'" + getSourceName(*callee) +
                      "' cannot be inlined: " + result.getFailureReason());
  program.called.insert(callee);
  running.push_back(callee);
  // Last first, since inlining moves the rest of a block.
  for (CallBase *inner : reverse(info.InlinedCallSites))
    if (auto *plain = dyn_cast<CallInst>(inner))
      if (Error error = inlineCall(plain))
        return error;
  running.pop_back();
  return Error::success();
}

/// Makes each call through a pointer choose among the functions that fit it.
static void branchOnCallees(Function &caller, Program &program) {
  for (CallInst *call : collect<CallInst>(caller)) {
    if (!call->isIndirectCall())
      continue;
    SmallVector<Function *> candidates;
    for (Function &function : *caller.getParent())
      if (function.getFunctionType() == call->getFunctionType() &&
          function.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                                   /*IgnoreAssumeLikeCalls=*/true,
                                   /*IngoreLLVMUsed=*/true) &&
          mayCallVirtually(*call, function))
        candidates.push_back(&function);
    if (candidates.empty())
      continue;
    Builder builder(call);
    emitCheck(builder, program,
              builder.CreateIsNotNull(call->getCalledOperand()),
              failure::kIndex, "a null pointer is called");
    for (Function *candidate : drop_end(candidates))
      promoteCallWithIfThenElse(*call, candidate);
    promoteCall(*call, candidates.back());
  }
}

/// The ABI returns a small struct as a pair of words. Loading each by itself
/// lets SROA see the fields go from one variable to another.
static void splitReturnedPairs(Function &function) {
  for (ExtractValueInst *part : collect<ExtractValueInst>(function)) {
    auto *pair = dyn_cast<LoadInst>(part->getAggregateOperand());
    if (!pair || !pair->getType()->isStructTy() || part->getNumIndices() != 1)
      continue;
    Builder builder(pair);
    Value *pointer = builder.CreateStructGEP(
        pair->getType(), pair->getPointerOperand(), part->getIndices().front());
    replace(part, builder.CreateLoad(part->getType(), pointer));
  }
}

/// A pointer to a member function is a pair too, which `?:` may choose.
static void splitChosenPairs(Function &function) {
  for (ExtractValueInst *part : collect<ExtractValueInst>(function)) {
    auto extract = [&](Value *pair, Instruction *before) {
      return Builder(before).CreateExtractValue(pair, part->getIndices());
    };
    if (auto *choice = dyn_cast<SelectInst>(part->getAggregateOperand())) {
      Value *ifTrue = extract(choice->getTrueValue(), part);
      Value *ifFalse = extract(choice->getFalseValue(), part);
      replace(part, Builder(part).CreateSelect(choice->getCondition(), ifTrue,
                                               ifFalse));
    } else if (auto *phi = dyn_cast<PHINode>(part->getAggregateOperand())) {
      PHINode *own = Builder(phi).CreatePHI(part->getType(), 2);
      for (auto [pair, from] : zip(phi->incoming_values(), phi->blocks()))
        own->addIncoming(extract(pair, from->getTerminator()), from);
      replace(part, own);
    }
  }
}

static void splitVariables(Function &function) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
}

static bool isPassed(const Instruction &check) {
  return marker::kindOf(&check) == marker::kCheck &&
         check.getOperand(0) == ConstantInt::getTrue(check.getContext());
}

void c::simplify(Function &function) {
  SimplifyQuery query(function.getDataLayout());
  for (bool changed = true; changed;) {
    changed = EliminateUnreachableBlocks(function);
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
      for (Instruction &instruction : make_early_inc_range(*block)) {
        if (instruction.use_empty())
          continue;
        Value *simpler = reveal(instruction);
        if (!simpler)
          simpler = simplifyInstruction(&instruction, query);
        if (simpler) {
          replace(&instruction, simpler);
          changed = true;
        }
      }
    }
    SmallVector<Instruction *> instructions = collect<Instruction>(function);
    for (Instruction *instruction : reverse(instructions)) {
      if (isInstructionTriviallyDead(instruction) || isPassed(*instruction)) {
        instruction->eraseFromParent();
        changed = true;
      }
    }
    for (BasicBlock &block : function)
      changed |= ConstantFoldTerminator(&block);
    changed |= EliminateUnreachableBlocks(function);
    for (BasicBlock &block : make_early_inc_range(function))
      changed |= MergeBlockIntoPredecessor(&block);
  }
}

/// Moves what it can from memory to SSA values.
static void promoteVariables(Function &function) {
  // A pointer that comes out of one variable may show another to be safe.
  dropSafeAccesses(function);
  do {
    promoteScalars(function);
    splitCopies(function);
    splitVariables(function);
    splitChosenPairs(function);
    leaveFields(function);
    simplify(function);
  } while (dropSafeAccesses(function));
}

Error c::flatten(Function &caller, Program &program) {
  Module &module = *caller.getParent();
  linkLibrary(module);
  for (Function &function : module)
    if (!function.isDeclaration())
      prepare(function, program);

  Inliner inliner(program);
  while (true) {
    if (none_of(collect<CallInst>(caller), getInlinable))
      branchOnCallees(caller, program);
    auto calls = filter_to_vector(collect<CallInst>(caller), getInlinable);
    if (calls.empty())
      break;
    if (Error error = inliner.runRound(calls))
      return error;
    expandIntrinsics(caller);
    simplify(caller);
    splitReturnedPairs(caller);
    simplify(caller);
    leaveFields(caller);
    expandKnownTransfers(caller);
    simplify(caller);
    do
      promoteVariables(caller);
    while (expandKnownTransfers(caller));
    if (Error error = expandTransfers(caller))
      return error;
    simplify(caller);
    promoteVariables(caller);
  }
  if (Error error = refuseExceptions(caller))
    return error;
  isolateFailures(caller);
  simplify(caller);
  return Error::success();
}
