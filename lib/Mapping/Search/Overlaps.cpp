//===- Overlaps.cpp - Sums that bootstrap no carry ------------------------===//
//
// Where a sum's bits get selectors anyway, they can stand in for its carries.
// Let a group start k columns early, where the carry c into those is less than
// 2^k. Its total T and their known bits r have T + c - r = Q 2^k, and Q is the
// rest of the sum. So Q is T + (2^k - 1 - r) without its lowest k bits,
// whatever c was.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/Sums.h"

#include "lib/Mapping/Search/ColumnSum.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <bit>

namespace scytale::mapping {
namespace {

/// By column, the greatest carry into it.
std::vector<uint64_t> greatestCarries(const BitHeap &heap) {
  std::vector<uint64_t> carries{0};
  for (unsigned column = 0; column < heap.width(); ++column)
    carries.push_back((carries.back() + heap.columns[column].size() +
                       (heap.constant[column] ? 1 : 0)) /
                      2);
  return carries;
}

/// Where a group must start to give the bits from `low` up.
unsigned startFor(unsigned low, llvm::ArrayRef<uint64_t> carries) {
  unsigned start = low;
  while (static_cast<unsigned>(std::bit_width(carries[start])) > low - start)
    --start;
  return start;
}

} // namespace

std::optional<Chain> planOverlaps(const BitHeap &heap, NetworkBuilder &builder,
                                  Budget &budget) {
  std::vector<uint64_t> carries = greatestCarries(heap);
  unsigned maxColumns = std::bit_width(budget.polynomialSize);
  unsigned tau = budget.digitWidth;
  if (std::ranges::max(carries) >= budget.polynomialSize)
    return std::nullopt;

  Chain chain;
  for (unsigned low = 0; low < heap.width(); low = chain.ends.back()) {
    unsigned start = startFor(low, carries);
    unsigned end = low;
    double products = 0;
    while (end < heap.width() && end + tau <= start + maxColumns) {
      unsigned next = std::min(end + tau, heap.width());
      SumEstimate estimate =
          ColumnSum(heap, start, next).estimate(false, builder);
      estimate.path.length += low - start;
      int64_t rows = estimate.max - estimate.min + (1 << (low - start));
      if (rows > budget.polynomialSize || !budget.allows(estimate.path, tau))
        break;
      end = next;
      products = (estimate.products + low - start) *
                 llvm::divideCeil(llvm::divideCeil(end - low, tau),
                                  budget.polynomialSize / rows);
    }
    if (end == low)
      return std::nullopt;
    chain.cost += products + (low > 0 ? budget.batchCost : 0);
    chain.ends.push_back(end);
  }
  return chain;
}

Edges addWithOverlaps(const BitHeap &heap, const Chain &chain,
                      NetworkBuilder &builder) {
  std::vector<uint64_t> carries = greatestCarries(heap);
  Edges sum;
  for (unsigned end : chain.ends) {
    unsigned low = sum.size();
    unsigned start = startFor(low, carries);
    ColumnSum total(heap, start, end);
    for (unsigned known = start; carries[start] > 0 && known < low; ++known)
      total.add({.lhs = sum[known], .complemented = true},
                int64_t{1} << (known - start));
    llvm::append_range(
        sum,
        total.lookUp(heap.constant.extractBits(end - start, start), builder,
                     /*dropped=*/low - start));
  }
  return sum;
}

} // namespace scytale::mapping
