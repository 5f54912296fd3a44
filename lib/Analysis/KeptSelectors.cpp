//===- KeptSelectors.cpp - Selectors that outlive a circuit ---------------===//

#include "scytale/Analysis/KeptSelectors.h"

#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace scytale {

/// Whether a join may run as part of `op`.
static bool mayJoin(Operation &op) {
  return isa<cggi::JoinOp, func::CallOp>(op) ||
         (op.getNumRegions() != 0 && !isa<cggi::NetworkOp>(op));
}

static void findConfinedSplits(Block &block, OpSet &splits) {
  // The ops from here to the next join whose results stay within that stretch.
  OpSet confined;
  auto isConfined = [&](Operation *user) {
    if (isa<cggi::NetworkOp>(user->getParentOp()))
      user = user->getParentOp();
    return isa<cggi::JoinOp>(user) || confined.contains(user);
  };
  for (Operation &op : llvm::reverse(block)) {
    if (mayJoin(op)) {
      confined.clear();
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          findConfinedSplits(inner, splits);
    } else if (llvm::all_of(op.getUsers(), isConfined)) {
      confined.insert(&op);
      if (isa<cggi::SplitOp>(op))
        splits.insert(&op);
    }
  }
}

OpSet findConfinedSplits(ModuleOp module) {
  OpSet splits;
  findConfinedSplits(*module.getBody(), splits);
  return splits;
}

} // namespace scytale
