//===- WordCells.cpp - Comparisons, sums and selects ----------------------===//
//
// Chooses between the forms that each kind of cell can take.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/Collapse.h"
#include "lib/Mapping/Search/Context.h"
#include "lib/Mapping/Search/SmallDomain.h"
#include "lib/Mapping/Search/Sums.h"
#include "lib/Mapping/TruthTables.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <functional>
#include <limits>

namespace scytale::mapping {
namespace {

/// A larger constant table stays a table, as no reader could afford its
/// diagram.
constexpr size_t maxIndexBitsInDiagram = 8;

// A word with so many readers may be cut at once, before each of them copies
// its diagrams. With fewer, each reader decides whether to cut it.
constexpr unsigned manyWordCells = 8;
constexpr unsigned manyGates = 3;
/// A reader copies an operand once for each state that it can be in.
constexpr double copiesPerReader = 4;
/// An entry of a sum with fewer nodes than this is copied into the sum. A
/// larger one is expected to be cut, and so to cost one node.
constexpr size_t fewGates = 8;
/// The share of a selector's cost that copies of its diagram may take instead.
constexpr double copyingShare = 0.5;
constexpr unsigned shortestCopiedCondition = 3;
/// A moved digit tends to meet each selector twice, in a read and in a write.
constexpr unsigned pathUsesOfMovedDigit = 2;

class WordCellMapper {
public:
  WordCellMapper(uint32_t index, Context &context)
      : index(index), netlist(context.netlist),
        cell(context.netlist.cells[index]), usage(context.usage),
        width(usage.cells[index].liveWidth), budget(context.budget),
        builder(context.builder), wires(context.wires) {}

  Edges run() {
    if (const auto *compare = std::get_if<CompareCell>(&cell.function))
      return {mapCompare(*compare)};
    if (const auto *select = std::get_if<SelectCell>(&cell.function))
      return mapSelect(*select);
    return mapSum();
  }

  /// Each reader weighs only its own copy of a word's diagrams against cutting
  /// them. Many readers together may pay for the bootstraps where none would
  /// alone.
  void cutIfPopular(const Edges &bits) {
    DiagramBuilder &diagrams = builder.diagrams;
    Edges compound;
    llvm::DenseSet<uint32_t> wordCells;
    size_t nodes = 0;
    for (auto [bit, edge] : llvm::enumerate(bits)) {
      const Usage::Wire &wire = usage.wires[cell.firstWire + bit];
      if (!diagrams.isCompound(edge) || builder.pathOf(edge).length == 0)
        continue;
      compound.push_back(edge);
      // XORs add one-bit digits, and copy nothing.
      if (!wire.isTested && budget.digitWidth == 1)
        continue;
      size_t numGates = 0;
      for (uint32_t reader : wire.readers) {
        if (usage.isGate(reader))
          ++numGates;
        else if (!usage.cells[reader].movesDigits)
          wordCells.insert(reader);
      }
      nodes += numGates >= manyGates ? numGates * diagrams[edge].height : 0;
    }
    // The bits of a word-level reader share their nodes, and gates do not.
    if (wordCells.size() >= manyWordCells)
      nodes += wordCells.size() * diagrams.size(compound);
    if (copiesPerReader * nodes >
            budget.allowanceForAllReaders(compound.size()) &&
        diagrams.supportOf(compound).size() > maxTableInputs)
      for (Edge edge : compound)
        builder.cut(edge);
  }

private:
  Destination destination() const {
    bool leavesCircuit = usage.feedsOutput(index) || !usage.feedsLogic(index);
    unsigned firstRead = 0;
    while (!leavesCircuit && !usage.wires[cell.firstWire + firstRead].isLive)
      ++firstRead;
    // A table joins only a sum whose bits all come from one walk.
    if (indexesTable(index))
      firstRead = 1;
    return {std::min(budget.packingWidth, width),
            leavesCircuit ? budget.outputClass : noise::NoiseClass::Result,
            firstRead};
  }

  Edge mapCompare(const CompareCell &compare) {
    Edges lhs = wires.edgesOf(compare.lhs);
    Edges rhs = wires.edgesOf(compare.rhs);
    if (auto domain = SmallDomain::of({lhs, rhs}, builder))
      return domain->compare(compare.kind, lhs, rhs);
    return compare.kind == CompareCell::Kind::Equal
               ? compareEqual(lhs, rhs, builder, budget)
               : compareLess(lhs, rhs, builder, budget);
  }

