//===- CarrySave.cpp - Tall sums without a chain of carries ---------------===//
//
// Each group of columns is added up with no carry into it, so all groups run at
// once. Their totals overlap in a much lower heap. That costs a bootstrap for
// every digit of a total, where a chain of groups pays only for the carries.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/Sums.h"

#include "lib/Mapping/Search/ColumnSum.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <bit>

namespace scytale::mapping {
namespace {

/// A diagram adds up such a heap sooner than another wave would.
bool isLow(const BitHeap &heap) {
  return llvm::all_of(heap.columns, [](const auto &column) {
    return column.size() <= fewestThatShrink;
  });
}

/// Past the last of the tall columns from `low` that one table can add up.
unsigned endOfGroup(const BitHeap &heap, unsigned low, NetworkBuilder &builder,
                    Budget &budget) {
  unsigned limit = std::min<unsigned>(
      heap.width(), low + std::bit_width(budget.polynomialSize));
  unsigned end = low;
  for (; end < limit; ++end) {
    size_t height = heap.columns[end].size();
    if (height < fewestThatShrink || height >= budget.polynomialSize)
      break;
    SumEstimate estimate =
        ColumnSum(heap, low, end + 1).estimate(false, builder);
    if (estimate.max - estimate.min >= budget.polynomialSize ||
        !budget.allows(estimate.path, budget.summingWidth))
      break;
  }
  return end;
}

/// A heap of the same sum, with fewer entries.
BitHeap compress(BitHeap heap, NetworkBuilder &builder, Budget &budget) {
  BitHeap lower{decltype(heap.columns)(heap.width()), heap.constant};
  for (unsigned low = 0; low < heap.width();) {
    unsigned room = heap.width() - low;
    if (unsigned end = endOfGroup(heap, low, builder, budget); end > low) {
      ColumnSum total(heap, low, end);
      unsigned width = std::bit_width<uint64_t>(total.range().second);
      lower.add(low, total.lookUp(llvm::APInt(std::clamp(width, 1U, room), 0),
                                  builder));
      low = end;
      continue;
    }
    std::vector<BitHeap::Entry> &column = heap.columns[low];
    while (column.size() >= fewestThatShrink)
      lower.add(low, countSome(column, room, builder, budget));
    llvm::append_range(lower.columns[low++], column);
  }
  return lower;
}

} // namespace

Edges addCarrySave(BitHeap heap, llvm::ArrayRef<Edges> operands,
                   Destination destination, NetworkBuilder &builder,
                   Budget &budget) {
  while (!isLow(heap)) {
    // A single carry takes the one wave that compressing would.
    std::optional<Chain> chain =
        planWeightedSums(heap, destination,
                         /*assumesVariables=*/false, builder, budget);
    if (chain && chain->ends.size() <= 2)
      return addAsWeightedSums(std::move(heap), destination, builder, budget);
    heap = compress(std::move(heap), builder, budget);
  }
  return addAsDiagrams(heap, 0, operands, destination, builder, budget);
}

} // namespace scytale::mapping
