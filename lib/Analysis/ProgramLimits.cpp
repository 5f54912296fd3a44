//===- ProgramLimits.cpp - Preconditions of the noise analysis ------------===//

#include "ProgramLimits.h"

#include "scytale/Analysis/KeptSelectors.h"
#include "scytale/Analysis/WordFlow.h"
#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/CGGI/Attributes.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace scytale {

/// Only for words is there a rule on the noise that may cross an edge.
static LogicalResult checkMovable(Operation *op, TypeRange types) {
  for (Type type : types) {
    if (!isEncrypted(type))
      continue;
    if (!isa<cggi::WordType>(getElementTypeOrSelf(type)))
      return op->emitOpError() << "has a value of the type " << type
                               << ", but outside cggi ops only integers and "
                                  "words may occur";
    if (auto shaped = dyn_cast<ShapedType>(type);
        shaped && !shaped.hasStaticShape())
      return op->emitOpError() << "needs a static shape, not " << type;
  }
  return success();
}

static LogicalResult checkFunction(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitOpError("needs a body of one block");
  if (!isa<ModuleOp>(function->getParentOp()) ||
      !isa<func::ReturnOp>(function.getBody().front().back()))
    return function.emitOpError("must be in the module, and end in a return");
  return checkMovable(function, function.getArgumentTypes());
}

static LogicalResult checkOtherOp(Operation *op) {
  if (onlyMovesValues(op))
    return success(succeeded(checkMovable(op, op->getOperandTypes())) &&
                   succeeded(checkMovable(op, op->getResultTypes())));
  if (op->getNumRegions() != 0 ||
      llvm::any_of(op->getOperandTypes(), isEncrypted) ||
      llvm::any_of(op->getResultTypes(), isEncrypted))
    return op->emitOpError("has no rule in the noise analysis; lower it first");
  return success();
}

static LogicalResult checkDigitsOfWord(Operation *op, Value word,
                                       ValueRange digits, unsigned tau) {
  // The verifier has seen to it that the other digits follow the first.
  unsigned width = cast<cggi::WordType>(word.getType()).getWidth();
  unsigned first = cast<cggi::DigitType>(digits.front().getType()).getWidth();
  if (first == std::min(width, tau))
    return success();
  return op->emitOpError() << "has digits of " << first
                           << " bits, but the parameter set's have " << tau;
}

static LogicalResult checkCGGIOp(Operation *op,
                                 const noise::Parameters &parameters) {
  unsigned tau = parameters.digitWidth;
  unsigned size = parameters.polynomialSize;
  if (auto split = dyn_cast<cggi::SplitOp>(op))
    return checkDigitsOfWord(op, split.getWord(), split.getDigits(), tau);
  if (auto join = dyn_cast<cggi::JoinOp>(op))
    return checkDigitsOfWord(op, join.getWord(), join.getDigits(), tau);

  for (Type type : op->getResultTypes())
    if (auto digit = dyn_cast<cggi::DigitType>(type);
        digit && digit.getWidth() > tau)
      return op->emitOpError()
             << "makes a digit of " << digit.getWidth()
             << " bits, but the parameter set's have at most " << tau;
  if (auto polynomial = dyn_cast<cggi::PolynomialOp>(op);
      polynomial && polynomial.getCoefficients().size() > size)
    return op->emitOpError()
           << "has " << polynomial.getCoefficients().size()
           << " coefficients, but the parameter set's polynomials have "
           << size;
  if (auto extract = dyn_cast<cggi::ExtractOp>(op))
    for (unsigned coefficient : extract.getCoefficients())
      if (coefficient >= size)
        return op->emitOpError()
               << "reads coefficient " << coefficient
               << ", but the parameter set's polynomials have " << size;
  return success();
}

static LogicalResult checkKeptSelectors(ModuleOp module) {
  OpSet confined = findConfinedSplits(module);
  std::optional<uint32_t> first;
  WalkResult result = module.walk([&](cggi::SplitOp split) -> WalkResult {
    if (!split->hasAttr(kKeep))
      return success();
    uint32_t kept = getKeptDigits(split);
    first = first.value_or(kept);
    if (kept == 0 || kept > kMostKeptDigits || kept != first)
      return split.emitOpError()
             << "needs " << kKeep << " to be from 1 to " << kMostKeptDigits
             << ", and the same on every split";
    if (!confined.contains(split))
      return split.emitOpError("cannot keep selectors, since what they lead to "
                               "is read past a join");
    return success();
  });
  return failure(result.wasInterrupted());
}

LogicalResult checkProgramLimits(ModuleOp module,
                                 const noise::Parameters &parameters) {
  auto check = [&](Operation *op) {
    if (op == module)
      return success();
    if (auto function = dyn_cast<func::FuncOp>(op))
      return checkFunction(function);
    if (op->getParentOp() == module)
      return LogicalResult(op->emitOpError("must be inside a function"));
    if (isa_and_nonnull<cggi::CGGIDialect>(op->getDialect()))
      return checkCGGIOp(op, parameters);
    if (isa<bulk::PackOp, bulk::PackedLookupOp, bulk::PackedStoreOp,
            bulk::AddendsOp, bulk::WideSumOp, bulk::WideWordOp>(op))
      return success();
    return checkOtherOp(op);
  };
  WalkResult result = module.walk<WalkOrder::PreOrder>(
      [&](Operation *op) { return WalkResult(check(op)); });
  return failure(result.wasInterrupted() || failed(checkKeptSelectors(module)));
}

} // namespace scytale
