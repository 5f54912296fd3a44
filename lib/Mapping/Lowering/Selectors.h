//===- Selectors.h - Branching on wires -------------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_LOWERING_SELECTORS_H
#define SCYTALE_LIB_MAPPING_LOWERING_SELECTORS_H

#include "lib/Mapping/DiagramBuilder.h"
#include "lib/Mapping/Lowering/ValueGraph.h"
#include "lib/Mapping/Support.h"

#include "llvm/ADT/DenseMap.h"

#include <optional>
#include <vector>

namespace scytale::mapping {

/// The wires that CMUXes can branch on so far. A public input has a selector
/// from the start. A table or diagram of public bits needs none: it becomes
/// clear branches, copied wherever it is tested.
class Selectors {
public:
  Selectors(const LutNetwork &network, ValueGraph &graph);

  bool isPublic(WireId wire) const { return !publicLogic[wire].isConstant(); }
  bool canBranchOn(WireId wire) const {
    return selectors[wire].has_value() || isPublic(wire);
  }
  std::optional<SelectorId> operator[](WireId wire) const {
    return selectors[wire];
  }
  void set(WireId wire, SelectorId selector) { selectors[wire] = selector; }

  /// One of two things by a signal, given `cmux(selector, ifFalse, ifTrue)`.
  template <typename T, typename Cmux>
  T choose(Signal signal, T ifFalse, T ifTrue, Cmux cmux) const {
    if (signal.isInverted())
      std::swap(ifFalse, ifTrue);
    if (signal.isConstant() || ifFalse == ifTrue)
      return ifFalse;
    if (std::optional<SelectorId> selector = selectors[signal.wire()])
      return cmux(*selector, ifFalse, ifTrue);

    assert(isPublic(signal.wire()) && "the wire is not bootstrapped yet");
    return followDiagram(diagrams, publicLogic[signal.wire()], ifFalse, ifTrue,
                         [&](const auto &node, T low, T high) {
                           return cmux(variableSelectors[node.variable], low,
                                       high);
                         });
  }

private:
  void addPublicLogic(const LutNetwork::Cell &cell);

  std::vector<std::optional<SelectorId>> selectors;
  DiagramBuilder diagrams;
  std::vector<SelectorId> variableSelectors;
  /// By wire, and constant for one that is not public.
  std::vector<Edge> publicLogic;
};

/// Rotates a table by the weight of each true term. `prepare` must make
/// `selectors` able to branch on a wire.
ValueGraph::Walk walkTerms(const WeightedSumForm &sum,
                           const Selectors &selectors,
                           llvm::function_ref<void(WireId)> prepare);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_LOWERING_SELECTORS_H
