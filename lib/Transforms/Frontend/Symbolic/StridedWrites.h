//===- StridedWrites.h - Array writes at a constant stride ------*- C++ -*-===//
//
// A loop that writes secrets into an array carries the whole array as a secret.
// If its writes advance at a constant stride, a read ahead of them is known to
// give the initial element, which may be a constant.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STRIDEDWRITES_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STRIDEDWRITES_H

#include "lib/Transforms/Frontend/Symbolic/Affine.h"

#include <optional>

namespace scytale::frontend {

/// The part of a position that is the same in each round: terms, with weights.
using Invariant = SmallVector<Affine::Part, 4>;

/// Round `k` of a loop writes no further along than
/// `base + k * stride + furthest`.
struct StridedWrites {
  Invariant base;
  int64_t stride, furthest;

  /// That of the writes that make the array `after` from `before`, if any.
  static std::optional<StridedWrites> find(Term *before, Term *after,
                                           const Term *counter);
  /// Whether nothing has written at `position` of `array` since the loop began.
  /// The round makes `array` from `parameter`.
  bool hasYetToReach(Graph &graph, Term *parameter, Term *array,
                     Term *position) const;
  bool operator==(const StridedWrites &) const = default;
};

/// What a few writes and loops have made `array` from, going by one path.
Term *findOrigin(Term *array);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_STRIDEDWRITES_H
