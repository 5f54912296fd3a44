//===- FixedPoint.h - Functions of fixed-point numbers ----------*- C++ -*-===//

#ifndef SCYTALE_LIB_INTRINSICS_FIXEDPOINT_H
#define SCYTALE_LIB_INTRINSICS_FIXEDPOINT_H

#include "scytale/Intrinsics/Intrinsics.h"

namespace scytale::intrinsics {

/// The nearest value, for a format of at most `kTableBits` bits.
APInt roundFixedPoint(Function function, const APInt &operand);

/// The nearest value of a square root, and one of the two nearest otherwise.
Word approximateFixedPoint(Function function, const Word &operand);

} // namespace scytale::intrinsics

#endif // SCYTALE_LIB_INTRINSICS_FIXEDPOINT_H
