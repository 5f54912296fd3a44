//===- PackedLookups.h - The work of a packed lookup ------------*- C++ -*-===//

#ifndef SCYTALE_COST_PACKEDLOOKUPS_H
#define SCYTALE_COST_PACKEDLOOKUPS_H

#include "scytale/Cost/CostModel.h"

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>

namespace scytale {

/// An index of so many secret bits, which is clamped to `extent` - 1.
struct LookupAxis {
  unsigned bits = 0;
  uint64_t extent = 1;
  /// The elements from one row to the next, if no two rows overlap; or else 0.
  uint64_t stride = 0;
};

/// The external products that read a row of `numOffsets` elements from a public
/// table.
Work countPackedLookup(const noise::Parameters &parameters,
                       llvm::ArrayRef<LookupAxis> axes, uint64_t numOffsets,
                       unsigned elementWidth);

/// The most that the same takes on a secret table. `isFresh` stands for digits
/// from the client's own key, since a public key's cannot be moved together.
uint64_t boundWordLookup(const noise::Parameters &parameters,
                         llvm::ArrayRef<LookupAxis> axes, uint64_t numOffsets,
                         unsigned elementWidth, bool isFresh);

/// What it takes to pack so many words.
Work countPacking(const noise::Parameters &parameters, uint64_t numWords,
                  unsigned elementWidth);

/// The most that it takes to write such a row of a secret table, which has
/// `tableLength` elements. Unless `isPacked`, they are first packed together.
Work boundWordStore(const noise::Parameters &parameters,
                    llvm::ArrayRef<LookupAxis> axes, uint64_t numOffsets,
                    unsigned elementWidth, uint64_t tableLength, bool isPacked);

} // namespace scytale

#endif // SCYTALE_COST_PACKEDLOOKUPS_H
