//===- Drivers.h - Which cell drives a bit ----------------------*- C++ -*-===//

#ifndef SCYTALE_YOSYS_PASSES_DRIVERS_H
#define SCYTALE_YOSYS_PASSES_DRIVERS_H

#include "kernel/sigtools.h"
#include "kernel/yosys.h"

namespace scytale {

/// A snapshot of a module's wiring, for walking back from its outputs.
class Drivers {
public:
  explicit Drivers(Yosys::RTLIL::Module &module) : sigMap(&module) {
    for (Yosys::RTLIL::Cell *cell : module.cells())
      for (const auto &[port, word] : cell->connections())
        if (cell->output(port))
          for (Yosys::RTLIL::SigBit bit : sigMap(word))
            cells[bit] = cell;
  }

  /// Null for an input or a constant.
  Yosys::RTLIL::Cell *of(Yosys::RTLIL::SigBit bit) const {
    return cells.at(sigMap(bit), nullptr);
  }

private:
  Yosys::SigMap sigMap;
  Yosys::dict<Yosys::RTLIL::SigBit, Yosys::RTLIL::Cell *> cells;
};

/// The bits of all output ports, in order.
inline std::vector<Yosys::RTLIL::SigBit>
outputBits(Yosys::RTLIL::Module &module) {
  Yosys::RTLIL::SigSpec bits;
  for (const Yosys::RTLIL::IdString &port : module.ports)
    if (module.wire(port)->port_output)
      bits.append(module.wire(port));
  return bits.to_sigbit_vector();
}

/// The bits that a cell reads.
inline std::vector<Yosys::RTLIL::SigBit>
inputBits(const Yosys::RTLIL::Cell &cell) {
  Yosys::RTLIL::SigSpec bits;
  for (const auto &[port, word] : cell.connections())
    if (cell.input(port))
      bits.append(word);
  return bits.to_sigbit_vector();
}

} // namespace scytale

#endif // SCYTALE_YOSYS_PASSES_DRIVERS_H
