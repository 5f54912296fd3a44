//===- XorPaths.h - Inputs that reach outputs through XORs ------*- C++ -*-===//

#ifndef SCYTALE_MAPPING_XORPATHS_H
#define SCYTALE_MAPPING_XORPATHS_H

#include "scytale/Mapping/Netlist.h"

#include <vector>

namespace scytale::mapping {

/// With one-bit digits, an input that only XORs read needs no bootstrap, and
/// its noise passes into the outputs.
struct XorPaths {
  explicit XorPaths(const Netlist &netlist);

  /// By output, whether some bit of it carries an input's digit.
  std::vector<bool> carriesInput;
  /// By input, whether some digit of it is added to another on that way.
  std::vector<bool> isAdded;
};

} // namespace scytale::mapping

#endif // SCYTALE_MAPPING_XORPATHS_H
