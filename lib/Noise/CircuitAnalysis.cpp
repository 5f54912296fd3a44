//===- CircuitAnalysis.cpp - Noise and work of a mapped circuit -----------===//

#include "scytale/Noise/CircuitAnalysis.h"

#include "scytale/Noise/TrackedNoise.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <optional>

using namespace scytale::mapping;

namespace scytale::noise {
namespace {

/// Calls `read` on each accumulator that a node reads.
template <typename Read>
void forEachOperand(const NetworkStep::Node &node, Read read) {
  if (const auto *cmux = std::get_if<CmuxNode>(&node)) {
    read(cmux->ifFalse);
    read(cmux->ifTrue);
  } else if (const auto *rotate = std::get_if<RotateNode>(&node)) {
    read(rotate->accumulator);
  } else if (const auto *rotateIf = std::get_if<RotateIfNode>(&node)) {
    read(rotateIf->accumulator);
  } else if (const auto *combine = std::get_if<CombineNode>(&node)) {
    for (const CombineNode::Term &term : combine->terms)
      read(term.accumulator);
  }
}

class NoisePropagator {
public:
  NoisePropagator(const Circuit &circuit, const NoiseModel &model,
                  llvm::ArrayRef<NoiseClass> inputs)
      : circuit(circuit), model(model), inputs(inputs),
        digits(circuit.digits.size()), required(circuit.digits.size()),
        sources(circuit.digits.size()), selectors(circuit.numSelectors) {}

  CircuitNoise run(llvm::ArrayRef<NoiseClass> outputs) {
    for (const Circuit::Step &step : circuit.steps)
      std::visit([&](const auto &action) { visit(action); }, step.action);
    for (auto [word, noiseClass] : llvm::zip_equal(circuit.outputs, outputs))
      for (DigitId digit : word)
        require(digit, noiseClass);

    CircuitNoise result;
    for (DigitId digit = 0; digit < digits.size(); ++digit) {
      const Noise &noise = digits[digit].bound();
      result.digits.push_back(noise);
      std::optional<NoiseClass> limit = required[digit];
      if (limit && !model.fits(noise, circuit.digits[digit].scale, *limit))
        result.tooNoisy.push_back(digit);
    }
    return result;
  }

private:
  void require(DigitId digit, NoiseClass noiseClass) {
    required[digit] =
        std::min(required[digit].value_or(noiseClass), noiseClass);
  }

  void visit(const SplitStep &step) {
    for (DigitId digit : step.digits)
      digits[digit] = TrackedNoise::input(model.assumed(inputs[step.input]));
  }

  void visit(const PublicSelectorStep &step) { selectors[step.selector] = {}; }

  void visit(const BootstrapStep &step) {
    require(step.digit, NoiseClass::Result);
    // Two bootstraps of one digit may be merged, so they count as one source.
    std::optional<NoiseSource> &source = sources[step.digit];
    if (!source)
      source = numSources++;
    unsigned width = circuit.digits[step.digit].width;
    for (auto [selector, bit] : llvm::zip_equal(step.selectors, step.bits))
      selectors[selector] = {*source, model.cmuxVariance(width, bit)};
  }

  void visit(const VerticalPackingStep &step) {
    for (SelectorId selector : step.selectors)
      digits[step.digit].rotateIf(selectors[selector]);
  }

  void visit(const LinearStep &step) {
    for (const LinearStep::Term &term : step.terms)
      digits[step.digit].add(term.weight, digits[term.digit]);
  }

  void visit(const NetworkStep &step) {
    // Dropping each node at its last read keeps memory to the network's width.
    std::vector<uint32_t> readsLeft(step.nodes.size());
    for (const NetworkStep::Node &node : step.nodes)
      forEachOperand(node, [&](AccumulatorId read) { ++readsLeft[read]; });
    for (const NetworkStep::Extraction &extraction : step.extractions)
      ++readsLeft[extraction.accumulator];

    accumulators.clear();
    for (const NetworkStep::Node &node : step.nodes) {
      accumulators.push_back(
          std::visit([&](const auto &kind) { return noiseOf(kind); }, node));
      forEachOperand(node, [&](AccumulatorId read) {
        if (--readsLeft[read] == 0)
          accumulators[read] = {};
      });
    }
    for (const NetworkStep::Extraction &extraction : step.extractions)
      digits[extraction.digit] = accumulators[extraction.accumulator];
  }

  static TrackedNoise noiseOf(const PolynomialNode &) { return {}; }

  TrackedNoise noiseOf(const EmbedNode &node) const {
    return digits[node.digit];
  }

  TrackedNoise noiseOf(const CmuxNode &node) const {
    return TrackedNoise::cmux(selectors[node.selector],
                              accumulators[node.ifFalse],
                              accumulators[node.ifTrue]);
  }

  TrackedNoise noiseOf(const RotateNode &node) const {
    return accumulators[node.accumulator];
  }

  TrackedNoise noiseOf(const RotateIfNode &node) const {
    TrackedNoise noise = accumulators[node.accumulator];
    noise.rotateIf(selectors[node.selector]);
    return noise;
  }

  TrackedNoise noiseOf(const CombineNode &node) const {
    TrackedNoise noise;
    for (const CombineNode::Term &term : node.terms)
      noise.add(term.weight, accumulators[term.accumulator]);
    return noise;
  }

  const Circuit &circuit;
  const NoiseModel &model;
  llvm::ArrayRef<NoiseClass> inputs;

  std::vector<TrackedNoise> digits;
  std::vector<std::optional<NoiseClass>> required; ///< By digit.
  std::vector<std::optional<NoiseSource>> sources; ///< By digit.
  NoiseSource numSources = 0;
  std::vector<SelectorNoise> selectors;
  std::vector<TrackedNoise> accumulators; ///< Of the current network.
};

} // namespace

CircuitNoise analyzeCircuit(const Circuit &circuit, const NoiseModel &model,
                            llvm::ArrayRef<NoiseClass> inputs,
                            llvm::ArrayRef<NoiseClass> outputs) {
  return NoisePropagator(circuit, model, inputs).run(outputs);
}

Work countWork(const Circuit &circuit, const CostModel &costs) {
  std::vector<bool> secret(circuit.numSelectors);
  auto isSecret = [&](SelectorId selector) -> bool { return secret[selector]; };
  auto isProduct = [&](const NetworkStep::Node &node) {
    if (const auto *cmux = std::get_if<CmuxNode>(&node))
      return isSecret(cmux->selector);
    const auto *rotateIf = std::get_if<RotateIfNode>(&node);
    return rotateIf != nullptr && isSecret(rotateIf->selector);
  };

  Work work;
  for (const Circuit::Step &step : circuit.steps) {
    if (const auto *bootstrap = std::get_if<BootstrapStep>(&step.action)) {
      work += {.blindRotations = 1, .selectors = bootstrap->selectors.size()};
      for (SelectorId selector : bootstrap->selectors)
        secret[selector] = true;
    } else if (const auto *table =
                   std::get_if<VerticalPackingStep>(&step.action)) {
      work.externalProducts += costs.verticalPackingProducts(
          llvm::count_if(table->selectors, isSecret));
    } else if (const auto *network = std::get_if<NetworkStep>(&step.action)) {
      work.externalProducts += llvm::count_if(network->nodes, isProduct);
    }
  }
  return work;
}

} // namespace scytale::noise
