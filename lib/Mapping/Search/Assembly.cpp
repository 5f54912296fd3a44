//===- Assembly.cpp - Prunes and groups the mapped network ----------------===//

#include "lib/Mapping/Search/NetworkBuilder.h"

#include "lib/Mapping/Support.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>

namespace scytale::mapping {
namespace {

template <typename Visit>
void forEachInput(Form &form, Visit visit) {
  match(
      form,
      [&](DiagramForm &form) { llvm::for_each(form.diagram.inputs, visit); },
      [&](WeightedSumForm &sum) { llvm::for_each(sum.diagram.inputs, visit); },
      [&](SelectForm &select) {
        llvm::for_each(select.index, visit);
        for (Word &choice : select.choices)
          llvm::for_each(choice, visit);
      },
      [&](auto &other) { llvm::for_each(other.inputs, visit); });
}

class Assembler {
public:
  Assembler(LutNetwork unpruned, DiagramBuilder &diagrams)
      : unpruned(std::move(unpruned)), diagrams(diagrams),
        renamed(this->unpruned.numWires) {}

  LutNetwork run() {
    for (const LutNetwork::Input &input : unpruned.inputs)
      llvm::copy(result.addInput(input.width, input.isSecret, input.source),
                 renamed.begin() + input.firstWire);
    std::vector<uint32_t> cells = findLive();
    fuseIntoSums(cells);
    for (const std::vector<uint32_t> &level : sortIntoLevels(cells)) {
      std::vector<uint32_t> roots;
      for (uint32_t cell : level) {
        if (rootOf(cell))
          roots.push_back(cell);
        else
          copyCell(cell);
      }
      gatherDiagrams(roots);
    }
    result.outputs = std::move(unpruned.outputs);
    for (Word &output : result.outputs)
      for (Signal &bit : output)
        bit = rename(bit);
    return std::move(result);
  }

private:
  std::optional<Edge> rootOf(uint32_t cell) const {
    const auto *form = std::get_if<DiagramForm>(&unpruned.cells[cell].function);
    return form != nullptr ? std::optional(form->roots.front()) : std::nullopt;
  }

  Signal rename(Signal signal) const {
    return renamed[signal.wire()] ^ signal.isInverted();
  }

  /// Ascending.
  std::vector<uint32_t> findLive() {
    std::vector<bool> isWireLive(unpruned.numWires);
    std::vector<bool> isNodeLive(diagrams.numNodes());
    auto keep = [&](Signal signal) { isWireLive[signal.wire()] = true; };
    auto keepNodes = [&](auto &self, Edge edge) -> void {
      if (edge.isConstant() || isNodeLive[edge.node()])
        return;
      isNodeLive[edge.node()] = isWireLive[diagrams[edge].variable] = true;
      self(self, diagrams[edge].ifFalse);
      self(self, diagrams[edge].ifTrue);
    };
    for (const Word &output : unpruned.outputs)
      llvm::for_each(output, keep);

    std::vector<uint32_t> live;
    for (uint32_t index = unpruned.cells.size(); index-- > 0;) {
      LutNetwork::Cell &cell = unpruned.cells[index];
      if (llvm::none_of(cell.wires(),
                        [&](WireId wire) { return isWireLive[wire]; }))
        continue;
      live.push_back(index);
      forEachInput(cell.function, keep);
      keepNodes(keepNodes, rootOf(index).value_or(Edge()));
    }
    std::ranges::reverse(live);
    return live;
  }

  /// If all that reads a weighted sum is diagrams of its outputs alone, they
  /// become further columns of its table, and the sum needs no bootstrap.
  void fuseIntoSums(std::vector<uint32_t> &cells) {
    constexpr uint32_t noSum = UINT32_MAX;
    std::vector<uint32_t> sumOf(unpruned.numWires, noSum);
    std::vector<bool> hasOtherReaders(unpruned.cells.size());
    auto keepApart = [&](WireId wire) {
      if (sumOf[wire] != noSum)
        hasOtherReaders[sumOf[wire]] = true;
    };
    std::vector<Edge> otherRoots;
    for (uint32_t index : cells) {
      LutNetwork::Cell &cell = unpruned.cells[index];
      if (std::holds_alternative<WeightedSumForm>(cell.function))
        std::fill_n(sumOf.begin() + cell.firstWire, cell.width, index);
      forEachInput(cell.function,
                   [&](Signal input) { keepApart(input.wire()); });
      std::optional<Edge> root = rootOf(index);
      if (!root)
        continue;
      uint32_t sum = sumOf[diagrams[*root].variable];
      if (sum != noSum &&
          llvm::all_of(diagrams.supportOf(*root),
                       [&](WireId wire) { return sumOf[wire] == sum; }))
        fused[sum].push_back(index);
      else
        otherRoots.push_back(*root);
    }
    llvm::for_each(diagrams.supportOf(otherRoots), keepApart);

    std::vector<bool> isFused(unpruned.cells.size());
    for (auto &[sum, roots] : fused) {
      if (hasOtherReaders[sum])
        roots.clear();
      for (uint32_t root : roots) {
        addColumn(unpruned.cells[sum], *rootOf(root));
        isFused[root] = true;
      }
    }
    llvm::erase_if(cells, [&](uint32_t cell) { return isFused[cell]; });
  }

