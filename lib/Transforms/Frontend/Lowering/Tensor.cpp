//===- Tensor.cpp - Lowers ops on whole tensors to loops ------------------===//

#include "lib/Transforms/Frontend/Lowering/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static bool isElementwiseOnTensors(Operation *op) {
  if (!OpTrait::hasElementwiseMappableTraits(op) || op->getNumResults() == 0)
    return false;
  // One condition picks a whole tensor more cheaply than its elements.
  return isa<TensorType>(op->getOperand(0).getType());
}

static Values lowerElementwise(LoopBuilder &builder, Operation *op) {
  Values blanks;
  SmallVector<Type> elementTypes;
  for (Type type : op->getResultTypes()) {
    blanks.push_back(builder.makeEmpty(type));
    elementTypes.push_back(getElementTypeOrSelf(type));
  }
  return builder.loop(
      cast<ShapedType>(blanks.front().getType()).getShape(), blanks,
      [&](ValueRange indices, ValueRange carried) {
        Values operands;
        for (Value operand : op->getOperands())
          operands.push_back(builder.read(operand, indices));
        Operation *scalar =
            builder.create(builder.loc, op->getName().getIdentifier(), operands,
                           elementTypes, op->getAttrs());
        Values next;
        for (auto [element, whole] : llvm::zip(scalar->getResults(), carried))
          next.push_back(tensor::InsertOp::create(builder, builder.loc, element,
                                                  whole, indices));
        return next;
      });
}

static Value generateFrom(LoopBuilder &builder, Type type, Region &region) {
  Block &block = region.front();
  if (llvm::all_of(block.getArguments(),
                   [](Value index) { return index.use_empty(); }) &&
      isMemoryEffectFree(region.getParentOp()))
    return tensor::SplatOp::create(builder, builder.loc,
                                   builder.inlineBody(block, {}).front(), type);
  return builder.generate(type, [&](ValueRange indices) {
    return builder.inlineBody(block, indices).front();
  });
}

static Value insertAt(LoopBuilder &builder, Value part, Value whole,
                      ArrayRef<OpFoldResult> offsets) {
  ArrayRef<int64_t> shape = cast<ShapedType>(part.getType()).getShape();
  if (llvm::is_contained(shape, 0))
    return whole;
  SmallVector<OpFoldResult> strides(shape.size(), builder.getIndexAttr(1));
  return tensor::InsertSliceOp::create(
      builder, builder.loc, part, whole, offsets,
      getAsIndexOpFoldResult(builder.getContext(), shape), strides);
}

static Value lowerConcat(LoopBuilder &builder, tensor::ConcatOp op) {
  Value whole = builder.makeEmpty(op.getType());
  SmallVector<int64_t> offsets(op.getRank());
  for (Value part : op.getInputs()) {
    whole = insertAt(builder, part, whole,
                     getAsIndexOpFoldResult(op.getContext(), offsets));
    offsets[op.getDim()] +=
        cast<ShapedType>(part.getType()).getDimSize(op.getDim());
  }
  return whole;
}

/// For `gather` and `scatter`: where in the indexed tensor, of `rank`, the
/// element at `indices` of the other tensor lies.
static Values locateGathered(LoopBuilder &builder, ValueRange indices,
                             Value coordinates, ArrayRef<int64_t> dimensions,
                             int64_t rank) {
  int64_t batchRank = cast<ShapedType>(coordinates.getType()).getRank() - 1;
  ValueRange rest = indices.drop_front(batchRank);
  bool keepsUnitDimensions = static_cast<int64_t>(rest.size()) == rank;
  Values position;
  for (int64_t dimension : llvm::seq(rank)) {
    const auto *indexed = llvm::find(dimensions, dimension);
    if (indexed == dimensions.end()) {
      position.push_back(rest.front());
    } else {
      Values at(indices.take_front(batchRank));
      at.push_back(builder.index(indexed - dimensions.begin()));
      Value coordinate = builder.read(coordinates, at);
      if (!coordinate.getType().isIndex())
        coordinate = arith::IndexCastUIOp::create(
            builder, builder.loc, builder.getIndexType(), coordinate);
      position.push_back(coordinate);
    }
    if (indexed == dimensions.end() || keepsUnitDimensions)
      rest = rest.drop_front();
  }
  return position;
}

static Value lowerGather(LoopBuilder &builder, tensor::GatherOp op) {
  return builder.generate(op.getType(), [&](ValueRange indices) {
    return builder.read(op.getSource(),
                        locateGathered(builder, indices, op.getIndices(),
                                       op.getGatherDims(),
                                       op.getSourceType().getRank()));
  });
}

static Values lowerScatter(LoopBuilder &builder, tensor::ScatterOp op) {
  return builder.loop(
      op.getSourceType().getShape(), op.getDest(),
      [&](ValueRange indices, ValueRange carried) -> Values {
        Values position =
            locateGathered(builder, indices, op.getIndices(),
                           op.getScatterDims(), op.getDestType().getRank());
        return {tensor::InsertOp::create(builder, builder.loc,
                                         builder.read(op.getSource(), indices),
                                         carried.front(), position)};
      });
}

bool frontend::lowerTensorOp(Operation *op) {
  LoopBuilder builder(op);
  Values results;
  if (isElementwiseOnTensors(op))
    results = lowerElementwise(builder, op);
  else if (auto generate = dyn_cast<tensor::GenerateOp>(op))
    results = {generateFrom(builder, generate.getType(), generate.getBody())};
  else if (auto pad = dyn_cast<tensor::PadOp>(op))
    results = {insertAt(builder, pad.getSource(),
                        generateFrom(builder, pad.getType(), pad.getRegion()),
                        pad.getMixedLowPad())};
  else if (auto concat = dyn_cast<tensor::ConcatOp>(op))
    results = {lowerConcat(builder, concat)};
  else if (auto gather = dyn_cast<tensor::GatherOp>(op))
    results = {lowerGather(builder, gather)};
  else if (auto scatter = dyn_cast<tensor::ScatterOp>(op))
    results = lowerScatter(builder, scatter);
  else
    return false;
  builder.replaceOp(op, results);
  return true;
}
