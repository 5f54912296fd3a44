//===- ViewRules.cpp - The memref ops that make views ---------------------===//

#include "lib/Transforms/Frontend/Evaluation/Access.h"
#include "lib/Transforms/Frontend/Evaluation/Shaped.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// A rule that changes each view of the first operand.
template <typename OpT>
static void addViewRule(Evaluator &evaluator,
                        LogicalResult (*change)(Evaluator &, OpT, View &)) {
  evaluator.addRule([&evaluator, change](OpT op) -> FailureOr<Data> {
    Reference reference = evaluator.getReference(op->getOperand(0));
    for (View &view : reference)
      if (failed(change(evaluator, op, view)))
        return failure();
    return Data{reference};
  });
}

static LogicalResult takeSubview(Evaluator &evaluator, memref::SubViewOp op,
                                 View &view) {
  FailureOr<Layout> layout =
      slice(evaluator, op, view.layout, op.getDroppedDims());
  if (succeeded(layout))
    view.layout = *layout;
  return layout;
}

static LogicalResult transpose(Evaluator &, memref::TransposeOp op,
                               View &view) {
  for (Shape *each : {&view.layout.sizes, &view.layout.strides})
    *each = Shape(applyPermutationMap<int64_t>(op.getPermutation(), *each));
  return success();
}

static LogicalResult checkCast(Evaluator &evaluator, memref::CastOp op,
                               View &view) {
  return getNewShape(evaluator, op, view.layout.sizes);
}

/// The same elements in row-major order, under another shape. Each dimension of
/// the result must lie within a run of the source that has one stride.
template <typename OpT>
static LogicalResult reshape(Evaluator &evaluator, OpT op, View &view) {
  ArrayRef<int64_t> from = view.layout.sizes;
  FailureOr<Shape> shape = getNewShape(evaluator, op, from);
  if (failed(shape))
    return failure();
  ArrayRef<int64_t> to = *shape;
  Layout layout{view.layout.origin, *shape, Shape(to.size())};
  if (llvm::is_contained(to, 0)) {
    view.layout = layout;
    return success();
  }

  // The run's elements that no dimension of the result covers yet.
  int64_t runLength = 1;
  int64_t runStride = 1;
  size_t numUnused = from.size();
  for (size_t dimension : llvm::reverse(llvm::seq(to.size()))) {
    while (runLength % to[dimension] != 0) {
      int64_t size = from[--numUnused];
      int64_t stride = view.layout.strides[numUnused];
      if (runLength == 1)
        runStride = stride;
      else if (size != 1 && stride != runStride * runLength)
        return evaluator.refuse(op, "the dimensions that this joins are not "
                                    "contiguous; copy the memref first");
      runLength *= size;
    }
    layout.strides[dimension] = runStride;
    runStride *= to[dimension];
    runLength /= to[dimension];
  }
  view.layout = layout;
  return success();
}

static LogicalResult checkAddressable(Evaluator &evaluator, Operation *op,
                                      const View &view) {
  if (!view.isOpaque)
    return success();
  return evaluator.refuse(op, "this needs the addresses in a buffer that has a "
                              "layout of its own; use memref.subview");
}

static LogicalResult reinterpret(Evaluator &evaluator,
                                 memref::ReinterpretCastOp op, View &view) {
  FailureOr<Shape> sizes =
      getSizes(evaluator, op, op.getMixedSizes(),
               evaluator.memory[view.buffer].contents.size());
  FailureOr<Shape> strides = getFixed(evaluator, op, op.getMixedStrides());
  if (failed(sizes) || failed(strides) ||
      failed(checkAddressable(evaluator, op, view)))
    return failure();
  view.layout = {{}, *sizes, *strides};
  if (succeeded(moveTo(evaluator, view,
                       getIndex(evaluator, op.getMixedOffsets().front()))))
    return success();
  auto [below, above] = view.layout.getReach();
  return evaluator.refuse(
      op, "this view spans " + Twine(below + above + 1) +
              " elements of a buffer that has " +
              Twine(evaluator.memory[view.buffer].contents.size()));
}

static LogicalResult viewBytes(Evaluator &evaluator, memref::ViewOp op,
                               View &view) {
  FailureOr<Shape> shape = getResultShape(evaluator, op, op.getSizes());
  if (failed(shape))
    return failure();
  view.width = getWidth(op.getType());
  int64_t span = getSpan(evaluator.memory[view.buffer].contents, view.width);
  int64_t needed = getNumElements(*shape) * span;
  int64_t available = view.layout.sizes.front();
  if (needed > available)
    return evaluator.refuse(op, "this view spans " + Twine(needed) +
                                    " bytes of a buffer that has " +
                                    Twine(available));
  Layout layout = Layout::rowMajor(*shape);
  for (int64_t &stride : layout.strides)
    stride *= span;
  layout.origin = view.layout.origin;
  layout.origin.advance(evaluator.getScalar(op.getByteShift()),
                        available - needed + 1, 1);
  view.layout = layout;
  view.isOpaque = true;
  return success();
}

/// The base, the offset, the sizes and the strides.
static FailureOr<Data> describe(Evaluator &evaluator,
                                memref::ExtractStridedMetadataOp op) {
  Graph &graph = evaluator.graph;
  Reference bases;
  SmallVector<Term *> numbers(op->getNumResults() - 1,
                              graph.undefined(kIndexWidth));
  for (const View &view : evaluator.getReference(op.getSource())) {
    if (failed(checkAddressable(evaluator, op, view)))
      return failure();
    bases.push_back({view.guard, view.buffer, {}, view.width});
    SmallVector<Term *> own{evaluator.arrays.flatten(view.layout.origin)};
    for (int64_t number :
         llvm::concat<const int64_t>(view.layout.sizes, view.layout.strides))
      own.push_back(graph.index(number));
    for (auto [number, term] : llvm::zip_equal(numbers, own))
      number = evaluator.math.select(view.guard, term, number);
  }
  Data results{bases};
  results.append(numbers.begin(), numbers.end());
  return results;
}

void frontend::addViewRules(Evaluator &evaluator) {
  addViewRule(evaluator, takeSubview);
  addViewRule(evaluator, transpose);
  addViewRule(evaluator, checkCast);
  addViewRule(evaluator, reinterpret);
  addViewRule(evaluator, viewBytes);
  addViewRule(evaluator, reshape<memref::CollapseShapeOp>);
  addViewRule(evaluator, reshape<memref::ExpandShapeOp>);
  addViewRule(evaluator, reshape<memref::ReshapeOp>);
  evaluator.addRule([&](memref::ExtractStridedMetadataOp op) {
    return describe(evaluator, op);
  });
  evaluator.addRules<memref::MemorySpaceCastOp, memref::AssumeAlignmentOp>(
      [&](Operation *op) { return evaluator.get(op->getOperand(0)); });
  evaluator.addRule([&](memref::DimOp op) {
    Term *size =
        getDimension(evaluator, op, getPoisonShape(op.getSource().getType()));
    for (auto [number, view] :
         llvm::enumerate(evaluator.getReference(op.getSource()))) {
      Term *own = getDimension(evaluator, op, view.layout.sizes);
      size = number == 0 ? own : evaluator.math.select(view.guard, own, size);
    }
    return size;
  });
}
