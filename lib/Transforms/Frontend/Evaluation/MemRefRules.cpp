//===- MemRefRules.cpp - The ops that make, read and write buffers -------===//

#include "lib/Transforms/Frontend/Evaluation/Access.h"
#include "lib/Transforms/Frontend/Evaluation/Shaped.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

//===----------------------------------------------------------------------===//
// Reading and writing
//===----------------------------------------------------------------------===//

static Term *loadElement(Evaluator &evaluator, Value memref,
                         ValueRange indices) {
  unsigned width = getWidth(memref.getType());
  Term *chosen = evaluator.graph.undefined(width);
  for (const View &view : evaluator.getReference(memref)) {
    Term *element =
        readAt(evaluator, evaluator.memory[view.buffer].contents,
               view.layout.locate(evaluator.getScalars(indices)), width);
    chosen = evaluator.math.select(view.guard, element, chosen);
  }
  return chosen;
}

/// Changes the buffer of each view of `memref`, if that view is the true one.
static FailureOr<Data>
modify(Evaluator &evaluator, Operation *op, Value memref,
       function_ref<Array(const Array &, const Layout &)> change) {
  for (const View &view : evaluator.getReference(memref)) {
    const Buffer &buffer = evaluator.memory[view.buffer];
    if (buffer.isConstant)
      return evaluator.refuse(op, "this writes to a constant; drop `constant` "
                                  "from the global, or write to a copy");
    evaluator.memory.write(
        view.buffer,
        evaluator.arrays.select(
            view.guard, change(buffer.contents, view.layout), buffer.contents));
  }
  return Data();
}

static FailureOr<Data> storeElement(Evaluator &evaluator, Operation *op,
                                    Value memref, ValueRange indices,
                                    Term *element) {
  return modify(
      evaluator, op, memref, [&](const Array &contents, const Layout &layout) {
        return writeAt(evaluator, contents,
                       layout.locate(evaluator.getScalars(indices)), element);
      });
}

namespace {
/// All that a memref or a tensor holds.
struct Contents {
  Array elements;
  Shape shape;
};
} // namespace

static FailureOr<Contents> loadAll(Evaluator &evaluator, Operation *op,
                                   Value source) {
  Type type = source.getType();
  if (isa<TensorType>(type))
    return Contents{evaluator.getArray(source),
                    Shape(evaluator.getTensorShape(source))};
  const Reference &reference = evaluator.getReference(source);
  FailureOr<Shape> shape = getCommonShape(evaluator, op, reference, type);
  if (failed(shape))
    return failure();
  return Contents{load(evaluator, reference, *shape, getWidth(type)), *shape};
}

static FailureOr<Data> copyAll(Evaluator &evaluator, Operation *op,
                               Value source, Value memref) {
  FailureOr<Contents> copied = loadAll(evaluator, op, source);
  if (failed(copied))
    return failure();
  for (const View &view : evaluator.getReference(memref))
    if (view.layout.sizes != copied->shape)
      return evaluator.refuse(op, "the two sides of this copy differ in shape");
  return modify(evaluator, op, memref,
                [&](const Array &contents, const Layout &layout) {
                  return scatter(evaluator, contents, layout, copied->elements);
                });
}

static void addAccessRules(Evaluator &evaluator) {
  evaluator.addRule([&](memref::LoadOp op) {
    return loadElement(evaluator, op.getMemRef(), op.getIndices());
  });
  evaluator.addRule([&](memref::StoreOp op) {
    return storeElement(evaluator, op, op.getMemRef(), op.getIndices(),
                        evaluator.getScalar(op.getValue()));
  });
  evaluator.addRule([&](memref::CopyOp op) {
    return copyAll(evaluator, op, op.getSource(), op.getTarget());
  });
  evaluator.addRule([&](memref::GenericAtomicRMWOp op) -> FailureOr<Data> {
    Term *old = loadElement(evaluator, op.getMemref(), op.getIndices());
    FailureOr<Data> stored = evaluator.run(op.getAtomicBody(), {old});
    if (failed(stored) ||
        failed(storeElement(evaluator, op, op.getMemref(), op.getIndices(),
                            std::get<Term *>(stored->front()))))
      return failure();
    return Data{old};
  });
}

//===----------------------------------------------------------------------===//
// Allocation
//===----------------------------------------------------------------------===//

static Data allocateFor(Evaluator &evaluator, Operation *op,
                        const Contents &contents) {
  auto type = cast<MemRefType>(op->getResult(0).getType());
  return {evaluator.allocate(contents.shape, {contents.elements},
                             !type.getLayout().isIdentity())};
}

