//===- Walks.h - A weighted sum as rotations --------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_LOWERING_WALKS_H
#define SCYTALE_LIB_MAPPING_LOWERING_WALKS_H

#include "lib/Mapping/Lowering/ValueGraph.h"
#include "scytale/Mapping/LutNetwork.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace scytale::mapping {

class Selectors;

/// Rotates a table by the weight of each true term. `prepare` must make
/// `selectors` able to branch on a wire.
ValueGraph::Walk walkTerms(const WeightedSumForm &sum,
                           const Selectors &selectors,
                           llvm::function_ref<void(WireId)> prepare);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_LOWERING_WALKS_H
