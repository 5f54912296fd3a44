//===- Circuit.h - A circuit on ciphertexts ---------------------*- C++ -*-===//
//
// Straight-line `cggi` code as plain data. Each step means what the op of the
// same name means; see CGGIOps.td.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_MAPPING_CIRCUIT_H
#define SCYTALE_MAPPING_CIRCUIT_H

#include "scytale/Mapping/Signal.h"

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace scytale::mapping {

using DigitId = uint32_t;
using SelectorId = uint32_t;
/// The position of a node in its `NetworkStep`.
using AccumulatorId = uint32_t;

/// How a digit holds its value: the phase is code(value) / 2^scale.
struct DigitFormat {
  unsigned width;
  unsigned scale;
  /// The folded code inverts the lower bits when the top bit is set, which
  /// bootstrapping undoes. The alternative is plain binary.
  bool folded;

  static DigitFormat canonical(unsigned width) { return {width, width, true}; }
  bool operator==(const DigitFormat &) const = default;
};

/// The canonical digits of an input, lowest first. Those of a public input are
/// noiseless.
struct SplitStep {
  unsigned input;
  std::vector<DigitId> digits;
};

struct PublicSelectorStep {
  unsigned input;
  unsigned bit;
  SelectorId selector;
};

struct BootstrapStep {
  DigitId digit;
  std::vector<unsigned> bits; ///< Ascending; one for each selector.
  std::vector<SelectorId> selectors;
};

struct VerticalPackingStep {
  std::vector<SelectorId> selectors;
  std::vector<uint8_t> table; ///< Values, not yet in the digit's code.
  DigitId digit;
};

/// The sum of the terms, plus `constant` / 2^scale of the result.
struct LinearStep {
  struct Term {
    int32_t weight;
    DigitId digit;
  };
  std::vector<Term> terms;
  uint8_t constant;
  DigitId digit;
};

/// Coefficient `i` is `coefficients[i]` / 2^scale, or zero past the end.
struct PolynomialNode {
  std::vector<uint8_t> coefficients;
  unsigned scale;
};

struct EmbedNode {
  DigitId digit;
};

struct CmuxNode {
  SelectorId selector;
  AccumulatorId ifFalse, ifTrue;
};

struct Amount {
  int32_t constant = 0;
  /// A public input, read as signed, that takes the place of the constant.
  std::optional<uint32_t> input = std::nullopt;
};

/// Multiplies by X^-amount, so that coefficient `amount` comes to position 0.
struct RotateNode {
  AccumulatorId accumulator;
  Amount amount;
};

struct RotateIfNode {
  SelectorId selector;
  AccumulatorId accumulator;
  Amount amount;
};

struct CombineNode {
  struct Term {
    int32_t weight;
    AccumulatorId accumulator;
  };
  std::vector<Term> terms;
};

/// One task for the executor: accumulators never leave it.
struct NetworkStep {
  using Node = std::variant<PolynomialNode, EmbedNode, CmuxNode, RotateNode,
                            RotateIfNode, CombineNode>;
  struct Extraction {
    AccumulatorId accumulator;
    unsigned coefficient;
    DigitId digit;
  };
  std::vector<Node> nodes;
  std::vector<Extraction> extractions;
};

/// The selector that a `NetworkStep::Node` reads, or null.
template <typename MaybeConstNode>
auto *findSelector(MaybeConstNode &node) {
  if (auto *cmux = std::get_if<CmuxNode>(&node))
    return &cmux->selector;
  auto *rotation = std::get_if<RotateIfNode>(&node);
  return rotation != nullptr ? &rotation->selector : nullptr;
}

struct Circuit {
  struct Step {
    std::variant<SplitStep, PublicSelectorStep, BootstrapStep,
                 VerticalPackingStep, LinearStep, NetworkStep>
        action;
    SourceId source;
  };

  std::vector<Step> steps;         ///< In an order in which they can run.
  std::vector<DigitFormat> digits; ///< By `DigitId`.
  SelectorId numSelectors = 0;
  std::vector<std::vector<DigitId>> outputs; ///< Canonical, lowest first.
};

} // namespace scytale::mapping

#endif // SCYTALE_MAPPING_CIRCUIT_H