static FailureOr<Data> allocateZeros(Evaluator &evaluator, Operation *op,
                                     ValueRange dynamicSizes) {
  FailureOr<Shape> shape = getResultShape(evaluator, op, dynamicSizes);
  if (failed(shape))
    return failure();
  unsigned width = getWidth(op->getResult(0).getType());
  return allocateFor(evaluator, op,
                     {makeZeros(evaluator, *shape, width), *shape});
}

static FailureOr<Data> reallocate(Evaluator &evaluator, memref::ReallocOp op) {
  FailureOr<Contents> old = loadAll(evaluator, op, op.getSource());
  FailureOr<Shape> shape =
      getResultShape(evaluator, op, op->getOperands().drop_front());
  if (failed(old) || failed(shape))
    return failure();
  Layout kept = Layout::rowMajor(std::min(old->shape.front(), shape->front()));
  unsigned width = getWidth(op.getType());
  Array elements = scatter(evaluator, makeZeros(evaluator, *shape, width), kept,
                           gather(evaluator, old->elements, kept, width));
  return allocateFor(evaluator, op, {elements, *shape});
}

static void addAllocationRules(Evaluator &evaluator) {
  evaluator.addRule([&](memref::AllocOp op) {
    return allocateZeros(evaluator, op, op.getDynamicSizes());
  });
  evaluator.addRule([&](memref::AllocaOp op) {
    return allocateZeros(evaluator, op, op.getDynamicSizes());
  });
  evaluator.addRule(
      [&](memref::ReallocOp op) { return reallocate(evaluator, op); });
  evaluator.addRule([&](memref::AllocaScopeOp op) {
    return evaluator.run(op.getBodyRegion(), {});
  });
  // A transfer is complete as soon as it has started.
  evaluator.addRules<memref::DeallocOp, memref::PrefetchOp, memref::DmaWaitOp,
                     bufferization::DeallocTensorOp>([](Operation *) {});
}

static void addBufferizationRules(Evaluator &evaluator) {
  using namespace bufferization;
  evaluator.addRules<CloneOp, ToBufferOp, ToTensorOp>(
      [&](Operation *op) -> FailureOr<Data> {
        FailureOr<Contents> all = loadAll(evaluator, op, op->getOperand(0));
        if (failed(all))
          return failure();
        if (!isa<ToTensorOp>(op))
          return allocateFor(evaluator, op, *all);
        return Data{
            makeTensor(all->elements, op->getResult(0).getType(), all->shape)};
      });
  // Its results only steer further deallocations.
  evaluator.addRule([&](DeallocOp op) {
    return Data(op->getNumResults(), evaluator.graph.constant(1, 0));
  });
  evaluator.addRule([&](MaterializeInDestinationOp op) -> FailureOr<Data> {
    if (!op.getResult())
      return copyAll(evaluator, op, op.getSource(), op.getDest());
    return Data{makeTensor(evaluator.getArray(op.getSource()),
                           op.getResult().getType(),
                           evaluator.getTensorShape(op.getSource()))};
  });
}

static LogicalResult addGlobals(Evaluator &evaluator) {
  DenseMap<StringAttr, Reference> globals;
  for (auto global : evaluator.module.getOps<memref::GlobalOp>()) {
    if (global.isExternal())
      return evaluator.refuse(global, "the global @" + global.getSymName() +
                                          " has no value; give it one, or "
                                          "pass it as an argument");
    ArrayRef<int64_t> shape = global.getType().getShape();
    FailureOr<Array> contents =
        global.isUninitialized()
            ? makeZeros(evaluator, shape, getWidth(global.getType()))
            : readElements(evaluator, global, global.getInitialValueAttr());
    if (failed(contents))
      return failure();
    Reference reference =
        evaluator.allocate(shape, {*contents, global.getConstant()});
    if (!global.getConstant())
      evaluator.mutableGlobals.push_back(reference.front().buffer);
    globals[global.getSymNameAttr()] = std::move(reference);
  }
  evaluator.addRule([globals](memref::GetGlobalOp op) {
    return globals.at(op.getNameAttr().getAttr());
  });
  return success();
}

LogicalResult frontend::addMemRefRules(Evaluator &evaluator) {
  addAccessRules(evaluator);
  addAllocationRules(evaluator);
  addBufferizationRules(evaluator);
  return addGlobals(evaluator);
}
