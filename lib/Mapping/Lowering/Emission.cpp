//===- Emission.cpp - Writes scheduled values as a circuit's steps --------===//
//
// Tasks go out in the schedule's order. Splits, bootstraps and lookups go out
// just before their first reader.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Lowering/Schedule.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <optional>

namespace scytale::mapping {
namespace {

class Emitter {
public:
  Emitter(const ValueGraph &graph, const Schedule &schedule,
          llvm::ArrayRef<LutNetwork::Input> inputs,
          const noise::Parameters &parameters)
      : graph(graph), schedule(schedule), inputs(inputs),
        tau(parameters.digitWidth), polynomialSize(parameters.polynomialSize),
        splits(inputs.size()), selectorIds(graph.selectors.size()) {
    for (const Digit &root : schedule.roots)
      if (root.value == Value{root.value.node})
        canonicalWidths.try_emplace(root.value.node, root.width);
  }

  Circuit run(llvm::ArrayRef<std::vector<Digit>> outputs) {
    // A root's task, or its lookup, is out before anything on a higher level
    // asks for it. That keeps the calls below from nesting deeply.
    uint32_t nextTask = 0;
    for (const Digit &root : schedule.roots) {
      uint32_t task = schedule.taskOf[root.value.node];
      for (; task != Schedule::noTask && nextTask <= task; ++nextTask)
        emitTask(schedule.tasks[nextTask]);
      if (graph.nodes[root.value.node].level > 0)
        digitOf(root.value.node);
    }
    for (const std::vector<Digit> &word : outputs) {
      std::vector<DigitId> &digits = circuit.outputs.emplace_back();
      for (const Digit &digit : word)
        digits.push_back(canonicalDigit(digit));
    }
    return std::move(circuit);
  }

private:
  DigitId addDigit(DigitFormat format) {
    circuit.digits.push_back(format);
    return circuit.digits.size() - 1;
  }

  /// Holds any phase that a node can have.
  DigitFormat fullFormat() const { return {tau, tau, /*folded=*/false}; }

  DigitFormat formatOf(uint32_t node) const {
    unsigned width = canonicalWidths.lookup(node);
    return width != 0 ? DigitFormat::canonical(width) : fullFormat();
  }

  DigitId defineDigit(uint32_t node) {
    return nodeDigits[node] = addDigit(formatOf(node));
  }

  DigitId digitOf(uint32_t node) {
    if (nodeDigits.contains(node))
      return nodeDigits.at(node);
    const auto &kind = graph.nodes[node].kind;
    if (const auto *digit = std::get_if<ValueGraph::InputDigit>(&kind))
      return split(digit->input)[digit->position];
    if (const auto *lookup = std::get_if<ValueGraph::Lookup>(&kind))
      emitLookup(node, *lookup);
    else
      emitWalk(std::get<ValueGraph::Reading>(kind).walk);
    return nodeDigits.at(node);
  }

  DigitId canonicalDigit(const Digit &digit) {
    auto key = std::pair(digit.value.key(), digit.width);
    if (linearDigits.contains(key))
      return linearDigits.at(key);
    auto format = DigitFormat::canonical(digit.width);
    auto [node, negated, offset] = digit.value;
    LinearStep step{{}, toNumerator(offset, digit.width), 0};
    if (!digit.value.isConstant()) {
      DigitId operand = digitOf(node);
      if (digit.value == Value{node} && circuit.digits[operand] == format)
        return operand;
      step.terms.push_back({negated ? -1 : 1, operand});
    }
    SourceId source = graph.nodes[node].source;
    if (toPhase(step.constant, digit.width) != offset) {
      // The constant is finer than this digit's scale can express.
      step.constant = toNumerator(offset, tau);
      DigitId fine = emitLinear(std::move(step), fullFormat(), source);
      step = {{{1, fine}}, 0, 0};
    }
    DigitId result = emitLinear(std::move(step), format, source);
    return linearDigits[key] = result;
  }

  DigitId emitLinear(LinearStep step, DigitFormat format, SourceId source) {
    DigitId result = step.digit = addDigit(format);
    circuit.steps.push_back({std::move(step), source});
    return result;
  }

