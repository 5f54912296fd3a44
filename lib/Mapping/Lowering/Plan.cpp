//===- Plan.cpp - Which wires are bootstrapped, and when ------------------===//
//
// Wires can share a digit only if all are known to need a selector before the
// first is bootstrapped, so that is worked out in advance. Noise may still call
// for more bootstraps later.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Lowering/Plan.h"

#include "lib/Mapping/Lowering/DigitFunction.h"
#include "lib/Mapping/Lowering/Selectors.h"
#include "lib/Mapping/Support.h"
#include "lib/Mapping/TruthTables.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>

namespace scytale::mapping {
namespace {

/// Adds the wires that the nodes below `roots` test.
void collectInputs(const Diagram &diagram, std::vector<Edge> roots,
                   std::vector<WireId> &wires) {
  std::vector<bool> isSeen(diagram.decisions.size() + 1);
  while (!roots.empty()) {
    Edge edge = roots.back();
    roots.pop_back();
    if (edge.isConstant() || isSeen[edge.node()])
      continue;
    isSeen[edge.node()] = true;
    wires.push_back(diagram.inputs[diagram[edge].input].wire());
    roots.insert(roots.end(), {diagram[edge].ifFalse, diagram[edge].ifTrue});
  }
}

} // namespace

llvm::SmallVector<llvm::ArrayRef<Signal>> digitsOf(const Word &word,
                                                   unsigned width) {
  llvm::SmallVector<llvm::ArrayRef<Signal>> digits;
  for (size_t bit = 0; bit < word.size(); bit += width)
    digits.push_back(llvm::ArrayRef(word).drop_front(bit).take_front(width));
  return digits;
}

Plan::Plan(const LutNetwork &network, const Selectors &selectors,
           unsigned digitWidth)
    : network(network), selectors(selectors), tau(digitWidth),
      wires(network.numWires), reads(network.cells.size()) {
  describeWires();
  for (const Word &output : network.outputs)
    for (Signal bit : output)
      wires[bit.wire()].isLive = true;
  for (uint32_t cell = network.cells.size(); cell-- > 0;)
    findLive(cell);

  for (auto [id, wire] : llvm::enumerate(wires))
    if (wire.isLive && wire.isData() && !wire.isInput && wire.digitStart == id)
      for (const Word &operand : operandsOfDigit(id))
        planDigit(operand);
  for (const Word &output : network.outputs)
    for (llvm::ArrayRef<Signal> digit : digitsOf(output, tau))
      planDigit(digit);
  formWaves();
}

SourceId Plan::sourceOf(WireId wire) const {
  uint32_t owner = wires[wire].owner;
  return wires[wire].isInput ? network.inputs[owner].source
                             : network.cells[owner].source;
}

std::vector<Word> Plan::operandsOfDigit(WireId digitStart) const {
  std::vector<Word> operands;
  if (const auto *parity = formOf<ParityForm>(digitStart)) {
    for (Signal input : parity->inputs)
      operands.push_back({input});
    return operands;
  }
  const Wire &wire = wires[digitStart];
  for (const Word &choice : formOf<SelectForm>(digitStart)->choices)
    operands.push_back(
        llvm::ArrayRef(choice).slice(wire.bit, wire.digitWidth).vec());
  return operands;
}

void Plan::describeWires() {
  wires[0].isInput = true;
  for (auto [index, input] : llvm::enumerate(network.inputs)) {
    for (unsigned bit = 0; bit < input.width; ++bit)
      wires[input.firstWire + bit] = {true, static_cast<uint32_t>(index), bit};
    for (unsigned bit = 0; bit < input.width; bit += tau)
      setDigit(input.firstWire + bit, std::min(tau, input.width - bit));
  }
  for (auto [index, cell] : llvm::enumerate(network.cells)) {
    for (unsigned bit = 0; bit < cell.width; ++bit)
      wires[cell.firstWire + bit] = {false, static_cast<uint32_t>(index), bit};
    if (const auto *select = std::get_if<SelectForm>(&cell.function))
      cutIntoDigits(cell, *select);
    else if (std::holds_alternative<ParityForm>(cell.function))
      setDigit(cell.firstWire, 1);
  }
}

void Plan::setDigit(WireId start, unsigned width) {
  for (WireId wire = start; wire < start + width; ++wire) {
    wires[wire].digitStart = start;
    wires[wire].digitWidth = width;
  }
}

/// A select's digits end where most of its choices' do.
void Plan::cutIntoDigits(const LutNetwork::Cell &cell,
                         const SelectForm &select) {
  auto isSecretData = [&](WireId wire) {
    return wires[wire].isData() && !selectors.isPublic(wire);
  };
  auto mostChoicesEndBefore = [&](unsigned bit) {
    int votes = 0;
    for (const Word &choice : select.choices) {
      WireId low = choice[bit - 1].wire();
      WireId high = choice[bit].wire();
      if (low != high && (isSecretData(low) || isSecretData(high)))
        votes += wires[low].digitStart != wires[high].digitStart ? 1 : -1;
    }
    return votes > 0;
  };
  for (unsigned start = 0, end = 1; start < cell.width; ++end) {
    if (end == cell.width || end - start == tau || mostChoicesEndBefore(end)) {
      setDigit(cell.firstWire + start, end - start);
      start = end;
    }
  }
}

void Plan::findLive(uint32_t index) {
  const LutNetwork::Cell &cell = network.cells[index];
  llvm::SmallVector<unsigned> liveBits;
  for (unsigned bit = 0; bit < cell.width; ++bit) {
    const Wire &wire = wires[cell.firstWire + bit];
    for (WireId part = 0; part < wire.digitWidth; ++part)
      wires[wire.digitStart + part].isLive |= wire.isLive;
  }
  for (unsigned bit = 0; bit < cell.width; ++bit)
    if (wires[cell.firstWire + bit].isLive)
      liveBits.push_back(bit);
  if (liveBits.empty())
    return;

  std::vector<WireId> tested;
  std::vector<WireId> &read = reads[index];
  match(
      cell.function,
      [&](const TableForm &table) {
        for (unsigned bit : liveBits)
          llvm::append_range(tested, supportOf(table, bit));
      },
      [&](const DiagramForm &form) {
        std::vector<Edge> roots;
        for (unsigned bit : liveBits)
          roots.push_back(form.roots[bit]);
        collectInputs(form.diagram, std::move(roots), tested);
      },
      [&](const WeightedSumForm &sum) {
        std::vector<Edge> roots;
        for (const WeightedSumForm::Term &term : sum.terms)
          roots.insert(roots.end(), {term.lhs, term.rhs});
        for (const WeightedSumForm::PublicTerm &term : sum.publicTerms)
          roots.push_back(term.edge);
        collectInputs(sum.diagram, std::move(roots), tested);
      },
      [&](const SelectForm &select) {
        for (Signal bit : select.index) {
          bool isCopied =
              select.copiesIndex && formOf<DiagramForm>(bit.wire()) != nullptr;
          wires[bit.wire()].isCopied |= isCopied;
          (isCopied ? read : tested).push_back(bit.wire());
        }
        for (const Word &choice : select.choices)
          for (unsigned bit : liveBits)
            read.push_back(choice[bit].wire());
      },
      [&](const ParityForm &parity) {
        for (Signal input : parity.inputs)
          read.push_back(input.wire());
      });

  for (WireId wire : tested)
    wires[wire].needsSelector = wire != 0 && !selectors.isPublic(wire);
  llvm::append_range(read, tested);
  sortUnique(read);
  llvm::erase(read, 0);
  for (WireId wire : read)
    wires[wire].isLive = true;
}

/// Diagrams and selectors can choose between any accumulators, so a digit may
/// take any number of bits from them. The rest must come from one lookup, or be
/// a digit that exists.
void Plan::planDigit(llvm::ArrayRef<Signal> bits) {
  DigitFunction function = DigitFunction::ofBits(bits);
  llvm::SmallVector<WireId> lookedUp;
  for (Atom atom : function.atoms()) {
    Wire &wire = wires[atom.id];
    if (wire.isData() && function.fromDigit(wire.digitStart, wire.digitWidth))
      return;
    if (selectors.isPublic(atom.id))
      continue;
    if (wire.isData())
      wire.needsSelector = true;
    else if (!wire.needsSelector && formOf<DiagramForm>(atom.id) == nullptr)
      lookedUp.push_back(atom.id);
  }

  auto siblings = [&](WireId wire) {
    return llvm::count_if(lookedUp, [&](WireId other) {
      return wires[other].owner == wires[wire].owner;
    });
  };
  llvm::SmallVector<WireId> ranked = lookedUp;
  llvm::stable_sort(ranked, [&](WireId lhs, WireId rhs) {
    return siblings(lhs) > siblings(rhs);
  });
  llvm::SmallVector<WireId> jointInputs;
  for (WireId wire : ranked) {
    const auto *table = formOf<TableForm>(wire);
    llvm::SmallVector<WireId> inputs = jointInputs;
    if (table != nullptr)
      inputs.append(supportOf(*table, wires[wire].bit));
    sortUnique(inputs);
    bool joinsFirst = table != nullptr &&
                      formOf<TableForm>(ranked.front()) != nullptr &&
                      inputs.size() <= maxTableInputs;
    if (joinsFirst || wires[wire].owner == wires[ranked.front()].owner)
      jointInputs = std::move(inputs);
    else
      wires[wire].needsSelector = true;
  }
}

void Plan::formWaves() {
  std::vector<unsigned> waveOf(network.cells.size());
  for (auto [index, cell] : llvm::enumerate(network.cells)) {
    if (llvm::none_of(cell.wires(),
                      [&](WireId wire) { return wires[wire].isLive; }))
      continue;
    unsigned &wave = waveOf[index];
    for (WireId id : reads[index])
      if (const Wire &wire = wires[id]; !wire.isInput)
        wave =
            std::max(wave, waveOf[wire.owner] + (wire.needsSelector ? 1 : 0));
    for (WireId id : reads[index])
      wires[id].deadline = std::min(wires[id].deadline, wave);
    waves.resize(std::max<size_t>(waves.size(), wave + 1));
    waves[wave].push_back(index);
  }
}

} // namespace scytale::mapping
