//===- NetworkBuilder.cpp - Builds the mapped network ---------------------===//

#include "lib/Mapping/Search/NetworkBuilder.h"
#include "lib/Mapping/Support.h"

#include <algorithm>

namespace scytale::mapping {

constexpr unsigned topPosition = UINT32_MAX;

NetworkBuilder::NetworkBuilder(ClearBuilder &clear) : clear(clear) {
  addVariables(1, /*isPublic=*/true);
}

void NetworkBuilder::recordOrigin(Edge edge, uint32_t word,
                                  unsigned numReaders) {
  if (!diagrams.isCompound(edge))
    return;
  Origin &origin = origins.try_emplace(edge.node(), Origin{currentSource, word})
                       .first->second;
  origin.numReaders = std::max(origin.numReaders, numReaders);
}

Edges NetworkBuilder::addVariables(unsigned count, bool isPublic) {
  Edges literals;
  for (unsigned bit = 0; bit < count; ++bit) {
    literals.push_back(
        diagrams.addVariable(isPublic, uint64_t{bit} << 32 | numPlaced++));
    variables.push_back({literals.back(), bit});
  }
  return literals;
}

Edges NetworkBuilder::addInput(unsigned width, bool isSecret, SourceId source) {
  Edges literals = addVariables(width, !isSecret);
  for (Signal bit : network.addInput(width, isSecret, source))
    variables[bit.wire()].isInput = true;
  return literals;
}

Edges NetworkBuilder::addForm(Form form, unsigned width) {
  network.addCell(std::move(form), width, currentSource);
  return addVariables(width, /*isPublic=*/false);
}

uint32_t NetworkBuilder::inputFor(Clear amount) {
  auto [entry, isNew] =
      amountInputs.try_emplace(amount.step, network.inputs.size());
  if (isNew)
    addInput(Amounts::resultWidth, /*isSecret=*/false, currentSource);
  return entry->second;
}

bool NetworkBuilder::isInput(Edge literal) const {
  return variables[diagrams[literal].variable].isInput;
}

bool NetworkBuilder::isFresh(Edge edge) const {
  const Variable &variable = variables[diagrams[edge].variable];
  return diagrams.isLiteral(edge) && diagrams[edge].depth > 0 &&
         !variable.isPlaced && !variable.isCut;
}

Signal NetworkBuilder::signalOf(Edge edge) {
  if (!diagrams.isCompound(edge))
    return Signal(diagrams[edge].variable, edge.isInverted());
  auto [name, isNew] = names.try_emplace(edge.node(), variables.size());
  if (isNew) {
    network.addCell(
        DiagramForm{{}, {Edge(edge.node())}}, 1,
        origins.lookup_or(edge.node(), Origin{currentSource}).source);
    addVariables(1, /*isPublic=*/false);
    variables.back().position = positionOf(edge).value_or(0);
  }
  return Signal(name->second, edge.isInverted());
}

Edge NetworkBuilder::cut(Edge edge) {
  if (diagrams.isCompound(edge))
    variables[signalOf(edge).wire()].isCut = true;
  return current(edge);
}

Edge NetworkBuilder::current(Edge edge) const {
  const Variable &name = variables[names.lookup(edge.node())];
  return name.isCut ? name.literal ^ edge.isInverted() : edge;
}

Edge NetworkBuilder::select(llvm::ArrayRef<Edge> index, size_t numChoices,
                            llvm::function_ref<Edge(size_t)> choice,
                            Composition how) {
  return buildSelectTree(numChoices, index.size(), choice,
                         [&](size_t bit, Edge ifFalse, Edge ifTrue) {
                           return diagrams.ifThenElse(current(index[bit]),
                                                      ifTrue, ifFalse, how);
                         });
}

/// The position of the highest data bit on some path.
std::optional<unsigned> NetworkBuilder::positionOf(Edge edge) const {
  while (!edge.isConstant()) {
    const DiagramBuilder::Node &node = diagrams[edge];
    const Variable &variable = variables[node.variable];
    if (variable.isPlaced && !variable.isOnTop)
      return variable.position;
    edge = node.ifTrue.isConstant() ? node.ifFalse : node.ifTrue;
  }
  return std::nullopt;
}

void NetworkBuilder::place(VariableId id, unsigned position) {
  Variable &variable = variables[id];
  if (std::exchange(variable.isPlaced, true))
    return;
  variable.position = position;
  variable.isOnTop = position == topPosition;
  // Public bits go lowest, where they choose between leaves for nothing.
  uint64_t level =
      uint64_t{position} << 1 | (isSecret(variable.literal) ? 1 : 0);
  diagrams.setRank(id, level << 31 | numPlaced++);
}

void NetworkBuilder::placeTogether(llvm::ArrayRef<Edge> edges,
                                   unsigned position) {
  std::optional<unsigned> highest;
  for (Edge edge : edges)
    highest = std::max(highest, positionOf(edge));
  for (Edge edge : edges)
    if (diagrams.isLiteral(edge))
      place(diagrams[edge].variable, highest.value_or(position));
}

void NetworkBuilder::placeTogether(llvm::ArrayRef<Edge> edges) {
  unsigned lowest = topPosition - 1;
  for (Edge edge : edges)
    if (diagrams.isLiteral(edge))
      lowest = std::min(lowest, variables[diagrams[edge].variable].position);
  placeTogether(edges, lowest);
}

void NetworkBuilder::placeOnTop(Edge edge) {
  if (diagrams.isLiteral(edge))
    place(diagrams[edge].variable, topPosition);
}

MappedNetlist NetworkBuilder::finish(std::vector<Word> outputs) {
  network.outputs = std::move(outputs);
  std::vector<Clear> amounts;
  for (auto [step, input] : amountInputs)
    amounts.push_back({step});
  return {assemble(std::move(network), diagrams), clear.extract(amounts)};
}

} // namespace scytale::mapping
