//===- Schedule.cpp - Groups values into tasks ----------------------------===//
//
// Groups the nodes of a `ValueGraph` into tasks for the executor. A `Choice`
// node reads only coefficient 0 of its accumulators, and moving that
// coefficient between tasks is free. So any stretch of a topological order can
// be a task, and the grouping affects only how well threads share the work.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Lowering/Schedule.h"

#include "llvm/ADT/STLExtras.h"

namespace scytale::mapping {

/// About half a bootstrap's time. A larger task takes on no further digits, so
/// that other threads can.
constexpr size_t fullTaskSize = 512;

Schedule::Schedule(const ValueGraph &graph, llvm::ArrayRef<Digit> outputs)
    : roots(outputs), isSelectorRead(graph.selectors.size()),
      readings(graph.walks.size()), taskOf(graph.nodes.size(), noTask),
      leavesTask(graph.nodes.size()) {
  findLive(graph);
  auto order = [&](const Digit &digit) {
    return std::pair(graph.nodes[digit.value.node].level, digit.value.node);
  };
  llvm::stable_sort(roots, [&](const Digit &lhs, const Digit &rhs) {
    return order(lhs) < order(rhs);
  });
  for (const Digit &root : roots) {
    scheduleCone(graph, root.value.node);
    leavesTask[root.value.node] = true;
  }
  for (auto [task, nodes] : llvm::enumerate(tasks))
    for (uint32_t node : nodes)
      for (uint32_t operand : graph.operandsOf(node))
        if (taskOf[operand] != task)
          leavesTask[operand] = true;
}

void Schedule::findLive(const ValueGraph &graph) {
  std::vector<bool> isLive(graph.nodes.size());
  std::vector<bool> isBootstrapLive(graph.bootstraps.size());
  for (const Digit &root : roots)
    isLive[root.value.node] = true;

  auto read = [&](SelectorId id) {
    isSelectorRead[id] = true;
    const ValueGraph::Selector &selector = graph.selectors[id];
    if (selector.isPublic || isBootstrapLive[selector.origin])
      return;
    isBootstrapLive[selector.origin] = true;
    roots.push_back(graph.bootstraps[selector.origin].digit);
    isLive[roots.back().value.node] = true;
  };

  for (uint32_t node = graph.nodes.size(); node-- > 0;) {
    if (!isLive[node])
      continue;
    for (uint32_t operand : graph.operandsOf(node))
      isLive[operand] = true;
    const auto &kind = graph.nodes[node].kind;
    if (const auto *choice = std::get_if<ValueGraph::Choice>(&kind)) {
      read(choice->selector);
    } else if (const auto *lookup = std::get_if<ValueGraph::Lookup>(&kind)) {
      llvm::for_each(lookup->selectors, read);
    } else if (const auto *reading = std::get_if<ValueGraph::Reading>(&kind)) {
      if (readings[reading->walk].empty())
        for (const NetworkStep::Node &step : graph.walks[reading->walk].nodes)
          if (const SelectorId *selector = findSelector(step))
            read(*selector);
      readings[reading->walk].push_back(node);
    }
  }
}

void Schedule::scheduleCone(const ValueGraph &graph, uint32_t root) {
  constexpr uint32_t inCone = noTask - 1;
  auto isSum = [&](uint32_t node) {
    return std::holds_alternative<ValueGraph::Sum>(graph.nodes[node].kind);
  };
  auto isWaiting = [&](uint32_t node) {
    return taskOf[node] == noTask && !graph.operandsOf(node).empty();
  };

  // Depth first, which keeps few accumulators alive.
  std::vector<uint32_t> cone;
  bool readsLastTask = false;
  for (std::vector<uint32_t> pending{root}; !pending.empty();) {
    uint32_t node = pending.back();
    if (!isWaiting(node)) {
      pending.pop_back();
      continue;
    }
    for (uint32_t operand : graph.operandsOf(node)) {
      readsLastTask |= size_t{taskOf[operand]} + 1 == tasks.size();
      if (isWaiting(operand))
        pending.push_back(operand);
    }
    if (pending.back() == node) {
      taskOf[node] = inCone;
      cone.push_back(node);
    }
  }

  // On one level, the cone cannot wait for a bootstrap of that task's digits.
  bool extendsLastTask =
      readsLastTask && tasks.back().size() < fullTaskSize &&
      graph.nodes[tasks.back().back()].level == graph.nodes[root].level;
  for (uint32_t node : cone) {
    if (!extendsLastTask || isSum(node) || isSum(tasks.back().back()))
      tasks.emplace_back();
    extendsLastTask = true;
    tasks.back().push_back(node);
    taskOf[node] = tasks.size() - 1;
  }
}

} // namespace scytale::mapping
