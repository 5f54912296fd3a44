//===- Cones.h - What lies below a form's outputs ---------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_LOWERING_CONES_H
#define SCYTALE_LIB_MAPPING_LOWERING_CONES_H

#include "scytale/Mapping/LutNetwork.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <vector>

namespace scytale::mapping {

/// The nodes below one root of a diagram.
struct Cone {
  Cone(const Diagram &diagram, Edge root);

  /// Counting stops at a few thousand.
  size_t size = 0;
  /// The wires that it tests, if they are few enough for a table.
  std::optional<llvm::SmallVector<WireId>> support;
};

/// Follows several roots of a diagram at once. Where their top nodes test
/// different inputs, one must go first.
class JointWalk {
public:
  enum class Order : uint8_t {
    LastInputFirst, ///< Right for an ordered diagram.
    TallestFirst,   ///< Right for layers that differ in their order.
  };

  explicit JointWalk(const Diagram &diagram);

  /// The input to branch on next.
  uint32_t nextInput(llvm::ArrayRef<uint32_t> nodes, Order order) const;
  /// The order that needs the fewest CMUXes before a single node is left, if
  /// that is fewer than `limit`.
  std::optional<Order> bestOrder(llvm::ArrayRef<uint32_t> nodes,
                                 size_t limit) const;

private:
  size_t countStates(llvm::ArrayRef<uint32_t> nodes, Order order,
                     size_t limit) const;

  const Diagram &diagram;
  std::vector<uint32_t> heights;
};

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_LOWERING_CONES_H
