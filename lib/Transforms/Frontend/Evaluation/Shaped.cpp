//===- Shaped.cpp - What the tensor and memref rules share ----------------===//

#include "lib/Transforms/Frontend/Evaluation/Shaped.h"

#include "lib/Transforms/Frontend/Evaluation/Rolling.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"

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

FailureOr<SmallVector<int64_t>>
frontend::getFixed(Evaluator &evaluator, Operation *op,
                   ArrayRef<OpFoldResult> values) {
  SmallVector<int64_t> fixed;
  for (OpFoldResult value : values) {
    Term *term = getIndex(evaluator, value);
    if (!term->isConstant())
      return evaluator.refuse(op, "sizes and strides must be known when "
                                  "compiling; only offsets may vary");
    if (term->getValue().abs().ugt(limits::kElements))
      return evaluator.refuse(op, "a size or stride passes the limit of " +
                                      Twine(limits::kElements) + " elements");
    fixed.push_back(term->getValue().getSExtValue());
  }
  return fixed;
}

FailureOr<Layout> frontend::slice(Evaluator &evaluator,
                                  OffsetSizeAndStrideOpInterface op,
                                  ArrayRef<int64_t> shape, const Layout &layout,
                                  const llvm::SmallBitVector &dropped) {
  auto sizes = getFixed(evaluator, op, op.getMixedSizes());
  auto steps = getFixed(evaluator, op, op.getMixedStrides());
  if (failed(sizes) || failed(steps))
    return failure();

  Layout sliced{layout.origin};
  for (auto [dimension, offset, size, step, extent, stride] : llvm::enumerate(
           op.getMixedOffsets(), *sizes, *steps, shape, layout.strides)) {
    if (!dropped.test(dimension))
      sliced.strides.push_back(size > 1 ? stride * step : 0);
    if (size == 0) {
      sliced.origin.isVoid = true;
      continue;
    }
    int64_t reach = (size - 1) * step;
    int64_t numPlaces = extent - std::abs(reach);
    if (numPlaces <= 0)
      return evaluator.refuse(
          op, "the slice spans " + Twine(std::abs(reach) + 1) +
                  " elements of a dimension that has " + Twine(extent));
    int64_t first = std::max<int64_t>(-reach, 0);
    sliced.origin.offset += first * stride;
    sliced.origin.advance(evaluator.math.sub(getIndex(evaluator, offset),
                                             evaluator.graph.index(first)),
                          numPlaces, stride);
  }
  return sliced;
}

/// Copies by a loop for each dimension, so that a large copy stays rolled.
static Array copy(Evaluator &evaluator, ArrayRef<int64_t> shape,
                  const Array &source, const Layout &from, const Array &target,
                  const Layout &to) {
  Arrays &arrays = evaluator.arrays;
  if (shape.empty())
    return arrays.write(target, to.origin, arrays.read(source, from.origin));
  auto copyPart = [&](const Data &state, Term *index) -> FailureOr<Data> {
    if (evaluator.graph.isExhausted())
      return failure();
    auto getPart = [&](const Layout &layout) {
      return Layout{layout.locate(shape.front(), index),
                    {std::next(layout.strides.begin()), layout.strides.end()}};
    };
    return Data{copy(evaluator, shape.drop_front(), source, getPart(from),
                     std::get<Array>(state.front()), getPart(to))};
  };
  // Only the limits can make this fail, and the next op reports those.
  FailureOr<Data> copied =
      repeat(evaluator, evaluator.module, shape.front(), {target}, copyPart);
  return succeeded(copied) ? std::get<Array>(copied->front()) : target;
}

static bool isWhole(const Array &array, const Layout &layout,
                    ArrayRef<int64_t> shape) {
  return layout == Layout::rowMajor(shape) &&
         array.size() == ShapedType::getNumElements(shape);
}

Array frontend::gather(Evaluator &evaluator, const Array &source,
                       const Layout &layout, ArrayRef<int64_t> shape) {
  if (isWhole(source, layout, shape))
    return source;
  Array blank =
      evaluator.arrays.splat(evaluator.graph.constant(source.base->width, 0),
                             ShapedType::getNumElements(shape));
  return copy(evaluator, shape, evaluator.arrays.prepare(source, layout.origin),
              layout, blank, Layout::rowMajor(shape));
}

Array frontend::scatter(Evaluator &evaluator, const Array &target,
                        const Layout &layout, ArrayRef<int64_t> shape,
                        const Array &elements) {
  if (isWhole(target, layout, shape))
    return elements;
  return copy(evaluator, shape, elements, Layout::rowMajor(shape), target,
              layout);
}

Array frontend::load(Evaluator &evaluator, const Reference &reference,
                     Type type) {
  Array chosen = evaluator.arrays.splat(
      evaluator.graph.undefined(getWidth(type)), getNumElements(type));
  for (const View &view : reference)
    chosen = evaluator.arrays.select(
        view.guard,
        gather(evaluator, evaluator.memory[view.buffer].contents, view.layout,
               getShape(type)),
        chosen);
  return chosen;
}

Term *frontend::getDimension(Evaluator &evaluator, Operation *op) {
  SmallVector<Term *> sizes;
  for (int64_t size : getShape(op->getOperand(0).getType()))
    sizes.push_back(evaluator.graph.index(size));
  if (sizes.empty())
    return evaluator.graph.index(0);
  Address address;
  address.advance(evaluator.getScalar(op->getOperand(1)),
                  static_cast<int64_t>(sizes.size()), 1);
  return evaluator.arrays.read(evaluator.arrays.list(sizes), address);
}
