//===- NetworkBuilder.h - Builds the mapped network -------------*- C++ -*-===//
//
// The search holds each bit as a diagram. The diagrams' variables are the wires
// of the mapped network: inputs, outputs of forms, and the diagrams that were
// *cut*, which is to say chosen for a bootstrap.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_NETWORKBUILDER_H
#define SCYTALE_LIB_MAPPING_SEARCH_NETWORKBUILDER_H

#include "lib/Mapping/DiagramBuilder.h"
#include "lib/Mapping/Search/Budget.h"
#include "lib/Mapping/Search/ClearBuilder.h"
#include "scytale/Mapping/LutNetwork.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"

#include <vector>

namespace scytale::mapping {

/// The bits of an integer as diagrams, lowest first.
using Edges = std::vector<Edge>;

class NetworkBuilder {
public:
  struct Origin {
    SourceId source = 0;
    uint32_t word = 0; ///< The same for diagrams that were made together.
    unsigned numReaders = 1;
  };

  explicit NetworkBuilder(ClearBuilder &clear);

  /// Where the forms and diagrams from now on come from. Returns the last.
  SourceId setSource(SourceId source) {
    return std::exchange(currentSource, source);
  }
  /// Records where a diagram comes from, in case it is cut later.
  void recordOrigin(Edge edge, uint32_t word, unsigned numReaders);
  Origin originOf(Edge edge) const { return origins.lookup(edge.node()); }

  /// These return the literals of the new wires.
  Edges addInput(unsigned width, bool isSecret, SourceId source);
  Edges addForm(Form form, unsigned width);
  /// The position of the input that gives this value.
  uint32_t inputFor(Clear amount);
  Edge literalOf(VariableId variable) const {
    return variables[variable].literal;
  }
  bool isInput(Edge literal) const;
  /// Whether it is a secret variable that no diagram has tested so far.
  bool isFresh(Edge edge) const;

  /// The wire that carries a diagram's value, for a form or an output to read.
  Signal signalOf(Edge edge);
  /// Returns the literal that readers use in place of the diagram from now on.
  Edge cut(Edge edge);
  /// That literal if the diagram has been cut, and otherwise the diagram.
  Edge current(Edge edge) const;

  /// The diagram of `choice(index)`, or of the last choice past the end.
  Edge select(llvm::ArrayRef<Edge> index, size_t numChoices,
              llvm::function_ref<Edge(size_t)> choice, Composition how);

  /// A variable takes its place in the order when it is first combined. Bits
  /// that meet become neighbours, with higher positions nearer the root, so
  /// that all bits of a sum share their carries.
  void placeTogether(llvm::ArrayRef<Edge> edges, unsigned position);
  /// The same, where nothing but the bits themselves suggests a position.
  void placeTogether(llvm::ArrayRef<Edge> edges);
  /// A variable that steers whole words goes above all others.
  void placeOnTop(Edge edge);

  bool isSecret(Edge edge) const { return diagrams[edge].depth > 0; }
  Path pathOf(Edge edge) const {
    return {diagrams[edge].depth, diagrams[edge].runs};
  }

  /// The network, without what the outputs do not need.
  MappedNetlist finish(std::vector<Word> outputs);

  DiagramBuilder diagrams;
  ClearBuilder &clear;

private:
  struct Variable {
    Edge literal;
    unsigned position;
    bool isPlaced = false;
    bool isOnTop = false;
    bool isInput = false;
    bool isCut = false;
  };

  Edges addVariables(unsigned count, bool isPublic);
  void place(VariableId id, unsigned position);
  std::optional<unsigned> positionOf(Edge edge) const;

  /// Each `DiagramForm` here is a single root in `diagrams`.
  LutNetwork network;
  std::vector<Variable> variables;
  llvm::DenseMap<uint32_t, VariableId> names; ///< By node.
  llvm::DenseMap<uint32_t, Origin> origins;   ///< By node.
  llvm::MapVector<Amounts::Operand, uint32_t> amountInputs;
  SourceId currentSource = 0;
  uint32_t numPlaced = 0;
};

/// Drops the cells that no output needs, and gathers related diagrams into one
/// cell. In `unpruned`, each `DiagramForm` is a single root in `diagrams`,
/// whose variables are the wires of `unpruned`.
LutNetwork assemble(LutNetwork unpruned, DiagramBuilder &diagrams);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_NETWORKBUILDER_H
