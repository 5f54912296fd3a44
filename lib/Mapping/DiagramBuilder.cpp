//===- DiagramBuilder.cpp - Decision diagrams under a budget --------------===//

#include "lib/Mapping/DiagramBuilder.h"
#include "lib/Mapping/Support.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace scytale::mapping {
namespace {

constexpr size_t initialTableSize = 1 << 10;
constexpr size_t maxCacheSize = 1 << 18;
/// Steps that find an old node make none, but still take time.
constexpr size_t stepsPerNode = 8;
/// A prime, since bits that meet are often a whole number of words apart.
constexpr unsigned supportBits = 61;

size_t mix(uint64_t first, uint64_t second, uint64_t third) {
  constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
  return (((first * goldenRatio + second) * goldenRatio + third) *
          goldenRatio) >>
         32;
}

} // namespace

DiagramBuilder::DiagramBuilder()
    : nodes(1), buckets(initialTableSize), cache(initialTableSize) {}

Edge DiagramBuilder::addVariable(bool isPublic, uint64_t rank) {
  variables.push_back({rank, isPublic});
  beginAttempt(1);
  return makeNode(variables.size() - 1, Edge::constant(false),
                  Edge::constant(true));
}

void DiagramBuilder::beginAttempt(size_t budget) {
  if (cache.size() < std::min(buckets.size(), maxCacheSize))
    cache.assign(std::min(buckets.size(), maxCacheSize), {});
  cacheSlotsInAttempt.clear();
  attemptStart = nodes.size();
  weightLeft = budget * publicNodesPerNode;
  stepLimit = steps + stepsPerNode * budget + maxDepth;
  failed = false;
}

void DiagramBuilder::undoAttempt() {
  for (uint32_t slot : cacheSlotsInAttempt)
    cache[slot] = {};
  for (; nodes.size() > attemptStart; nodes.pop_back())
    bucketOf(nodes.back()) = nodes.back().nextInBucket;
}

uint32_t &DiagramBuilder::bucketOf(const Node &node) {
  return buckets[mix(node.variable, node.ifFalse.code(), node.ifTrue.code()) &
                 (buckets.size() - 1)];
}

void DiagramBuilder::grow() {
  buckets.assign(2 * buckets.size(), 0);
  for (uint32_t id = 1; id < nodes.size(); ++id)
    nodes[id].nextInBucket = std::exchange(bucketOf(nodes[id]), id);
}

Edge DiagramBuilder::makeNode(VariableId variable, Edge ifFalse, Edge ifTrue) {
  ifFalse = cofactor(ifFalse, variable, false);
  ifTrue = cofactor(ifTrue, variable, true);
  if (ifFalse == ifTrue)
    return ifFalse;
  bool inverted = ifFalse.isInverted();
  Node node{variable, ifFalse ^ inverted, ifTrue ^ inverted};
  for (uint32_t id = bucketOf(node); id != 0; id = nodes[id].nextInBucket)
    if (nodes[id].variable == variable && nodes[id].ifFalse == node.ifFalse &&
        nodes[id].ifTrue == node.ifTrue)
      return Edge(id, inverted);

  node.support = uint64_t{1} << variable % supportBits;
  node.runs = 1;
  for (Edge edge : {ifFalse, ifTrue}) {
    const Node &child = (*this)[edge];
    bool rises = !edge.isConstant() && rank(child.variable) >= rank(variable);
    node.support |= child.support;
    node.height = std::max(node.height, child.height);
    node.depth = std::max(node.depth, child.depth);
    node.runs = std::max<uint16_t>(node.runs, child.runs + (rises ? 1 : 0));
  }
  ++node.height;
  node.depth += variables[variable].isPublic ? 0 : 1;
  if (node.height > maxHeight || node.depth > maxDepth ||
      weightOf(variable) > weightLeft) {
    failed = true;
    return {};
  }
  weightLeft -= weightOf(variable);

  if (nodes.size() == buckets.size())
    grow();
  uint32_t id = nodes.size();
  node.nextInBucket = std::exchange(bucketOf(node), id);
  nodes.push_back(node);
  return Edge(id, inverted);
}

Edge DiagramBuilder::cofactor(Edge edge, VariableId variable,
                              bool value) const {
  const Node &node = (*this)[edge];
  if (edge.isConstant() || node.variable != variable)
    return edge;
  return (value ? node.ifTrue : node.ifFalse) ^ edge.isInverted();
}

VariableId DiagramBuilder::topVariable(Edge condition, Edge ifTrue,
                                       Edge ifFalse) const {
  VariableId top = (*this)[condition].variable;
  for (Edge edge : {ifTrue, ifFalse})
    if (!edge.isConstant() && rank((*this)[edge].variable) > rank(top))
      top = (*this)[edge].variable;
  return top;
}

