//===- Transfers.cpp - Lowers DMA and vector accesses to loops ------------===//

#include "lib/Transforms/Frontend/Lowering/LoopBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// The indices of the element that comes `distance` after `start`, in row-major
/// order.
static Values advance(LoopBuilder &builder, Value memref, ValueRange start,
                      Value distance) {
  Values indices(start);
  Values sizes = builder.getSizes(memref);
  for (size_t dimension : llvm::reverse(llvm::seq(indices.size()))) {
    Value &index = indices[dimension];
    index = builder.add(index, distance);
    if (dimension == 0)
      break;
    distance =
        arith::DivUIOp::create(builder, builder.loc, index, sizes[dimension]);
    index =
        arith::RemUIOp::create(builder, builder.loc, index, sizes[dimension]);
  }
  return indices;
}

/// A memory space with a higher number is a faster one.
static int64_t getSpeed(Value memref) {
  auto space = dyn_cast_or_null<IntegerAttr>(
      cast<MemRefType>(memref.getType()).getMemorySpace());
  return space ? static_cast<int64_t>(space.getValue().getLimitedValue()) : 0;
}

static void lowerDma(LoopBuilder &builder, memref::DmaStartOp op) {
  Location loc = builder.loc;
  Value source = op.getSrcMemRef();
  Value target = op.getDstMemRef();
  builder.loop(op.getNumElements(), {}, [&](ValueRange number, ValueRange) {
    Value from = number.front();
    Value to = number.front();
    if (op.isStrided()) {
      // The gaps are in the slower memory.
      Value &spread = getSpeed(source) > getSpeed(target) ? to : from;
      Value run = op.getNumElementsPerStride();
      Value runs = arith::DivUIOp::create(builder, loc, spread, run);
      Value skipped = arith::MulIOp::create(builder, loc, runs, op.getStride());
      spread = builder.add(skipped,
                           arith::RemUIOp::create(builder, loc, spread, run));
    }
    Value element = builder.read(
        source, advance(builder, source, op.getSrcIndices(), from));
    memref::StoreOp::create(builder, loc, element, target,
                            advance(builder, target, op.getDstIndices(), to));
    return Values();
  });
  builder.eraseOp(op);
}

/// Where a vector's element lies. Its dimensions are the memref's last ones.
template <typename OpT>
static Values locateLane(LoopBuilder &builder, OpT op, ValueRange lane) {
  AffineMap map = op.getAffineMap();
  Values indices;
  for (unsigned result : llvm::seq(map.getNumResults()))
    indices.push_back(affine::AffineApplyOp::create(
        builder, builder.loc, map.getSubMap(result), op.getMapOperands()));
  size_t rank = std::min(indices.size(), lane.size());
  for (auto [index, offset] : llvm::zip(
           MutableArrayRef(indices).take_back(rank), lane.take_back(rank)))
    index = builder.add(index, offset);
  return indices;
}

bool frontend::lowerTransferOp(Operation *op) {
  LoopBuilder builder(op);
  if (auto dma = dyn_cast<memref::DmaStartOp>(op)) {
    lowerDma(builder, dma);
  } else if (auto load = dyn_cast<affine::AffineVectorLoadOp>(op)) {
    auto readLane = [&](ValueRange lane) {
      return builder.read(load.getMemRef(), locateLane(builder, load, lane));
    };
    auto vector = cast<ShapedType>(op->getResult(0).getType());
    builder.replaceOp(op, builder.generate(vector, readLane));
  } else if (auto store = dyn_cast<affine::AffineVectorStoreOp>(op)) {
    Value stored = op->getOperand(0);
    builder.loop(
        builder.getSizes(stored), {}, [&](ValueRange lane, ValueRange) {
          memref::StoreOp::create(builder, builder.loc,
                                  builder.read(stored, lane), store.getMemRef(),
                                  locateLane(builder, store, lane));
          return Values();
        });
    builder.eraseOp(op);
  } else {
    return false;
  }
  return true;
}
