//===- Rewriter.cpp - Reading one netlist and writing another -------------===//

#include "lib/Mapping/Restructuring/Rewriter.h"

#include "lib/Mapping/Operands.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>

namespace scytale::mapping {

Drivers::Drivers(const Netlist &netlist) : cells(netlist.numWires) {
  for (const Netlist::Cell &cell : netlist.cells)
    std::fill_n(cells.begin() + cell.firstWire, cell.width, &cell);
}

std::optional<Netlist>
rewrite(const Netlist &netlist,
        llvm::function_ref<std::optional<Replacement>(const Netlist::Cell &)>
            replace) {
  std::vector<bool> isLive(netlist.numWires);
  auto keep = [&](Signal signal) { isLive[signal.wire()] = true; };
  for (const Word &output : netlist.outputs)
    llvm::for_each(output, keep);

  std::vector<std::pair<const Netlist::Cell *, std::optional<Replacement>>>
      live;
  bool isChanged = false;
  for (const Netlist::Cell &cell : llvm::reverse(netlist.cells)) {
    if (llvm::none_of(llvm::seq(cell.firstWire, cell.firstWire + cell.width),
                      [&](WireId wire) { return isLive[wire]; }))
      continue;
    std::optional<Replacement> replacement = replace(cell);
    if (replacement) {
      isChanged = true;
      for (const Word &operand : replacement->operands)
        llvm::for_each(operand, keep);
    } else {
      forEachOperand(cell, keep);
    }
    live.emplace_back(&cell, std::move(replacement));
  }
  if (!isChanged)
    return std::nullopt;

  Netlist result;
  Word renamed(netlist.numWires);
  auto rename = [&](Signal &signal) {
    signal = renamed[signal.wire()] ^ signal.isInverted();
  };
  for (const Netlist::Input &input : netlist.inputs)
    llvm::copy(result.addInput(input.width, input.isSecret, input.source),
               renamed.begin() + input.firstWire);
  for (auto &[cell, replacement] : llvm::reverse(live)) {
    Word outputs;
    if (replacement) {
      for (Word &operand : replacement->operands)
        llvm::for_each(operand, rename);
      outputs = replacement->build(std::move(replacement->operands), result);
    } else {
      outputs = result.addCell(cell->function, cell->width, cell->source);
      forEachOperand(result.cells.back(), rename);
    }
    llvm::copy(outputs, renamed.begin() + cell->firstWire);
  }
  result.outputs = netlist.outputs;
  for (Word &output : result.outputs)
    llvm::for_each(output, rename);
  return result;
}

} // namespace scytale::mapping
