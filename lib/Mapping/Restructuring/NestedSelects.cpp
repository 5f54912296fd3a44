//===- NestedSelects.cpp - An `if` inside an `if` as one condition --------===//

#include "lib/Mapping/Restructuring/Restructuring.h"
#include "lib/Mapping/Restructuring/Rewriter.h"

#include <map>

namespace scytale::mapping {

std::optional<Netlist> mergeNestedSelects(const Netlist &netlist) {
  Drivers drivers(netlist);
  // All that moves under the same two conditions must get the same AND.
  std::map<Word, Signal> conjunctions;

  auto merge = [&](const Netlist::Cell &cell, Signal outer, const Word &nested,
                   const Word &other) -> std::optional<Replacement> {
    std::optional<Signal> inner = drivers.conditionBehind(nested);
    if (!inner)
      return std::nullopt;
    auto [ifFalse, ifTrue] = drivers.cofactorsOf(nested, *inner);
    bool movesIfTrue = ifFalse == other;
    if (!movesIfTrue && ifTrue != other)
      return std::nullopt;

    auto build = [&conjunctions, &cell](std::vector<Word> words,
                                        Netlist &into) {
      auto [both, isNew] = conjunctions.try_emplace(words[0]);
      if (isNew)
        both->second =
            into.addCell(AndCell{words[0][0], words[0][1]}, 1, cell.source)[0];
      return into.addCell(SelectCell{{both->second}, {words[1], words[2]}},
                          cell.width, cell.source);
    };
    return Replacement{{Word{outer, *inner ^ !movesIfTrue}, other,
                        movesIfTrue ? ifTrue : ifFalse},
                       build};
  };

  auto replace = [&](const Netlist::Cell &cell) -> std::optional<Replacement> {
    std::optional<Signal> outer = conditionOf(cell);
    if (!outer)
      return std::nullopt;
    const auto &choices = std::get<SelectCell>(cell.function).choices;
    if (auto merged = merge(cell, *outer, choices[1], choices[0]))
      return merged;
    return merge(cell, !*outer, choices[0], choices[1]);
  };
  return rewrite(netlist, replace);
}

} // namespace scytale::mapping
