//===- Shaped.cpp - Shapes, slices and constant arrays --------------------===//

#include "lib/Transforms/Frontend/Evaluation/Shaped.h"

#include "lib/Transforms/Frontend/Evaluation/Access.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// A resource holds each element in whole bytes, lowest first.
static FailureOr<Array> readResource(Evaluator &evaluator, Operation *op,
                                     DenseResourceElementsAttr attribute) {
  unsigned width = getWidth(attribute.getType());
  unsigned size = llvm::divideCeil(width, 8);
  ArrayRef<char> data = attribute.getData();
  if (data.size() != static_cast<size_t>(attribute.getNumElements()) * size)
    return evaluator.refuse(op, "the data of the resource '" +
                                    attribute.getRawHandle().getKey() +
                                    "' is missing or has the wrong size; "
                                    "export the program with its constants");
  SmallVector<Term *> elements;
  for (; !data.empty(); data = data.drop_front(size)) {
    APInt value(8 * size, 0);
    llvm::LoadIntFromMemory(
        value, reinterpret_cast<const uint8_t *>(data.data()), size);
    elements.push_back(evaluator.graph.constant(value.trunc(width)));
  }
  return evaluator.arrays.list(elements);
}

FailureOr<Array> frontend::readElements(Evaluator &evaluator, Operation *op,
                                        Attribute attribute) {
  Graph &graph = evaluator.graph;
  auto elements = cast<ElementsAttr>(attribute);
  if (elements.empty())
    return evaluator.arrays.splat(
        graph.constant(getWidth(elements.getType()), 0), 0);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute))
    return readResource(evaluator, op, resource);
  auto values = elements.tryGetValues<APInt>();
  if (!values)
    return evaluator.refuse(op, "this kind of constant is not supported; "
                                "write it as `dense<...>`");
  if (isa<SplatElementsAttr>(attribute))
    return evaluator.arrays.splat(graph.constant(*values->begin()),
                                  elements.getNumElements());
  SmallVector<Term *> terms;
  for (const APInt &value : *values)
    terms.push_back(graph.constant(value));
  return evaluator.arrays.list(terms);
}

Term *frontend::getIndex(Evaluator &evaluator, OpFoldResult index) {
  if (auto value = dyn_cast<Value>(index))
    return evaluator.getScalar(value);
  return evaluator.graph.index(
      cast<IntegerAttr>(cast<Attribute>(index)).getInt());
}

static FailureOr<Shape> getFixed(Evaluator &evaluator, Operation *op,
                                 ArrayRef<Term *> terms) {
  Shape fixed;
  for (Term *term : terms) {
    if (!term->isConstant())
      return evaluator.refuse(
          op, "dynamic shapes are not supported: sizes and strides must be "
              "known when compiling, and only offsets may vary; use the "
              "largest size, or fix the argument with --bind");
    if (term->getValue().abs().ugt(limits::kTableBytes))
      return evaluator.refuse(op, "a size or stride passes the limit of " +
                                      Twine(limits::kTableBytes) + " elements");
    fixed.push_back(term->getValue().getSExtValue());
  }
  return fixed;
}

FailureOr<Shape> frontend::getFixed(Evaluator &evaluator, Operation *op,
                                    ArrayRef<OpFoldResult> values) {
  return ::getFixed(evaluator, op,
                    llvm::map_to_vector(values, [&](OpFoldResult value) {
                      return getIndex(evaluator, value);
                    }));
}

static FailureOr<Shape> checkSizes(Evaluator &evaluator, Operation *op,
                                   FailureOr<Shape> sizes, int64_t viewed = 0) {
  if (failed(sizes))
    return failure();
  int64_t count = 1;
  for (int64_t size : *sizes) {
    if (size < 0)
      return evaluator.refuse(op, "a size cannot be " + Twine(size));
    count *= std::max<int64_t>(size, 1);
    if (count > std::max(limits::kElements, viewed))
      return evaluator.refuse(op, "this array is too large: the limit is " +
                                      Twine(limits::kElements) +
                                      " elements; process the data in pieces");
  }
  return sizes;
}

FailureOr<Shape> frontend::getSizes(Evaluator &evaluator, Operation *op,
                                    ArrayRef<OpFoldResult> values,
                                    int64_t viewed) {
  return checkSizes(evaluator, op, getFixed(evaluator, op, values), viewed);
}

FailureOr<Shape> frontend::getResultShape(Evaluator &evaluator, Operation *op,
                                          ValueRange dynamicSizes) {
  ArrayRef<int64_t> declared = getShape(op->getResult(0).getType());
  if (dynamicSizes.empty())
    return Shape(declared);
  return getSizes(evaluator, op,
                  getMixedValues(declared, dynamicSizes, op->getContext()));
}

