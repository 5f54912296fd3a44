//===- CircuitSimulation.cpp - A circuit on noiseless phases --------------===//

#include "lib/Mapping/Phase.h"
#include "lib/Mapping/Support.h"
#include "scytale/Mapping/Simulation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

using llvm::APInt;

namespace scytale::mapping {
namespace {

/// Nothing stands for garbage, or for a value that no step has computed yet.
using Coefficient = std::optional<Phase>;

/// An accumulator, of which only one coefficient is ever computed. Selectors
/// are known by then, so a network is followed backwards from each extraction.
class NetworkReader {
public:
  NetworkReader(const NetworkStep &network, llvm::ArrayRef<APInt> inputs,
                llvm::ArrayRef<Coefficient> digits,
                llvm::ArrayRef<std::optional<bool>> selectors, unsigned size)
      : network(network), inputs(inputs), digits(digits), selectors(selectors),
        size(size) {}

  Coefficient read(AccumulatorId id, int64_t position) const {
    Coefficient sum = 0;
    for (llvm::SmallVector<Term> pending{{id, position, 1}};
         sum && !pending.empty();) {
      Term term = pending.pop_back_val();
      term.position = (term.position % (2 * size) + 2 * size) % (2 * size);
      if (term.position >= size)
        term = {term.id, term.position - size, -term.weight};
      sum = add(sum, term.weight, expand(term, pending));
    }
    return sum;
  }

  static Coefficient add(Coefficient sum, int32_t weight, Coefficient term) {
    if (!sum || !term)
      return std::nullopt;
    return static_cast<Phase>(*sum + weight * *term);
  }

private:
  /// A multiple of one coefficient of one node.
  struct Term {
    AccumulatorId id;
    int64_t position;
    int32_t weight;
  };

  int64_t valueOf(Amount amount) const {
    return amount.input ? inputs[*amount.input].getSExtValue() % (2 * size)
                        : amount.constant;
  }

  /// Returns a leaf's coefficient. Any other node gives zero, and adds the
  /// terms that it is made of.
  Coefficient expand(Term term, llvm::SmallVectorImpl<Term> &terms) const {
    auto follow = [&](AccumulatorId operand, int64_t amount,
                      int32_t weight = 1) -> Coefficient {
      terms.push_back({operand, term.position + amount,
                       static_cast<Phase>(term.weight * weight)});
      return operand < term.id ? Coefficient(0) : std::nullopt;
    };
    return match(
        network.nodes[term.id],
        [&](const PolynomialNode &node) -> Coefficient {
          if (term.position >= std::ssize(node.coefficients))
            return 0;
          return toPhase(node.coefficients[term.position], node.scale);
        },
        [&](const EmbedNode &node) {
          return term.position == 0 ? digits[node.digit] : std::nullopt;
        },
        [&](const CmuxNode &node) {
          return follow(*selectors[node.selector] ? node.ifTrue : node.ifFalse,
                        0);
        },
        [&](const RotateNode &node) {
          return follow(node.accumulator, valueOf(node.amount));
        },
        [&](const RotateIfNode &node) {
          return follow(node.accumulator,
                        *selectors[node.selector] ? valueOf(node.amount) : 0);
        },
        [&](const CombineNode &node) {
          Coefficient sum = 0;
          for (auto [weight, accumulator] : node.terms)
            sum = add(sum, 1, follow(accumulator, 0, weight));
          return sum;
        });
  }

  const NetworkStep &network;
  llvm::ArrayRef<APInt> inputs;
  llvm::ArrayRef<Coefficient> digits;
  llvm::ArrayRef<std::optional<bool>> selectors;
  int64_t size;
};

/// Each call runs one step, and tells whether all that it made is valid.
class CircuitSimulator {
public:
  CircuitSimulator(const Circuit &circuit, llvm::ArrayRef<APInt> inputs,
                   unsigned polynomialSize)
      : formats(circuit.digits), inputs(inputs), polynomialSize(polynomialSize),
        digits(formats.size()), selectors(circuit.numSelectors) {}

  bool operator()(const SplitStep &step) {
    unsigned position = 0;
    for (DigitId digit : step.digits) {
      DigitFormat format = formats[digit];
      uint64_t value =
          inputs[step.input].extractBitsAsZExtValue(format.width, position);
      digits[digit] = encode(value, format);
      position += format.width;
    }
    return position == inputs[step.input].getBitWidth();
  }

