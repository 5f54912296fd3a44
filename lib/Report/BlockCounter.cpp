//===- BlockCounter.cpp - Counts how often one call runs each block -------===//

#include "WorkCounter.h"

#include "scytale/Interpreter/Interpreter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace scytale::bytecode;

namespace scytale {
namespace {

class BlockCounter : Interpreter {
public:
  explicit BlockCounter(const WorkTable &table) : table(table) {}

  std::optional<Tally> count(func::FuncOp entry) {
    load(entry);
    if (!call())
      return std::nullopt;
    Tally tally;
    for (auto [block, times] : llvm::zip_equal(blocks, counts)) {
      for (Operation &op : *block)
        if (const OpWork *work = table.find(&op))
          tally.record(*work, times);
      if (Operation *loop = block->getParentOp();
          isa<LoopLikeOpInterface>(loop) &&
          block == &loop->getRegions().back().front())
        tally.recordRounds(loop, times);
    }
    return tally;
  }

private:
  void addEvents(Operation *op, bytecode::Builder &builder) override {
    if (!matters(op) || !blocks.insert(op->getBlock()))
      return;
    builder.notify([this, block = counts.size()] { ++counts[block]; });
    counts.push_back(0);
  }

  /// A loop's rounds are counted too if the work is in a block within it.
  bool matters(Operation *op) const {
    auto stopAtWork = [&](Operation *inner) {
      return table.find(inner) != nullptr || isa<func::CallOp>(inner)
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    };
    return op->walk<WalkOrder::PreOrder>(stopAtWork).wasInterrupted();
  }

  const WorkTable &table;
  SetVector<Block *> blocks;
};

} // namespace

std::optional<Tally> countBlocks(func::FuncOp entry, const WorkTable &table) {
  return BlockCounter(table).count(entry);
}

} // namespace scytale
