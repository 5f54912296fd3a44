//===- LoopBuilder.cpp - Writes ops as loops over their elements ----------===//

#include "lib/Transforms/Frontend/Lowering/LoopBuilder.h"

#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace scytale::frontend;

Value LoopBuilder::index(int64_t value) {
  return create<arith::ConstantIndexOp>(loc, value);
}

Values LoopBuilder::loop(ValueRange lower, ValueRange upper, ValueRange steps,
                         ValueRange initial, Body body) {
  // `buildLoopNest` hands this same builder to the body.
  scf::LoopNest nest = scf::buildLoopNest(
      *this, loc, lower, upper, steps, initial,
      [&](OpBuilder &, Location, ValueRange indices, ValueRange carried) {
        return body(indices, carried);
      });
  for (StringRef name : {attributes::kUnroll, attributes::kMaxIter})
    if (Attribute attribute = op->getAttr(name))
      for (scf::ForOp each : nest.loops)
        each->setAttr(name, attribute);
  return nest.results;
}

Values LoopBuilder::loop(ValueRange sizes, ValueRange initial, Body body) {
  Values lower(sizes.size(), index(0));
  Values steps(sizes.size(), index(1));
  return loop(lower, sizes, steps, initial, body);
}

/// Those of `sizes` that `type` leaves open.
static Values pickDynamic(Type type, ValueRange sizes) {
  Values dynamic;
  for (auto [size, value] : llvm::zip(cast<ShapedType>(type).getShape(), sizes))
    if (ShapedType::isDynamic(size))
      dynamic.push_back(value);
  return dynamic;
}

Value LoopBuilder::makeEmpty(Type type, ValueRange sizes) {
  return tensor::EmptyOp::create(*this, loc, type, pickDynamic(type, sizes));
}

Value LoopBuilder::splat(Type type, Value element, ValueRange sizes) {
  return tensor::SplatOp::create(*this, loc, element, type,
                                 pickDynamic(type, sizes));
}

Values LoopBuilder::getSizes(Value array) {
  auto type = cast<ShapedType>(array.getType());
  Values sizes;
  for (auto [dimension, size] : llvm::enumerate(type.getShape())) {
    auto number = static_cast<int64_t>(dimension);
    if (!ShapedType::isDynamic(size))
      sizes.push_back(index(size));
    else if (isa<TensorType>(type))
      sizes.push_back(tensor::DimOp::create(*this, loc, array, number));
    else
      sizes.push_back(memref::DimOp::create(*this, loc, array, number));
  }
  return sizes;
}

Value LoopBuilder::add(Value lhs, Value rhs) {
  return arith::AddIOp::create(*this, loc, lhs, rhs);
}

Value LoopBuilder::generate(Type type, function_ref<Value(ValueRange)> element,
                            ValueRange sizes) {
  Value blank = makeEmpty(type, sizes);
  return loop(getSizes(blank), blank,
              [&](ValueRange indices, ValueRange carried) -> Values {
                return {tensor::InsertOp::create(*this, loc, element(indices),
                                                 carried.front(), indices)};
              })
      .front();
}

Value LoopBuilder::read(Value source, ValueRange indices) {
  if (isa<TensorType>(source.getType()))
    return tensor::ExtractOp::create(*this, loc, source, indices);
  if (isa<MemRefType>(source.getType()))
    return memref::LoadOp::create(*this, loc, source, indices);
  return source;
}

Values LoopBuilder::inlineBody(Block &block, ValueRange arguments) {
  for (auto [parameter, argument] : llvm::zip(block.getArguments(), arguments))
    parameter.replaceAllUsesWith(argument);
  getInsertionBlock()->getOperations().splice(
      getInsertionPoint(), block.getOperations(), block.begin(),
      std::prev(block.end()));
  return block.back().getOperands();
}
