//===- Timing.cpp - How long a circuit runs on some cores -----------------===//

#include "scytale/Mapping/Timing.h"

#include <algorithm>
#include <optional>

namespace scytale::mapping {
namespace {

/// When a digit or a selector is ready: in which wave, and after how many
/// CMUXes that had to run one after the other.
struct Moment {
  unsigned wave = 0;
  uint64_t products = 0;

  auto operator<=>(const Moment &) const = default;
};

struct Wave {
  Work work;
  uint64_t longestChain = 0;
};

class WaveCounter {
public:
  WaveCounter(const Circuit &circuit, const CostModel &costs,
              const llvm::BitVector &isFresh)
      : costs(costs), isFreshInput(isFresh),
        isFreshDigit(circuit.digits.size()), digits(circuit.digits.size()),
        selectorWaves(circuit.numSelectors) {
    for (const Circuit::Step &step : circuit.steps) {
      start = {};
      numTests = 0;
      std::visit([&](const auto &action) { visit(action); }, step.action);
    }
  }

  std::vector<Wave> waves{1};

private:
  void readDigit(DigitId digit) { start = std::max(start, digits[digit]); }

  void test(SelectorId selector) {
    if (std::optional<unsigned> wave = selectorWaves[selector]) {
      ++numTests;
      start = std::max(start, {*wave});
    }
  }

  Moment run(uint64_t products) {
    Wave &wave = waves[start.wave];
    wave.work.externalProducts += products;
    wave.longestChain = std::max(wave.longestChain, start.products + products);
    return {start.wave, start.products + products};
  }

  void visit(const SplitStep &step) {
    if (step.input < isFreshInput.size() && isFreshInput[step.input])
      for (DigitId digit : step.digits)
        isFreshDigit.set(digit);
  }

  void visit(const PublicSelectorStep &) {}

  void visit(const BootstrapStep &step) {
    bool expands = isFreshDigit[step.digit];
    unsigned wave = expands ? 0 : digits[step.digit].wave + 1;
    waves.resize(std::max<size_t>(waves.size(), wave + 1));
    waves[wave].work +=
        expands ? Work{.expansions = 1, .expandedBits = step.selectors.size()}
                : Work{.blindRotations = 1, .selectors = step.selectors.size()};
    for (SelectorId selector : step.selectors)
      selectorWaves[selector] = wave;
  }

  void visit(const VerticalPackingStep &step) {
    for (SelectorId selector : step.selectors)
      test(selector);
    digits[step.digit] = run(costs.verticalPackingProducts(numTests));
  }

  void visit(const LinearStep &step) {
    for (const LinearStep::Term &term : step.terms)
      readDigit(term.digit);
    digits[step.digit] = start;
  }

  void visit(const NetworkStep &step) {
    for (const NetworkStep::Node &node : step.nodes) {
      if (const auto *embed = std::get_if<EmbedNode>(&node))
        readDigit(embed->digit);
      else if (const SelectorId *selector = findSelector(node))
        test(*selector);
    }
    Moment end = run(numTests);
    for (const NetworkStep::Extraction &extraction : step.extractions)
      digits[extraction.digit] = end;
  }

  const CostModel &costs;
  const llvm::BitVector &isFreshInput;
  llvm::BitVector isFreshDigit;
  std::vector<Moment> digits;
  std::vector<std::optional<unsigned>> selectorWaves; ///< None if public.

  // Of the step in hand.
  Moment start;
  unsigned numTests = 0;
};

} // namespace

Timing estimateTiming(const Circuit &circuit, const CostModel &costs,
                      unsigned cores, const llvm::BitVector &isFresh) {
  std::vector<Wave> waves = WaveCounter(circuit, costs, isFresh).waves;
  Timing timing{.depth = static_cast<unsigned>(waves.size() - 1)};
  for (const auto &[work, longestChain] : waves) {
    timing.work += work;
    timing.seconds +=
        costs.seconds(work, {.cores = cores, .longestChain = longestChain});
  }
  return timing;
}

} // namespace scytale::mapping
