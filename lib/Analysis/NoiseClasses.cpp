//===- NoiseClasses.cpp - The noise contract between circuits -------------===//

#include "scytale/Analysis/NoiseClasses.h"

#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using scytale::noise::NoiseClass;

namespace scytale {

using attributes::kQuiet;

static ArrayRef<int32_t> getQuietResults(Operation *op) {
  auto positions = op->getAttrOfType<DenseI32ArrayAttr>(kQuiet);
  return positions ? positions.asArrayRef() : ArrayRef<int32_t>();
}

void promiseQuiet(OpResult word) {
  if (isPromisedQuiet(word))
    return;
  SmallVector<int32_t> positions(getQuietResults(word.getOwner()));
  positions.push_back(static_cast<int32_t>(word.getResultNumber()));
  word.getOwner()->setAttr(
      kQuiet, DenseI32ArrayAttr::get(word.getContext(), positions));
}

bool isPromisedQuiet(Value word) {
  auto result = dyn_cast<OpResult>(word);
  return result && !onlyMovesValues(result.getOwner()) &&
         llvm::is_contained(getQuietResults(result.getOwner()),
                            static_cast<int32_t>(result.getResultNumber()));
}

static void appendEncrypted(SmallVector<Value> &words, ValueRange values) {
  llvm::copy_if(values, std::back_inserter(words),
                [](Value value) { return isEncrypted(value.getType()); });
}

NoiseClasses::NoiseClasses(ModuleOp module) {
  DenseSet<StringRef> called;
  module.walk([&](func::CallOp call) { called.insert(call.getCallee()); });

  SmallVector<Value> arguments, quiet, made, read;
  for (auto function : module.getOps<func::FuncOp>()) {
    bool isEntry = function->hasAttr(attributes::kEntry);
    // Whoever calls this from outside the module may have circuits too.
    bool isOpen = !isEntry && !called.contains(function.getName());
    if (isEntry || isOpen)
      appendEncrypted(isEntry ? arguments : made, function.getArguments());

    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isOpen && isa<func::ReturnOp>(op))
        appendEncrypted(read, op->getOperands());
      if (op == function || onlyMovesValues(op))
        return WalkResult::advance();
      appendEncrypted(read, op->getOperands());
      if (!isa<cggi::PublicWordOp>(op))
        for (Value word : op->getResults())
          appendEncrypted(isPromisedQuiet(word) ? quiet : made, word);
      return WalkResult::skip();
    });
  }

  WordFlow flow(module);
  fromArgument = flow.reachedFrom(std::move(arguments));
  fromQuiet = flow.reachedFrom(std::move(quiet));
  fromCircuit = flow.reachedFrom(std::move(made));
  toCircuit = flow.reaching(std::move(read));
}

NoiseClass NoiseClasses::ofOperand(Value word) const {
  if (fromCircuit.contains(word))
    return NoiseClass::Boundary;
  if (fromQuiet.contains(word))
    return NoiseClass::Quiet;
  return fromArgument.contains(word) ? NoiseClass::Argument
                                     : NoiseClass::Noiseless;
}

NoiseClass NoiseClasses::ofResult(Value word) const {
  if (isPromisedQuiet(word))
    return NoiseClass::Quiet;
  return toCircuit.contains(word) ? NoiseClass::Boundary : NoiseClass::Result;
}

} // namespace scytale