  bool operator()(const PublicSelectorStep &step) {
    selectors[step.selector] = inputs[step.input][step.bit];
    return true;
  }

  bool operator()(const BootstrapStep &step) {
    DigitFormat format = formats[step.digit];
    Coefficient phase = digits[step.digit];
    if (!phase || format.scale != format.width || step.bits.empty() ||
        !llvm::is_sorted(step.bits) || step.bits.back() >= format.width)
      return false;
    unsigned value = fold(toNumerator(*phase, format.scale), format.width);
    for (auto [bit, selector] : llvm::zip_equal(step.bits, step.selectors))
      selectors[selector] = (value >> bit & 1) != 0;
    return true;
  }

  bool operator()(const VerticalPackingStep &step) {
    size_t row = 0;
    for (auto [position, selector] : llvm::enumerate(step.selectors)) {
      std::optional<bool> bit = selectors[selector];
      if (!bit)
        return false;
      row |= static_cast<size_t>(*bit) << position;
    }
    return step.table.size() == size_t{1} << step.selectors.size() &&
           write(step.digit, encode(step.table[row], formats[step.digit]));
  }

  bool operator()(const LinearStep &step) {
    Coefficient sum = toPhase(step.constant, formats[step.digit].scale);
    for (auto [weight, digit] : step.terms)
      sum = NetworkReader::add(sum, weight, digits[digit]);
    return write(step.digit, sum);
  }

  bool operator()(const NetworkStep &step) {
    NetworkReader reader(step, inputs, digits, selectors, polynomialSize);
    auto isRunnable = [&](const auto &node) { return canRun(node); };
    return llvm::all_of(step.nodes, isRunnable) &&
           llvm::all_of(step.extractions, [&](const auto &extraction) {
             return extraction.coefficient < polynomialSize &&
                    write(extraction.digit,
                          reader.read(extraction.accumulator,
                                      extraction.coefficient));
           });
  }

  std::optional<APInt> join(llvm::ArrayRef<DigitId> word) const {
    APInt value = APInt::getZeroWidth();
    for (DigitId digit : word) {
      unsigned width = formats[digit].width;
      Coefficient phase = digits[digit];
      if (!phase || formats[digit] != DigitFormat::canonical(width))
        return std::nullopt;
      value =
          APInt(width, fold(toNumerator(*phase, width), width)).concat(value);
    }
    return value;
  }

private:
  /// Also checks the nodes on branches that these inputs do not take.
  bool canRun(const NetworkStep::Node &node) const {
    if (const auto *polynomial = std::get_if<PolynomialNode>(&node))
      return polynomial->coefficients.size() <= polynomialSize;
    if (const auto *embed = std::get_if<EmbedNode>(&node))
      return digits[embed->digit].has_value();
    const SelectorId *selector = findSelector(node);
    return selector == nullptr || selectors[*selector].has_value();
  }

  bool write(DigitId digit, Coefficient phase) {
    if (!phase || digits[digit])
      return false;
    digits[digit] = phase;
    DigitFormat format = formats[digit];
    unsigned numerator = toNumerator(*phase, format.scale);
    return toPhase(numerator, format.scale) == *phase &&
           numerator >> format.width == 0;
  }

  llvm::ArrayRef<DigitFormat> formats;
  llvm::ArrayRef<APInt> inputs;
  unsigned polynomialSize;
  std::vector<Coefficient> digits;
  std::vector<std::optional<bool>> selectors;
};

} // namespace

llvm::Expected<std::vector<APInt>> simulate(const Circuit &circuit,
                                            llvm::ArrayRef<APInt> inputs,
                                            unsigned polynomialSize) {
  CircuitSimulator simulator(circuit, inputs, polynomialSize);
  for (auto [index, step] : llvm::enumerate(circuit.steps))
    if (!std::visit(simulator, step.action))
      return llvm::createStringError("step " + llvm::Twine(index) +
                                     " reads or makes an invalid value");

  std::vector<APInt> outputs;
  for (auto [index, word] : llvm::enumerate(circuit.outputs)) {
    std::optional<APInt> value = simulator.join(word);
    if (!value)
      return llvm::createStringError("output " + llvm::Twine(index) +
                                     " is not made of canonical digits");
    outputs.push_back(std::move(*value));
  }
  return outputs;
}

} // namespace scytale::mapping
