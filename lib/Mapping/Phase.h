//===- Phase.h - Exact points on the torus ----------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_PHASE_H
#define SCYTALE_LIB_MAPPING_PHASE_H

#include "scytale/Mapping/Circuit.h"

#include <cstdint>

namespace scytale::mapping {

/// A multiple of 1/256, which is the finest scale that a digit may have.
using Phase = uint8_t;
constexpr unsigned phaseBits = 8;

constexpr Phase toPhase(unsigned numerator, unsigned scale) {
  return static_cast<Phase>(numerator << (phaseBits - scale));
}

constexpr uint8_t toNumerator(Phase phase, unsigned scale) {
  return phase >> (phaseBits - scale);
}

/// The folded code of a value. Folding twice gives the value back.
constexpr unsigned fold(unsigned value, unsigned width) {
  unsigned top = 1U << (width - 1);
  return (value & top) != 0 ? value ^ (top - 1) : value;
}

constexpr Phase encode(unsigned value, DigitFormat format) {
  return toPhase(format.folded ? fold(value, format.width) : value,
                 format.scale);
}

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_PHASE_H
