//===- Comparisons.cpp - One comparison for a maximum and its index -------===//
//
// Optimizing C compilers turn `x >= best ? x : best` into a maximum, which
// comes with a comparison of its own, and leave `x >= best` for the index.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Operands.h"
#include "lib/Mapping/Restructuring/Restructuring.h"
#include "lib/Mapping/Restructuring/Rewriter.h"

#include <map>
#include <set>

namespace scytale::mapping {
namespace {

const CompareCell *asLess(const Netlist::Cell &cell) {
  const auto *compare = std::get_if<CompareCell>(&cell.function);
  return compare != nullptr && compare->kind == CompareCell::Kind::Less
             ? compare
             : nullptr;
}

/// Whether the two choices are equal whenever the compared words are.
bool ignoresTies(const SelectCell &select, const CompareCell &compare) {
  std::set<std::pair<Signal, Signal>> tied;
  for (auto [lhs, rhs] : llvm::zip_equal(compare.lhs, compare.rhs))
    tied.insert({{lhs, rhs}, {rhs, lhs}, {!lhs, !rhs}, {!rhs, !lhs}});
  return llvm::all_of_zip(select.choices[0], select.choices[1],
                          [&](Signal lhs, Signal rhs) {
                            return lhs == rhs || tied.contains({lhs, rhs});
                          });
}

/// By wire, whether something may read a comparison's result on a tie.
std::vector<bool> findTiesThatMatter(const Netlist &netlist) {
  Drivers drivers(netlist);
  std::vector<bool> matters(netlist.numWires);
  auto read = [&](Signal signal) { matters[signal.wire()] = true; };
  for (const Netlist::Cell &cell : netlist.cells) {
    const auto *select = std::get_if<SelectCell>(&cell.function);
    const CompareCell *compare =
        select != nullptr && select->index.size() == 1
            ? drivers.get<CompareCell>(select->index[0])
            : nullptr;
    if (compare == nullptr || !ignoresTies(*select, *compare)) {
      forEachOperand(cell, read);
      continue;
    }
    for (const Word &choice : select->choices)
      llvm::for_each(choice, read);
  }
  for (const Word &output : netlist.outputs)
    llvm::for_each(output, read);
  return matters;
}

} // namespace

std::optional<Netlist> shareComparisons(const Netlist &netlist) {
  std::map<std::pair<Word, Word>, WireId> results;
  for (const Netlist::Cell &cell : netlist.cells)
    if (const CompareCell *less = asLess(cell))
      results.try_emplace({less->lhs, less->rhs}, cell.firstWire);
  if (results.size() < 2)
    return std::nullopt;

  std::vector<bool> tieMatters = findTiesThatMatter(netlist);
  std::map<std::pair<Word, Word>, Signal> built;
  auto replace = [&](const Netlist::Cell &cell) -> std::optional<Replacement> {
    const CompareCell *less = asLess(cell);
    auto mirror =
        less != nullptr ? results.find({less->rhs, less->lhs}) : results.end();
    if (mirror == results.end())
      return std::nullopt;
    bool yields =
        !tieMatters[cell.firstWire] &&
        (tieMatters[mirror->second] || mirror->second < cell.firstWire);
    // Either of the two may come first, so that one builds the cell.
    auto build = [&, yields](std::vector<Word> sides, Netlist &into) {
      if (yields)
        std::swap(sides[0], sides[1]);
      auto [entry, isNew] = built.try_emplace({sides[0], sides[1]});
      if (isNew)
        entry->second = into.addCell(
            CompareCell{CompareCell::Kind::Less, sides[0], sides[1]}, 1,
            cell.source)[0];
      return Word{entry->second ^ yields};
    };
    return Replacement{{less->lhs, less->rhs}, build};
  };
  return rewrite(netlist, replace);
}

} // namespace scytale::mapping
