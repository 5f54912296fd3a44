//===- IntrinsicTerms.h - Intrinsics in the term graph ----------*- C++ -*-===//
//
// Whether an intrinsic becomes a table or a circuit depends on the bits behind
// it, which show only once calls are inlined and loops are fused.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_INTRINSICTERMS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_INTRINSICTERMS_H

#include "lib/Transforms/Frontend/Symbolic/Graph.h"
#include "scytale/Intrinsics/Intrinsics.h"

namespace scytale::frontend {

/// Folds constants.
Term *applyIntrinsic(Graph &graph, intrinsics::Function function,
                     ArrayRef<Term *> operands);
intrinsics::Function getFunction(const Term &term);
mlir::Value emitIntrinsic(mlir::OpBuilder &builder, const Term &term,
                          mlir::ValueRange operands);

/// Whether an intrinsic is seen to depend on few enough bits for a table.
bool mayBeTabulated(const Term &root);
uint64_t estimateIntrinsic(const Term &term);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_INTRINSICTERMS_H
