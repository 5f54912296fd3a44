//===- TruthTables.cpp - Functions of a few wires, row by row -------------===//

#include "lib/Mapping/TruthTables.h"
#include "lib/Mapping/Support.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using llvm::APInt;

namespace scytale::mapping {

static bool dependsOn(const llvm::APInt &column, unsigned position) {
  unsigned stride = 1U << position;
  for (unsigned block = 0; block < column.getBitWidth(); block += 2 * stride)
    for (unsigned row = block; row < block + stride; ++row)
      if (column[row] != column[row + stride])
        return true;
  return false;
}

llvm::SmallVector<WireId> supportOf(const TableForm &table, unsigned column) {
  llvm::SmallVector<WireId> support;
  for (auto [position, input] : llvm::enumerate(table.inputs))
    if (!input.isConstant() && dependsOn(table.columns[column], position))
      support.push_back(input.wire());
  sortUnique(support);
  return support;
}

APInt tabulate(Signal signal, llvm::ArrayRef<WireId> support) {
  APInt column(1U << support.size(), 0);
  if (!signal.isConstant()) {
    unsigned stride =
        1U << (llvm::find(support, signal.wire()) - support.begin());
    column = APInt::getSplat(column.getBitWidth(),
                             APInt::getHighBitsSet(2 * stride, stride));
  }
  return signal.isInverted() ? ~column : column;
}

APInt tabulate(const TableForm &table, unsigned column,
               llvm::ArrayRef<WireId> support) {
  auto positionsWhere = [&](auto holds) {
    unsigned positions = 0;
    for (auto [position, input] : llvm::enumerate(table.inputs))
      positions |= holds(input) ? 1U << position : 0;
    return positions;
  };
  std::vector<unsigned> rows{
      positionsWhere([](Signal input) { return input.isInverted(); })};
  for (WireId wire : support) {
    unsigned flipped =
        positionsWhere([&](Signal input) { return input.wire() == wire; });
    for (size_t row = 0, half = rows.size(); row < half; ++row)
      rows.push_back(rows[row] ^ flipped);
  }
  APInt result(rows.size(), 0);
  for (auto [row, tableRow] : llvm::enumerate(rows))
    result.setBitVal(row, table.columns[column][tableRow]);
  return result;
}

APInt tabulate(const Diagram &diagram, Edge root,
               llvm::ArrayRef<WireId> support) {
  APInt zeros = tabulate(Signal(), support);
  return followDiagram(
      diagram, root, zeros, ~zeros,
      [&](const auto &node, const APInt &low, const APInt &high) {
        APInt taken = tabulate(diagram.inputs[node.input], support);
        return (low & ~taken) | (high & taken);
      });
}

} // namespace scytale::mapping
