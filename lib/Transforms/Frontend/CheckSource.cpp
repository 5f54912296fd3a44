//===- CheckSource.cpp - Refuses unsupported types, shapes and calls ------===//

#include "lib/Transforms/Frontend/Lowering/Retyping.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace scytale {
#define GEN_PASS_DEF_CHECKSOURCE
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static LogicalResult refuseDynamic(Type type, Location loc) {
  auto shaped = dyn_cast<ShapedType>(secret::getClearType(type));
  if (!shaped || shaped.hasStaticShape())
    return success();
  return emitError(loc) << "dynamic shapes are not supported, but this is "
                        << shaped
                        << "; give every dimension its largest size, and pass "
                           "the length in use as an argument";
}

/// Other ops take a dynamic type whose sizes turn out to be constants.
static LogicalResult checkNeedsStaticShapes(Operation *op) {
  if (!isa<secret::CastOp, linalg::PackOp, linalg::UnPackOp, tensor::GatherOp,
           tensor::ScatterOp>(op))
    return success();
  auto isStatic = [&](Type type) {
    return succeeded(refuseDynamic(type, op->getLoc()));
  };
  return success(llvm::all_of(op->getOperandTypes(), isStatic) &&
                 llvm::all_of(op->getResultTypes(), isStatic));
}

/// A `table` is an argument, or another view of one.
static LogicalResult checkShape(ShapedType type, Location loc, bool isTable) {
  if (!type.hasRank())
    return refuseDynamic(type, loc);
  uint64_t count = 1;
  for (int64_t size : type.getShape())
    count =
        llvm::SaturatingMultiply<uint64_t>(count, std::max<int64_t>(size, 1));
  Type element = type.getElementType();
  uint64_t bytes =
      llvm::divideCeil(element.isIndex() ? IndexType::kInternalStorageBitWidth
                                         : element.getIntOrFloatBitWidth(),
                       8);
  if (isTable && count > std::max<uint64_t>(limits::kTableBytes / bytes,
                                            limits::kElements))
    return emitError(loc) << type << " is too large: the limit is "
                          << limits::kTableBytes
                          << " bytes; process the data in pieces";
  if (!isTable && count > limits::kElements)
    return emitError(loc) << type << " is too large: the limit is "
                          << limits::kElements
                          << " elements; process the data in pieces";
  return success();
}

static LogicalResult checkType(Type written, Location loc, unsigned maxWidth,
                               bool isTable) {
  Type type = secret::getClearType(written);
  if (isa<FunctionType>(written))
    return success();
  auto vector = dyn_cast<VectorType>(type);
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType, ComplexType>(element) &&
      !isa<Float16Type, Float32Type, Float64Type>(element))
    return emitError(loc) << element
                          << " is not supported; use f16, f32 or f64";
  if (!element.isIntOrIndexOrFloat() ||
      !isa<IntegerType, IndexType, FloatType, TensorType, BaseMemRefType,
           VectorType>(type) ||
      (vector && vector.isScalable()))
    return emitError(loc) << "the type " << written
                          << " is not supported; use integers, floats, and "
                             "tensors or memrefs of them";
  if (auto integer = dyn_cast<IntegerType>(element))
    if (integer.getWidth() == 0 || integer.getWidth() > maxWidth)
      return emitError(loc)
             << integer << " is not supported: the limit is 1 to " << maxWidth
             << " bits; split a wider value into words";
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? checkShape(shaped, loc, isTable) : success();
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

static bool isViewOfArgument(Value value) {
  while (Operation *source = value.getDefiningOp()) {
    if (!isRetyping(source) &&
        !isa<ViewLikeOpInterface, bufferization::ToBufferOp, tensor::BitcastOp,
             tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
            source))
      return false;
    value = source->getOperand(0);
  }
  return isa<func::FuncOp>(value.getParentBlock()->getParentOp());
}

static LogicalResult checkValue(Value value, Location loc) {
  Operation *source = value.getDefiningOp();
  bool isPort = source ? isa<netlist::PackOp>(source) || isRetyping(source)
                       : isUnpacked(value);
  return checkType(value.getType(), loc, isPort ? kPortWidth : limits::kWidth,
                   isViewOfArgument(value));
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
  for (BlockArgument argument : entry.getArguments())
    if (failed(refuseDynamic(argument.getType(), argument.getLoc())))
      return failure();
  for (ArrayRef<Type> types :
       {entry.getArgumentTypes(), entry.getResultTypes()}) {
    for (Type type : types) {
      if (failed(checkType(type, entry.getLoc(), kPortWidth, /*isTable=*/true)))
        return failure();
      if (isa<FunctionType>(type))
        return emitError(entry.getLoc(),
                         "the entry cannot take or return a function; pass a "
                         "number, and switch on it");
      auto shaped = dyn_cast<ShapedType>(secret::getClearType(type));
      if (shaped && llvm::is_contained(shaped.getShape(), 0))
        return emitError(entry.getLoc())
               << type << " has no elements; leave it out of the signature";
    }
  }
  return success();
}

namespace {

class CallChecker {
public:
  explicit CallChecker(ModuleOp module)
      : symbols(module), referenced(findReferencedFunctions(module)) {}
  LogicalResult check(func::FuncOp function);

private:
  LogicalResult checkCall(Operation *call, StringRef name);
  LogicalResult checkCallsOf(Operation *op);

  SymbolTable symbols;
  SmallVector<FlatSymbolRefAttr> referenced;
  DenseSet<Operation *> running, checked;
};

struct CheckSourcePass : scytale::impl::CheckSourceBase<CheckSourcePass> {
  void runOnOperation() override;
};

} // namespace

LogicalResult CallChecker::checkCall(Operation *call, StringRef name) {
  auto callee = symbols.lookup<func::FuncOp>(name);
  if (!callee || callee.isExternal())
    return emitError(call->getLoc())
           << "@" << name << " has no body; define it in the same module";
  if (running.contains(callee))
    return emitError(call->getLoc())
           << "recursion is not supported, but @" << name
           << " is called from within itself; write it as a loop with a bound";
  if (running.size() >= limits::kNesting)
    return emitError(call->getLoc())
           << "calls nest more than " << limits::kNesting
           << " deep here, which is the limit";
  return check(callee);
}

/// An indirect call may reach any function of its type whose address is taken.
LogicalResult CallChecker::checkCallsOf(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return checkCall(op, call.getCallee());
  if (auto call = dyn_cast<func::CallIndirectOp>(op))
    for (FlatSymbolRefAttr name : referenced)
      if (symbols.lookup<func::FuncOp>(name.getAttr()).getFunctionType() ==
              call.getCallee().getType() &&
          failed(checkCall(op, name.getValue())))
        return failure();
  return success();
}

LogicalResult CallChecker::check(func::FuncOp function) {
  if (!checked.insert(function).second)
    return success();
  running.insert(function);
  WalkResult result = function.walk(
      [&](Operation *op) -> WalkResult { return checkCallsOf(op); });
  running.erase(function);
  return failure(result.wasInterrupted());
}

void CheckSourcePass::runOnOperation() {
  ModuleOp module = getOperation();
  CallChecker calls(module);
  WalkResult result =
      module.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        if (failed(attributes::refuseMisspellings(op)) ||
            failed(checkTypes(op)) || failed(checkNeedsStaticShapes(op)))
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
