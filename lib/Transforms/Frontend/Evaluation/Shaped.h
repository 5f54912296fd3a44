//===- Shaped.h - Shapes, slices and constant arrays ------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SHAPED_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SHAPED_H

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

namespace scytale::frontend {

/// The elements of a dense, sparse or resource attribute on `op`.
FailureOr<Array> readElements(Evaluator &evaluator, mlir::Operation *op,
                              mlir::Attribute attribute);

Term *getIndex(Evaluator &evaluator, mlir::OpFoldResult index);

/// Sizes or strides, which must be known when compiling.
FailureOr<Shape> getFixed(Evaluator &evaluator, mlir::Operation *op,
                          ArrayRef<mlir::OpFoldResult> values);
/// Likewise, for the sizes of a shape within the limits. A view may have as
/// many elements as are `viewed`.
FailureOr<Shape> getSizes(Evaluator &evaluator, mlir::Operation *op,
                          ArrayRef<mlir::OpFoldResult> values,
                          int64_t viewed = 0);
/// The shape of the result of `op`, given the sizes that its type leaves open.
FailureOr<Shape> getResultShape(Evaluator &evaluator, mlir::Operation *op,
                                mlir::ValueRange dynamicSizes);
/// The shape that a cast or a reshape makes of `from`.
FailureOr<Shape> getNewShape(Evaluator &evaluator, mlir::Operation *op,
                             ArrayRef<int64_t> from);
/// The one shape that all the views of a memref of `type` have.
FailureOr<Shape> getCommonShape(Evaluator &evaluator, mlir::Operation *op,
                                const Reference &reference, mlir::Type type);
/// Poison has no elements in the dimensions that its type leaves open.
Shape getPoisonShape(mlir::Type type);
/// The size of the dimension that the second operand of `op` names.
Term *getDimension(Evaluator &evaluator, mlir::Operation *op,
                   ArrayRef<int64_t> shape);

/// The layout of the slice that `op` takes of `layout`, without the `dropped`
/// dimensions. An offset out of range is treated as an index into the offsets
/// at which the slice fits.
FailureOr<Layout> slice(Evaluator &evaluator,
                        mlir::OffsetSizeAndStrideOpInterface op,
                        const Layout &layout,
                        const llvm::SmallBitVector &dropped);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SHAPED_H
