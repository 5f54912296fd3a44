//===- GateCuts.cpp - Where to cut a network of gates ---------------------===//
//
// The gate at which a diagram grows too large is rarely the best place to
// bootstrap. Inside an S-box, say, twenty signals are live that all come from
// eight inputs. So the search maps gates until none is left that fits, and then
// bootstraps a minimum vertex cut between those blocked gates and the diagrams'
// variables. Among equal cuts it takes the one nearest to the blocked gates.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Search/Context.h"
#include "lib/Mapping/Search/MinCut.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

namespace scytale::mapping {
namespace {

// How far the search looks behind the blocked gates, which keeps it linear.
constexpr size_t wiresPerBlockedGate = 64;
constexpr size_t minWiresInRegion = 512;

// The weight of a wire is about the number of nodes in its diagram.
constexpr size_t lightWeight = 4;
constexpr size_t heavyWeight = 16;
constexpr size_t parityWeight = 1024;

// Cutting a light wire saves few nodes, so it costs more. The costs are close
// together, so that the number of wires in a cut matters most.
constexpr unsigned heavyCutCost = 4;
constexpr unsigned middleCutCost = 5;
constexpr unsigned lightCutCost = 6;

class CutFinder {
public:
  explicit CutFinder(Context &context)
      : context(context), usage(context.usage), wires(context.wires) {}

  std::vector<WireId> run(llvm::ArrayRef<uint32_t> blockedGates) {
    for (uint32_t gate : blockedGates) {
      const auto &operands = usage.cells[gate].operands;
      WireId heaviest =
          *llvm::max_element(operands, [&](WireId lhs, WireId rhs) {
            return weightOf(lhs) < weightOf(rhs);
          });
      graph[vertexOf(heaviest)].isStart = true;
      for (WireId operand : operands)
        if (weightOf(operand) > lightWeight && !canWait(operand, heaviest))
          graph[vertexOf(operand)].isStart = true;
    }

    size_t limit = minWiresInRegion + wiresPerBlockedGate * blockedGates.size();
    for (uint32_t vertex = 0; vertex < graph.size(); ++vertex)
      explore(vertex, /*mayGrow=*/graph.size() < limit);

    std::vector<WireId> cut;
    for (uint32_t vertex : findMinCut(graph))
      cut.push_back(region[vertex]);
    llvm::sort(cut);
    return cut;
  }

private:
  /// Zero for a wire that cutting would not change.
  size_t weightOf(WireId wire) {
    std::optional<Edge> edge = wires[Signal(wire)].asEdge();
    if (!edge)
      return parityWeight;
    const DiagramBuilder &diagrams = context.builder.diagrams;
    if (!diagrams.isCompound(*edge))
      return wires.isUntested(*edge) ? 1 : 0;
    return std::max<size_t>(diagrams[*edge].height,
                            context.builder.diagrams.size(*edge, heavyWeight));
  }

  /// In a long chain of gates, cutting the chain is enough to take the next
  /// side input.
  bool canWait(WireId wire, WireId heaviest) {
    return usage.wires[wire].readers.size() == 1 &&
           wires[Signal(wire)].asEdge() &&
           2 * weightOf(wire) <= weightOf(heaviest);
  }

  uint32_t vertexOf(WireId wire) {
    auto [entry, isNew] = vertices.try_emplace(wire, graph.size());
    if (isNew) {
      region.push_back(wire);
      graph.emplace_back();
    }
    return entry->second;
  }

  /// Paths run against the signals, from what is still wanted to the variables.
  void explore(uint32_t vertex, bool mayGrow) {
    WireId wire = region[vertex];
    size_t weight = weightOf(wire);
    graph[vertex].cost = weight >= heavyWeight  ? heavyCutCost
                         : weight > lightWeight ? middleCutCost
                                                : lightCutCost;
    graph[vertex].isStart |=
        weight > lightWeight &&
        llvm::any_of(usage.wires[wire].readers, [&](uint32_t reader) {
          return !context.isMapped[reader];
        });

    uint32_t driver = usage.drivers[wire];
    graph[vertex].isEnd =
        !mayGrow || !usage.isGate(driver) ||
        llvm::any_of(usage.cells[driver].operands,
                     [&](WireId operand) { return weightOf(operand) == 0; });
    if (graph[vertex].isEnd)
      return;
    for (WireId operand : usage.cells[driver].operands) {
      uint32_t successor = vertexOf(operand);
      graph[vertex].successors.push_back(successor);
    }
  }

  Context &context;
  const Usage &usage;
  Wires &wires;
  std::vector<CutVertex> graph;
  std::vector<WireId> region; ///< By vertex.
  llvm::DenseMap<WireId, uint32_t> vertices;
};

} // namespace

void cutBehind(llvm::ArrayRef<uint32_t> blockedGates, Context &context) {
  const Usage &usage = context.usage;
  std::set<uint32_t> stale; // Cells are in topological order.
  auto markReaders = [&](WireId wire) {
    for (uint32_t reader : usage.wires[wire].readers)
      if (context.isMapped[reader] && usage.isGate(reader))
        stale.insert(reader);
  };
  for (WireId wire : CutFinder(context).run(blockedGates)) {
    context.wires.cut(wire);
    context.isCut[wire] = true;
    markReaders(wire);
  }

  // A gate that fails now keeps its old value, which is still right.
  while (!stale.empty()) {
    uint32_t gate = stale.extract(stale.begin()).value();
    Signal output(context.netlist.cells[gate].firstWire);
    Parity old = context.wires[output];
    if (!context.isCut[output.wire()] && tryMapGate(gate, context) &&
        context.wires[output] != old)
      markReaders(output.wire());
  }
}

} // namespace scytale::mapping
