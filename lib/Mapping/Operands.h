//===- Operands.h - What the cells of a netlist read ------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_OPERANDS_H
#define SCYTALE_LIB_MAPPING_OPERANDS_H

#include "scytale/Mapping/Netlist.h"

#include "llvm/ADT/STLExtras.h"

namespace scytale::mapping {

/// Calls `visit` on each signal that a cell reads. It may change them if the
/// cell is not const.
template <typename Cell, typename Visit>
void forEachOperand(Cell &cell, Visit visit) {
  auto visitAll = [&](auto &word) { llvm::for_each(word, visit); };
  if (auto *sum = std::get_if<SumCell>(&cell.function)) {
    for (auto &term : sum->terms) {
      visitAll(term.lhs);
      visitAll(term.rhs);
    }
  } else if (auto *select = std::get_if<SelectCell>(&cell.function)) {
    visitAll(select->index);
    llvm::for_each(select->choices, visitAll);
  } else if (auto *compare = std::get_if<CompareCell>(&cell.function)) {
    visitAll(compare->lhs);
    visitAll(compare->rhs);
  } else if (auto *gate = std::get_if<AndCell>(&cell.function)) {
    visit(gate->lhs);
    visit(gate->rhs);
  } else {
    visit(std::get<XorCell>(cell.function).lhs);
    visit(std::get<XorCell>(cell.function).rhs);
  }
}

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_OPERANDS_H
