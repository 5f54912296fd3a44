//===- NetworkSimulation.cpp - What cells and forms mean on bits ----------===//

#include "scytale/Mapping/Simulation.h"

#include "lib/Mapping/Support.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

using llvm::APInt;

namespace scytale::mapping {
namespace {

class WireValues {
public:
  explicit WireValues(WireId numWires) : values(numWires) {}

  void write(WireId firstWire, const APInt &value) {
    for (unsigned bit = 0; bit < value.getBitWidth(); ++bit)
      values[firstWire + bit] = value[bit];
  }

  bool read(Signal signal) const {
    return values[signal.wire()] != signal.isInverted();
  }

  /// The word, cut or extended with zeros to `width`.
  APInt read(const Word &word, unsigned width) const {
    APInt value(width, 0);
    for (unsigned bit = 0; bit < std::min<size_t>(width, word.size()); ++bit)
      value.setBitVal(bit, read(word[bit]));
    return value;
  }

  APInt read(const Word &word) const { return read(word, word.size()); }

  bool read(const Diagram &diagram, Edge edge) const {
    while (!edge.isConstant()) {
      const Diagram::Decision &decision = diagram[edge];
      bool taken = read(diagram.inputs[decision.input]);
      edge = (taken ? decision.ifTrue : decision.ifFalse) ^ edge.isInverted();
    }
    return edge.isInverted();
  }

private:
  std::vector<bool> values;
};

APInt fromBool(bool value) { return APInt(1, value ? 1 : 0); }

APInt readRow(llvm::ArrayRef<APInt> columns, uint64_t row) {
  APInt value(columns.size(), 0);
  for (auto [bit, column] : llvm::enumerate(columns))
    value.setBitVal(bit, column[row]);
  return value;
}

/// Computes the outputs of one cell.
struct Evaluator {
  const WireValues &wires;
  llvm::ArrayRef<APInt> inputs;
  unsigned width;

  APInt operator()(const AndCell &cell) const {
    return fromBool(wires.read(cell.lhs) && wires.read(cell.rhs));
  }

  APInt operator()(const XorCell &cell) const {
    return fromBool(wires.read(cell.lhs) != wires.read(cell.rhs));
  }

  APInt operator()(const CompareCell &cell) const {
    APInt lhs = wires.read(cell.lhs);
    APInt rhs = wires.read(cell.rhs);
    return fromBool(cell.kind == CompareCell::Kind::Equal ? lhs == rhs
                                                          : lhs.ult(rhs));
  }

  APInt operator()(const SumCell &cell) const {
    APInt sum(width, 0);
    for (const SumCell::Term &term : cell.terms) {
      APInt product = wires.read(term.lhs, width) * wires.read(term.rhs, width);
      sum += term.subtracted ? -product : product;
    }
    return sum;
  }

  APInt operator()(const SelectCell &cell) const {
    return select(cell.index, cell.choices);
  }

  APInt operator()(const SelectForm &form) const {
    return select(form.index, form.choices);
  }

  APInt operator()(const TableForm &form) const {
    return readRow(form.columns, wires.read(form.inputs, 64).getZExtValue());
  }

  APInt operator()(const DiagramForm &form) const {
    APInt value(width, 0);
    for (auto [bit, root] : llvm::enumerate(form.roots))
      value.setBitVal(bit, wires.read(form.diagram, root));
    return value;
  }

  APInt operator()(const WeightedSumForm &form) const {
    int64_t row = form.offset;
    for (const WeightedSumForm::Term &term : form.terms)
      if (wires.read(form.diagram, term.lhs) &&
          wires.read(form.diagram, term.rhs))
        row += term.weight;
    for (auto [amount, edge] : form.publicTerms)
      if (wires.read(form.diagram, edge))
        row += inputs[amount].getSExtValue();
    return readRow(
        form.columns,
        std::min<uint64_t>(row, form.columns.front().getBitWidth() - 1));
  }

  APInt operator()(const ParityForm &form) const {
    return fromBool(wires.read(form.inputs).popcount() % 2 != 0);
  }

  APInt select(const Word &index, const std::vector<Word> &choices) const {
    return wires.read(
        choices[wires.read(index, 64).getLimitedValue(choices.size() - 1)]);
  }
};

template <typename Function>
std::vector<APInt> simulateCells(const Network<Function> &network,
                                 llvm::ArrayRef<APInt> inputs) {
  WireValues wires(network.numWires);
  for (auto [input, value] : llvm::zip_equal(network.inputs, inputs))
    wires.write(input.firstWire, value.zextOrTrunc(input.width));
  for (const auto &cell : network.cells)
    wires.write(cell.firstWire, std::visit(Evaluator{wires, inputs, cell.width},
                                           cell.function));

  std::vector<APInt> outputs;
  outputs.reserve(network.outputs.size());
  for (const Word &output : network.outputs)
    outputs.push_back(wires.read(output));
  return outputs;
}

} // namespace

std::vector<APInt> simulate(const Netlist &netlist,
                            llvm::ArrayRef<APInt> inputs) {
  return simulateCells(netlist, inputs);
}

std::vector<APInt> simulate(const Amounts &amounts,
                            llvm::ArrayRef<APInt> inputs) {
  std::vector<int64_t> values;
  values.reserve(amounts.steps.size());
  for (const Amounts::Step &step : amounts.steps)
    values.push_back(match(
        step,
        [&](const Amounts::Field &field) {
          if (!field.isOfInput)
            return field.readFrom(values[field.operand]);
          APInt bits =
              inputs[field.operand].extractBits(field.width, field.low);
          return bits.zext(field.width + (field.isSigned ? 0 : 1))
              .getSExtValue();
        },
        [&](const Amounts::Sum &sum) {
          int64_t total = sum.constant;
          for (auto [operand, factor] : sum.terms)
            total += factor * values[operand];
          return total;
        },
        [&](Amounts::NegativePart part) {
          return std::min(values[part.operand], {});
        }));

  std::vector<APInt> results;
  results.reserve(amounts.results.size());
  for (Amounts::Operand result : amounts.results)
    results.push_back(APInt(64, values[result]).trunc(Amounts::resultWidth));
  return results;
}

std::vector<APInt> simulate(const LutNetwork &network,
                            llvm::ArrayRef<APInt> inputs) {
  return simulateCells(network, inputs);
}

} // namespace scytale::mapping
