//===- Retyping.cpp - Lowers vectors and function values ------------------===//

#include "lib/Transforms/Frontend/Lowering/Retyping.h"

#include "lib/Transforms/Frontend/Lowering/LoopBuilder.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

SmallVector<FlatSymbolRefAttr>
frontend::findReferencedFunctions(ModuleOp module) {
  SetVector<Attribute> names;
  module.walk([&](func::ConstantOp op) { names.insert(op.getValueAttr()); });
  return llvm::map_to_vector(
      names, [](Attribute name) { return cast<FlatSymbolRefAttr>(name); });
}

static Type convertType(Type type) {
  if (auto secret = dyn_cast<secret::SecretType>(type))
    return secret::SecretType::get(convertType(secret.getValueType()));
  if (auto vector = dyn_cast<VectorType>(type))
    return RankedTensorType::get(vector.getShape(), vector.getElementType());
  return isa<FunctionType>(type) ? IndexType::get(type.getContext()) : type;
}

static void lowerIndirectCall(func::CallIndirectOp op,
                              ArrayRef<func::FuncOp> referenced) {
  SmallVector<int64_t> numbers;
  for (auto [number, function] : llvm::enumerate(referenced))
    if (func::FuncOp(function).getFunctionType() == op.getCallee().getType())
      numbers.push_back(static_cast<int64_t>(number));

  LoopBuilder builder(op);
  Location loc = op.getLoc();
  auto call = [&](int64_t number) {
    return func::CallOp::create(builder, loc, referenced[number],
                                op.getArgOperands())
        .getResults();
  };
  if (numbers.empty()) {
    // The callee can only be poison.
    Values results;
    for (Type type : op.getResultTypes())
      results.push_back(ub::PoisonOp::create(builder, loc, type));
    return builder.replaceOp(op, results);
  }
  // The default region comes first.
  ArrayRef<int64_t> cases = ArrayRef(numbers).drop_front();
  auto choice =
      scf::IndexSwitchOp::create(builder, loc, op.getResultTypes(),
                                 op->getOperand(0), cases, cases.size());
  for (auto [region, number] : llvm::zip(choice->getRegions(), numbers)) {
    builder.createBlock(&region);
    scf::YieldOp::create(builder, loc, call(number));
  }
  builder.replaceOp(op, choice);
}

static void convertTypesOf(Operation *op) {
  for (Value result : op->getResults())
    result.setType(convertType(result.getType()));
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Value argument : block.getArguments())
        argument.setType(convertType(argument.getType()));

  if (auto function = dyn_cast<func::FuncOp>(op))
    function.setFunctionType(FunctionType::get(
        op->getContext(),
        llvm::map_to_vector(function.getArgumentTypes(), convertType),
        llvm::map_to_vector(function.getResultTypes(), convertType)));
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    if (auto dense = dyn_cast<DenseElementsAttr>(constant.getValue());
        dense && isa<VectorType>(dense.getType()))
      constant.setValueAttr(
          dense.reshape(cast<ShapedType>(constant.getType())));
}

void frontend::replaceVectorsAndFunctionValues(ModuleOp module) {
  SymbolTable symbols(module);
  SmallVector<FlatSymbolRefAttr> names = findReferencedFunctions(module);
  auto referenced = llvm::map_to_vector(names, [&](FlatSymbolRefAttr name) {
    return symbols.lookup<func::FuncOp>(name.getAttr());
  });
  module.walk(
      [&](func::CallIndirectOp call) { lowerIndirectCall(call, referenced); });
  module.walk([&](func::ConstantOp op) {
    LoopBuilder builder(op);
    builder.replaceOp(op, builder.index(llvm::find(names, op.getValueAttr()) -
                                        names.begin()));
  });
  module.walk(convertTypesOf);
}