  llvm::ArrayRef<DigitId> split(unsigned input) {
    std::vector<DigitId> &digits = splits[input];
    if (!digits.empty())
      return digits;
    unsigned width = inputs[input].width;
    for (unsigned bit = 0; bit < width; bit += tau)
      digits.push_back(
          addDigit(DigitFormat::canonical(std::min(tau, width - bit))));
    circuit.steps.push_back({SplitStep{input, digits}, inputs[input].source});
    return digits;
  }

  SelectorId selectorOf(SelectorId id) {
    if (std::optional<SelectorId> emitted = selectorIds[id])
      return *emitted;
    auto [isPublic, origin, bit] = graph.selectors[id];
    if (isPublic) {
      SelectorId selector = circuit.numSelectors++;
      circuit.steps.push_back(
          {PublicSelectorStep{origin, bit, selector}, inputs[origin].source});
      selectorIds[id] = selector;
    } else {
      emitBootstrap(graph.bootstraps[origin]);
    }
    return selectorOf(id);
  }

  void emitBootstrap(const ValueGraph::Bootstrap &bootstrap) {
    BootstrapStep step{canonicalDigit(bootstrap.digit), {}, {}};
    for (unsigned bit = 0; bit < bootstrap.digit.width; ++bit) {
      if (!schedule.isSelectorRead[bootstrap.firstSelector + bit])
        continue;
      step.bits.push_back(bit);
      step.selectors.push_back(circuit.numSelectors++);
      selectorIds[bootstrap.firstSelector + bit] = step.selectors.back();
    }
    circuit.steps.push_back({std::move(step), bootstrap.source});
  }

  void emitLookup(uint32_t node, const ValueGraph::Lookup &lookup) {
    VerticalPackingStep step;
    for (SelectorId selector : lookup.selectors)
      step.selectors.push_back(selectorOf(selector));
    DigitFormat format = formatOf(node);
    for (Phase phase : lookup.rows) {
      unsigned code = toNumerator(phase, format.scale);
      step.table.push_back(format.folded ? fold(code, format.width) : code);
    }
    step.digit = defineDigit(node);
    circuit.steps.push_back({std::move(step), graph.nodes[node].source});
  }

  const std::vector<Phase> &rowsOf(uint32_t reading) const {
    return std::get<ValueGraph::Reading>(graph.nodes[reading].kind).rows;
  }

  /// Runs the walk once for each polynomial that its tables fill.
  void emitWalk(uint32_t id) {
    std::vector<NetworkStep::Node> nodes = graph.walks[id].nodes;
    for (NetworkStep::Node &node : nodes)
      if (SelectorId *selector = findSelector(node))
        *selector = selectorOf(*selector);

    llvm::ArrayRef<uint32_t> readings = schedule.readings[id];
    if (rowsOf(readings.front()).size() > polynomialSize) {
      for (uint32_t reading : readings)
        emitLongReading(reading, graph.walks[id].firstRow, {nodes, {}});
      return;
    }
    size_t tablesThatFit = polynomialSize / rowsOf(readings.front()).size();
    while (!readings.empty()) {
      llvm::ArrayRef<uint32_t> together = readings.take_front(tablesThatFit);
      readings = readings.drop_front(together.size());
      NetworkStep step{nodes, {}};
      PolynomialNode tables{{}, tau};
      for (uint32_t reading : together) {
        step.extractions.push_back(
            {static_cast<AccumulatorId>(nodes.size() - 1),
             static_cast<unsigned>(tables.coefficients.size() +
                                   graph.walks[id].firstRow),
             defineDigit(reading)});
        for (Phase phase : rowsOf(reading))
          tables.coefficients.push_back(toNumerator(phase, tau));
      }
      step.nodes.front() = std::move(tables);
      circuit.steps.push_back(
          {std::move(step), graph.nodes[together.front()].source});
    }
  }

