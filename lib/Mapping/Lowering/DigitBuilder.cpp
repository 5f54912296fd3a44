//===- DigitBuilder.cpp - Digits from any wires ---------------------------===//
//
// A digit is a function from a few wires to a phase. It is built by Shannon
// expansion: each CMUX settles a wire, or takes a step down its diagram, until
// what remains is a constant, one lookup or a digit that exists. The bits of a
// digit therefore need not come from one form, and each form emits the scale
// that its reader wants.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Lowering/DigitBuilder.h"

#include "lib/Mapping/TruthTables.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::APInt;

namespace scytale::mapping {
namespace {

/// Nodes are shared mostly between neighbouring digits, and a small table is
/// much faster.
constexpr size_t maxRememberedNodes = 1 << 16;

/// The function's phase on each row of its atoms' columns.
std::vector<Phase> phasesByRow(const DigitFunction &function,
                               llvm::ArrayRef<APInt> columns) {
  std::vector<Phase> rows(columns.front().getBitWidth());
  for (auto [row, phase] : llvm::enumerate(rows)) {
    unsigned atoms = 0;
    for (auto [position, column] : llvm::enumerate(columns))
      atoms |= column[row] ? 1U << position : 0;
    phase = function[atoms];
  }
  return rows;
}

/// Whether the rows past a polynomial's end are some constant less the first.
bool isNegacyclic(llvm::ArrayRef<Phase> rows, size_t polynomialSize) {
  for (size_t row = polynomialSize + 1; row < rows.size(); ++row)
    if (static_cast<Phase>(rows[row] + rows[row - polynomialSize]) !=
        static_cast<Phase>(rows[polynomialSize] + rows[0]))
      return false;
  return true;
}

Literal literalOf(uint32_t cell, Edge edge) {
  return {{cell, edge.node()}, edge.isInverted()};
}

} // namespace

Value DigitBuilder::build(const DigitFunction &function) {
  Phase offset = function[0];
  if (function.atoms().empty())
    return Value::constant(offset);
  DigitFunction key = function + static_cast<Phase>(-offset);
  bool negated = -key < key;
  if (negated)
    key = -key;
  bool isOfWires = function.atoms().front().isWire();
  Memo &built = isOfWires ? builtFromWires : builtFromNodes;
  if (auto entry = built.find(key); entry != built.end())
    return (negated ? -entry->second : entry->second) + offset;

  Value value = isOfWires ? buildFromWires(function) : branchOnNodes(function);
  Value atZero = value + static_cast<Phase>(-offset);
  built.try_emplace(key, negated ? -atZero : atZero);
  return value;
}

Value DigitBuilder::buildFromWires(const DigitFunction &function) {
  if (std::optional<Value> value = reuseDigit(function))
    return *value;
  for (Atom atom : function.atoms())
    if (plan[atom.id].isData())
      bootstrap(atom.id);
  if (std::optional<Value> value = lookUp(function))
    return *value;

  auto branchOn = [&](Atom atom) {
    Value ifFalse = build(function.cofactor(atom, false));
    Value ifTrue = build(function.cofactor(atom, true));
    return choose(Signal(atom.id), ifFalse, ifTrue);
  };
  std::optional<WireId> smallestDiagram;
  for (Atom atom : function.atoms()) {
    if (selectors.canBranchOn(atom.id))
      return branchOn(atom);
    if (plan.formOf<DiagramForm>(atom.id) != nullptr &&
        (!smallestDiagram ||
         coneOf(atom.id).size < coneOf(*smallestDiagram).size))
      smallestDiagram = atom.id;
  }
  if (smallestDiagram)
    return enterDiagram(function, *smallestDiagram);

  // Wires of one cell are neighbours.
  Atom first = function.atoms().front();
  if (plan[first.id].owner == plan[function.atoms().back().id].owner)
    return readSum(function);
  return branchOn(first);
}

std::optional<Value> DigitBuilder::reuseDigit(const DigitFunction &function) {
  const Plan::Wire &wire = plan[function.atoms().front().id];
  if (!wire.isData())
    return std::nullopt;
  auto affine = function.fromDigit(wire.digitStart, wire.digitWidth);
  if (!affine)
    return std::nullopt;
  Value digit = dataDigit(wire.digitStart);
  return (affine->negated ? -digit : digit) + affine->offset;
}

const Cone &DigitBuilder::coneOf(WireId wire) {
  const auto *form = plan.formOf<DiagramForm>(wire);
  return cones.try_emplace(wire, form->diagram, form->roots[plan[wire].bit])
      .first->second;
}

/// One vertical packing, if the wires have few inputs between them. It takes
/// one CMUX an input however large their diagrams are.
std::optional<Value> DigitBuilder::lookUp(const DigitFunction &function) {
  llvm::SmallVector<WireId> inputs;
  bool isOneTable = true;
  bool hasDiagrams = false;
  size_t nodes = 0;
  for (Atom atom : function.atoms()) {
    const auto *table = plan.formOf<TableForm>(atom.id);
    isOneTable &= table != nullptr &&
                  table == plan.formOf<TableForm>(function.atoms().front().id);
    if (selectors.canBranchOn(atom.id)) {
      inputs.push_back(atom.id);
      isOneTable = false;
    } else if (table != nullptr) {
      inputs.append(supportOf(*table, plan[atom.id].bit));
    } else if (plan.formOf<DiagramForm>(atom.id) == nullptr) {
      return std::nullopt;
    } else if (const Cone &cone = coneOf(atom.id); cone.support) {
      inputs.append(*cone.support);
      hasDiagrams = true;
      nodes += cone.size;
    } else {
      return std::nullopt;
    }
  }
  sortUnique(inputs);
  if (!isOneTable && inputs.size() > maxTableInputs)
    return std::nullopt;
  if (hasDiagrams && nodes <= inputs.size())
    return std::nullopt;

  llvm::SmallVector<APInt, DigitFunction::maxAtoms> columns;
  for (Atom atom : function.atoms()) {
    unsigned bit = plan[atom.id].bit;
    if (selectors.canBranchOn(atom.id))
      columns.push_back(tabulate(Signal(atom.id), inputs));
    else if (const auto *table = plan.formOf<TableForm>(atom.id))
      columns.push_back(tabulate(*table, bit, inputs));
    else if (const auto *form = plan.formOf<DiagramForm>(atom.id))
      columns.push_back(tabulate(form->diagram, form->roots[bit], inputs));
  }
  return lookUp(inputs, phasesByRow(function, columns));
}

Value DigitBuilder::lookUp(llvm::ArrayRef<WireId> inputs,
                           llvm::ArrayRef<Phase> rows) {
  ValueGraph::Lookup lookup{{}, rows.vec()};
  for (auto [position, wire] : llvm::enumerate(inputs)) {
    bootstrap(wire);
    if (std::optional<SelectorId> selector = selectors[wire]) {
      lookup.selectors.push_back(*selector);
      continue;
    }
    // Public logic has no selector, and chooses between two smaller tables.
    llvm::SmallVector<WireId> others(inputs);
    others.erase(others.begin() + position);
    std::array<std::vector<Phase>, 2> halves;
    for (auto [row, phase] : llvm::enumerate(rows))
      halves[row >> position & 1].push_back(phase);
    Value ifFalse = lookUp(others, halves[0]);
    Value ifTrue = halves[0] == halves[1] ? ifFalse : lookUp(others, halves[1]);
    return choose(Signal(wire), ifFalse, ifTrue);
  }
  return graph.addLookup(std::move(lookup));
}

Value DigitBuilder::readSum(const DigitFunction &function) {
  WireId first = function.atoms().front().id;
  const WeightedSumForm &sum = *plan.formOf<WeightedSumForm>(first);
  uint32_t cell = plan[first].owner;
  llvm::SmallVector<APInt, DigitFunction::maxAtoms> columns;
  for (Atom atom : function.atoms())
    columns.push_back(sum.columns[plan[atom.id].bit]);
  std::vector<Phase> rows = phasesByRow(function, columns);
  if (!isNegacyclic(rows, polynomialSize)) {
    // Each column is, in a digit of its own.
    for (Atom atom : function.atoms())
      bootstrap(atom.id);
    return buildFromWires(function);
  }

  if (!walks.contains(cell)) {
    uint32_t walk = graph.addWalk(
        walkTerms(sum, selectors, [&](WireId wire) { bootstrap(wire); }));
    walks[cell] = walk;
  }
  return graph.addReading({walks.at(cell), std::move(rows)});
}

/// Roots of one diagram are followed together if they soon meet, as the bits of
/// a sum do at their carry. Otherwise the smallest is copied, with the digits
/// of the others as its leaves.
Value DigitBuilder::enterDiagram(const DigitFunction &function,
                                 WireId smallest) {
  const DiagramForm &form = *plan.formOf<DiagramForm>(smallest);
  uint32_t cell = plan[smallest].owner;
  auto isSibling = [&](Atom atom) { return plan[atom.id].owner == cell; };
  auto rootOf = [&](Atom atom) { return form.roots[plan[atom.id].bit]; };

  llvm::SmallVector<uint32_t> roots;
  for (Atom atom : llvm::make_filter_range(function.atoms(), isSibling))
    roots.push_back(rootOf(atom).node());
  // Following the diagrams in step adds less noise than one after the other, so
  // it may take twice the nodes, and a few more where they are tiny.
  constexpr size_t spareNodes = 8;
  size_t limit = 2 * (roots.size() - 1) * (coneOf(smallest).size + spareNodes);
  const JointWalk &walk =
      jointWalks.try_emplace(cell, form.diagram).first->second;
  std::optional<JointWalk::Order> together = walk.bestOrder(roots, limit);

  if (!order && builtFromNodes.size() > maxRememberedNodes)
    builtFromNodes.clear();
  llvm::SaveAndRestore<std::optional<JointWalk::Order>> restoreOrder(
      order, together.value_or(JointWalk::Order::LastInputFirst));
  return build(function.substitute([&](Atom atom) {
    bool enters = together ? isSibling(atom) : atom.id == smallest;
    return enters ? literalOf(cell, rootOf(atom)) : Literal{atom};
  }));
}

Value DigitBuilder::branchOnNodes(const DigitFunction &function) {
  uint32_t cell = function.atoms().front().cell;
  const Diagram &diagram =
      std::get<DiagramForm>(network.cells[cell].function).diagram;
  llvm::SmallVector<uint32_t, DigitFunction::maxAtoms> nodes;
  for (Atom atom : function.atoms())
    if (!atom.isWire())
      nodes.push_back(atom.id);
  uint32_t input = jointWalks.at(cell).nextInput(nodes, *order);

  auto branch = [&](bool value) {
    return build(function.substitute([&](Atom atom) {
      if (atom.isWire() || diagram[Edge(atom.id)].input != input)
        return Literal{atom};
      const Diagram::Decision &decision = diagram[Edge(atom.id)];
      return literalOf(cell, value ? decision.ifTrue : decision.ifFalse);
    }));
  };
  Value ifFalse = branch(false);
  Value ifTrue = branch(true);
  return choose(diagram.inputs[input], ifFalse, ifTrue);
}

Value DigitBuilder::choose(Signal condition, Value ifFalse, Value ifTrue) {
  if (const Plan::Wire &wire = plan[condition.wire()];
      wire.isCopied && !wire.needsSelector &&
      !selectors.canBranchOn(condition.wire())) {
    const DiagramForm &form = *plan.formOf<DiagramForm>(condition.wire());
    return followDiagram(
        form.diagram, form.roots[wire.bit] ^ condition.isInverted(), ifFalse,
        ifTrue, [&](const auto &node, Value low, Value high) {
          return choose(form.diagram.inputs[node.input], low, high);
        });
  }
  if (!condition.isConstant())
    bootstrap(condition.wire());
  return selectors.choose(condition, ifFalse, ifTrue,
                          [&](SelectorId selector, Value low, Value high) {
                            return graph.addChoice(selector, low, high);
                          });
}

} // namespace scytale::mapping
