//===- RoundBound.h - Proves how many rounds a loop can make ----*- C++ -*-===//
//
// An abstract interpretation in octagons (Miné, 2006): the state is an interval
// for each variable that the exits read, and for the sum and the difference of
// each pair. It is stepped round by round, without widening, until it is empty.
// So `hi - lo` of a bisection halves, and a heap's index doubles. A long count
// is cut short by a ranking function: a form that moves one way in each round.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_IMPORT_C_ROUNDBOUND_H
#define SCYTALE_IMPORT_C_ROUNDBOUND_H

#include "lib/Import/C/Path.h"

namespace scytale::c {

/// In the round with this number, counted from 0, the loop leaves at `gate` or
/// before, unless a check has failed.
struct RoundBound {
  uint64_t round;
  /// An exiting block that every round passes, and that ends in a two-way
  /// branch. If the loop has none this is null, and the round never starts.
  llvm::BasicBlock *gate;
};

std::optional<RoundBound> proveBound(llvm::Loop *loop, PathContext &context,
                                     uint64_t mostRounds);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_ROUNDBOUND_H
