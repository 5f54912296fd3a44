//===- TruthTables.h - Functions of a few wires, row by row -----*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_TRUTHTABLES_H
#define SCYTALE_LIB_MAPPING_TRUTHTABLES_H

#include "scytale/Mapping/LutNetwork.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace scytale::mapping {

/// Any function of so few wires can be one lookup, at about a CMUX an input.
constexpr unsigned maxTableInputs = 12;

/// The wires that a column depends on, ascending.
llvm::SmallVector<WireId> supportOf(const TableForm &table, unsigned column);

/// Columns over the wires of `support`, the first lowest.
llvm::APInt tabulate(Signal signal, llvm::ArrayRef<WireId> support);
llvm::APInt tabulate(const TableForm &table, unsigned column,
                     llvm::ArrayRef<WireId> support);
llvm::APInt tabulate(const Diagram &diagram, Edge root,
                     llvm::ArrayRef<WireId> support);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_TRUTHTABLES_H
