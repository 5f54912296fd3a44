//===- LutNetwork.h - A mapped network --------------------------*- C++ -*-===//
//
// The `lut` dialect as plain data: forms that CMUXes can evaluate, each with a
// clear meaning on bits.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_MAPPING_LUTNETWORK_H
#define SCYTALE_MAPPING_LUTNETWORK_H

#include "scytale/Mapping/Signal.h"

#include "llvm/ADT/APInt.h"

#include <variant>
#include <vector>

namespace scytale::mapping {

/// One truth table for each output. Bit `r` of a column is that output on the
/// row `r` that the inputs spell, the first input lowest.
struct TableForm {
  Word inputs;
  std::vector<llvm::APInt> columns;
};

using LutNetwork = Network<std::variant<TableForm>>;

} // namespace scytale::mapping

#endif // SCYTALE_MAPPING_LUTNETWORK_H
