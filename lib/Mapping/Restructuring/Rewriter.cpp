//===- Rewriter.cpp - Reading one netlist and writing another -------------===//

#include "lib/Mapping/Restructuring/Rewriter.h"

#include "lib/Mapping/Operands.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>

namespace scytale::mapping {

std::optional<Signal> conditionOf(const Netlist::Cell &cell) {
  const auto *select = std::get_if<SelectCell>(&cell.function);
  if (select == nullptr || select->index.size() != 1)
    return std::nullopt;
  return select->index.front();
}

Drivers::Drivers(const Netlist &netlist) : cells(netlist.numWires) {
  for (const Netlist::Cell &cell : netlist.cells)
    std::fill_n(cells.begin() + cell.firstWire, cell.width, &cell);
}

std::optional<Signal> Drivers::conditionBehind(const Word &word) const {
  for (Signal bit : word)
    if (get<SelectCell>(bit) != nullptr)
      return conditionOf(*cellOf(bit));
  return std::nullopt;
}

Cofactors Drivers::cofactorsOf(const Word &word, Signal condition) const {
  Cofactors result;
  for (Signal bit : word) {
    Signal wire(bit.wire());
    Signal tested = condition;
    std::pair sides(wire, wire);
    const auto *select = get<SelectCell>(bit);
    const auto *gate = get<AndCell>(bit);
    auto tests = [&](Signal signal) {
      if (signal.wire() == condition.wire())
        tested = signal;
      return signal.wire() == condition.wire();
    };
    if (tests(wire)) {
      sides = {Signal::constant(false), Signal::constant(true)};
    } else if (select != nullptr && select->index.size() == 1 &&
               tests(select->index.front())) {
      unsigned position = bit.wire() - cellOf(bit)->firstWire;
      sides = {select->choices[0][position], select->choices[1][position]};
    } else if (gate != nullptr && (tests(gate->lhs) || tests(gate->rhs))) {
      sides = {Signal(), tested == gate->lhs ? gate->rhs : gate->lhs};
    }
    if (tested != condition)
      std::swap(sides.first, sides.second);
    result.ifFalse.push_back(sides.first ^ bit.isInverted());
    result.ifTrue.push_back(sides.second ^ bit.isInverted());
  }
  return result;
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
    if (llvm::none_of(cell.wires(), [&](WireId wire) { return isLive[wire]; }))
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
