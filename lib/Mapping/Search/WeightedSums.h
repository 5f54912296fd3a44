//===- WeightedSums.h - Sums of products as table lookups -------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_WEIGHTEDSUMS_H
#define SCYTALE_LIB_MAPPING_SEARCH_WEIGHTEDSUMS_H

#include "lib/Mapping/Search/BitHeap.h"
#include "lib/Mapping/Search/Budget.h"

#include <optional>

namespace scytale::mapping {

/// Cuts the entries' diagrams that would cost `addAsWeightedSums` more than a
/// bootstrap. The heap must then be built again.
void cutCostlyEntries(const BitHeap &heap, Draft &draft, Budget &budget);

/// About how many CMUXes `addAsWeightedSums` takes on variables, its bootstraps
/// included, or nothing if the heap is too tall for one pass.
std::optional<double> estimateWeightedSums(const BitHeap &heap,
                                           noise::NoiseClass noiseClass,
                                           Draft &draft, Budget &budget);

/// The bits of the heap's sum, as digits of `noiseClass` where that is cheap.
Edges addAsWeightedSums(BitHeap heap, noise::NoiseClass noiseClass,
                        Draft &draft, Budget &budget);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_WEIGHTEDSUMS_H
