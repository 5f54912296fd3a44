//===- FlatIndex.h - Finds the dimensions in a flat index -------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FLATINDEX_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FLATINDEX_H

#include "lib/Transforms/Frontend/Symbolic/Arrays.h"

namespace scytale::frontend {

/// Makes an axis of each part of a secret index such as `256 * row + x`, where
/// it is sure to be in range. The sum is then never computed, and a public part
/// costs no choices.
Address separateAxes(Arithmetic &math, const Address &address);

/// An address, as two others of which a secret picks one.
struct RowAndColumn {
  Term *isInRange;
  Address address, last;
};

/// For a large array, and an index that may be past its end: sees that as a
/// secret row times a power of two, plus a public column.
std::optional<RowAndColumn> findRowAndColumn(Arithmetic &math,
                                             const Address &address);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_FLATINDEX_H
