//===- CarrySave.h - Tall sums without a chain of carries -------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_CARRYSAVE_H
#define SCYTALE_LIB_MAPPING_SEARCH_CARRYSAVE_H

#include "lib/Mapping/Search/BitHeap.h"
#include "lib/Mapping/Search/Collapse.h"

namespace scytale::mapping {

/// The bits of the heap's sum, after few waves of bootstraps however wide it
/// is. `operands` are the words that its entries come from.
Edges addCarrySave(BitHeap heap, llvm::ArrayRef<Edges> operands,
                   Destination destination, NetworkBuilder &builder,
                   Budget &budget);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_CARRYSAVE_H
