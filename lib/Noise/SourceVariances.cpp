//===- SourceVariances.cpp - Variance by noise source ---------------------===//

#include "scytale/Noise/SourceVariances.h"

#include <algorithm>
#include <functional>

namespace scytale::noise {

double SourceVariances::get(NoiseSource source) const {
  uint32_t index = source / blockSize;
  auto entry = std::ranges::lower_bound(entries, index, {}, &Entry::index);
  if (entry == entries.end() || entry->index != index)
    return 0;
  return entry->block->variances[source % blockSize];
}

void SourceVariances::set(NoiseSource source, double variance) {
  uint32_t index = source / blockSize;
  auto block = llvm::makeIntrusiveRefCnt<Block>();
  auto entry = std::ranges::lower_bound(entries, index, {}, &Entry::index);
  if (entry != entries.end() && entry->index == index)
    block->variances = entry->block->variances;
  else
    entry = entries.insert(entry, {index, nullptr});
  block->variances[source % blockSize] = variance;
  entry->block = std::move(block);
}

SourceVariances SourceVariances::scaled(double factor) const {
  SourceVariances result = *this;
  if (factor == 1)
    return result;
  for (Entry &entry : result.entries) {
    auto block = llvm::makeIntrusiveRefCnt<Block>(*entry.block);
    for (double &variance : block->variances)
      variance *= factor;
    entry.block = std::move(block);
  }
  return result;
}

template <typename JoinBlocks>
SourceVariances SourceVariances::mergeBlocks(const SourceVariances &lhs,
                                             const SourceVariances &rhs,
                                             JoinBlocks joinBlocks) {
  SourceVariances result;
  result.entries.reserve(std::max(lhs.entries.size(), rhs.entries.size()) + 1);
  auto right = rhs.entries.begin();
  for (const Entry &left : lhs.entries) {
    while (right != rhs.entries.end() && right->index < left.index)
      result.entries.push_back(*right++);
    if (right != rhs.entries.end() && right->index == left.index)
      result.entries.push_back(
          {left.index, joinBlocks(left.block, (right++)->block)});
    else
      result.entries.push_back(left);
  }
  result.entries.insert(result.entries.end(), right, rhs.entries.end());
  return result;
}

SourceVariances SourceVariances::maximum(const SourceVariances &lhs,
                                         const SourceVariances &rhs) {
  return mergeBlocks(
      lhs, rhs, [](const BlockRef &left, const BlockRef &right) -> BlockRef {
        if (left == right)
          return left;
        Block greater;
        for (unsigned slot = 0; slot < blockSize; ++slot)
          greater.variances[slot] =
              std::max(left->variances[slot], right->variances[slot]);
        // Trying the blocks in a fixed order makes equal ones become shared.
        auto [first, second] =
            std::minmax({left.get(), right.get()}, std::less());
        for (const Block *known : {first, second})
          if (known->variances == greater.variances)
            return known;
        return llvm::makeIntrusiveRefCnt<Block>(greater);
      });
}

SourceVariances
SourceVariances::merge(const SourceVariances &lhs, const SourceVariances &rhs,
                       llvm::function_ref<double(double, double)> join) {
  return mergeBlocks(
      lhs, rhs, [&](const BlockRef &left, const BlockRef &right) -> BlockRef {
        auto block = llvm::makeIntrusiveRefCnt<Block>();
        for (unsigned slot = 0; slot < blockSize; ++slot) {
          double first = left->variances[slot];
          double second = right->variances[slot];
          block->variances[slot] =
              first > 0 && second > 0 ? join(first, second) : first + second;
        }
        return block;
      });
}

} // namespace scytale::noise
