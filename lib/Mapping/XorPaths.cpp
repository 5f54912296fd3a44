//===- XorPaths.cpp - Inputs that reach outputs through XORs --------------===//

#include "scytale/Mapping/XorPaths.h"

#include "lib/Mapping/Operands.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace scytale::mapping {

XorPaths::XorPaths(const Netlist &netlist) {
  std::vector<bool> leadsToTest(netlist.numWires);
  std::vector<bool> isXored(netlist.numWires);
  for (const Netlist::Cell &cell : llvm::reverse(netlist.cells)) {
    bool isXor = std::holds_alternative<XorCell>(cell.function);
    std::vector<bool> &marks =
        isXor && !leadsToTest[cell.firstWire] ? isXored : leadsToTest;
    forEachOperand(cell, [&](Signal signal) { marks[signal.wire()] = true; });
  }

  std::vector<bool> carries(netlist.numWires);
  for (const Netlist::Input &input : netlist.inputs) {
    auto wires = llvm::seq(input.firstWire, input.firstWire + input.width);
    for (WireId wire : wires)
      carries[wire] = input.isSecret && !leadsToTest[wire];
    isAdded.push_back(llvm::any_of(
        wires, [&](WireId wire) { return carries[wire] && isXored[wire]; }));
  }
  for (const Netlist::Cell &cell : netlist.cells)
    if (const auto *gate = std::get_if<XorCell>(&cell.function))
      carries[cell.firstWire] =
          carries[gate->lhs.wire()] || carries[gate->rhs.wire()];
  for (const Word &output : netlist.outputs)
    carriesInput.push_back(
        llvm::any_of(output, [&](Signal bit) { return carries[bit.wire()]; }));
}

} // namespace scytale::mapping
