//===- Total.h - A part of a heap that indexes one table --------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_TOTAL_H
#define SCYTALE_LIB_MAPPING_SEARCH_TOTAL_H

#include "lib/Mapping/Search/BitHeap.h"
#include "lib/Mapping/Search/Budget.h"

#include <map>

namespace scytale::mapping {

/// A total as it is walked.
struct Shape {
  int64_t min, max;
  Path path;
  double products;
};

/// Entries with the same bits merged into one weight.
class Total {
public:
  Total() = default;
  /// The columns from `low` up to `end`, without the heap's constant.
  Total(const BitHeap &heap, unsigned low, unsigned end);

  void add(const BitHeap::Entry &entry, int64_t weight);

  /// The least and the greatest value.
  std::pair<int64_t, int64_t> range() const;
  Shape shape(bool assumesVariables, Draft &draft) const;

  /// The bits of `constant` plus the total, as many as the constant has, but
  /// for the `dropped` lowest.
  Edges lookUp(const llvm::APInt &constant, Draft &draft,
               unsigned dropped = 0) const;

private:
  int64_t base = 0;
  /// By `rhs` first, which brings the terms of a row together.
  std::map<std::pair<Edge, Edge>, int64_t> weights;
};

/// The count of fewer entries has as many bits as they are.
constexpr size_t fewestThatShrink = 3;

/// Takes as many entries out of a column as one table can count, and returns up
/// to `maxBits` of their count.
Edges countSome(std::vector<BitHeap::Entry> &column, unsigned maxBits,
                Draft &draft, Budget &budget);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_TOTAL_H
