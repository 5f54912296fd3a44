//===- Depth.h - Blind rotations on the longest path ------------*- C++ -*-===//

#ifndef SCYTALE_LIB_REPORT_DEPTH_H
#define SCYTALE_LIB_REPORT_DEPTH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <utility>
#include <vector>

namespace scytale {

/// The depth of a value, which may depend on unknown depths such as those of a
/// function's arguments: max(base, unknown₁ + offset₁, unknown₂ + offset₂, …).
/// These are the linear forms of the max-plus algebra, so a loop's body is a
/// matrix, and its rounds are a power. The default is zero, and sums saturate.
class Depth {
public:
  using Unknown = uint64_t;

  /// The depths that are just the unknowns `first`, `first` + 1 and so on.
  /// In a long list the last ones share an unknown, which is their greatest.
  static std::vector<Depth> unknowns(Unknown first, size_t count);

  /// Replaces those unknowns in each of `forms` by `values`.
  static std::vector<Depth> substitute(llvm::ArrayRef<Depth> forms,
                                       Unknown first,
                                       llvm::ArrayRef<Depth> values);

  /// Applies `round`, a form in those unknowns for each, to `initial` so often.
  static std::vector<Depth> repeat(std::vector<Depth> round, Unknown first,
                                   uint64_t times, std::vector<Depth> initial);

  /// Raises this to at least `other` + `offset`.
  void raiseTo(const Depth &other, uint64_t offset = 0);

  /// The depth if every unknown is zero.
  uint64_t least() const;

private:
  using Term = std::pair<Unknown, uint64_t>;

  uint64_t base = 0;
  llvm::SmallVector<Term, 0> terms; ///< By ascending unknown.
};

} // namespace scytale

#endif // SCYTALE_LIB_REPORT_DEPTH_H
