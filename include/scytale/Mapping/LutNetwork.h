//===- LutNetwork.h - A mapped network --------------------------*- C++ -*-===//
//
// The `lut` dialect as plain data: forms that CMUXes can evaluate, each with a
// clear meaning on bits.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_MAPPING_LUTNETWORK_H
#define SCYTALE_MAPPING_LUTNETWORK_H

#include "scytale/Mapping/Signal.h"

#include "llvm/ADT/APInt.h"

#include <cstdint>
#include <variant>
#include <vector>

namespace scytale::mapping {

/// A node of a decision diagram, or its complement.
struct Edge : Invertible<Edge> {
  using Invertible::Invertible;
  constexpr uint32_t node() const { return code() >> 1; }
};

/// Boolean functions that share their decisions. A path may test the inputs in
/// any order, and one input several times.
struct Diagram {
  struct Decision {
    uint32_t input;       ///< A position in `inputs`.
    Edge ifFalse, ifTrue; ///< Constants or earlier nodes.
  };

  const Decision &operator[](Edge edge) const {
    return decisions[edge.node() - 1];
  }

  Word inputs;
  std::vector<Decision> decisions; ///< Nodes 1, 2, 3 and so on.
};

/// One truth table for each output. Bit `r` of a column is that output on the
/// row `r` that the inputs spell, the first input lowest.
struct TableForm {
  Word inputs;
  std::vector<llvm::APInt> columns;
};

/// One edge into a diagram for each output.
struct DiagramForm {
  Diagram diagram;
  std::vector<Edge> roots;
};

/// A table whose row is `offset` plus the weight of each term whose two edges
/// into the diagram are both true, plus the amount of each public term whose
/// edge is true. The columns are of one length, and have a row for every subset
/// of the terms.
struct WeightedSumForm {
  struct Term {
    int32_t weight;
    Edge lhs, rhs;
  };
  struct PublicTerm {
    uint32_t amount; ///< A public input of the network, read as signed.
    Edge edge;
  };
  Diagram diagram;
  std::vector<Term> terms;
  uint32_t offset = 0;
  std::vector<llvm::APInt> columns; ///< One for each output.
  std::vector<PublicTerm> publicTerms = {};
};

/// Means what a `SelectCell` does, and moves its choices as whole digits.
struct SelectForm {
  Word index;
  std::vector<Word> choices;
  /// Each digit takes a copy of the diagrams that drive the index, which then
  /// need no selectors for this form.
  bool copiesIndex = false;
};

/// The XOR of the inputs, as its only output.
struct ParityForm {
  Word inputs;
};

using Form = std::variant<TableForm, DiagramForm, WeightedSumForm, SelectForm,
                          ParityForm>;
using LutNetwork = Network<Form>;

} // namespace scytale::mapping

#endif // SCYTALE_MAPPING_LUTNETWORK_H
