//===- LoopBuilder.cpp - Writes ops as loops over their elements ----------===//

#include "lib/Transforms/Frontend/Lowering/LoopBuilder.h"

#include "scytale/Transforms/Frontend/Attributes.h"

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

Values LoopBuilder::loop(ArrayRef<int64_t> shape, ValueRange initial,
                         Body body) {
  Values lower(shape.size(), index(0));
  Values steps(shape.size(), index(1));
  Values upper;
  for (int64_t size : shape)
    upper.push_back(index(size));
  return loop(lower, upper, steps, initial, body);
}

Value LoopBuilder::makeEmpty(Type type) {
  return tensor::EmptyOp::create(*this, loc, type, ValueRange());
}

Value LoopBuilder::generate(Type type,
                            function_ref<Value(ValueRange)> element) {
  return loop(cast<ShapedType>(type).getShape(), makeEmpty(type),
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
