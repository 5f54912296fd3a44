//===- Draft.cpp - The mapped network while it grows ----------------------===//

#include "lib/Mapping/Search/Draft.h"

#include "lib/Mapping/Search/Assembly.h"

#include <algorithm>

namespace scytale::mapping {

constexpr unsigned topPosition = UINT32_MAX;

Draft::Draft() { addVariables(1, /*isPublic=*/true); }

void Draft::claim(Edge edge, uint32_t word, unsigned numReaders) {
  if (!diagrams.isCompound(edge))
    return;
  Claim &claim =
      claims.try_emplace(edge.node(), Claim{currentSource, word}).first->second;
  claim.numReaders = std::max(claim.numReaders, numReaders);
}

Edges Draft::addVariables(unsigned count, bool isPublic) {
  Edges literals;
  for (unsigned bit = 0; bit < count; ++bit) {
    literals.push_back(
        diagrams.addVariable(isPublic, uint64_t{bit} << 32 | numPlaced++));
    variables.push_back({literals.back(), bit});
  }
  return literals;
}

Edges Draft::addInput(unsigned width, bool isSecret, SourceId source) {
  Edges literals = addVariables(width, !isSecret);
  for (Signal bit : network.addInput(width, isSecret, source))
    variables[bit.wire()].isInput = true;
  return literals;
}

Edges Draft::addForm(Form form, unsigned width) {
  network.addCell(std::move(form), width, currentSource);
  return addVariables(width, /*isPublic=*/false);
}

bool Draft::isInput(Edge literal) const {
  return variables[diagrams[literal].variable].isInput;
}

bool Draft::isFresh(Edge edge) const {
  const Variable &variable = variables[diagrams[edge].variable];
  return diagrams.isLiteral(edge) && diagrams[edge].depth > 0 &&
         !variable.isPlaced && !variable.isCut;
}

Signal Draft::signalOf(Edge edge) {
  if (!diagrams.isCompound(edge))
    return Signal(diagrams[edge].variable, edge.isInverted());
  auto [name, isNew] = names.try_emplace(edge.node(), variables.size());
  if (isNew) {
    network.addCell(DiagramForm{{}, {Edge(edge.node())}}, 1,
                    claims.lookup_or(edge.node(), Claim{currentSource}).source);
    addVariables(1, /*isPublic=*/false);
    variables.back().position = positionOf(edge).value_or(0);
  }
  return Signal(name->second, edge.isInverted());
}

Edge Draft::cut(Edge edge) {
  if (diagrams.isCompound(edge))
    variables[signalOf(edge).wire()].isCut = true;
  return current(edge);
}

Edge Draft::current(Edge edge) const {
  const Variable &name = variables[names.lookup(edge.node())];
  return name.isCut ? name.literal ^ edge.isInverted() : edge;
}

/// The position of the highest data bit on some path.
std::optional<unsigned> Draft::positionOf(Edge edge) const {
  while (!edge.isConstant()) {
    const DiagramBuilder::Node &node = diagrams[edge];
    const Variable &variable = variables[node.variable];
    if (variable.isPlaced && !variable.isOnTop)
      return variable.position;
    edge = node.ifTrue.isConstant() ? node.ifFalse : node.ifTrue;
  }
  return std::nullopt;
}

void Draft::place(VariableId id, unsigned position) {
  Variable &variable = variables[id];
  if (std::exchange(variable.isPlaced, true))
    return;
  variable.position = position;
  variable.isOnTop = position == topPosition;
  diagrams.setRank(id, uint64_t{position} << 32 | numPlaced++);
}

void Draft::placeTogether(llvm::ArrayRef<Edge> edges, unsigned position) {
  std::optional<unsigned> highest;
  for (Edge edge : edges)
    highest = std::max(highest, positionOf(edge));
  // Public bits go lowest, where they choose between leaves for nothing.
  for (unsigned depth : {0, 1})
    for (Edge edge : edges)
      if (diagrams.isLiteral(edge) && diagrams[edge].depth == depth)
        place(diagrams[edge].variable, highest.value_or(position));
}

void Draft::placeTogether(llvm::ArrayRef<Edge> edges) {
  unsigned lowest = topPosition - 1;
  for (Edge edge : edges)
    if (diagrams.isLiteral(edge))
      lowest = std::min(lowest, variables[diagrams[edge].variable].position);
  placeTogether(edges, lowest);
}

void Draft::placeOnTop(Edge edge) {
  if (diagrams.isLiteral(edge))
    place(diagrams[edge].variable, topPosition);
}

LutNetwork Draft::finish(std::vector<Word> outputs) {
  network.outputs = std::move(outputs);
  return assemble(std::move(network), diagrams);
}

} // namespace scytale::mapping
