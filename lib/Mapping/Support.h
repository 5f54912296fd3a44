//===- Support.h - Small algorithms that the mapper shares ------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SUPPORT_H
#define SCYTALE_LIB_MAPPING_SUPPORT_H

#include "scytale/Mapping/LutNetwork.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <variant>

namespace scytale::mapping {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

/// Calls the case that takes the variant's alternative.
template <typename Variant, typename... Cases>
decltype(auto) match(Variant &&variant, Cases... cases) {
  return std::visit(Overloaded<Cases...>{cases...}, variant);
}

template <typename Container>
void sortUnique(Container &container) {
  llvm::sort(container);
  container.erase(llvm::unique(container), container.end());
}

/// Builds a select as a tree of `choose(indexBit, ifFalse, ifTrue)`, with the
/// leaves `choice(number)`. An index past the end takes the last.
template <typename Choice, typename Choose>
auto buildSelectTree(size_t numChoices, size_t indexBits, Choice choice,
                     Choose choose, size_t first = 0) {
  if (indexBits == 0 || first + 1 >= numChoices)
    return choice(std::min(first, numChoices - 1));
  size_t top = indexBits - 1;
  auto ifFalse = buildSelectTree(numChoices, top, choice, choose, first);
  auto ifTrue = buildSelectTree(numChoices, top, choice, choose,
                                first + (size_t{1} << top));
  return choose(top, ifFalse, ifTrue);
}

/// One of two things by a diagram, given `choose(node, ifFalse, ifTrue)`.
template <typename Nodes, typename T, typename Choose>
T followDiagram(const Nodes &nodes, Edge root, T ifFalse, T ifTrue,
                Choose choose) {
  llvm::DenseMap<uint32_t, T> copies{{0, ifFalse}, {1, ifTrue}};
  auto copy = [&](auto &self, Edge edge) -> T {
    if (copies.contains(edge.code()))
      return copies.at(edge.code());
    T low = self(self, nodes[edge].ifFalse ^ edge.isInverted());
    T high = self(self, nodes[edge].ifTrue ^ edge.isInverted());
    T result = choose(nodes[edge], low, high);
    return copies[edge.code()] = result;
  };
  return copy(copy, root);
}

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SUPPORT_H
