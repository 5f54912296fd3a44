//===- ShareBootstraps.cpp - Bootstrap each digit once --------------------===//
//
// Upstream CSE would miss bootstraps that ask for different bits, and takes
// quadratic time on networks, which it tells apart only by their bodies.
//
//===----------------------------------------------------------------------===//

#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Transforms/Sharing/Passes.h"

#include "mlir/IR/Builders.h"

#include <set>

namespace scytale {
#define GEN_PASS_DEF_CGGISHAREBOOTSTRAPS
#include "scytale/Transforms/Sharing/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;

/// Replaces both bootstraps by one, in the place of `earlier`, and returns it.
static Operation *mergeBootstraps(Operation *earlier, Operation *later) {
  std::set<int32_t> wanted;
  for (Operation *bootstrap : {earlier, later})
    for (int32_t bit : cggi::getBootstrappedBits(bootstrap))
      wanted.insert(bit);
  SmallVector<int32_t> bits(wanted.begin(), wanted.end());

  OpBuilder builder(earlier);
  Operation *merged = cggi::createBootstrap(builder, earlier->getLoc(),
                                            earlier->getOperand(0), bits);
  for (Operation *bootstrap : {earlier, later}) {
    for (auto [bit, selector] : llvm::zip_equal(
             cggi::getBootstrappedBits(bootstrap), bootstrap->getResults()))
      selector.replaceAllUsesWith(
          merged->getResult(llvm::find(bits, bit) - bits.begin()));
    bootstrap->erase();
  }
  return merged;
}

namespace {
struct ShareBootstrapsPass
    : scytale::impl::CGGIShareBootstrapsBase<ShareBootstrapsPass> {
  void runOnOperation() override {
    firstReaders.clear();
    shareInside(*getOperation());
  }

  void shareInside(Operation &parent) {
    for (Region &region : parent.getRegions())
      for (Block &block : region)
        shareInside(block);
  }

  void shareInside(Block &block) {
    SmallVector<Value> firstReadHere;
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (!isa<cggi::SplitOp, cggi::CircuitBootstrapOp,
               cggi::BatchedCircuitBootstrapOp>(op)) {
        shareInside(op);
        continue;
      }
      auto [entry, isFirst] = firstReaders.try_emplace(op.getOperand(0), &op);
      Operation *&earlier = entry->second;
      if (isFirst) {
        firstReadHere.push_back(op.getOperand(0));
      } else if (!isa<cggi::SplitOp>(op)) {
        earlier = mergeBootstraps(earlier, &op);
        ++numSaved;
      } else if (llvm::equal(op.getResultTypes(), earlier->getResultTypes())) {
        op.replaceAllUsesWith(earlier);
        op.erase();
      }
    }
    for (Value value : firstReadHere)
      firstReaders.erase(value);
  }

  /// The split of each word and the bootstrap of each digit that are in scope.
  DenseMap<Value, Operation *> firstReaders;
};
} // namespace
