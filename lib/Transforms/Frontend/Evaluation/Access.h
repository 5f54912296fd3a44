//===- Access.h - Reads and writes through a layout -------------*- C++ -*-===//
//
// `memref.view` makes a view of wider elements on a buffer of bytes. Each of
// its elements is then read from several bytes, lowest first.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ACCESS_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ACCESS_H

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

namespace scytale::frontend {

/// How many of the elements of `array` one value of `width` bits takes.
int64_t getSpan(const Array &array, unsigned width);

Array makeZeros(Evaluator &evaluator, ArrayRef<int64_t> shape, unsigned width);

Term *readAt(Evaluator &evaluator, const Array &array, Address address,
             unsigned width);
Array writeAt(Evaluator &evaluator, Array array, Address address,
              Term *element);

/// The elements that `layout` picks out of `source`, in row-major order.
Array gather(Evaluator &evaluator, const Array &source, const Layout &layout,
             unsigned width);
/// The reverse: `target` with `elements` written where `layout` says.
Array scatter(Evaluator &evaluator, const Array &target, const Layout &layout,
              const Array &elements);
/// The elements of a memref whose views all have `shape`, in row-major order.
Array load(Evaluator &evaluator, const Reference &reference,
           ArrayRef<int64_t> shape, unsigned width);

/// Moves the origin of `view` to `position` in its buffer. One out of range is
/// treated as an index into the positions at which the view fits. Fails if
/// there is none.
mlir::LogicalResult moveTo(Evaluator &evaluator, View &view, Term *position);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ACCESS_H
