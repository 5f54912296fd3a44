//===- Layouts.h - Which elements a whole-array term reads ------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LAYOUTS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LAYOUTS_H

#include "lib/Transforms/Frontend/Symbolic/BitField.h"

#include <compare>
#include <optional>
#include <set>
#include <vector>

namespace mlir {
class Operation;
} // namespace mlir

namespace scytale::frontend {

/// The least and the greatest value of an integer.
struct Bounds {
  int64_t least, most;
  auto operator<=>(const Bounds &) const = default;
};

/// Of a `Lookup` or a `Store`. Positions count from its base.
struct LookupLayout {
  struct Axis {
    int64_t count, stride;
    auto operator<=>(const Axis &) const = default;
  };

  /// One for each secret index, smallest stride first.
  std::vector<Axis> indices;
  /// The row starts here, and runs along `row`, whose first axis is fastest.
  int64_t offset = 0;
  std::vector<Axis> row;
  /// A store lists the offsets of its row instead, in order.
  std::vector<int64_t> columns;

  auto operator<=>(const LookupLayout &) const = default;
};

/// Of a `WideSum`.
struct SumLayout {
  /// A loop that moves through the values and the weights together.
  struct Axis {
    int64_t count, valueStride, weightStride;
    auto operator<=>(const Axis &) const = default;
  };

  /// There is a term for each pair of offsets, at each point of the axes.
  struct Part {
    Sign valueSign, weightSign;
    std::vector<Axis> axes;
    std::vector<int64_t> valueOffsets, weightOffsets;

    uint64_t countTerms() const;
    /// The offsets from the value base that are read.
    Bounds getValueSpan() const;
    auto operator<=>(const Part &) const = default;
  };

  std::vector<Part> parts;
  /// Of the sum over the integers, before it wraps; or none if it is huge.
  std::optional<Bounds> bounds;
  /// The source ops at which it, or a part of it, was made wide.
  std::set<mlir::Operation *> origins;
  /// The op, if any, at which it became a large multiple of another sum.
  mlir::Operation *scaledAt = nullptr;

  auto operator<=>(const SumLayout &) const = default;
};

/// Repeats `offsets` until there are `count` copies, each `stride` further on.
inline void spreadOffsets(std::vector<int64_t> &offsets, int64_t count,
                          int64_t stride) {
  size_t size = offsets.size();
  for (int64_t step = 1; step < count; ++step)
    for (size_t each = 0; each < size; ++each)
      offsets.push_back(offsets[each] + step * stride);
}

inline uint64_t SumLayout::Part::countTerms() const {
  uint64_t total = valueOffsets.size();
  for (Axis axis : axes)
    total = llvm::SaturatingMultiply<uint64_t>(total, axis.count);
  return total;
}

inline Bounds SumLayout::Part::getValueSpan() const {
  Bounds span{*llvm::min_element(valueOffsets),
              *llvm::max_element(valueOffsets)};
  for (Axis axis : axes)
    (axis.valueStride < 0 ? span.least : span.most) +=
        (axis.count - 1) * axis.valueStride;
  return span;
}

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LAYOUTS_H
