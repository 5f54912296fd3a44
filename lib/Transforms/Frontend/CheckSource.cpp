//===- CheckSource.cpp - Refuses what no encrypted program can do ---------===//

#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Transforms/Frontend/Attributes.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace scytale {
#define GEN_PASS_DEF_CHECKSOURCE
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static LogicalResult checkShape(ShapedType type, Location loc) {
  if (!type.hasStaticShape())
    return emitError(loc) << "dynamic shapes are not supported, but this is "
                          << type
                          << "; give every dimension its largest size, and "
                             "pass the length in use as an argument";
  uint64_t count = 1;
  for (int64_t size : type.getShape())
    count =
        llvm::SaturatingMultiply<uint64_t>(count, std::max<int64_t>(size, 1));
  if (count > limits::kElements)
    return emitError(loc) << type << " is too large: the limit is "
                          << limits::kElements
                          << " elements; process the data in pieces";
  return success();
}

static LogicalResult checkType(Type written, Location loc, unsigned maxWidth) {
  Type type = secret::getClearType(written);
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType, ComplexType>(element))
    return emitError(loc) << "floating point is not supported, but this is "
                          << type
                          << "; use integers, scaled to fixed point or "
                             "quantized";
  if (!element.isIntOrIndex() ||
      !isa<IntegerType, IndexType, TensorType, BaseMemRefType>(type))
    return emitError(loc) << "the type " << written
                          << " is not supported; use integers, and tensors or "
                             "memrefs of them";
  if (auto integer = dyn_cast<IntegerType>(element))
    if (integer.getWidth() == 0 || integer.getWidth() > maxWidth)
      return emitError(loc)
             << integer << " is not supported: the limit is 1 to " << maxWidth
             << " bits; split a wider value into words";
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? checkShape(shaped, loc) : success();
}

/// The runtime's limit. It holds for a netlist's port, which is only taken
/// apart into bits or put together from them.
constexpr unsigned kPortWidth = 1 << 16;

static bool isRetyping(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1;
}

static bool isUnpacked(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return isa<netlist::UnpackOp>(user) || isRetyping(user);
  });
}

static LogicalResult checkValue(Value value, Location loc) {
  Operation *source = value.getDefiningOp();
  bool isPort = source ? isa<netlist::PackOp>(source) || isRetyping(source)
                       : isUnpacked(value);
  return checkType(value.getType(), loc, isPort ? kPortWidth : limits::kWidth);
}

static LogicalResult checkTypes(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (BlockArgument argument : block.getArguments())
        if (failed(checkValue(argument, argument.getLoc())))
          return failure();
  for (Value result : op->getResults())
    if (failed(checkValue(result, op->getLoc())))
      return failure();
  return success();
}

static LogicalResult checkSignature(func::FuncOp entry) {
  for (ArrayRef<Type> types :
       {entry.getArgumentTypes(), entry.getResultTypes()}) {
    for (Type type : types) {
      if (failed(checkType(type, entry.getLoc(), kPortWidth)))
        return failure();
      auto shaped = dyn_cast<ShapedType>(secret::getClearType(type));
      if (shaped && shaped.getNumElements() == 0)
        return emitError(entry.getLoc())
               << type << " has no elements; leave it out of the signature";
    }
  }
  return success();
}

namespace {

class CallChecker {
public:
  explicit CallChecker(ModuleOp module) : symbols(module) {}
  LogicalResult check(func::FuncOp function);

private:
  LogicalResult check(func::CallOp call);

  SymbolTable symbols;
  DenseSet<Operation *> running, checked;
};

struct CheckSourcePass : scytale::impl::CheckSourceBase<CheckSourcePass> {
  void runOnOperation() override;
};

} // namespace

LogicalResult CallChecker::check(func::CallOp call) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (!callee || callee.isExternal())
    return emitError(call.getLoc())
           << "@" << call.getCallee()
           << " has no body; define it in the same module";
  if (running.contains(callee))
    return emitError(call.getLoc())
           << "recursion is not supported, but @" << call.getCallee()
           << " is called from within itself; write it as a loop with a bound";
  if (running.size() >= limits::kNesting)
    return emitError(call.getLoc())
           << "calls nest more than " << limits::kNesting
           << " deep here, which is the limit";
  return check(callee);
}

LogicalResult CallChecker::check(func::FuncOp function) {
  if (!checked.insert(function).second)
    return success();
  running.insert(function);
  WalkResult result = function.walk(
      [&](func::CallOp call) -> WalkResult { return check(call); });
  running.erase(function);
  return failure(result.wasInterrupted());
}

void CheckSourcePass::runOnOperation() {
  ModuleOp module = getOperation();
  CallChecker calls(module);
  WalkResult result =
      module.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        if (failed(checkTypes(op)))
          return failure();
        if (!op->isRegistered())
          return emitError(op->getLoc())
                 << "'" << op->getName()
                 << "' is of a dialect that is not supported; lower it to "
                    "linalg, arith and scf first";
        auto function = dyn_cast<func::FuncOp>(op);
        if (!function || !function->hasAttr(attributes::kEntry))
          return success();
        return failure(failed(checkSignature(function)) ||
                       failed(calls.check(function)));
      });
  if (result.wasInterrupted())
    signalPassFailure();
  markAllAnalysesPreserved();
}
