//===- KeptSelectors.cpp - Selectors that outlive a circuit ---------------===//

#include "scytale/Analysis/KeptSelectors.h"

#include "scytale/Dialect/CGGI/CGGIOps.h"

#include <list>

using namespace mlir;

namespace scytale {

uint32_t getKeptDigits(Operation *op) {
  auto count = op->getAttrOfType<IntegerAttr>(kKeep);
  return count ? count.getValue().getLimitedValue(UINT32_MAX) : 0;
}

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

Savings countSavings(const BootstrapTrace &trace, uint32_t capacity) {
  // The request that last used each kept digit, most recent last.
  using Kept = std::list<BootstrapTrace::Request>;
  Kept kept;
  std::vector<std::optional<Kept::iterator>> places(trace.numDigits);
  auto shrinkTo = [&](size_t size) {
    for (; kept.size() > size; kept.pop_front())
      places[kept.front().digit].reset();
  };

  Savings savings;
  for (BootstrapTrace::Request request : trace.requests) {
    if (request.followsGap)
      shrinkTo(0);
    std::optional<Kept::iterator> &place = places[request.digit];
    if (place) {
      const BootstrapTrace::Request &last = **place;
      if (last.circuit == request.circuit)
        continue;
      if ((request.bitMask & ~last.bitMask) == 0) {
        request.bitMask = last.bitMask;
        ++savings.total;
        ++savings.byBootstrap[request.bootstrap];
        savings.involved.insert(last.bootstrap);
        savings.involved.insert(request.bootstrap);
      }
      kept.erase(*place);
    }
    place = kept.insert(kept.end(), request);
    shrinkTo(capacity);
  }
  return savings;
}

} // namespace scytale
