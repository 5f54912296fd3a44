//===- SmallDomain.cpp - Cells on a few variables -------------------------===//

#include "lib/Mapping/Search/SmallDomain.h"

#include "lib/Mapping/TruthTables.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>

using llvm::APInt;

namespace scytale::mapping {

std::optional<SmallDomain> SmallDomain::of(llvm::ArrayRef<Edges> operands,
                                           NetworkBuilder &builder) {
  DiagramBuilder &diagrams = builder.diagrams;
  Edges roots;
  uint64_t signature = 0;
  for (const Edges &operand : operands) {
    for (Edge edge : operand) {
      roots.push_back(builder.current(edge));
      signature |= diagrams[roots.back()].support;
    }
  }
  if (std::popcount(signature) > static_cast<int>(maxTableInputs))
    return std::nullopt;
  llvm::SmallVector<VariableId> support = diagrams.supportOf(roots);
  if (support.size() > maxTableInputs)
    return std::nullopt;

  for (const Edges &operand : operands)
    for (auto [position, edge] : llvm::enumerate(operand))
      builder.placeTogether(builder.current(edge), position);
  llvm::sort(support, [&](VariableId lhs, VariableId rhs) {
    return diagrams.rank(lhs) < diagrams.rank(rhs);
  });
  Edges literals;
  for (VariableId variable : support)
    literals.push_back(builder.literalOf(variable));
  return SmallDomain(builder, std::move(literals));
}

SmallDomain::SmallDomain(NetworkBuilder &builder, Edges literals)
    : builder(builder), literals(std::move(literals)) {
  llvm::SmallVector<WireId> support;
  for (Edge literal : this->literals)
    support.push_back(builder.diagrams[literal].variable);
  for (WireId wire : support)
    variableColumns[wire] = tabulate(Signal(wire), support);
  columns[0] = tabulate(Signal(), support);
}

APInt SmallDomain::columnOf(Edge root) {
  auto evaluate = [&](auto &self, Edge edge) -> APInt {
    if (!columns.contains(edge.node())) {
      const DiagramBuilder::Node &node = builder.diagrams[edge];
      APInt column = self(self, node.ifFalse);
      column ^= (self(self, node.ifTrue) ^ column) &
                variableColumns.at(node.variable);
      columns.try_emplace(edge.node(), std::move(column));
    }
    const APInt &column = columns.at(edge.node());
    return edge.isInverted() ? ~column : column;
  };
  return evaluate(evaluate, builder.current(root));
}

Edge SmallDomain::diagramOf(const APInt &column) {
  builder.diagrams.beginAttempt(column.getBitWidth());
  Edge root = builder.diagrams.fromTable(column, literals, Composition::Merge);
  assert(!builder.diagrams.hasFailed() && "a tree has fewer nodes than rows");
  return root;
}

Edge SmallDomain::compare(CompareCell::Kind kind, const Edges &lhs,
                          const Edges &rhs) {
  bool isEquality = kind == CompareCell::Kind::Equal;
  APInt holds = columnOf(Edge::constant(isEquality));
  for (auto [left, right] : llvm::zip_equal(lhs, rhs)) {
    APInt differ = columnOf(left) ^ columnOf(right);
    holds &= ~differ;
    if (!isEquality)
      holds |= differ & columnOf(right);
  }
  return diagramOf(holds);
}

Edges SmallDomain::add(const BitHeap &heap) {
  std::vector<APInt> sum;
  sum.reserve(heap.width());
  for (unsigned bit = 0; bit < heap.width(); ++bit)
    sum.push_back(columnOf(Edge::constant(heap.constant[bit])));
  for (auto [column, entries] : llvm::enumerate(heap.columns)) {
    for (auto [lhs, rhs, complemented] : entries) {
      APInt carry = columnOf(lhs) & columnOf(rhs);
      if (complemented)
        carry.flipAllBits();
      for (size_t bit = column; bit < sum.size() && !carry.isZero(); ++bit) {
        sum[bit] ^= carry;
        carry &= ~sum[bit];
      }
    }
  }
  Edges bits;
  for (const APInt &column : sum)
    bits.push_back(diagramOf(column));
  return bits;
}

Edges SmallDomain::select(const Edges &index, llvm::ArrayRef<Edges> choices) {
  std::vector<APInt> result(choices.front().size(), columnOf(Edge()));
  APInt remaining = columnOf(Edge::constant(true));
  for (auto [value, choice] : llvm::enumerate(choices)) {
    APInt taken = remaining;
    if (value + 1 < choices.size())
      for (auto [bit, edge] : llvm::enumerate(index))
        taken &= columnOf(edge ^ ((value >> bit & 1) == 0));
    remaining ^= taken;
    for (auto [column, edge] : llvm::zip_equal(result, choice))
      column |= taken & columnOf(edge);
  }
  Edges bits;
  for (const APInt &column : result)
    bits.push_back(diagramOf(column));
  return bits;
}

} // namespace scytale::mapping