  Edges mapSum() {
    std::vector<Edges> operands;
    for (const Product &product : usage.sums.at(index)) {
      operands.push_back(wires.edgesOf(product.lhs.bits));
      operands.push_back(wires.edgesOf(product.rhs.bits));
    }
    BitHeap bits = buildHeap(operands, Publics::AsBits);
    if (auto domain = SmallDomain::of(operands, builder))
      return domain->add(bits);
    if (prefersDiagrams(bits, operands))
      return addAsDiagrams(bits, 0, operands, destination(), builder, budget);

    cutCostlyEntries(buildHeap(operands, Publics::AsWeights), builder, budget);
    BitHeap heap = buildHeap(operands, Publics::AsWeights);
    if (llvm::all_of(heap.weighted, std::mem_fn(&WeightedBit::isAddend))) {
      bits = buildHeap(operands, Publics::AsBits);
      if (budget.strategy.looksAhead)
        return addCarrySave(std::move(bits), operands, destination(), builder,
                            budget);
      if (std::optional<Chain> overlaps = findOverlaps(bits);
          overlaps &&
          overlaps->cost < costOfCarries(heap, /*assumesVariables=*/false))
        return addWithOverlaps(bits, *overlaps, builder);
    }
    return addAsWeightedSums(std::move(heap), destination(), builder, budget);
  }

  enum class Publics : uint8_t { AsBits, AsWeights };

  /// `operands` are the two factors of each of the sum's products in turn.
  BitHeap buildHeap(llvm::ArrayRef<Edges> operands, Publics publics) {
    auto isWeight = [&](const Factor &factor) {
      return publics == Publics::AsWeights &&
             !llvm::all_of(factor.bits, std::mem_fn(&Signal::isConstant)) &&
             builder.clear.canRead(factor.bits);
    };
    BitHeapBuilder heap(width, builder);
    for (auto [position, product] : llvm::enumerate(usage.sums.at(index))) {
      BitHeapBuilder::Operand lhs{operands[2 * position], product.lhs.isSigned};
      BitHeapBuilder::Operand rhs{operands[2 * position + 1],
                                  product.rhs.isSigned};
      if (isWeight(product.rhs))
        heap.add(product.scale, lhs, product.rhs);
      else if (isWeight(product.lhs))
        heap.add(product.scale, rhs, product.lhs);
      else
        heap.add(product.scale, lhs, rhs);
    }
    return heap.finish();
  }

  std::optional<Chain> findOverlaps(const BitHeap &heap) {
    if (!llvm::all_of(llvm::ArrayRef(usage.wires).slice(cell.firstWire, width),
                      [](const Usage::Wire &wire) { return wire.isTested; }))
      return std::nullopt;
    return planOverlaps(heap, builder, budget);
  }

  double costOfCarries(const BitHeap &heap, bool assumesVariables) {
    std::optional<Chain> chain = planWeightedSums(
        heap, destination(), assumesVariables, builder, budget);
    return chain ? chain->cost : std::numeric_limits<double>::infinity();
  }

  bool prefersDiagrams(const BitHeap &heap, llvm::ArrayRef<Edges> operands) {
    std::optional<double> asDiagrams =
        estimateDiagrams(heap, destination(), builder, budget);
    if (!asDiagrams)
      return false;
    // A low heap passes lone bits through and takes any operands in its stride.
    size_t numEntries = 0;
    size_t usedColumns = 0;
    for (const std::vector<BitHeap::Entry> &column : heap.columns) {
      // One public addend is no worse than a constant.
      bool hasPublic = llvm::any_of(column, [&](const BitHeap::Entry &entry) {
        return !builder.isSecret(entry.lhs) && !builder.isSecret(entry.rhs);
      });
      numEntries += column.size() - (hasPublic ? 1 : 0);
      usedColumns += column.empty() ? 0 : 1;
    }
    if (numEntries <= 2 * usedColumns + 1)
      return true;

    // An entry of a few gates is copied for each total that it can meet. A
    // larger one is likely to be cut either way.
    size_t entryNodes = 0;
    for (const std::vector<BitHeap::Entry> &column : heap.columns) {
      for (const BitHeap::Entry &entry : column) {
        size_t size = builder.diagrams.size(entry.lhs, fewGates);
        entryNodes += size < fewGates ? std::max<size_t>(size, 1) : 1;
      }
    }
    double asTables = costOfCarries(buildHeap(operands, Publics::AsWeights),
                                    /*assumesVariables=*/true);
    if (std::optional<Chain> overlaps = findOverlaps(heap))
      asTables = std::min(asTables, overlaps->cost);
    // Readers may collapse a diagram, but must bootstrap a table's outputs.
    size_t saved = usage.feedsLogic(index) ? budget.allowance(usedColumns) : 0;
    return *asDiagrams * entryNodes / numEntries < asTables + saved;
  }

