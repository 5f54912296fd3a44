//===- Entry.h - Runs the entry on unknown arguments ------------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ENTRY_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ENTRY_H

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace scytale::frontend {

/// Turns the entry's arguments into parameters, and its results and the
/// arguments that it writes into yields.
class EntryEvaluator {
public:
  EntryEvaluator(mlir::ModuleOp module, mlir::func::FuncOp entry,
                 const Settings &settings);

  /// Reports nothing if it fails, since another way may yet succeed.
  mlir::LogicalResult evaluate();
  void reportRefusal();
  /// What the program needs, once it is evaluated.
  const Liveness &getLiveness() const { return *liveness; }
  const Graph &getGraph() const { return evaluator.graph; }
  /// Replaces all that the module holds.
  mlir::LogicalResult emit();

private:
  FailureOr<Datum> addArgument(mlir::BlockArgument argument);
  mlir::LogicalResult addResult(const Datum &datum, mlir::Type type,
                                bool isMarkedSecret,
                                mlir::DictionaryAttr declared);
  mlir::LogicalResult run();
  mlir::LogicalResult checkSize();
  mlir::LogicalResult refuseCertainFailure();
  void warnOfMissingSecrets();
  mlir::LogicalResult describeStatus();
  bool has(mlir::BlockArgument argument, llvm::StringRef attribute) {
    return entry.getArgAttr(argument.getArgNumber(), attribute) != nullptr;
  }
  bool isSecretArgument(mlir::BlockArgument argument);

  Evaluator evaluator;
  mlir::func::FuncOp entry;
  Scope *scope;
  std::optional<Liveness> liveness;
  SmallVector<mlir::DictionaryAttr> argumentAttrs, resultAttrs;
  SmallVector<bool> secretResults;
  /// The group of each parameter that is optional.
  SmallVector<mlir::Attribute> groups;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_ENTRY_H
