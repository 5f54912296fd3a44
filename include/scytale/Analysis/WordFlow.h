//===- WordFlow.h - Data flow of encrypted words ----------------*- C++ -*-===//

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

/// Calls `visit` for each digit or accumulator that a `cggi.linear`, a node or
/// a `cggi.extract` reads, with the value that holds it afterwards.
void forEachDataMove(
    mlir::Operation *op,
    llvm::function_ref<void(mlir::Value from, mlir::Value to)> visit);

/// The graph of the moves of words over a whole module, in circuit form or in
/// `cggi`. A move leaves a ciphertext as it is, so the noise at any point is
/// that of some word that can reach it. A tensor counts as one value.
class WordFlow {
public:
  /// How far to follow a word into `cggi` circuits. Each includes those before.
  enum class Reach : uint8_t {
    Words,
    Digits, ///< Through `cggi.split` and `cggi.join`.
    Data,   ///< Through sums, networks and packed tables, but not as selectors.
  };

  explicit WordFlow(mlir::ModuleOp module, Reach reach = Reach::Words);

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
  void addDigitMoves(mlir::Operation *op);
  void addDataMoves(mlir::Operation *op);

  Edges successors, predecessors;
};

} // namespace scytale

#endif // SCYTALE_ANALYSIS_WORDFLOW_H
