//===- LowerToLoops.cpp - Leaves scf.for as the only counted loop ---------===//
//
// No greedy driver runs here. It would apply upstream's folders, which may give
// an undefined operation another value than the one that Scytale documents.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Lowering/LoopBuilder.h"
#include "lib/Transforms/Frontend/Lowering/Retyping.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

namespace scytale {
#define GEN_PASS_DEF_LOWERTOLOOPS
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static Values concatenate(ValueRange first, ValueRange second) {
  return llvm::to_vector(llvm::concat<Value>(first, second));
}

/// Upstream's pattern would drop the loop's attributes.
static LogicalResult lowerAffineFor(LoopBuilder &builder,
                                    affine::AffineForOp op) {
  Value lower = lowerAffineLowerBound(op, builder);
  Value upper = lowerAffineUpperBound(op, builder);
  if (!lower || !upper)
    return failure();
  Values results = builder.loop(
      lower, upper, builder.index(op.getStepAsInt()), op.getInits(),
      [&](ValueRange index, ValueRange carried) {
        return builder.inlineBody(*op.getBody(), concatenate(index, carried));
      });
  builder.replaceOp(op, results);
  return success();
}

static Values lowerParallel(LoopBuilder &builder, scf::ParallelOp op) {
  auto reduce = cast<scf::ReduceOp>(op.getBody()->getTerminator());
  return builder.loop(
      op.getLowerBound(), op.getUpperBound(), op.getStep(), op.getInitVals(),
      [&](ValueRange indices, ValueRange carried) {
        Values next;
        for (auto [region, total, part] :
             llvm::zip(reduce.getReductions(), carried,
                       builder.inlineBody(*op.getBody(), indices)))
          next.push_back(
              builder.inlineBody(region.front(), {total, part}).front());
        return next;
      });
}

static Values lowerForall(LoopBuilder &builder, scf::ForallOp op) {
  Values lower = op.getLowerBound(builder);
  Values upper = op.getUpperBound(builder);
  Values steps = op.getStep(builder);
  return builder.loop(
      lower, upper, steps, op.getOutputs(),
      [&](ValueRange indices, ValueRange carried) {
        builder.inlineBody(*op.getBody(), concatenate(indices, carried));
        Values next(carried);
        for (auto insert : op.getTerminator()
                               .getRegion()
                               .getOps<tensor::ParallelInsertSliceOp>()) {
          Value &whole =
              next[llvm::find(carried, insert.getDest()) - carried.begin()];
          whole = tensor::InsertSliceOp::create(
              builder, insert.getLoc(), insert.getSource(), whole,
              insert.getMixedOffsets(), insert.getMixedSizes(),
              insert.getMixedStrides());
        }
        return next;
      });
}

static Values lowerAtomic(LoopBuilder &builder, memref::AtomicRMWOp op) {
  Value old = builder.read(op.getMemref(), op.getIndices());
  Value stored = op.getKind() == arith::AtomicRMWKind::assign
                     ? op.getValue()
                     : arith::getReductionOp(op.getKind(), builder, builder.loc,
                                             old, op.getValue());
  memref::StoreOp::create(builder, builder.loc, stored, op.getMemref(),
                          op.getIndices());
  return {old};
}

/// Lifting a switch to `scf` keeps only 64 bits of its operand, so a wider one
/// must switch on the number of the matching case.
static void narrowSwitch(LoopBuilder &builder, cf::SwitchOp op) {
  DenseIntElementsAttr labels = op.getCaseValuesAttr();
  if (!labels || op.getFlag().getType().getWidth() <= 64)
    return;
  auto constant = [&](auto... arguments) -> Value {
    return builder.create<arith::ConstantIntOp>(builder.loc, arguments...);
  };
  SmallVector<int32_t> numbers;
  Value matching = constant(labels.size(), 32);
  for (auto [number, label] : llvm::enumerate(labels)) {
    Value matches = arith::CmpIOp::create(
        builder, builder.loc, arith::CmpIPredicate::eq, op.getFlag(),
        constant(labels.getElementType(), label));
    matching = arith::SelectOp::create(builder, builder.loc, matches,
                                       constant(number, 32), matching);
    numbers.push_back(number);
  }
  op.getFlagMutable().assign(matching);
  op.setCaseValuesAttr(builder.getI32VectorAttr(numbers));
}

static LogicalResult lowerAffineOps(ModuleOp module) {
  WalkResult walked = module.walk([](Operation *op) -> WalkResult {
    LoopBuilder builder(op);
    if (auto loop = dyn_cast<affine::AffineForOp>(op))
      return lowerAffineFor(builder, loop);
    if (auto split = dyn_cast<affine::AffineDelinearizeIndexOp>(op))
      return affine::lowerAffineDelinearizeIndexOp(builder, split);
    if (auto join = dyn_cast<affine::AffineLinearizeIndexOp>(op))
      return affine::lowerAffineLinearizeIndexOp(builder, join);
    return success();
  });
  if (walked.wasInterrupted())
    return failure();

  RewritePatternSet patterns(module.getContext());
  populateAffineToStdConversionPatterns(patterns);
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa_and_nonnull<affine::AffineDialect>(op->getDialect());
  });
  return applyPartialConversion(module, target, std::move(patterns));
}

static void lowerOp(Operation *op) {
  LoopBuilder builder(op);
  if (auto parallel = dyn_cast<scf::ParallelOp>(op))
    builder.replaceOp(op, lowerParallel(builder, parallel));
  else if (auto forall = dyn_cast<scf::ForallOp>(op))
    builder.replaceOp(op, lowerForall(builder, forall));
  else if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op))
    builder.replaceOp(op, lowerAtomic(builder, atomic));
  else if (auto jump = dyn_cast<cf::SwitchOp>(op))
    narrowSwitch(builder, jump);
  else if (!lowerLinalgOp(op) && !lowerTransferOp(op))
    lowerTensorOp(op);
}

namespace {

struct LowerToLoopsPass : scytale::impl::LowerToLoopsBase<LowerToLoopsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    // Lifting `cf` to `scf`, which comes next, refuses these.
    IRRewriter rewriter(&getContext());
    (void)eraseUnreachableBlocks(rewriter, module->getRegions());
    replaceVectorsAndFunctionValues(module);
    // Each leaves work for the other: `linalg` gives `affine.apply`, and
    // `affine.parallel` gives `scf.parallel`.
    module.getBody()->walk(lowerOp);
    if (failed(lowerAffineOps(module)))
      return signalPassFailure();
    module.getBody()->walk(lowerOp);
  }
};

} // namespace
