//===- ExpandCells.h - Divisions and shifts as simpler cells ----*- C++ -*-===//

#ifndef SCYTALE_YOSYS_PASSES_EXPANDCELLS_H
#define SCYTALE_YOSYS_PASSES_EXPANDCELLS_H

#include "kernel/yosys.h"

namespace scytale {

/// Rewrites `$div`, `$mod`, `$shl`, `$shr` and `$sshr` as word-level
/// subtractions, comparisons and multiplexers. A division by zero gives a
/// quotient of all ones, and the dividend as its remainder.
void expandDivisionsAndShifts(Yosys::RTLIL::Module &module);

} // namespace scytale

#endif // SCYTALE_YOSYS_PASSES_EXPANDCELLS_H
