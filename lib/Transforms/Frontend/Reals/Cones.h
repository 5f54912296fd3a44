//===- Cones.h - Finds and tabulates cones with few input bits --*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_REALS_CONES_H
#define SCYTALE_TRANSFORMS_FRONTEND_REALS_CONES_H

#include "lib/Transforms/Frontend/Symbolic/BitField.h"

#include "mlir/IR/Operation.h"

#include <optional>
#include <vector>

namespace scytale::frontend {

/// All that is computed on the way from some values to one other.
struct Cone {
  struct Leaf {
    mlir::Value value;
    BitField field;
  };

  unsigned countBits() const;
  /// Equal for two cones that compute the same function of their leaves.
  std::vector<uintptr_t> getKey() const;
  /// The root's value for each index. The first leaf has the lowest bits.
  llvm::SmallVector<llvm::APInt, 0> tabulate() const;

  llvm::SmallVector<Leaf> leaves;
  /// Operands first and the root last, with the constants among them.
  llvm::SmallVector<mlir::Value> steps;
};

/// Works on the straight-line code that the partial evaluator leaves.
class ConeFinder {
public:
  explicit ConeFinder(mlir::Operation *root);

  /// Whether `op` is one of those that a cone may hold.
  static bool canEvaluate(mlir::Operation *op);

  /// A cone of `root` that holds an intrinsic, and has the fewest bits in its
  /// leaves; if those fit a table.
  std::optional<Cone> find(mlir::Value root) const;

private:
  struct Facts {
    unsigned position;
    llvm::ConstantRange range;
    /// Whether the op's operands lead back to narrow values and constants.
    bool isOpen = false;
    /// Whether an intrinsic lies on that way.
    bool isReal = false;
  };

  void add(mlir::Value value);
  llvm::ConstantRange inferRange(mlir::Value value) const;
  unsigned countBits(mlir::Value value) const;

  llvm::DenseMap<mlir::Value, Facts> facts;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_REALS_CONES_H
