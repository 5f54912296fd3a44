//===- Wires.cpp - What each wire of the netlist is mapped to -------------===//

#include "lib/Mapping/Search/Wires.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace scytale::mapping {

Parity::Parity(Edge edge) : inverted(edge.isInverted()) {
  if (!edge.isConstant())
    terms.emplace_back(edge.node());
}

Parity Parity::operator^(const Parity &other) const {
  Parity result(Edge::constant(inverted != other.inverted));
  std::ranges::set_symmetric_difference(terms, other.terms,
                                        std::back_inserter(result.terms));
  return result;
}

std::optional<Edge> Parity::asEdge() const {
  if (terms.size() > 1)
    return std::nullopt;
  return (terms.empty() ? Edge() : terms.front()) ^ inverted;
}

Wires::Wires(const Netlist &netlist, const Usage &usage,
             NetworkBuilder &builder, Budget &budget)
    : netlist(netlist), usage(usage), builder(builder), budget(budget),
      values(netlist.numWires) {
  std::vector<bool> isCrowded = findCrowdedInputs();
  for (auto [index, input] : llvm::enumerate(netlist.inputs)) {
    Edges literals =
        builder.addInput(input.width, input.isSecret, input.source);
    bool hasOneBitDigits = budget.digitWidth == 1 || input.width == 1;
    for (auto [bit, literal] : llvm::enumerate(literals)) {
      WireId id = input.firstWire + bit;
      set(id, Parity(literal));
      // Its own bootstrap serves all its readers.
      const Usage::Wire &wire = usage.wires[id];
      bool isTested =
          wire.isTested || (isCrowded[id] && wire.readers.size() > 1);
      if (hasOneBitDigits && input.isSecret && !isTested)
        untested[literal.node()] = budget.countOf(index);
    }
  }
}

/// By wire, whether XORs alone lead from it to a parity of too many inputs.
std::vector<bool> Wires::findCrowdedInputs() const {
  std::vector<InputCount> counts(netlist.numWires);
  for (auto [index, input] : llvm::enumerate(netlist.inputs))
    std::fill_n(counts.begin() + input.firstWire, input.width,
                budget.countOf(index));
  for (const Netlist::Cell &cell : netlist.cells)
    if (const auto *gate = std::get_if<XorCell>(&cell.function))
      counts[cell.firstWire] =
          counts[gate->lhs.wire()] + counts[gate->rhs.wire()];

  std::vector<bool> isCrowded(netlist.numWires);
  for (const Netlist::Cell &cell : llvm::reverse(netlist.cells))
    if (const auto *gate = std::get_if<XorCell>(&cell.function))
      if (isCrowded[cell.firstWire] ||
          !budget.allowsParity(counts[cell.firstWire]))
        isCrowded[gate->lhs.wire()] = isCrowded[gate->rhs.wire()] = true;
  return isCrowded;
}

InputCount Wires::countInputs(const Parity &parity) const {
  InputCount count;
  for (Edge term : parity.terms)
    count = count + untested.lookup(term.node());
  return count;
}

void Wires::set(WireId wire, Parity value) {
  // A bitwise operation arrives as separate gates, so gates count as one word.
  uint32_t driver = usage.drivers[wire];
  if (std::optional<Edge> edge = value.asEdge())
    builder.recordOrigin(*edge, usage.isGate(driver) ? Usage::noCell : driver,
                         usage.wires[wire].readers.size());
  values[wire] = std::move(value);
}

void Wires::set(WireId firstWire, const Edges &edges) {
  for (auto [bit, edge] : llvm::enumerate(edges)) {
    set(firstWire + bit, Parity(edge));
    if (budget.digitWidth == 1 && !usage.wires[firstWire + bit].isTested &&
        builder.isFresh(edge) && !builder.isInput(edge))
      untested.try_emplace(edge.node());
  }
}

Parity Wires::operator[](Signal signal) const {
  const Parity &stored = values[signal.wire()];
  Parity value = stored;
  value.inverted ^= signal.isInverted();
  for (Edge term : stored.terms)
    if (Edge literal = builder.current(term); literal != term)
      value = value ^ Parity(term) ^ Parity(literal);
  return value;
}

/// A parity's digit has one bit, and so takes a rotation of its own. As a
/// diagram it can share one.
std::optional<Edge> Wires::joinIntoDiagram(const Parity &parity) {
  DiagramBuilder &diagrams = builder.diagrams;
  if (budget.packingWidth == 1 ||
      llvm::any_of(parity.terms, [&](Edge term) { return isUntested(term); }))
    return std::nullopt;
  diagrams.beginAttempt(
      std::min<size_t>(budget.bitCost / 2, budget.allowance(2)));
  Edge sum = Edge::constant(parity.inverted);
  for (Edge term : parity.terms) {
    builder.placeTogether({term, sum});
    sum = diagrams.ifThenElse(term, !sum, sum, Composition::Chain);
  }
  Path path = builder.pathOf(sum);
  if (!diagrams.hasFailed() &&
      budget.allows({2 * path.length, path.uses}, budget.packingWidth))
    return sum;
  diagrams.undoAttempt();
  return std::nullopt;
}

Edge Wires::edgeOf(Signal signal) {
  Parity parity = (*this)[Signal(signal.wire())];
  if (std::optional<Edge> edge = parity.asEdge())
    return *edge ^ signal.isInverted();

  SourceId source = netlist.cells[usage.drivers[signal.wire()]].source;
  SourceId readerSource = builder.setSource(source);
  std::optional<Edge> edge = joinIntoDiagram(parity);
  if (!edge) {
    ParityForm form;
    for (Edge term : parity.terms)
      form.inputs.push_back(builder.signalOf(term));
    edge = builder.addForm(std::move(form), 1).front() ^ parity.inverted;
  }
  set(signal.wire(), Parity(*edge));
  builder.setSource(readerSource);
  return builder.current(*edge) ^ signal.isInverted();
}

Edges Wires::edgesOf(const Word &word) {
  Edges edges;
  edges.reserve(word.size());
  for (Signal bit : word)
    edges.push_back(edgeOf(bit));
  return edges;
}

void Wires::cut(WireId wire) { markTested(builder.cut(edgeOf(Signal(wire)))); }

} // namespace scytale::mapping
