//===- WordFlow.h - Where encrypted words can go ----------------*- C++ -*-===//

#ifndef SCYTALE_ANALYSIS_WORDFLOW_H
#define SCYTALE_ANALYSIS_WORDFLOW_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace scytale {

/// Whether `type` is neither a clear integer nor a tensor of them.
bool isEncrypted(mlir::Type type);

/// Whether `op` only passes values on: a call, a loop, a branch, their
/// terminators, a public select or a tensor op.
bool onlyMovesValues(mlir::Operation *op);

/// The graph of those moves over a whole module, in circuit form or in `cggi`.
/// A move leaves a ciphertext as it is, so the noise at any point is that of
/// some word that can reach it. A tensor counts as one value.
class WordFlow {
public:
  explicit WordFlow(mlir::ModuleOp module);

  /// The values that one of `sources` can reach.
  llvm::DenseSet<mlir::Value>
  reachedFrom(llvm::SmallVector<mlir::Value> sources) const;
  /// The values from which one of `targets` can be reached.
  llvm::DenseSet<mlir::Value>
  reaching(llvm::SmallVector<mlir::Value> targets) const;

private:
  using Edges = llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 1>>;

  void connect(mlir::ValueRange from, mlir::ValueRange to);
  void addMoves(mlir::Operation *op, mlir::SymbolTable &functions);

  Edges successors, predecessors;
};

} // namespace scytale

#endif // SCYTALE_ANALYSIS_WORDFLOW_H
