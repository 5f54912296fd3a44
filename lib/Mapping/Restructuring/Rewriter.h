//===- Rewriter.h - Reading one netlist and writing another -----*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_RESTRUCTURING_REWRITER_H
#define SCYTALE_LIB_MAPPING_RESTRUCTURING_REWRITER_H

#include "scytale/Mapping/Netlist.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <functional>
#include <optional>
#include <vector>

namespace scytale::mapping {

/// What a word is if a condition is false, and if it is true.
struct Cofactors {
  Word ifFalse, ifTrue;
};

/// The index of a select between two words.
std::optional<Signal> conditionOf(const Netlist::Cell &cell);

/// Finds the cell behind a signal.
class Drivers {
public:
  explicit Drivers(const Netlist &netlist);

  const Netlist::Cell *cellOf(Signal signal) const {
    return cells[signal.wire()];
  }
  template <typename Kind>
  const Kind *get(Signal signal) const {
    const Netlist::Cell *cell = cellOf(signal);
    return cell != nullptr ? std::get_if<Kind>(&cell->function) : nullptr;
  }

  /// The condition of the lowest bit that is chosen by one.
  std::optional<Signal> conditionBehind(const Word &word) const;
  /// A bit that does not visibly depend on the condition is its own cofactor,
  /// which is as true, if less useful.
  Cofactors cofactorsOf(const Word &word, Signal condition) const;

private:
  std::vector<const Netlist::Cell *> cells; ///< By wire.
};

/// What takes the place of one cell.
struct Replacement {
  /// Words of the old netlist, from earlier cells.
  std::vector<Word> operands;
  /// Adds cells that read those words of the new netlist, and returns the old
  /// cell's outputs.
  std::function<Word(std::vector<Word>, Netlist &)> build;
};

/// Copies the cells that the outputs need. `replace` is asked about each, last
/// first, so never about one that only replaced cells read.
std::optional<Netlist>
rewrite(const Netlist &netlist,
        llvm::function_ref<std::optional<Replacement>(const Netlist::Cell &)>
            replace);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_RESTRUCTURING_REWRITER_H
