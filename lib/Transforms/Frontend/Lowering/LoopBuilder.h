//===- LoopBuilder.h - Writes ops as loops over their elements --*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_LOWERING_LOOPBUILDER_H
#define SCYTALE_TRANSFORMS_FRONTEND_LOWERING_LOOPBUILDER_H

#include "mlir/IR/PatternMatch.h"

namespace scytale::frontend {

using Values = llvm::SmallVector<mlir::Value>;

/// Builds the replacement of one op, just before it.
class LoopBuilder : public mlir::IRRewriter {
public:
  using Body = llvm::function_ref<Values(mlir::ValueRange indices,
                                         mlir::ValueRange carried)>;

  explicit LoopBuilder(mlir::Operation *op)
      : mlir::IRRewriter(op), op(op), loc(op->getLoc()) {}

  mlir::Value index(int64_t value);
  /// Nested loops, which take on the attributes that steer unrolling.
  Values loop(mlir::ValueRange lower, mlir::ValueRange upper,
              mlir::ValueRange steps, mlir::ValueRange initial, Body body);
  Values loop(mlir::ValueRange sizes, mlir::ValueRange initial, Body body);
  /// A tensor with each element computed from its indices. `sizes` has every
  /// dimension's size, and may be left out if the type does.
  mlir::Value
  generate(mlir::Type type,
           llvm::function_ref<mlir::Value(mlir::ValueRange)> element,
           mlir::ValueRange sizes = {});
  mlir::Value makeEmpty(mlir::Type type, mlir::ValueRange sizes);
  mlir::Value splat(mlir::Type type, mlir::Value element,
                    mlir::ValueRange sizes);
  /// The size of each dimension of a tensor or a memref.
  Values getSizes(mlir::Value array);
  mlir::Value add(mlir::Value lhs, mlir::Value rhs);

  /// An element of a tensor or a memref; a scalar is its own.
  mlir::Value read(mlir::Value source, mlir::ValueRange indices);
  /// Moves the ops of `block` here, and returns its terminator's operands.
  Values inlineBody(mlir::Block &block, mlir::ValueRange arguments);

  mlir::Operation *op;
  mlir::Location loc;
};

// Each replaces `op` if it is of its kind, and says whether it was.

/// `linalg`'s structured ops, `pack` and `unpack`.
bool lowerLinalgOp(mlir::Operation *op);
/// Elementwise ops on tensors, and the `tensor` ops that build a whole tensor.
bool lowerTensorOp(mlir::Operation *op);
/// `memref.dma_start`, and `affine`'s loads and stores of vectors.
bool lowerTransferOp(mlir::Operation *op);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_LOWERING_LOOPBUILDER_H
