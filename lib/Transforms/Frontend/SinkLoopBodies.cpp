//===- SinkLoopBodies.cpp - Puts a lifted loop's body after its test ------===//

#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SetVector.h"

namespace scytale {
#define GEN_PASS_DEF_SINKLOOPBODIES
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;

namespace {
/// A branch that ends the first region of a loop, and decides whether it goes
/// on. The side that leaves does nothing.
struct ExitBranch {
  scf::IfOp op;
  Block *staying, *leaving;
};
} // namespace

static std::optional<ExitBranch> findExitBranch(scf::WhileOp loop) {
  scf::ConditionOp exit = loop.getConditionOp();
  auto flag = exit.getCondition().getDefiningOp<arith::TruncIOp>();
  if (!flag || flag->getNextNode() != exit || !flag->hasOneUse() ||
      !llvm::equal(loop.getYieldOp().getOperands(), loop.getAfterArguments()))
    return std::nullopt;
  auto branch = flag.getIn().getDefiningOp<scf::IfOp>();
  if (!branch || branch->getNextNode() != flag)
    return std::nullopt;

  unsigned number = cast<OpResult>(flag.getIn()).getResultNumber();
  for (auto [staying, leaving] :
       {std::pair(branch.thenBlock(), branch.elseBlock()),
        std::pair(branch.elseBlock(), branch.thenBlock())})
    if (matchPattern(staying->back().getOperand(number), m_One()) &&
        matchPattern(leaving->back().getOperand(number), m_Zero()) &&
        llvm::hasSingleElement(*leaving) && !llvm::hasSingleElement(*staying))
      return ExitBranch{branch, staying, leaving};
  return std::nullopt;
}

static void sinkBody(scf::WhileOp loop, ExitBranch branch) {
  Region &test = loop.getBefore();
  scf::ConditionOp exit = loop.getConditionOp();
  auto getPassed = [&](Block *side) {
    return llvm::map_to_vector(exit.getArgs(), [&](Value value) {
      if (value.getDefiningOp() != branch.op)
        return value;
      return side->back().getOperand(cast<OpResult>(value).getResultNumber());
    });
  };
  SmallVector<Value> passed = getPassed(branch.leaving);
  branch.staying->back().setOperands(getPassed(branch.staying));

  // What the body reads of the test must be passed on too.
  SetVector<Value> read;
  getUsedValuesDefinedAbove(*branch.staying->getParent(), read);
  read.remove_if([&](Value value) { return value.getParentRegion() != &test; });
  passed.append(read.begin(), read.end());

  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  auto sunk = scf::WhileOp::create(rewriter, loc, ValueRange(passed).getTypes(),
                                   loop.getInits());
  sunk->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  Value goesOn = branch.op.getCondition();
  rewriter.setInsertionPoint(exit);
  if (branch.staying != branch.op.thenBlock())
    goesOn =
        arith::XOrIOp::create(rewriter, loc, goesOn,
                              rewriter.create<arith::ConstantIntOp>(loc, 1, 1));
  sunk.getAfter().takeBody(*branch.staying->getParent());
  for (auto [position, value] : llvm::enumerate(passed)) {
    Value argument = sunk.getAfterBody()->addArgument(value.getType(), loc);
    if (position >= loop.getNumResults())
      replaceAllUsesInRegionWith(value, argument, sunk.getAfter());
  }

  Operation *flag = exit.getCondition().getDefiningOp();
  rewriter.replaceOpWithNewOp<scf::ConditionOp>(exit, goesOn, passed);
  rewriter.eraseOp(flag);
  rewriter.eraseOp(branch.op);
  sunk.getBefore().takeBody(test);
  rewriter.replaceOp(loop, sunk.getResults().drop_back(read.size()));
}

namespace {
struct SinkLoopBodiesPass
    : scytale::impl::SinkLoopBodiesBase<SinkLoopBodiesPass> {
  void runOnOperation() override {
    getOperation().walk([](scf::WhileOp loop) {
      if (std::optional<ExitBranch> branch = findExitBranch(loop))
        sinkBody(loop, *branch);
    });
  }
};
} // namespace