  /// Whether nothing reads a sum but one constant table, as its index. That
  /// table can become part of the sum's own, and then takes no bootstrap.
  bool indexesTable(uint32_t sum) const {
    if (sum == Usage::noCell || !usage.sums.contains(sum) ||
        usage.cells[sum].liveWidth > llvm::Log2_32(budget.polynomialSize))
      return false;
    auto bits =
        llvm::ArrayRef(usage.wires)
            .slice(netlist.cells[sum].firstWire, usage.cells[sum].liveWidth);
    if (llvm::any_of(bits, [&](const Usage::Wire &wire) {
          return wire.isOutput || wire.readers.size() != 1 ||
                 wire.readers != bits.front().readers;
        }))
      return false;
    const auto *table = std::get_if<SelectCell>(
        &netlist.cells[bits.front().readers.front()].function);
    return table != nullptr && table->index.size() == bits.size() &&
           llvm::all_of(table->choices, [](const Word &row) {
             return llvm::all_of(row, std::mem_fn(&Signal::isConstant));
           });
  }

  Edges mapSelect(const SelectCell &select) {
    Edges selector = wires.edgesOf(select.index);
    std::vector<Edges> choices;
    bool isTable = true;
    for (const Word &choice : select.choices) {
      Edges &edges = choices.emplace_back(width);
      for (unsigned bit = 0; bit < width; ++bit) {
        if (usage.wires[cell.firstWire + bit].isLive)
          edges[bit] = wires.edgeOf(choice[bit]);
        isTable &= edges[bit].isConstant();
      }
    }
    if (isTable && selector.size() > maxIndexBitsInDiagram &&
        !indexesTable(usage.drivers[select.index.front().wire()]))
      return lookUp(selector, choices);
    // Moving digits takes selectors for the index. If the choices have theirs
    // anyway, copying the index's diagrams may be cheaper than cutting them.
    const Usage::Cell &facts = usage.cells[index];
    size_t numCompound = llvm::count_if(
        selector, [&](Edge edge) { return builder.diagrams.isCompound(edge); });
    bool mustMove = facts.movesDigits && !isTable &&
                    (numCompound == 0 || !facts.hasFreeChoices);
    if (mustMove)
      return moveDigits(selector, choices);

    std::vector<Edges> operands = choices;
    operands.push_back(selector);
    for (Edge edge : selector)
      builder.placeOnTop(edge);
    if (auto domain = SmallDomain::of(operands, builder))
      return domain->select(selector, choices);
    if (facts.movesDigits && !isTable &&
        width * builder.diagrams.size(selector) > budget.allowance(numCompound))
      return moveDigits(selector, choices);
    return selectAsDiagrams(operands, isTable);
  }

  Word cutAll(const Edges &edges) {
    Word word;
    for (Edge edge : edges)
      word.push_back(builder.signalOf(
          builder.pathOf(edge).length > 0 ? builder.cut(edge) : edge));
    return word;
  }

  Edges lookUp(const Edges &selector, llvm::ArrayRef<Edges> choices) {
    TableForm table{cutAll(selector), {}};
    size_t rows = size_t{1} << selector.size();
    for (unsigned bit = 0; bit < width; ++bit) {
      llvm::APInt &column = table.columns.emplace_back(rows, 0);
      for (size_t row = 0; row < rows; ++row)
        column.setBitVal(
            row, choices[std::min(row, choices.size() - 1)][bit].isInverted());
    }
    Edges bits = builder.addForm(std::move(table), width);
    keepCommonBits(choices, /*runLength=*/1, bits);
    return bits;
  }

