//===- SmallDomain.h - Cells on a few variables -----------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_SMALLDOMAIN_H
#define SCYTALE_LIB_MAPPING_SEARCH_SMALLDOMAIN_H

#include "lib/Mapping/Search/BitHeap.h"
#include "lib/Mapping/Search/NetworkBuilder.h"
#include "scytale/Mapping/Netlist.h"

#include <optional>

namespace scytale::mapping {

/// Operands that depend on few enough variables for one lookup. Any cell on
/// them is another such function, so nothing needs cutting however deep the
/// arithmetic goes. The cell is evaluated on all rows at once.
class SmallDomain {
public:
  static std::optional<SmallDomain> of(llvm::ArrayRef<Edges> operands,
                                       NetworkBuilder &builder);

  Edge compare(CompareCell::Kind kind, const Edges &lhs, const Edges &rhs);
  Edges add(const BitHeap &heap);
  Edges select(const Edges &index, llvm::ArrayRef<Edges> choices);

private:
  SmallDomain(NetworkBuilder &builder, Edges literals);

  llvm::APInt columnOf(Edge edge);
  Edge diagramOf(const llvm::APInt &column);

  NetworkBuilder &builder;
  Edges literals;                                ///< In rising rank.
  llvm::DenseMap<uint32_t, llvm::APInt> columns; ///< By node.
  llvm::DenseMap<VariableId, llvm::APInt> variableColumns;
};

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_SMALLDOMAIN_H
