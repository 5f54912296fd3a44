//===- Restructuring.h - Netlists of the same meaning -----------*- C++ -*-===//
//
// Each function returns nothing if it finds nothing to change.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_LIB_MAPPING_RESTRUCTURING_RESTRUCTURING_H
#define SCYTALE_LIB_MAPPING_RESTRUCTURING_RESTRUCTURING_H

#include "scytale/Mapping/Netlist.h"

#include <optional>

namespace scytale::mapping {

/// Lets `max(a, b)` and `min(a, b)` use `b < a` in place of their own `a < b`,
/// where the netlist has both. The two differ only on a tie.
std::optional<Netlist> shareComparisons(const Netlist &netlist);

/// Turns `g ? (c ? x : y) : y` into `g && c ? x : y`, which is how a scan
/// expects a test of its candidates.
std::optional<Netlist> mergeNestedSelects(const Netlist &netlist);

/// Turns each running maximum or minimum, with whatever moves along with it,
/// into a tournament that has the same winner.
std::optional<Netlist> balanceScans(const Netlist &netlist);

/// Turns each long chain of ANDs, ORs or XORs into a tree.
std::optional<Netlist> balanceGates(const Netlist &netlist);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_RESTRUCTURING_RESTRUCTURING_H
