//===- MemRefRules.cpp - The ops on memrefs -------------------------------===//

#include "lib/Transforms/Frontend/Evaluation/Shaped.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static Array makeZeros(Evaluator &evaluator, Type type) {
  return evaluator.arrays.splat(evaluator.graph.constant(getWidth(type), 0),
                                getNumElements(type));
}

//===----------------------------------------------------------------------===//
// Reading and writing
//===----------------------------------------------------------------------===//

static Term *loadElement(Evaluator &evaluator, Value memref,
                         ValueRange indices) {
  Term *chosen = evaluator.graph.undefined(getWidth(memref.getType()));
  for (const View &view : evaluator.getReference(memref)) {
    Term *element = evaluator.arrays.read(
        evaluator.memory[view.buffer].contents,
        view.layout.locate(getShape(memref.getType()),
                           evaluator.getScalars(indices)));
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
  return modify(evaluator, op, memref,
                [&](const Array &contents, const Layout &layout) {
                  return evaluator.arrays.write(
                      contents,
                      layout.locate(getShape(memref.getType()),
                                    evaluator.getScalars(indices)),
                      element);
                });
}

static FailureOr<Data> storeAll(Evaluator &evaluator, Operation *op,
                                Value memref, const Array &elements) {
  ArrayRef<int64_t> shape = getShape(memref.getType());
  return modify(evaluator, op, memref,
                [&](const Array &contents, const Layout &layout) {
                  return scatter(evaluator, contents, layout, shape, elements);
                });
}

static Array loadAll(Evaluator &evaluator, Value memref) {
  return load(evaluator, evaluator.getReference(memref), memref.getType());
}

static void addAccessRules(Evaluator &evaluator) {
  evaluator.addRule<memref::LoadOp>([&](memref::LoadOp op) {
    return loadElement(evaluator, op.getMemRef(), op.getIndices());
  });
  evaluator.addRule<memref::StoreOp>([&](memref::StoreOp op) {
    return storeElement(evaluator, op, op.getMemRef(), op.getIndices(),
                        evaluator.getScalar(op.getValue()));
  });
  evaluator.addRule<memref::CopyOp>([&](memref::CopyOp op) {
    return storeAll(evaluator, op, op.getTarget(),
                    loadAll(evaluator, op.getSource()));
  });
  evaluator.addRule<memref::GenericAtomicRMWOp>(
      [&](memref::GenericAtomicRMWOp op) -> FailureOr<Data> {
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
// Views
//===----------------------------------------------------------------------===//

/// A rule that gives each view of the first operand another layout.
template <typename OpT>
static void addViewRule(Evaluator &evaluator,
                        FailureOr<Layout> (*relayout)(Evaluator &, OpT,
                                                      const View &)) {
  evaluator.addRule<OpT>([&evaluator, relayout](OpT op) -> FailureOr<Data> {
    Reference reference = evaluator.getReference(op->getOperand(0));
    for (View &view : reference) {
      FailureOr<Layout> layout = relayout(evaluator, op, view);
      if (failed(layout))
        return failure();
      view.layout = *layout;
    }
    return Data{reference};
  });
}

static FailureOr<Layout> takeSubview(Evaluator &evaluator, memref::SubViewOp op,
                                     const View &view) {
  return slice(evaluator, op, op.getSourceType().getShape(), view.layout,
               op.getDroppedDims());
}

static FailureOr<Layout> transpose(Evaluator &, memref::TransposeOp op,
                                   const View &view) {
  Layout layout{view.layout.origin};
  for (unsigned result : llvm::seq(op.getPermutation().getNumResults()))
    layout.strides.push_back(
        view.layout.strides[op.getPermutation().getDimPosition(result)]);
  return layout;
}

/// The same elements in row-major order, under another shape. Each dimension of
/// the result must lie within a run of the source that has one stride.
template <typename OpT>
static FailureOr<Layout> reshape(Evaluator &evaluator, OpT op,
                                 const View &view) {
  ArrayRef<int64_t> from = getShape(op->getOperand(0).getType());
  ArrayRef<int64_t> to = getShape(op.getType());
  Layout layout{view.layout.origin, SmallVector<int64_t, 4>(to.size())};
  if (ShapedType::getNumElements(from) != ShapedType::getNumElements(to))
    return evaluator.refuse(op, "a reshape must keep the number of elements");
  if (llvm::is_contained(to, 0))
    return layout;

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
  return layout;
}

static FailureOr<Layout> reinterpret(Evaluator &evaluator,
                                     memref::ReinterpretCastOp op,
                                     const View &view) {
  const Buffer &buffer = evaluator.memory[view.buffer];
  if (buffer.hasOpaqueLayout)
    return evaluator.refuse(op, "this reinterprets a buffer that has a layout "
                                "of its own; use memref.subview");
  auto strides = getFixed(evaluator, op, op.getMixedStrides());
  if (failed(strides))
    return failure();
  int64_t below = 0;
  int64_t above = 0;
  for (auto [size, stride] : llvm::zip(getShape(op.getType()), *strides))
    (stride < 0 ? below : above) +=
        std::max<int64_t>(size - 1, 0) * std::abs(stride);
  int64_t numPlaces = buffer.contents.size() - below - above;
  if (numPlaces <= 0)
    return evaluator.refuse(op, "this view spans " + Twine(below + above + 1) +
                                    " elements of a buffer that has " +
                                    Twine(buffer.contents.size()));
  Layout layout{{below}, {strides->begin(), strides->end()}};
  layout.origin.advance(
      evaluator.math.sub(getIndex(evaluator, op.getMixedOffsets().front()),
                         evaluator.graph.index(below)),
      numPlaces, 1);
  return layout;
}

static void addViewRules(Evaluator &evaluator) {
  addViewRule(evaluator, takeSubview);
  addViewRule(evaluator, transpose);
  addViewRule(evaluator, reinterpret);
  addViewRule(evaluator, reshape<memref::CollapseShapeOp>);
  addViewRule(evaluator, reshape<memref::ExpandShapeOp>);
  addViewRule(evaluator, reshape<memref::ReshapeOp>);
  evaluator.addRules<memref::CastOp, memref::MemorySpaceCastOp,
                     memref::AssumeAlignmentOp>(
      [&](Operation *op) { return evaluator.get(op->getOperand(0)); });
  evaluator.addRule<memref::DimOp>(
      [&](memref::DimOp op) { return getDimension(evaluator, op); });
  evaluator.addRule<memref::RankOp>([&](memref::RankOp op) {
    return evaluator.graph.constant(kIndexWidth,
                                    getShape(op.getMemref().getType()).size());
  });
}

//===----------------------------------------------------------------------===//
// Allocation
//===----------------------------------------------------------------------===//

static Reference allocateFor(Evaluator &evaluator, Operation *op,
                             Array contents) {
  auto type = cast<MemRefType>(op->getResult(0).getType());
  return evaluator.allocate(
      type, {.contents = std::move(contents),
             .hasOpaqueLayout = !type.getLayout().isIdentity()});
}

static void addAllocationRules(Evaluator &evaluator) {
  evaluator.addRules<memref::AllocOp, memref::AllocaOp>([&](Operation *op) {
    return allocateFor(evaluator, op,
                       makeZeros(evaluator, op->getResult(0).getType()));
  });
  evaluator.addRule<memref::ReallocOp>([&](memref::ReallocOp op) {
    int64_t kept = std::min(getNumElements(op.getSource().getType()),
                            getNumElements(op.getType()));
    return allocateFor(evaluator, op,
                       scatter(evaluator, makeZeros(evaluator, op.getType()),
                               Layout::rowMajor(kept), kept,
                               loadAll(evaluator, op.getSource())));
  });
  evaluator.addRule<memref::AllocaScopeOp>([&](memref::AllocaScopeOp op) {
    return evaluator.run(op.getBodyRegion(), {});
  });
  // An encrypted program cannot stop to report a failed assertion.
  evaluator.addRules<memref::DeallocOp, memref::PrefetchOp,
                     bufferization::DeallocTensorOp, cf::AssertOp>(
      [](Operation *) {});
}

static void addBufferizationRules(Evaluator &evaluator) {
  using namespace bufferization;
  evaluator.addRule<AllocTensorOp>([&](AllocTensorOp op) {
    return op.getCopy() ? evaluator.getArray(op.getCopy())
                        : makeZeros(evaluator, op.getType());
  });
  evaluator.addRule<CloneOp>([&](CloneOp op) {
    return allocateFor(evaluator, op, loadAll(evaluator, op.getInput()));
  });
  evaluator.addRule<ToTensorOp>(
      [&](ToTensorOp op) { return loadAll(evaluator, op.getBuffer()); });
  evaluator.addRule<ToBufferOp>([&](ToBufferOp op) {
    return allocateFor(evaluator, op, evaluator.getArray(op.getTensor()));
  });
  evaluator.addRule<MaterializeInDestinationOp>(
      [&](MaterializeInDestinationOp op) -> FailureOr<Data> {
        if (op.getResult())
          return evaluator.get(op.getSource());
        return storeAll(evaluator, op, op.getDest(),
                        evaluator.getArray(op.getSource()));
      });
}

static LogicalResult addGlobals(Evaluator &evaluator) {
  DenseMap<StringAttr, Reference> globals;
  for (auto global : evaluator.module.getOps<memref::GlobalOp>()) {
    if (global.isExternal())
      return evaluator.refuse(global, "the global @" + global.getSymName() +
                                          " has no value; give it one, or "
                                          "pass it as an argument");
    FailureOr<Array> contents =
        global.isUninitialized()
            ? makeZeros(evaluator, global.getType())
            : readElements(evaluator, global, global.getInitialValueAttr());
    if (failed(contents))
      return failure();
    Reference reference =
        evaluator.allocate(global.getType(), {*contents, global.getConstant()});
    if (!global.getConstant())
      evaluator.mutableGlobals.push_back(reference.front().buffer);
    globals[global.getSymNameAttr()] = std::move(reference);
  }
  evaluator.addRule<memref::GetGlobalOp>([globals](memref::GetGlobalOp op) {
    return globals.at(op.getNameAttr().getAttr());
  });
  return success();
}

LogicalResult frontend::addMemRefRules(Evaluator &evaluator) {
  addAccessRules(evaluator);
  addViewRules(evaluator);
  addAllocationRules(evaluator);
  addBufferizationRules(evaluator);
  return addGlobals(evaluator);
}
