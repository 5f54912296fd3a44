//===- TensorRules.cpp - Constants, casts and the ops on tensors ----------===//

#include "lib/Transforms/Frontend/Evaluation/Access.h"
#include "lib/Transforms/Frontend/Evaluation/Shaped.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

#include <memory>

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static void addConstantRules(Evaluator &evaluator) {
  // A table in a loop or a function is read in only once.
  auto tables = std::make_shared<DenseMap<Attribute, Term *>>();
  evaluator.addRule(
      [&evaluator, tables](arith::ConstantOp op) -> FailureOr<Data> {
        if (auto integer = dyn_cast<IntegerAttr>(op.getValue()))
          return Data{evaluator.graph.constant(integer.getValue())};
        Term *&table = (*tables)[op.getValue()];
        if (!table) {
          FailureOr<Array> array = readElements(evaluator, op, op.getValue());
          if (failed(array))
            return failure();
          table = array->base;
        }
        if (isa<MemRefType>(op.getType()))
          return Data{
              evaluator.allocate(getShape(op.getType()), {Array{table}, true})};
        return Data{Array{table}};
      });

  evaluator.addRule([&](ub::PoisonOp op) -> Datum {
    Type type = secret::getClearType(op.getType());
    Term *poison = evaluator.graph.undefined(getWidth(type));
    if (isa<MemRefType>(type))
      return Reference();
    if (!isa<TensorType>(type))
      return poison;
    Shape shape = getPoisonShape(type);
    return makeTensor(evaluator.arrays.splat(poison, getNumElements(shape)),
                      type, shape);
  });
}

/// An op that keeps every bit where it is in row-major order.
static FailureOr<Data> reinterpret(Evaluator &evaluator, Operation *op) {
  if (op->getNumOperands() == 0 || op->getNumResults() != 1 ||
      (isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() != 1))
    return evaluator.refuse(op, "a cast must be from one value to one value");
  Value source = op->getOperand(0);
  Type from = secret::getClearType(source.getType());
  Type to = secret::getClearType(op->getResult(0).getType());
  bool isAlike = from.getTypeID() == to.getTypeID() ||
                 (from.isIntOrIndex() && to.isIntOrIndex());
  if (!isAlike || getWidth(from) != getWidth(to) ||
      (isa<MemRefType>(from) && getShape(from) != getShape(to)))
    return evaluator.refuse(
        op, "this cast changes more than signedness; use arith.extsi, extui or "
            "trunci for widths, and the bufferization ops for memrefs");
  if (!isa<TensorType>(to))
    return evaluator.get(source);
  FailureOr<Shape> shape =
      getNewShape(evaluator, op, evaluator.getTensorShape(source));
  if (failed(shape))
    return failure();
  return Data{makeTensor(evaluator.getArray(source), to, *shape)};
}

static Layout getLayout(Evaluator &evaluator, Value tensor) {
  return Layout::rowMajor(evaluator.getTensorShape(tensor));
}

static void addSliceRules(Evaluator &evaluator) {
  evaluator.addRule([&](tensor::ExtractSliceOp op) -> FailureOr<Data> {
    FailureOr<Layout> layout =
        slice(evaluator, op, getLayout(evaluator, op.getSource()),
              op.getDroppedDims());
    if (failed(layout))
      return failure();
    Array part = gather(evaluator, evaluator.getArray(op.getSource()), *layout,
                        getWidth(op.getType()));
    return Data{makeTensor(part, op.getType(), layout->sizes)};
  });
  evaluator.addRule([&](tensor::InsertSliceOp op) -> FailureOr<Data> {
    Layout whole = getLayout(evaluator, op.getDest());
    FailureOr<Layout> layout = slice(evaluator, op, whole, op.getDroppedDims());
    if (failed(layout))
      return failure();
    if (evaluator.getTensorShape(op.getSource()) != ArrayRef(layout->sizes))
      return evaluator.refuse(op, "the slice and the tensor that goes into "
                                  "it differ in shape here");
    // Python's `a[i:j] += x` ends by putting the slice back where it is.
    if (auto source = op.getSource().getDefiningOp<tensor::ExtractSliceOp>();
        source && source.getSource() == op.getDest() &&
        *slice(evaluator, source, whole, source.getDroppedDims()) == *layout)
      return evaluator.get(op.getDest());
    Array changed = scatter(evaluator, evaluator.getArray(op.getDest()),
                            *layout, evaluator.getArray(op.getSource()));
    return Data{makeTensor(changed, op.getType(), whole.sizes)};
  });
}

static FailureOr<Data> fill(Evaluator &evaluator, Operation *op, Term *element,
                            ValueRange dynamicSizes) {
  FailureOr<Shape> shape = getResultShape(evaluator, op, dynamicSizes);
  if (failed(shape))
    return failure();
  return Data{
      makeTensor(evaluator.arrays.splat(element, getNumElements(*shape)),
                 op->getResult(0).getType(), *shape)};
}

static void addCreationRules(Evaluator &evaluator) {
  auto zero = [&evaluator](Type type) {
    return evaluator.graph.constant(getWidth(type), 0);
  };
  evaluator.addRule([&evaluator, zero](tensor::EmptyOp op) {
    return fill(evaluator, op, zero(op.getType()), op.getDynamicSizes());
  });
  evaluator.addRule(
      [&evaluator, zero](bufferization::AllocTensorOp op) -> FailureOr<Data> {
        if (op.getCopy())
          return evaluator.get(op.getCopy());
        return fill(evaluator, op, zero(op.getType()), op.getDynamicSizes());
      });
  evaluator.addRule([&](tensor::SplatOp op) {
    return fill(evaluator, op, evaluator.getScalar(op.getInput()),
                op.getDynamicSizes());
  });
  evaluator.addRule([&](tensor::FromElementsOp op) {
    if (op.getElements().empty())
      return makeZeros(evaluator, {}, getWidth(op.getType()));
    return evaluator.arrays.list(evaluator.getScalars(op.getElements()));
  });
}

void frontend::addTensorRules(Evaluator &evaluator) {
  addConstantRules(evaluator);
  addSliceRules(evaluator);
  addCreationRules(evaluator);

  evaluator.addRules<arith::BitcastOp, UnrealizedConversionCastOp,
                     tensor::BitcastOp, tensor::CastOp, tensor::CollapseShapeOp,
                     tensor::ExpandShapeOp, tensor::ReshapeOp>(
      [&](Operation *op) { return reinterpret(evaluator, op); });

  evaluator.addRule([&](tensor::ExtractOp op) {
    return readAt(evaluator, evaluator.getArray(op.getTensor()),
                  getLayout(evaluator, op.getTensor())
                      .locate(evaluator.getScalars(op.getIndices())),
                  getWidth(op.getType()));
  });
  evaluator.addRule([&](tensor::InsertOp op) {
    Layout layout = getLayout(evaluator, op.getDest());
    Array changed = evaluator.arrays.write(
        evaluator.getArray(op.getDest()),
        layout.locate(evaluator.getScalars(op.getIndices())),
        evaluator.getScalar(op.getScalar()));
    return makeTensor(changed, op.getType(), layout.sizes);
  });
  evaluator.addRule([&](tensor::DimOp op) {
    return getDimension(evaluator, op,
                        evaluator.getTensorShape(op.getSource()));
  });
  evaluator.addRules<tensor::RankOp, memref::RankOp>([&](Operation *op) {
    return evaluator.graph.index(getShape(op->getOperand(0).getType()).size());
  });
}
