//===- Lowering.cpp - From forms on bits to ciphertexts -------------------===//
//
// Goes through the network in waves. After each, the wires that later waves
// test are packed into digits and bootstrapped.
//
//===----------------------------------------------------------------------===//

#include "scytale/Mapping/Lowering.h"

#include "lib/Mapping/Lowering/DigitBuilder.h"
#include "lib/Mapping/Lowering/Schedule.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace scytale::mapping {
namespace {

/// Neighbouring outputs of a cell share a digit. Those left over wait for
/// partners from other cells until a wave needs them.
class DigitPacker {
public:
  DigitPacker(const Plan &plan, DigitBuilder &digits, ValueGraph &graph,
              unsigned digitWidth)
      : plan(plan), digits(digits), graph(graph), tau(digitWidth) {}

  void add(const LutNetwork::Cell &cell) {
    graph.setSource(cell.source);
    Group group;
    for (WireId id : cell.wires()) {
      const Plan::Wire &wire = plan[id];
      if (wire.isData() && wire.isLive)
        digits.dataDigit(wire.digitStart);
      if (wire.isData() && wire.needsSelector)
        digits.bootstrap(id);
      else if (wire.needsSelector)
        group.push_back(id);
      if (group.size() == tau)
        digits.bootstrap(std::exchange(group, {}));
    }
    if (group.empty())
      return;

    if (std::holds_alternative<TableForm>(cell.function)) {
      digits.bootstrap(group);
    } else if (std::holds_alternative<DiagramForm>(cell.function)) {
      for (WireId wire : group)
        diagramWires.emplace(plan[wire].deadline, Group{wire});
    } else {
      unsigned deadline = Plan::never;
      for (WireId wire : group)
        deadline = std::min(deadline, plan[wire].deadline);
      sumWires.emplace(deadline, group);
    }
  }

  /// A digit has room for the wires of one weighted sum at most.
  void bootstrapDueBy(unsigned wave) {
    auto isDue = [&](const Queue &queue) {
      return !queue.empty() && queue.begin()->first <= wave;
    };
    while (isDue(sumWires) || isDue(diagramWires)) {
      Group group;
      bool hasSum = isDue(sumWires) && take(sumWires, group);
      while (take(diagramWires, group))
        ;
      if (!hasSum)
        take(sumWires, group);
      graph.setSource(plan.sourceOf(group.front()));
      digits.bootstrap(group);
    }
  }

private:
  using Group = llvm::SmallVector<WireId, DigitFunction::maxAtoms>;
  using Queue = std::multimap<unsigned, Group>; ///< By deadline.

  bool take(Queue &queue, Group &group) const {
    if (queue.empty() || group.size() + queue.begin()->second.size() > tau)
      return false;
    group.append(queue.begin()->second);
    queue.erase(queue.begin());
    return true;
  }

  const Plan &plan;
  DigitBuilder &digits;
  ValueGraph &graph;
  unsigned tau;
  Queue diagramWires, sumWires;
};

/// Whether a one-bit digit of the column can be read from one polynomial.
bool fitsInPolynomial(const llvm::APInt &column, unsigned size) {
  if (column.getBitWidth() <= size)
    return true;
  unsigned rest = column.getBitWidth() - size;
  if (rest > size)
    return false;
  llvm::APInt changes = column.trunc(rest) ^ column.extractBits(rest, size);
  return changes.isZero() || changes.isAllOnes();
}

llvm::Error checkTableSizes(const LutNetwork &network,
                            unsigned polynomialSize) {
  for (const LutNetwork::Cell &cell : network.cells) {
    const auto *sum = std::get_if<WeightedSumForm>(&cell.function);
    if (sum != nullptr &&
        !llvm::all_of(sum->columns, [&](const llvm::APInt &column) {
          return fitsInPolynomial(column, polynomialSize);
        }))
      return llvm::createStringError(
          "a weighted sum has %u rows, but a polynomial holds only %u",
          sum->columns.front().getBitWidth(), polynomialSize);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Circuit> lower(const LutNetwork &network,
                              const ParameterSet &parameters,
                              const NoiseContract &contract) {
  if (llvm::Error error = checkTableSizes(network, parameters->polynomialSize))
    return error;
  unsigned tau = parameters->digitWidth;
  noise::NoiseModel model = parameters.noiseModel();
  ValueGraph graph(model);
  Selectors selectors(network, graph);
  Plan plan(network, selectors, tau);
  DigitBuilder digits(network, plan, contract, model,
                      parameters->polynomialSize, selectors, graph);

  DigitPacker packer(plan, digits, graph, tau);
  for (auto [wave, cells] : llvm::enumerate(plan.waves)) {
    packer.bootstrapDueBy(wave);
    for (uint32_t cell : cells)
      packer.add(network.cells[cell]);
  }
  packer.bootstrapDueBy(Plan::never);

  std::vector<std::vector<Digit>> outputs;
  for (auto [word, noiseClass] :
       llvm::zip_equal(network.outputs, contract.outputs)) {
    std::vector<Digit> &output = outputs.emplace_back();
    for (llvm::ArrayRef<Signal> bits : digitsOf(word, tau)) {
      if (!bits.front().isConstant())
        graph.setSource(plan.sourceOf(bits.front().wire()));
      output.push_back(digits.digitOf(bits, noiseClass));
    }
  }
  if (digits.hasFailed())
    return llvm::createStringError(
        "a table, diagram or sum is too noisy for the parameter set '" +
        parameters->name + "'");
  return emitCircuit(graph, network.inputs, outputs, *parameters);
}

} // namespace scytale::mapping
