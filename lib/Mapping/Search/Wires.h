//===- Wires.h - What each wire of the netlist is mapped to -----*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_WIRES_H
#define SCYTALE_LIB_MAPPING_SEARCH_WIRES_H

#include "lib/Mapping/Search/NetworkBuilder.h"
#include "lib/Mapping/Search/Usage.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <vector>

namespace scytale::mapping {

/// The XOR of some diagrams, which their digits give for free when added. Most
/// wires have just one.
struct Parity {
  explicit Parity(Edge edge = Edge());

  Parity operator^(const Parity &other) const;
  bool operator==(const Parity &) const = default;

  /// The diagram, if there are no more than one.
  std::optional<Edge> asEdge() const;

  llvm::SmallVector<Edge, 1> terms; ///< Ascending; none inverted or constant.
  bool inverted = false;
};

class Wires {
public:
  Wires(const Netlist &netlist, const Usage &usage, NetworkBuilder &builder,
        Budget &budget);

  void set(WireId wire, Parity value);
  /// Sets consecutive wires to what a word-level cell gave.
  void set(WireId firstWire, const Edges &edges);

  Parity operator[](Signal signal) const;

  /// One diagram for the signal. A parity of several becomes a single diagram
  /// if that is small, and otherwise a form of its own.
  Edge edgeOf(Signal signal);
  Edges edgesOf(const Word &word);
  void cut(WireId wire);

  /// Whether the variable is a one-bit digit that nothing has to bootstrap, as
  /// long as XORs only add it.
  bool isUntested(Edge edge) const { return untested.contains(edge.node()); }
  void markTested(Edge edge) { untested.erase(edge.node()); }
  /// The inputs among the terms that would be added as they are.
  InputCount countInputs(const Parity &parity) const;

private:
  std::vector<bool> findCrowdedInputs() const;
  std::optional<Edge> joinIntoDiagram(const Parity &parity);

  const Netlist &netlist;
  const Usage &usage;
  NetworkBuilder &builder;
  Budget &budget;
  std::vector<Parity> values;
  /// By the node of a literal. One that is no input counts as none.
  llvm::DenseMap<uint32_t, InputCount> untested;
};

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_WIRES_H