/// The sizes that a `reshape` finds in its second operand.
static FailureOr<Shape> readSizes(Evaluator &evaluator, Operation *op) {
  Value list = op->getOperand(1);
  int64_t rank = cast<ShapedType>(op->getResult(0).getType()).getRank();
  Array sizes = isa<TensorType>(list.getType())
                    ? evaluator.getArray(list)
                    : load(evaluator, evaluator.getReference(list), rank,
                           getWidth(list.getType()));
  SmallVector<Term *> terms;
  for (int64_t dimension : llvm::seq(rank))
    terms.push_back(evaluator.math.resize(
        Sign::Unsigned, evaluator.arrays.get(sizes, dimension), kIndexWidth));
  return checkSizes(evaluator, op, ::getFixed(evaluator, op, terms));
}

static FailureOr<Shape> inferNewShape(Evaluator &evaluator, Operation *op,
                                      ArrayRef<int64_t> from) {
  return TypeSwitch<Operation *, FailureOr<Shape>>(op)
      .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>([&](auto typed) {
        Shape sizes;
        for (ArrayRef<int64_t> group : typed.getReassociationIndices())
          sizes.push_back(
              getNumElements(from.slice(group.front(), group.size())));
        return sizes;
      })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>([&](auto typed) {
        return getSizes(evaluator, op,
                        getMixedValues(typed.getStaticOutputShape(),
                                       typed.getOutputShape(),
                                       op->getContext()));
      })
      .Case<tensor::ReshapeOp, memref::ReshapeOp>(
          [&](Operation *) { return readSizes(evaluator, op); })
      .Default([&](Operation *) { return Shape(from); });
}

FailureOr<Shape> frontend::getNewShape(Evaluator &evaluator, Operation *op,
                                       ArrayRef<int64_t> from) {
  ArrayRef<int64_t> declared = getShape(op->getResult(0).getType());
  FailureOr<Shape> shape = Shape(declared);
  if (ShapedType::isDynamicShape(declared) ||
      isa<tensor::CastOp, memref::CastOp>(op))
    shape = inferNewShape(evaluator, op, from);
  if (failed(shape))
    return failure();
  if (failed(verifyCompatibleShape(*shape, declared)) ||
      getNumElements(*shape) != getNumElements(from))
    return evaluator.refuse(op, "the operand has " +
                                    Twine(getNumElements(from)) +
                                    " elements here, which do not fit the "
                                    "result's shape");
  return shape;
}

FailureOr<Shape> frontend::getCommonShape(Evaluator &evaluator, Operation *op,
                                          const Reference &reference,
                                          Type type) {
  if (reference.empty())
    return getPoisonShape(type);
  const Shape &shape = reference.front().layout.sizes;
  for (const View &view : reference)
    if (view.layout.sizes != shape)
      return evaluator.refuse(
          op, "dynamic shapes are not supported, but a memref's shape here "
              "depends on run-time values; take a subview of a fixed size");
  return shape;
}

Shape frontend::getPoisonShape(Type type) {
  Shape shape(getShape(type));
  llvm::replace(shape, ShapedType::kDynamic, int64_t{0});
  return shape;
}

Term *frontend::getDimension(Evaluator &evaluator, Operation *op,
                             ArrayRef<int64_t> shape) {
  SmallVector<Term *> sizes;
  for (int64_t size : shape)
    sizes.push_back(evaluator.graph.index(size));
  if (sizes.empty())
    return evaluator.graph.index(0);
  Address address;
  address.advance(evaluator.getScalar(op->getOperand(1)),
                  static_cast<int64_t>(sizes.size()), 1);
  return evaluator.arrays.read(evaluator.arrays.list(sizes), address);
}

FailureOr<Layout> frontend::slice(Evaluator &evaluator,
                                  OffsetSizeAndStrideOpInterface op,
                                  const Layout &layout,
                                  const llvm::SmallBitVector &dropped) {
  FailureOr<Shape> sizes =
      getSizes(evaluator, op, op.getMixedSizes(), getNumElements(layout.sizes));
  FailureOr<Shape> steps = getFixed(evaluator, op, op.getMixedStrides());
  if (failed(sizes) || failed(steps))
    return failure();

  Layout sliced{layout.origin};
  for (auto [dimension, offset, size, step, extent, stride] :
       llvm::enumerate(op.getMixedOffsets(), *sizes, *steps, layout.sizes,
                       layout.strides)) {
    int64_t reach = (size - 1) * step;
    int64_t numPlaces = extent - std::abs(reach);
    if (size > 0 && numPlaces <= 0)
      return evaluator.refuse(
          op, "the slice spans " + Twine(std::abs(reach) + 1) +
                  " elements of a dimension that has " + Twine(extent));
    if (!dropped.test(dimension)) {
      sliced.sizes.push_back(size);
      // This can overflow only where there is no second element to find.
      llvm::MulOverflow(stride, step, sliced.strides.emplace_back());
    }
    if (size == 0) {
      sliced.origin.isVoid = true;
      continue;
    }
    int64_t first = std::max<int64_t>(-reach, 0);
    sliced.origin.offset += first * stride;
    sliced.origin.advance(evaluator.math.sub(getIndex(evaluator, offset),
                                             evaluator.graph.index(first)),
                          numPlaces, stride);
  }
  return sliced;
}
