//===- Overlaps.h - Sums that bootstrap no carry ----------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_OVERLAPS_H
#define SCYTALE_LIB_MAPPING_SEARCH_OVERLAPS_H

#include "lib/Mapping/Search/WeightedSums.h"

namespace scytale::mapping {

/// The groups for `addWithOverlaps`, or nothing if the heap is too tall for it.
/// The cost leaves out the bootstraps of the result.
std::optional<Chain> planOverlaps(const BitHeap &heap, NetworkBuilder &builder,
                                  Budget &budget);

/// The bits of the heap's sum, most of which get selectors.
Edges addWithOverlaps(const BitHeap &heap, const Chain &chain,
                      NetworkBuilder &builder);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_OVERLAPS_H
