//===- Tensor.cpp - Lowers ops on whole tensors to loops ------------------===//

#include "lib/Transforms/Frontend/Lowering/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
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
  Values sizes = builder.getSizes(op->getOperand(0));
  Values blanks;
  SmallVector<Type> elementTypes;
  for (Type type : op->getResultTypes()) {
    blanks.push_back(builder.makeEmpty(type, sizes));
    elementTypes.push_back(getElementTypeOrSelf(type));
  }
  return builder.loop(
      sizes, blanks, [&](ValueRange indices, ValueRange carried) {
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

static Value generateFrom(LoopBuilder &builder, Type type, ValueRange sizes,
                          Region &region) {
  Block &block = region.front();
  if (llvm::all_of(block.getArguments(),
                   [](Value index) { return index.use_empty(); }) &&
      isMemoryEffectFree(region.getParentOp()))
    return builder.splat(type, builder.inlineBody(block, {}).front(), sizes);
  return builder.generate(
      type,
      [&](ValueRange indices) {
        return builder.inlineBody(block, indices).front();
      },
      sizes);
}

static Values toValues(LoopBuilder &builder, ArrayRef<OpFoldResult> mixed) {
  return getValueOrCreateConstantIndexOp(builder, builder.loc, mixed);
}

static Value lowerGenerate(LoopBuilder &builder, tensor::GenerateOp op) {
  Values sizes =
      toValues(builder, getMixedValues(op.getType().getShape(),
                                       op.getDynamicExtents(), builder));
  return generateFrom(builder, op.getType(), sizes, op.getBody());
}

static Value insertAt(LoopBuilder &builder, Value part, Value whole,
                      ValueRange offsets) {
  if (llvm::is_contained(cast<ShapedType>(part.getType()).getShape(), 0))
    return whole;
  SmallVector<OpFoldResult> strides(offsets.size(), builder.getIndexAttr(1));
  return tensor::InsertSliceOp::create(
      builder, builder.loc, part, whole,
      llvm::to_vector_of<OpFoldResult>(offsets),
      tensor::getMixedSizes(builder, builder.loc, part), strides);
}

static Value lowerPad(LoopBuilder &builder, tensor::PadOp op) {
  Values low = toValues(builder, op.getMixedLowPad());
  Values high = toValues(builder, op.getMixedHighPad());
  Values sizes = builder.getSizes(op.getSource());
  for (auto [size, before, after] : llvm::zip(sizes, low, high))
    size = builder.add(size, builder.add(before, after));
  return insertAt(builder, op.getSource(),
                  generateFrom(builder, op.getType(), sizes, op.getRegion()),
                  low);
}

static Value lowerConcat(LoopBuilder &builder, tensor::ConcatOp op) {
  uint64_t along = op.getDim();
  Values starts{builder.index(0)};
  for (Value part : op.getInputs())
    starts.push_back(builder.add(starts.back(), builder.getSizes(part)[along]));
  Values sizes = builder.getSizes(op.getInputs().front());
  sizes[along] = starts.back();

  Value whole = builder.makeEmpty(op.getType(), sizes);
  Values offsets(op.getRank(), starts.front());
  for (auto [part, start] : llvm::zip(op.getInputs(), starts)) {
    offsets[along] = start;
    whole = insertAt(builder, part, whole, offsets);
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
      builder.getSizes(op.getSource()), op.getDest(),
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
    results = {lowerGenerate(builder, generate)};
  else if (auto pad = dyn_cast<tensor::PadOp>(op))
    results = {lowerPad(builder, pad)};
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