  void addColumn(LutNetwork::Cell &cell, Edge root) {
    auto &columns = std::get<WeightedSumForm>(cell.function).columns;
    llvm::APInt column(columns.front().getBitWidth(), 0);
    for (unsigned row = 0; row < column.getBitWidth(); ++row) {
      Edge edge = root;
      while (!edge.isConstant()) {
        const DiagramBuilder::Node &node = diagrams[edge];
        bool taken = columns[node.variable - cell.firstWire][row];
        edge = (taken ? node.ifTrue : node.ifFalse) ^ edge.isInverted();
      }
      column.setBitVal(row, edge.isInverted());
    }
    columns.push_back(std::move(column));
  }

  /// The wires of `unpruned` that a cell drives.
  llvm::SmallVector<WireId> wiresOf(uint32_t index) const {
    auto wires = llvm::to_vector(unpruned.cells[index].wires());
    for (uint32_t root : fused.lookup(index))
      wires.push_back(unpruned.cells[root].firstWire);
    return wires;
  }

  /// No cell reads another of its own level, so any of them can be joined.
  std::vector<std::vector<uint32_t>>
  sortIntoLevels(llvm::ArrayRef<uint32_t> cells) {
    constexpr uint32_t unknown = UINT32_MAX;
    std::vector<uint32_t> wireLevels(unpruned.numWires);
    std::vector<uint32_t> nodeLevels(diagrams.numNodes(), unknown);
    nodeLevels[0] = 0;
    auto levelOf = [&](auto &self, Edge edge) -> uint32_t {
      const DiagramBuilder::Node &node = diagrams[edge];
      if (nodeLevels[edge.node()] == unknown)
        nodeLevels[edge.node()] =
            std::max({wireLevels[node.variable], self(self, node.ifFalse),
                      self(self, node.ifTrue)});
      return nodeLevels[edge.node()];
    };

    std::vector<std::vector<uint32_t>> levels;
    for (uint32_t index : cells) {
      LutNetwork::Cell &cell = unpruned.cells[index];
      uint32_t level = levelOf(levelOf, rootOf(index).value_or(Edge()));
      forEachInput(cell.function, [&](Signal input) {
        level = std::max(level, wireLevels[input.wire()]);
      });
      for (WireId wire : wiresOf(index))
        wireLevels[wire] = level + 1;
      levels.resize(std::max<size_t>(levels.size(), level + 1));
      levels[level].push_back(index);
    }
    return levels;
  }

  void copyCell(uint32_t index) {
    LutNetwork::Cell &cell = unpruned.cells[index];
    forEachInput(cell.function, [&](Signal &input) { input = rename(input); });
    llvm::SmallVector<WireId> wires = wiresOf(index);
    Word outputs =
        result.addCell(std::move(cell.function), wires.size(), cell.source);
    for (auto [wire, output] : llvm::zip_equal(wires, outputs))
      renamed[wire] = output;
  }

  /// Roots are related if they share a node, or follow each other with the same
  /// source, as the bits of a word do.
  void gatherDiagrams(llvm::ArrayRef<uint32_t> cells) {
    llvm::IntEqClasses related(cells.size());
    llvm::DenseMap<uint32_t, unsigned> owners;
    auto claim = [&](auto &self, Edge edge, unsigned owner) -> void {
      if (!diagrams.isCompound(edge))
        return;
      if (auto [entry, isNew] = owners.try_emplace(edge.node(), owner);
          !isNew) {
        related.join(entry->second, owner);
        return;
      }
      self(self, diagrams[edge].ifFalse, owner);
      self(self, diagrams[edge].ifTrue, owner);
    };
    for (auto [index, cell] : llvm::enumerate(cells)) {
      claim(claim, *rootOf(cell), index);
      if (index > 0 && unpruned.cells[cell].source ==
                           unpruned.cells[cells[index - 1]].source)
        related.join(index - 1, index);
    }

    related.compress();
    std::vector<std::vector<uint32_t>> groups(related.getNumClasses());
    for (auto [index, cell] : llvm::enumerate(cells))
      groups[related[index]].push_back(cell);
    for (const std::vector<uint32_t> &group : groups) {
      DiagramForm form;
      for (uint32_t cell : group)
        form.roots.push_back(*rootOf(cell));
      form.diagram = diagrams.extract(
          form.roots, [&](VariableId variable) { return renamed[variable]; });
      Word outputs = result.addCell(std::move(form), group.size(),
                                    unpruned.cells[group.back()].source);
      for (auto [cell, output] : llvm::zip_equal(group, outputs))
        renamed[unpruned.cells[cell].firstWire] = output;
    }
  }

  LutNetwork unpruned;
  DiagramBuilder &diagrams;
  LutNetwork result;
  Word renamed; ///< By wire of `unpruned`.
  /// By weighted sum, the diagrams that became its last columns.
  llvm::MapVector<uint32_t, std::vector<uint32_t>> fused;
};

} // namespace

LutNetwork assemble(LutNetwork unpruned, DiagramBuilder &diagrams) {
  return Assembler(std::move(unpruned), diagrams).run();
}

} // namespace scytale::mapping