Edge DiagramBuilder::ifThenElse(Edge condition, Edge ifTrue, Edge ifFalse,
                                Composition how) {
  if (condition.isInverted()) {
    condition = !condition;
    std::swap(ifTrue, ifFalse);
  }
  if (condition.isConstant())
    return ifFalse;
  if (ifTrue.node() == condition.node())
    ifTrue = Edge::constant(!ifTrue.isInverted());
  if (ifFalse.node() == condition.node())
    ifFalse = Edge::constant(ifFalse.isInverted());
  if (ifTrue == ifFalse)
    return ifTrue;
  bool inverted = ifFalse.isInverted();
  ifTrue = ifTrue ^ inverted;
  ifFalse = ifFalse ^ inverted;
  if (ifTrue.isConstant() && ifFalse.isConstant())
    return condition ^ inverted;

  size_t slot =
      mix(condition.code(), ifTrue.code(), ifFalse.code()) & (cache.size() - 1);
  if (const CacheEntry &entry = cache[slot];
      entry.condition == condition && entry.ifTrue == ifTrue &&
      entry.ifFalse == ifFalse && entry.how == how)
    return entry.result ^ inverted;
  failed = failed || ++steps > stepLimit;
  if (failed)
    return {};

  VariableId top = how == Composition::Merge
                       ? topVariable(condition, ifTrue, ifFalse)
                       : (*this)[condition].variable;
  // A chain follows its leaves as far as they test what the condition does.
  // Public nodes soon end that, and would leave two copies of the condition.
  bool keepsLeaves = how == Composition::Chain && hasPublicNodes(condition);
  auto branch = [&](bool value) {
    if (keepsLeaves)
      return ifThenElse(cofactor(condition, top, value), ifTrue, ifFalse, how);
    return ifThenElse(cofactor(condition, top, value),
                      cofactor(ifTrue, top, value),
                      cofactor(ifFalse, top, value), how);
  };
  Edge low = branch(false);
  Edge high = branch(true);
  Edge result = failed ? Edge() : makeNode(top, low, high);
  if (failed)
    return {};
  cache[slot] = {condition, ifTrue, ifFalse, result, how};
  cacheSlotsInAttempt.push_back(slot);
  return result ^ inverted;
}

Edge DiagramBuilder::fromTable(const llvm::APInt &column,
                               llvm::ArrayRef<Edge> inputs, Composition how) {
  if (column.isZero() || column.isAllOnes() || failed)
    return Edge::constant(column[0]);
  unsigned half = column.getBitWidth() / 2;
  Edge low = fromTable(column.trunc(half), inputs.drop_back(), how);
  Edge high =
      fromTable(column.extractBits(half, half), inputs.drop_back(), how);
  return ifThenElse(inputs.back(), high, low, how);
}

Edge DiagramBuilder::fromDiagram(const Diagram &diagram, Edge root,
                                 llvm::ArrayRef<Edge> inputs, Composition how) {
  llvm::DenseMap<uint32_t, Edge> copies{{0, Edge()}};
  auto copy = [&](auto &self, Edge edge) -> Edge {
    if (!copies.contains(edge.node())) {
      Edge low = self(self, diagram[edge].ifFalse);
      Edge high = self(self, diagram[edge].ifTrue);
      copies[edge.node()] =
          ifThenElse(inputs[diagram[edge].input], high, low, how);
    }
    return copies.at(edge.node()) ^ edge.isInverted();
  };
  return copy(copy, root);
}

/// Returns whether the walk sees this node for the first time.
bool DiagramBuilder::mark(Edge edge) {
  return !edge.isConstant() &&
         std::exchange(marks[edge.node()], currentMark) != currentMark;
}

void DiagramBuilder::forEachNode(llvm::ArrayRef<Edge> roots,
                                 llvm::function_ref<void(Edge)> visit) {
  marks.resize(std::max(marks.size(), nodes.size()));
  ++currentMark;
  auto walk = [&](auto &self, Edge edge) -> void {
    if (!mark(edge))
      return;
    self(self, (*this)[edge].ifFalse);
    self(self, (*this)[edge].ifTrue);
    visit(Edge(edge.node()));
  };
  for (Edge root : roots)
    walk(walk, root);
}

llvm::SmallVector<VariableId>
DiagramBuilder::supportOf(llvm::ArrayRef<Edge> roots) {
  llvm::SmallVector<VariableId> support;
  forEachNode(roots,
              [&](Edge edge) { support.push_back((*this)[edge].variable); });
  sortUnique(support);
  return support;
}

size_t DiagramBuilder::countFrom(size_t firstNode, llvm::ArrayRef<Edge> roots,
                                 size_t limit) {
  marks.resize(std::max(marks.size(), nodes.size()));
  ++currentMark;
  size_t weight = 0;
  llvm::SmallVector<Edge, 32> pending(roots);
  while (!pending.empty() && weight / publicNodesPerNode < limit) {
    Edge edge = pending.pop_back_val();
    if (edge.node() < firstNode || !mark(edge))
      continue;
    weight += weightOf((*this)[edge].variable);
    pending.append({(*this)[edge].ifFalse, (*this)[edge].ifTrue});
  }
  return weight / publicNodesPerNode;
}

Diagram
DiagramBuilder::extract(llvm::MutableArrayRef<Edge> roots,
                        llvm::function_ref<Signal(VariableId)> signalOf) {
  Diagram diagram;
  llvm::DenseMap<uint32_t, uint32_t> copies{{0, 0}};
  auto copyOf = [&](Edge edge) {
    return Edge(copies.lookup(edge.node()), edge.isInverted());
  };
  std::vector<VariableId> inputs;
  forEachNode(roots, [&](Edge edge) {
    const Node &node = (*this)[edge];
    inputs.push_back(node.variable);
    diagram.decisions.push_back(
        {node.variable, copyOf(node.ifFalse), copyOf(node.ifTrue)});
    copies[edge.node()] = diagram.decisions.size();
  });
  for (Edge &root : roots)
    root = copyOf(root);

  auto byRank = [&](VariableId lhs, VariableId rhs) {
    return std::pair(rank(lhs), lhs) < std::pair(rank(rhs), rhs);
  };
  llvm::sort(inputs, byRank);
  inputs.erase(llvm::unique(inputs), inputs.end());
  for (Diagram::Decision &decision : diagram.decisions)
    decision.input =
        llvm::lower_bound(inputs, decision.input, byRank) - inputs.begin();
  for (VariableId variable : inputs)
    diagram.inputs.push_back(signalOf(variable));
  return diagram;
}

} // namespace scytale::mapping
