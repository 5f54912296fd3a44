//===- GateChains.cpp - Long chains of one gate as trees ------------------===//

#include "lib/Mapping/Operands.h"
#include "lib/Mapping/Restructuring/Restructuring.h"
#include "lib/Mapping/Restructuring/Rewriter.h"

#include "llvm/ADT/ArrayRef.h"

#include <algorithm>
#include <bit>

namespace scytale::mapping {
namespace {

/// A chain must be this many times as deep as its tree to be worth replacing.
constexpr unsigned leastGain = 2;

template <typename Gate>
Signal addTree(llvm::ArrayRef<Signal> leaves, SourceId source,
               Netlist &netlist) {
  if (leaves.size() == 1)
    return leaves.front();
  size_t half = leaves.size() / 2;
  Signal lhs = addTree<Gate>(leaves.take_front(half), source, netlist);
  Signal rhs = addTree<Gate>(leaves.drop_front(half), source, netlist);
  return netlist.addCell(Gate{lhs, rhs}, 1, source).front();
}

class GateBalancer {
public:
  explicit GateBalancer(const Netlist &netlist)
      : drivers(netlist), numReads(netlist.numWires) {
    auto read = [&](Signal signal) { ++numReads[signal.wire()]; };
    for (const Netlist::Cell &cell : netlist.cells)
      forEachOperand(cell, read);
    for (const Word &output : netlist.outputs)
      llvm::for_each(output, read);
  }

  std::optional<Replacement> replace(const Netlist::Cell &cell) const {
    if (std::holds_alternative<AndCell>(cell.function))
      return replaceTree<AndCell>(cell);
    if (std::holds_alternative<XorCell>(cell.function))
      return replaceTree<XorCell>(cell);
    return std::nullopt;
  }

private:
  template <typename Gate>
  std::optional<Replacement> replaceTree(const Netlist::Cell &cell) const {
    Word leaves;
    bool inverted = false;
    unsigned height = 0;
    std::vector<std::pair<Signal, unsigned>> pending{
        {Signal(cell.firstWire), 0}};
    while (!pending.empty()) {
      auto [signal, depth] = pending.back();
      pending.pop_back();
      const Gate *gate = drivers.get<Gate>(signal);
      bool isShared = depth > 0 && numReads[signal.wire()] > 1;
      if (gate == nullptr || isShared ||
          (signal.isInverted() && std::is_same_v<Gate, AndCell>)) {
        leaves.push_back(signal);
        height = std::max(height, depth);
        continue;
      }
      inverted ^= signal.isInverted();
      pending.insert(pending.end(),
                     {{gate->rhs, depth + 1}, {gate->lhs, depth + 1}});
    }
    if (height <= leastGain * std::bit_width(leaves.size()))
      return std::nullopt;

    // The order in which they were computed keeps related leaves together.
    llvm::sort(leaves);
    auto build = [inverted, &cell](std::vector<Word> operands, Netlist &into) {
      return Word{addTree<Gate>(operands.front(), cell.source, into) ^
                  inverted};
    };
    return Replacement{{std::move(leaves)}, build};
  }

  Drivers drivers;
  std::vector<unsigned> numReads; ///< By wire.
};

} // namespace

std::optional<Netlist> balanceGates(const Netlist &netlist) {
  GateBalancer balancer(netlist);
  return rewrite(netlist, [&](const Netlist::Cell &cell) {
    return balancer.replace(cell);
  });
}

} // namespace scytale::mapping