  /// Row N + r is a constant less row r. The polynomial has each row less half
  /// of that constant, so that it goes on negated. The half is added back last.
  void emitLongReading(uint32_t reading, unsigned firstRow, NetworkStep step) {
    llvm::ArrayRef<Phase> rows = rowsOf(reading);
    Phase half = (rows[0] + rows[polynomialSize]) / 2;
    PolynomialNode table{{}, tau + 1};
    for (Phase phase : rows.take_front(polynomialSize))
      table.coefficients.push_back(toNumerator(phase - half, tau + 1));
    step.nodes.front() = std::move(table);

    AccumulatorId last = step.nodes.size() - 1;
    step.nodes.emplace_back(RotateNode{last, {static_cast<int32_t>(firstRow)}});
    step.nodes.emplace_back(
        PolynomialNode{{toNumerator(half, tau + 1)}, tau + 1});
    step.nodes.emplace_back(CombineNode{{{1, last + 1}, {1, last + 2}}});
    step.extractions.push_back({last + 3, 0, defineDigit(reading)});
    circuit.steps.push_back({std::move(step), graph.nodes[reading].source});
  }

  void emitTask(llvm::ArrayRef<uint32_t> task) {
    const ValueGraph::Node &last = graph.nodes[task.back()];
    const auto *sum = std::get_if<ValueGraph::Sum>(&last.kind);
    if (sum == nullptr) {
      emitNetwork(task);
      return;
    }
    LinearStep step{{}, 0, 0};
    for (uint32_t term : sum->terms)
      step.terms.push_back({1, digitOf(term)});
    step.digit = defineDigit(task.back());
    circuit.steps.push_back({std::move(step), last.source});
  }

  struct NetworkInProgress {
    NetworkStep step;
    llvm::DenseMap<uint64_t, AccumulatorId> accumulators; ///< By `Value`.
  };

  AccumulatorId accumulatorOf(Value value, NetworkInProgress &network) {
    if (network.accumulators.contains(value.key()))
      return network.accumulators.at(value.key());
    NetworkStep::Node node;
    if (value.isConstant()) {
      node = PolynomialNode{{toNumerator(value.offset, tau)}, tau};
    } else if (value == Value{value.node}) {
      node = EmbedNode{digitOf(value.node)};
    } else {
      CombineNode combination;
      combination.terms.push_back(
          {value.negated ? -1 : 1, accumulatorOf({value.node}, network)});
      if (value.offset != 0)
        combination.terms.push_back(
            {1, accumulatorOf(Value::constant(value.offset), network)});
      node = std::move(combination);
    }
    network.step.nodes.push_back(std::move(node));
    return network.accumulators[value.key()] = network.step.nodes.size() - 1;
  }

  void emitNetwork(llvm::ArrayRef<uint32_t> task) {
    NetworkInProgress network;
    for (uint32_t node : task) {
      const auto &choice = std::get<ValueGraph::Choice>(graph.nodes[node].kind);
      CmuxNode cmux{selectorOf(choice.selector),
                    accumulatorOf(choice.ifFalse, network),
                    accumulatorOf(choice.ifTrue, network)};
      AccumulatorId result = network.step.nodes.size();
      network.step.nodes.emplace_back(cmux);
      network.accumulators[Value{node}.key()] = result;
      if (schedule.leavesTask[node])
        network.step.extractions.push_back({result, 0, defineDigit(node)});
    }
    circuit.steps.push_back(
        {std::move(network.step), graph.nodes[task.back()].source});
  }

  const ValueGraph &graph;
  const Schedule &schedule;
  llvm::ArrayRef<LutNetwork::Input> inputs;
  unsigned tau;
  unsigned polynomialSize;

  Circuit circuit;
  std::vector<std::vector<DigitId>> splits;
  std::vector<std::optional<SelectorId>> selectorIds;
  llvm::DenseMap<uint32_t, unsigned> canonicalWidths;
  llvm::DenseMap<uint32_t, DigitId> nodeDigits;
  llvm::DenseMap<std::pair<uint64_t, unsigned>, DigitId> linearDigits;
};

} // namespace

Circuit emitCircuit(const ValueGraph &graph,
                    llvm::ArrayRef<LutNetwork::Input> inputs,
                    llvm::ArrayRef<std::vector<Digit>> outputs,
                    const noise::Parameters &parameters) {
  std::vector<Digit> digits;
  for (const std::vector<Digit> &word : outputs)
    llvm::append_range(digits, word);
  Schedule schedule(graph, digits);
  return Emitter(graph, schedule, inputs, parameters).run(outputs);
}

} // namespace scytale::mapping
