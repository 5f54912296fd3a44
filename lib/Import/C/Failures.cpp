//===- Failures.cpp - Makes checks of assertions, aborts and traps --------===//

#include "lib/Import/C/Checks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// An assertion's text is in the encoding of the user's file.
static std::string toUTF8(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

void c::emitCheck(Builder &builder, Program &program, Value *condition,
                  StringRef kind, StringRef message, const Twine &detail) {
  if (condition == builder.getTrue())
    return;
  marker::create(builder, marker::kCheck, builder.getVoidTy(),
                 {condition, builder.getInt64(program.checks.size())});
  program.checks.push_back({kind, toUTF8(message), toUTF8(detail.str())});
}

/// C's ways to give a message are `assert(x && "why")` and `assert(!"why")`.
static std::string findMessage(StringRef assertion) {
  SmallVector<StringRef> groups;
  if (Regex(R"re((^!|&&) *"(([^"\\]|\\.)*)"$)re").match(assertion, &groups))
    return groups[2].str();
  return "the assertion does not hold";
}

/// An exception that the C++ library throws, and that nothing can catch, ends
/// the program.
static std::optional<Check> describeCppCall(const Function &callee) {
  StringRef symbol = callee.getName();
  if (!symbol.starts_with("_ZSt") && !symbol.starts_with("_ZNSt"))
    return std::nullopt;
  if (symbol.contains("__throw_out_of_range"))
    return Check{failure::kIndex, "index out of range"};
  if (symbol.contains("__glibcxx_assert_fail") ||
      symbol.contains("__libcpp_verbose_abort"))
    return Check{failure::kAssertion, "a library's precondition does not hold"};
  if (symbol == "_ZSt9terminatev" || symbol.contains("__throw_"))
    return Check{failure::kAbort, "the library throws an exception",
                 getSourceName(callee) + "() was called"};
  return std::nullopt;
}

/// The failure that a call to the standard library stands for.
static std::optional<Check> describeCall(const CallInst &call) {
  const auto *callee = dyn_cast<Function>(call.getCalledOperand());
  if (!callee)
    return std::nullopt;
  if (std::optional<Check> check = describeCppCall(*callee))
    return check;
  if (!callee->isDeclaration())
    return std::nullopt;
  if (is_contained(
          {Intrinsic::trap, Intrinsic::debugtrap, Intrinsic::ubsantrap},
          callee->getIntrinsicID()))
    return Check{failure::kAbort, "the program reached a trap"};
  StringRef name = callee->getName();
  if (is_contained(
          {"abort", "exit", "_exit", "_Exit", "quick_exit", "err", "errx"},
          name))
    return Check{failure::kAbort, (name + "() was called").str()};
  if (name == "__scytale_unterminated")
    return Check{failure::kIndex, "the string does not end within its array"};
  if (name != "__assert_fail" || call.arg_empty())
    return std::nullopt;
  StringRef text = "assert";
  getConstantStringInfo(call.getArgOperand(0), text);
  return Check{failure::kAssertion, findMessage(text), text.str()};
}

static std::optional<Check> describeEnd(const UnreachableInst &end) {
  // The end that follows a `noreturn` call has the place of that call.
  const auto *call = dyn_cast_if_present<CallInst>(end.getPrevNode());
  const Function *callee = call && call->getDebugLoc() == end.getDebugLoc()
                               ? call->getCalledFunction()
                               : nullptr;
  // One with no body is a missing definition, which is refused later.
  if (callee && callee->isDeclaration() && !callee->isIntrinsic())
    return std::nullopt;
  // One that is variadic is never inlined.
  if (callee && callee->isVarArg())
    return Check{failure::kAbort, "the program stopped",
                 getSourceName(*callee) + "() was called"};
  return Check{failure::kAbort, "the program reached unreachable code"};
}

void c::markFailures(Function &function, Program &program) {
  for (BasicBlock &block : function) {
    for (Instruction &instruction : block) {
      std::optional<Check> check;
      if (auto *call = dyn_cast<CallInst>(&instruction))
        check = describeCall(*call);
      else if (auto *end = dyn_cast<UnreachableInst>(&instruction))
        check = describeEnd(*end);
      if (!check)
        continue;
      Builder builder(&instruction);
      emitCheck(builder, program, builder.getFalse(), check->kind,
                check->message, check->detail);
      changeToUnreachable(&instruction);
      break;
    }
  }
  EliminateUnreachableBlocks(function);
}

/// The check that ends a block, after which the native program has stopped.
static Instruction *getFinalCheck(BasicBlock &block) {
  Instruction *last = block.back().getPrevNode();
  return isa<UnreachableInst>(block.back()) && last &&
                 marker::kindOf(last) == marker::kCheck
             ? last
             : nullptr;
}

/// The one failure in which each block must end, or null.
static DenseMap<BasicBlock *, Instruction *> findEndings(Function &function) {
  DenseMap<BasicBlock *, Instruction *> endings;
  SmallVector<BasicBlock *> changed;
  for (BasicBlock &block : function) {
    if (succ_empty(&block)) {
      endings[&block] = getFinalCheck(block);
      changed.push_back(&block);
    }
  }
  while (!changed.empty()) {
    BasicBlock *block = changed.pop_back_val();
    Instruction *ending = endings.at(block);
    for (BasicBlock *before : predecessors(block)) {
      auto [known, isNew] = endings.try_emplace(before, ending);
      if (!isNew && (!known->second || known->second == ending))
        continue;
      if (!isNew)
        known->second = nullptr;
      changed.push_back(before);
    }
  }
  return endings;
}

void c::isolateFailures(Function &function) {
  DenseMap<BasicBlock *, Instruction *> endings = findEndings(function);
  auto addFailure = [&](Instruction *check, BasicBlock *before) {
    auto *block =
        BasicBlock::Create(function.getContext(), "", &function, before);
    check->clone()->insertInto(block, block->end());
    Builder(block).CreateUnreachable()->setDebugLoc(check->getDebugLoc());
    return block;
  };
  for (BasicBlock *block : to_vector(make_pointer_range(function))) {
    if (endings.lookup(block))
      continue;
    Instruction &branch = block->back();
    for (unsigned i : seq(branch.getNumSuccessors())) {
      BasicBlock *next = branch.getSuccessor(i);
      if (Instruction *check = endings.lookup(next)) {
        next->removePredecessor(block, /*KeepOneInputPHIs=*/true);
        branch.setSuccessor(i, addFailure(check, next));
      }
    }
  }
  if (Instruction *check = endings.lookup(&function.front()))
    addFailure(check, &function.front());
  EliminateUnreachableBlocks(function);
}
