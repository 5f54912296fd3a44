//===- Linalg.cpp - Lowers linalg ops to loops ----------------------------===//
//
// Upstream lowers these only on memrefs, and in the order of their dimensions.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Lowering/LoopBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// The dimensions in their order, but those that every output varies with
/// first.
static SmallVector<int64_t> orderLoops(linalg::LinalgOp op) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(op.getNumLoops()));
  std::stable_partition(order.begin(), order.end(), [&](int64_t dimension) {
    return llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
      return llvm::is_contained(op.getMatchingIndexingMap(&output).getResults(),
                                getAffineDimExpr(dimension, op.getContext()));
    });
  });
  return order;
}

static Values buildPoint(LoopBuilder &builder, linalg::LinalgOp op,
                         ArrayRef<Value> point, ValueRange carried) {
  Location loc = builder.loc;
  auto locate = [&](OpOperand &operand) {
    Values indices;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    for (unsigned result : llvm::seq(map.getNumResults()))
      indices.push_back(affine::AffineApplyOp::create(
          builder, loc, map.getSubMap(result), point));
    return indices;
  };
  auto getCurrent = [&](OpOperand &operand) -> Value {
    if (op.isDpsInit(&operand) && isa<TensorType>(operand.get().getType()))
      return carried[operand.getOperandNumber() - op.getNumDpsInputs()];
    return operand.get();
  };

  Block &block = *op.getBlock();
  block.walk([&](linalg::IndexOp index) {
    builder.replaceOp(index, point[index.getDim()]);
  });
  for (auto [operand, parameter] :
       llvm::zip(op.getOpOperandsMatchingBBargs(), block.getArguments()))
    if (!parameter.use_empty())
      parameter.replaceAllUsesWith(
          builder.read(getCurrent(*operand), locate(*operand)));

  Values next;
  for (auto [output, element] :
       llvm::zip(op.getDpsInitsMutable(), builder.inlineBody(block, {}))) {
    if (isa<TensorType>(output.get().getType()))
      next.push_back(tensor::InsertOp::create(
          builder, loc, element, getCurrent(output), locate(output)));
    else
      memref::StoreOp::create(builder, loc, element, output.get(),
                              locate(output));
  }
  return next;
}

/// Each loop is as long as the first dimension that it alone indexes.
static Values getLoopSizes(LoopBuilder &builder, linalg::LinalgOp op) {
  Values all;
  for (Value operand : op->getOperands())
    if (isa<ShapedType>(operand.getType()))
      llvm::append_range(all, builder.getSizes(operand));
  return llvm::map_to_vector(
      op.getShapesToLoopsMap().getResults(), [&](AffineExpr source) {
        return all[cast<AffineDimExpr>(source).getPosition()];
      });
}

static void lowerStructured(LoopBuilder &builder, linalg::LinalgOp op) {
  if (auto fill = dyn_cast<linalg::FillOp>(op.getOperation());
      fill && fill.hasPureTensorSemantics() &&
      fill.value().getType() == getElementTypeOrSelf(fill.output())) {
    builder.replaceOp(op, builder.splat(fill.output().getType(), fill.value(),
                                        builder.getSizes(fill.output())));
    return;
  }
  SmallVector<int64_t> order = orderLoops(op);
  Values results = builder.loop(
      applyPermutation(getLoopSizes(builder, op), order),
      op->getNumResults() ? ValueRange(op.getDpsInits()) : ValueRange(),
      [&](ValueRange indices, ValueRange carried) {
        return buildPoint(
            builder, op,
            applyPermutation(Values(indices), invertPermutationVector(order)),
            carried);
      });
  builder.replaceOp(op, results);
}

/// For `pack` and `unpack`: which dimension of the plain tensor each outer
/// dimension of the packed one stands for.
template <typename OpT>
static SmallVector<int64_t> getOuterOrder(OpT op, int64_t rank) {
  return op.getOuterDimsPerm().empty() ? llvm::to_vector(llvm::seq(rank))
                                       : llvm::to_vector(op.getOuterDimsPerm());
}

static Value lowerPack(LoopBuilder &builder, linalg::PackOp op) {
  Location loc = builder.loc;
  int64_t rank = op.getSourceType().getRank();
  ArrayRef<int64_t> tiles = op.getDestType().getShape().drop_front(rank);
  return builder.generate(op.getType(), [&](ValueRange packed) {
    Values plain(rank);
    for (auto [dimension, outer] : llvm::zip(getOuterOrder(op, rank), packed))
      plain[dimension] = outer;
    Value isInside = builder.create<arith::ConstantIntOp>(loc, 1, 1);
    for (auto [dimension, tile, inner] :
         llvm::zip(op.getInnerDimsPos(), tiles, packed.drop_front(rank))) {
      Value &at = plain[dimension];
      at = arith::MulIOp::create(builder, loc, at, builder.index(tile));
      at = arith::AddIOp::create(builder, loc, at, inner);
      Value fits = arith::CmpIOp::create(
          builder, loc, arith::CmpIPredicate::ult, at,
          builder.index(op.getSourceType().getDimSize(dimension)));
      isInside = arith::AndIOp::create(builder, loc, isInside, fits);
    }
    Value element = builder.read(op.getSource(), plain);
    if (Value padding = op.getPaddingValue())
      element =
          arith::SelectOp::create(builder, loc, isInside, element, padding);
    return element;
  });
}

static Value lowerUnpack(LoopBuilder &builder, linalg::UnPackOp op) {
  Location loc = builder.loc;
  int64_t rank = op.getDestType().getRank();
  ArrayRef<int64_t> tiles = op.getSourceType().getShape().drop_front(rank);
  return builder.generate(op.getType(), [&](ValueRange plain) {
    Values outer(plain);
    Values inner;
    for (auto [dimension, tile] : llvm::zip(op.getInnerDimsPos(), tiles)) {
      Value size = builder.index(tile);
      outer[dimension] =
          arith::DivUIOp::create(builder, loc, plain[dimension], size);
      inner.push_back(
          arith::RemUIOp::create(builder, loc, plain[dimension], size));
    }
    Values packed = applyPermutation(outer, getOuterOrder(op, rank));
    packed.append(inner);
    return builder.read(op.getSource(), packed);
  });
}

bool frontend::lowerLinalgOp(Operation *op) {
  LoopBuilder builder(op);
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    lowerStructured(builder, structured);
  else if (auto pack = dyn_cast<linalg::PackOp>(op))
    builder.replaceOp(op, lowerPack(builder, pack));
  else if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    builder.replaceOp(op, lowerUnpack(builder, unpack));
  else
    return false;
  return true;
}