  /// Whether the digits that a small condition moves should each pass through
  /// its diagram, as those of an array that is written at a secret index do.
  bool prefersCopying(const Edges &selector) {
    Edge condition = selector.front();
    if (selector.size() > 1 || !builder.diagrams.isCompound(condition) ||
        !builder.isSecret(condition))
      return false;
    const Usage::Wire &wire =
        usage.wires[std::get<SelectCell>(cell.function).index.front().wire()];
    size_t numDigits = 0;
    for (uint32_t reader : wire.readers) {
      if (!usage.cells[reader].movesDigits)
        return false;
      numDigits +=
          llvm::divideCeil(usage.cells[reader].liveWidth, budget.digitWidth);
    }
    Path path = builder.pathOf(condition);
    // Only a few conditions can be so short, and they find room in other
    // digits.
    if (path.length < shortestCopiedCondition ||
        budget.strategy.collapseThreshold == 0)
      return false;
    // A longer path also brings each digit's next refresh nearer.
    double refreshes =
        static_cast<double>(path.length) /
        std::max(budget.longestPath(pathUsesOfMovedDigit * path.uses,
                                    budget.digitWidth,
                                    noise::NoiseClass::Boundary),
                 1U);
    return numDigits * (builder.diagrams.size(condition, budget.bitCost) +
                        refreshes * budget.rotationCost) <
           copyingShare * budget.bitCost;
  }

  Edges moveDigits(const Edges &selector, llvm::ArrayRef<Edges> choices) {
    SelectForm form{{}, {}, prefersCopying(selector)};
    if (form.copiesIndex)
      form.index = {builder.signalOf(selector.front())};
    else
      form.index = cutAll(selector);
    for (const Edges &choice : choices) {
      Word &word = form.choices.emplace_back();
      for (Edge edge : choice)
        word.push_back(builder.signalOf(edge));
    }
    Edges bits = builder.addForm(std::move(form), width);
    keepCommonBits(choices, budget.digitWidth, bits);
    return bits;
  }

  /// Runs of bits that are the same in every choice bypass the form.
  void keepCommonBits(llvm::ArrayRef<Edges> choices, unsigned runLength,
                      Edges &bits) const {
    for (unsigned start = 0; start < width; start += runLength) {
      auto runOf = [&](const Edges &choice) {
        return llvm::ArrayRef(choice).drop_front(start).take_front(runLength);
      };
      if (llvm::all_equal(llvm::map_range(choices, runOf)))
        llvm::copy(runOf(choices.front()), bits.begin() + start);
    }
  }

  /// The operands are the choices and then the index.
  Edges selectAsDiagrams(llvm::ArrayRef<Edges> operands, bool isTable) {
    const Edges &selector = operands.back();
    size_t numChoices = operands.size() - 1;
    // A path takes one bit of one choice. The noisiest stands for them all.
    Edges tests = selector;
    tests.emplace_back();
    for (const Edges &choice : llvm::drop_end(operands))
      for (Edge edge : choice)
        if (builder.pathOf(edge).uses > builder.pathOf(tests.back()).uses)
          tests.back() = edge;

    auto place = [&] {
      for (Edge edge : selector)
        builder.placeOnTop(builder.current(edge));
      for (unsigned bit = 0; bit < width && !isTable; ++bit) {
        Edges column;
        for (const Edges &choice : llvm::drop_end(operands))
          column.push_back(builder.current(choice[bit]));
        builder.placeTogether(column, bit);
      }
    };
    auto build = [&](Composition how) {
      Edges bits;
      for (unsigned bit = 0; bit < width; ++bit)
        bits.push_back(builder.select(
            selector, numChoices,
            [&](size_t row) { return builder.current(operands[row][bit]); },
            how));
      return bits;
    };
    // On variables, a table is a lookup and its nodes cost nothing.
    size_t plainSize = width * (isTable ? 2 : 2 * numChoices);
    return collapse({operands, tests, plainSize, destination(), place, build},
                    builder, budget);
  }

  uint32_t index;
  const Netlist &netlist;
  const Netlist::Cell &cell;
  const Usage &usage;
  unsigned width;
  Budget &budget;
  NetworkBuilder &builder;
  Wires &wires;
};

} // namespace

void mapWordCell(uint32_t index, Context &context) {
  const Netlist::Cell &cell = context.netlist.cells[index];
  context.builder.setSource(cell.source);
  WordCellMapper mapper(index, context);
  Edges bits = mapper.run();
  context.wires.set(cell.firstWire, bits);
  mapper.cutIfPopular(bits);
}

} // namespace scytale::mapping
