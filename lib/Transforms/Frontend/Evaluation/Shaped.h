//===- Shaped.h - What the tensor and memref rules share --------*- C++ -*-===//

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
FailureOr<SmallVector<int64_t>> getFixed(Evaluator &evaluator,
                                         mlir::Operation *op,
                                         ArrayRef<mlir::OpFoldResult> values);

/// The layout of the slice that `op` takes of a value of `shape` and `layout`,
/// without the `dropped` dimensions. An offset out of range is treated as an
/// index into the offsets at which the slice fits.
FailureOr<Layout> slice(Evaluator &evaluator,
                        mlir::OffsetSizeAndStrideOpInterface op,
                        ArrayRef<int64_t> shape, const Layout &layout,
                        const llvm::SmallBitVector &dropped);

/// The elements that `layout` picks out of `source`, in row-major order.
Array gather(Evaluator &evaluator, const Array &source, const Layout &layout,
             ArrayRef<int64_t> shape);
/// The reverse: `target` with `elements` written where `layout` says.
Array scatter(Evaluator &evaluator, const Array &target, const Layout &layout,
              ArrayRef<int64_t> shape, const Array &elements);
/// The elements of a memref of `type`, in row-major order.
Array load(Evaluator &evaluator, const Reference &reference, mlir::Type type);

/// The size of the dimension that the second operand of `op` names.
Term *getDimension(Evaluator &evaluator, mlir::Operation *op);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_SHAPED_H
