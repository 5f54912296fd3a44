//===- TensorRules.cpp - Constants, casts and the ops on tensors ----------===//

#include "lib/Transforms/Frontend/Evaluation/Shaped.h"

#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

#include <memory>

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static void addConstantRules(Evaluator &evaluator) {
  // A table in a loop or a function is read in only once.
  auto tables = std::make_shared<DenseMap<Attribute, Term *>>();
  evaluator.addRule<arith::ConstantOp>(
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
          return Data{evaluator.allocate(op.getType(), {Array{table}, true})};
        return Data{Array{table}};
      });

  evaluator.addRule<ub::PoisonOp>([&](ub::PoisonOp op) -> Datum {
    Type type = secret::getClearType(op.getType());
    Term *poison = evaluator.graph.undefined(getWidth(type));
    if (isa<MemRefType>(type))
      return Reference();
    if (isa<TensorType>(type))
      return evaluator.arrays.splat(poison, getNumElements(type));
    return poison;
  });
}

/// An op that keeps every bit where it is in row-major order.
static FailureOr<Data> reinterpret(Evaluator &evaluator, Operation *op) {
  if (op->getNumOperands() == 0 || op->getNumResults() != 1 ||
      (isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() != 1))
    return evaluator.refuse(op, "a cast must be from one value to one value");
  Type from = secret::getClearType(op->getOperand(0).getType());
  Type to = secret::getClearType(op->getResult(0).getType());
  if (from.getTypeID() == to.getTypeID() ||
      (from.isIntOrIndex() && to.isIntOrIndex()))
    if (getWidth(from) == getWidth(to) &&
        getNumElements(from) == getNumElements(to) &&
        (!isa<MemRefType>(from) || getShape(from) == getShape(to)))
      return evaluator.get(op->getOperand(0));
  return evaluator.refuse(
      op, "this cast changes more than signedness; use arith.extsi, extui or "
          "trunci for widths, and the bufferization ops for memrefs");
}

static Address locate(Evaluator &evaluator, Value tensor, ValueRange indices) {
  ArrayRef<int64_t> shape = getShape(tensor.getType());
  return Layout::rowMajor(shape).locate(shape, evaluator.getScalars(indices));
}

template <typename SliceOp>
static FailureOr<Layout> sliceTensor(Evaluator &evaluator, SliceOp op,
                                     Value whole) {
  ArrayRef<int64_t> shape = getShape(whole.getType());
  return slice(evaluator, op, shape, Layout::rowMajor(shape),
               op.getDroppedDims());
}

static void addSliceRules(Evaluator &evaluator) {
  evaluator.addRule<tensor::ExtractSliceOp>(
      [&](tensor::ExtractSliceOp op) -> FailureOr<Data> {
        FailureOr<Layout> layout = sliceTensor(evaluator, op, op.getSource());
        if (failed(layout))
          return failure();
        return Data{gather(evaluator, evaluator.getArray(op.getSource()),
                           *layout, op.getType().getShape())};
      });
  evaluator.addRule<tensor::InsertSliceOp>(
      [&](tensor::InsertSliceOp op) -> FailureOr<Data> {
        FailureOr<Layout> layout = sliceTensor(evaluator, op, op.getDest());
        if (failed(layout))
          return failure();
        return Data{scatter(evaluator, evaluator.getArray(op.getDest()),
                            *layout, op.getSourceType().getShape(),
                            evaluator.getArray(op.getSource()))};
      });
}

void frontend::addTensorRules(Evaluator &evaluator) {
  addConstantRules(evaluator);
  addSliceRules(evaluator);

  evaluator.addRules<arith::BitcastOp, UnrealizedConversionCastOp,
                     tensor::BitcastOp, tensor::CastOp, tensor::CollapseShapeOp,
                     tensor::ExpandShapeOp, tensor::ReshapeOp>(
      [&](Operation *op) { return reinterpret(evaluator, op); });

  evaluator.addRule<tensor::EmptyOp>([&](tensor::EmptyOp op) {
    return evaluator.arrays.splat(
        evaluator.graph.constant(getWidth(op.getType()), 0),
        getNumElements(op.getType()));
  });
  evaluator.addRule<tensor::SplatOp>([&](tensor::SplatOp op) {
    return evaluator.arrays.splat(evaluator.getScalar(op.getInput()),
                                  getNumElements(op.getType()));
  });
  evaluator.addRule<tensor::FromElementsOp>([&](tensor::FromElementsOp op) {
    if (op.getElements().empty())
      return evaluator.arrays.splat(
          evaluator.graph.constant(getWidth(op.getType()), 0), 0);
    return evaluator.arrays.list(evaluator.getScalars(op.getElements()));
  });
  evaluator.addRule<tensor::ExtractOp>([&](tensor::ExtractOp op) {
    return evaluator.arrays.read(
        evaluator.getArray(op.getTensor()),
        locate(evaluator, op.getTensor(), op.getIndices()));
  });
  evaluator.addRule<tensor::InsertOp>([&](tensor::InsertOp op) {
    return evaluator.arrays.write(
        evaluator.getArray(op.getDest()),
        locate(evaluator, op.getDest(), op.getIndices()),
        evaluator.getScalar(op.getScalar()));
  });
  evaluator.addRule<tensor::DimOp>(
      [&](tensor::DimOp op) { return getDimension(evaluator, op); });
  evaluator.addRule<tensor::RankOp>([&](tensor::RankOp op) {
    return evaluator.graph.constant(kIndexWidth,
                                    getShape(op.getTensor().getType()).size());
  });
}
