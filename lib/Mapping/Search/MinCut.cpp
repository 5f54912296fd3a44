//===- MinCut.cpp - The cheapest vertices that part a graph ---------------===//
//
// Dinic's maximum flow, with each vertex split into an arc of its cost.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/MinCut.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace scytale::mapping {
namespace {

class FlowNetwork {
public:
  static constexpr unsigned unlimited = UINT32_MAX / 2;
  static constexpr uint32_t source = 0, sink = 1;

  explicit FlowNetwork(size_t numNodes) : arcsFrom(numNodes) {}

  void addArc(uint32_t from, uint32_t to, unsigned capacity) {
    arcsFrom[from].push_back(arcs.size());
    arcs.push_back({to, capacity});
    arcsFrom[to].push_back(arcs.size());
    arcs.push_back({from, 0});
  }

  void saturate() {
    while (measureDistances(), isReachable(sink)) {
      nextArc.assign(arcsFrom.size(), 0);
      while (push(source, unlimited) > 0)
        ;
    }
  }

  bool isReachable(uint32_t node) const { return distances[node] != unlimited; }

private:
  /// Each is next to its reverse.
  struct Arc {
    uint32_t to;
    unsigned capacity;
  };

  void measureDistances() {
    distances.assign(arcsFrom.size(), unlimited);
    distances[source] = 0;
    std::vector<uint32_t> queue{source};
    for (size_t next = 0; next < queue.size(); ++next) {
      for (uint32_t id : arcsFrom[queue[next]]) {
        if (auto [to, capacity] = arcs[id]; capacity > 0 && !isReachable(to)) {
          distances[to] = distances[queue[next]] + 1;
          queue.push_back(to);
        }
      }
    }
  }

  unsigned push(uint32_t node, unsigned limit) {
    if (node == sink)
      return limit;
    for (uint32_t &next = nextArc[node]; next < arcsFrom[node].size(); ++next) {
      uint32_t id = arcsFrom[node][next];
      auto [to, capacity] = arcs[id];
      if (capacity == 0 || distances[to] != distances[node] + 1)
        continue;
      if (unsigned flow = push(to, std::min(limit, capacity)); flow > 0) {
        arcs[id].capacity -= flow;
        arcs[id ^ 1].capacity += flow;
        return flow;
      }
    }
    return 0;
  }

  std::vector<Arc> arcs;
  std::vector<llvm::SmallVector<uint32_t, 4>> arcsFrom;
  std::vector<unsigned> distances;
  std::vector<uint32_t> nextArc;
};

uint32_t entryOf(uint32_t vertex) { return 2 * vertex + 2; }
uint32_t exitOf(uint32_t vertex) { return 2 * vertex + 3; }

} // namespace

std::vector<uint32_t> findMinCut(llvm::ArrayRef<CutVertex> graph) {
  FlowNetwork network(entryOf(graph.size()));
  for (auto [index, vertex] : llvm::enumerate(graph)) {
    network.addArc(entryOf(index), exitOf(index), vertex.cost);
    if (vertex.isStart)
      network.addArc(FlowNetwork::source, entryOf(index),
                     FlowNetwork::unlimited);
    if (vertex.isEnd)
      network.addArc(exitOf(index), FlowNetwork::sink, FlowNetwork::unlimited);
    for (uint32_t successor : vertex.successors)
      network.addArc(exitOf(index), entryOf(successor), FlowNetwork::unlimited);
  }
  network.saturate();

  std::vector<uint32_t> cut;
  for (uint32_t vertex = 0; vertex < graph.size(); ++vertex)
    if (network.isReachable(entryOf(vertex)) &&
        !network.isReachable(exitOf(vertex)))
      cut.push_back(vertex);
  return cut;
}

} // namespace scytale::mapping
