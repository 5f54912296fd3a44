//===- Checks.h - Checks and the status, for both emitters ------*- C++ -*-===//

#ifndef SCYTALE_LIB_TARGET_CHECKS_H
#define SCYTALE_LIB_TARGET_CHECKS_H

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

#include <vector>

namespace scytale::target {

/// What a user is told of a check that fails.
struct Check {
  /// The `scytale` dialect has verified what these read.
  static Check read(mlir::cf::AssertOp assertion);
  static std::vector<Check> readStatus(mlir::ArrayAttr entries);

  llvm::StringRef kind;
  llvm::StringRef message;
  /// Null if it is unknown.
  mlir::FileLineColLoc location;
  /// Shown for the message wherever the location is. Empty if there is none.
  llvm::StringRef detail;
};

} // namespace scytale::target

#endif // SCYTALE_LIB_TARGET_CHECKS_H
