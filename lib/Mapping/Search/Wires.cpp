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

Wires::Wires(const Netlist &netlist, const Usage &usage, Draft &draft,
             Budget &budget)
    : netlist(netlist), usage(usage), draft(draft), budget(budget),
      values(netlist.numWires) {
  for (const Netlist::Input &input : netlist.inputs)
    set(input.firstWire,
        draft.addInput(input.width, input.isSecret, input.source));
}

void Wires::set(WireId wire, Parity value) {
  // A bitwise operation arrives as separate gates, so gates count as one word.
  uint32_t driver = usage.drivers[wire];
  if (std::optional<Edge> edge = value.asEdge())
    draft.claim(*edge, usage.isGate(driver) ? Usage::noCell : driver,
                usage.wires[wire].readers.size());
  values[wire] = std::move(value);
}

void Wires::set(WireId firstWire, const Edges &edges) {
  bool isInput = usage.drivers[firstWire] == Usage::noCell;
  bool hasOneBitDigits =
      budget.digitWidth == 1 || (isInput && edges.size() == 1);
  for (auto [bit, edge] : llvm::enumerate(edges)) {
    set(firstWire + bit, Parity(edge));
    // An input with many readers is sure to meet too many others in some XOR.
    const Usage::Wire &wire = usage.wires[firstWire + bit];
    if (hasOneBitDigits && !wire.isTested && draft.isFresh(edge) &&
        (!isInput || wire.readers.size() <= budget.maxInputsInParity))
      untested.insert(edge.node());
  }
}

Parity Wires::operator[](Signal signal) const {
  const Parity &stored = values[signal.wire()];
  Parity value = stored;
  value.inverted ^= signal.isInverted();
  for (Edge term : stored.terms)
    if (Edge literal = draft.current(term); literal != term)
      value = value ^ Parity(term) ^ Parity(literal);
  return value;
}

/// A parity's digit has one bit, and so takes a rotation of its own. As a
/// diagram it can share one.
std::optional<Edge> Wires::joinIntoDiagram(const Parity &parity) {
  DiagramBuilder &diagrams = draft.diagrams;
  if (budget.packingWidth == 1 ||
      llvm::any_of(parity.terms, [&](Edge term) { return isUntested(term); }))
    return std::nullopt;
  diagrams.beginAttempt(
      std::min<size_t>(budget.bitCost / 2, budget.allowance(2)));
  Edge sum = Edge::constant(parity.inverted);
  for (Edge term : parity.terms) {
    draft.placeTogether({term, sum});
    sum = diagrams.ifThenElse(term, !sum, sum, Composition::Chain);
  }
  Path path = draft.pathOf(sum);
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
  SourceId readerSource = draft.setSource(source);
  std::optional<Edge> edge = joinIntoDiagram(parity);
  if (!edge) {
    ParityForm form;
    for (Edge term : parity.terms)
      form.inputs.push_back(draft.signalOf(term));
    edge = draft.addForm(std::move(form), 1).front() ^ parity.inverted;
  }
  set(signal.wire(), Parity(*edge));
  draft.setSource(readerSource);
  return draft.current(*edge) ^ signal.isInverted();
}

Edges Wires::edgesOf(const Word &word) {
  Edges edges;
  edges.reserve(word.size());
  for (Signal bit : word)
    edges.push_back(edgeOf(bit));
  return edges;
}

void Wires::cut(WireId wire) { markTested(draft.cut(edgeOf(Signal(wire)))); }

} // namespace scytale::mapping
