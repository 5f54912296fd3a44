//===- Cones.cpp - What lies below a form's outputs -----------------------===//

#include "lib/Mapping/Lowering/Cones.h"

#include "lib/Mapping/Support.h"
#include "lib/Mapping/TruthTables.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <set>

namespace scytale::mapping {

/// A larger cone is neither a lookup nor worth copying, so counting stops
/// there.
constexpr size_t maxCountedNodes = 4096;

Cone::Cone(const Diagram &diagram, Edge root) {
  llvm::SmallVector<WireId> wires;
  llvm::DenseSet<uint32_t> seen{0};
  llvm::SmallVector<Edge> pending{root};
  while (!pending.empty() && size < maxCountedNodes) {
    Edge edge = pending.pop_back_val();
    if (!seen.insert(edge.node()).second)
      continue;
    ++size;
    pending.append({diagram[edge].ifFalse, diagram[edge].ifTrue});
    WireId wire = diagram.inputs[diagram[edge].input].wire();
    if (wire != 0 && wires.size() <= maxTableInputs &&
        !llvm::is_contained(wires, wire))
      wires.push_back(wire);
  }
  if (size < maxCountedNodes && wires.size() <= maxTableInputs)
    support = std::move(wires);
}

JointWalk::JointWalk(const Diagram &diagram) : diagram(diagram), heights{0} {
  for (const Diagram::Decision &decision : diagram.decisions)
    heights.push_back(1 + std::max(heights[decision.ifFalse.node()],
                                   heights[decision.ifTrue.node()]));
}

uint32_t JointWalk::nextInput(llvm::ArrayRef<uint32_t> nodes,
                              Order order) const {
  std::pair<uint32_t, uint32_t> best;
  for (uint32_t node : nodes)
    best = std::max(best, {order == Order::TallestFirst ? heights[node] : 0,
                           diagram[Edge(node)].input});
  return best.second;
}

size_t JointWalk::countStates(llvm::ArrayRef<uint32_t> nodes, Order order,
                              size_t limit) const {
  using State = llvm::SmallVector<uint32_t, 4>;
  std::set<State> seen;
  llvm::SmallVector<State> pending{State(nodes)};
  while (!pending.empty() && seen.size() < limit) {
    State state = pending.pop_back_val();
    llvm::erase(state, 0);
    sortUnique(state);
    if (state.size() < 2 || !seen.insert(state).second)
      continue;
    uint32_t input = nextInput(state, order);
    for (bool value : {false, true}) {
      pending.push_back(state);
      for (uint32_t &node : pending.back())
        if (const auto &decision = diagram[Edge(node)]; decision.input == input)
          node = (value ? decision.ifTrue : decision.ifFalse).node();
    }
  }
  return seen.size();
}

std::optional<JointWalk::Order>
JointWalk::bestOrder(llvm::ArrayRef<uint32_t> nodes, size_t limit) const {
  std::optional<Order> best;
  for (Order order : {Order::LastInputFirst, Order::TallestFirst}) {
    size_t states = countStates(nodes, order, limit);
    if (states < limit) {
      limit = states;
      best = order;
    }
  }
  return best;
}

} // namespace scytale::mapping
