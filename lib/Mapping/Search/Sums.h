//===- Sums.h - The ways to add up a heap of bits ---------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_SUMS_H
#define SCYTALE_LIB_MAPPING_SEARCH_SUMS_H

#include "lib/Mapping/Search/BitHeap.h"
#include "lib/Mapping/Search/Collapse.h"

#include <optional>

namespace scytale::mapping {

// CarryChains.cpp: sums and comparisons as diagrams.

/// About how many CMUXes `addAsDiagrams` takes on variables, its bootstraps
/// included, or nothing if the heap is too tall for it.
std::optional<double> estimateDiagrams(const BitHeap &heap,
                                       Destination destination,
                                       const NetworkBuilder &builder,
                                       Budget &budget);

/// The bits of the heap's sum from `firstWanted` up; those below are false.
/// `operands` are the words that its entries come from.
Edges addAsDiagrams(const BitHeap &heap, unsigned firstWanted,
                    llvm::ArrayRef<Edges> operands, Destination destination,
                    NetworkBuilder &builder, Budget &budget);

Edge compareLess(const Edges &lhs, const Edges &rhs, NetworkBuilder &builder,
                 Budget &budget);
Edge compareEqual(const Edges &lhs, const Edges &rhs, NetworkBuilder &builder,
                  Budget &budget);

// WeightedSums.cpp: groups of columns as table lookups.

/// Cuts the entries' diagrams that would cost `addAsWeightedSums` more than a
/// bootstrap. The heap must then be built again.
void cutCostlyEntries(const BitHeap &heap, NetworkBuilder &builder,
                      Budget &budget);

/// Groups of columns, of which each waits for the one before.
struct Chain {
  double cost = 0; ///< In CMUXes, its bootstraps included.
  std::vector<unsigned> ends;
};

/// What `addAsWeightedSums` would build, or nothing if the heap is too tall for
/// one pass.
std::optional<Chain> planWeightedSums(const BitHeap &heap,
                                      Destination destination,
                                      bool assumesVariables,
                                      NetworkBuilder &builder, Budget &budget);

/// The bits of the heap's sum, as digits of their noise class where that is
/// cheap.
Edges addAsWeightedSums(BitHeap heap, Destination destination,
                        NetworkBuilder &builder, Budget &budget);

// Overlaps.cpp: the same with no bootstrapped carry.

/// The groups for `addWithOverlaps`, or nothing if the heap is too tall for it.
/// The cost leaves out the bootstraps of the result.
std::optional<Chain> planOverlaps(const BitHeap &heap, NetworkBuilder &builder,
                                  Budget &budget);

/// The bits of the heap's sum, most of which get selectors.
Edges addWithOverlaps(const BitHeap &heap, const Chain &chain,
                      NetworkBuilder &builder);

// CarrySave.cpp: all groups at once.

/// The bits of the heap's sum, after few waves of bootstraps however wide it
/// is. `operands` are the words that its entries come from.
Edges addCarrySave(BitHeap heap, llvm::ArrayRef<Edges> operands,
                   Destination destination, NetworkBuilder &builder,
                   Budget &budget);

// Pieces.cpp: long sums with public weights.

/// The secret bits with public weights of a heap, in runs of which one table
/// can add up each.
struct Pieces {
  double cost = 0; ///< In CMUXes, the bootstraps of the totals included.
  std::vector<WeightedBit> bits; ///< By ascending column.
  std::vector<size_t> sizes;
};

Pieces planPieces(const BitHeap &heap, NetworkBuilder &builder, Budget &budget);

/// Replaces those bits with the pieces' totals.
void addPieces(const Pieces &pieces, BitHeap &heap, NetworkBuilder &builder,
               const Budget &budget);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_SUMS_H
