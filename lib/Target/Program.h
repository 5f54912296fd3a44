//===- Program.h - A checked module, as both emitters read it ---*- C++ -*-===//

#ifndef SCYTALE_LIB_TARGET_PROGRAM_H
#define SCYTALE_LIB_TARGET_PROGRAM_H

#include "scytale/Analysis/NoiseAnalysis.h"
#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Scytale/Encoding.h"
#include "scytale/Parameters/ParameterSet.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace scytale::target {

using attributes::Check;

/// What the noise check recorded on a bootstrap or a result.
std::optional<Prediction> getPrediction(mlir::DictionaryAttr notes);
/// The same for a join, if the executor tracks its noise.
std::optional<JoinNoise> getJoinNoise(mlir::Operation *op);

/// An argument or a result of the entry, as its source declared it.
struct Port {
  std::string name;
  mlir::IntegerType element;
  llvm::SmallVector<int64_t> shape;
  bool isSecret;
  std::optional<Prediction> prediction;
  /// As in `scytale.path`, with nothing for an array.
  std::vector<std::optional<llvm::StringRef>> path;
  /// As in `scytale.records`.
  std::vector<llvm::StringRef> records;
  std::optional<Encoding> encoding;
};

/// The entry's last result, if any check is secret.
struct Status {
  Port port;
  std::vector<Check> checks;
  /// The most CMUXes that the runtime may chain when it merges statuses.
  unsigned longestPath;
};

/// The log2 variance of a result, before and after fresh noise is added.
struct ResultNoise {
  double computed, flooded;
};

/// A module that holds only ops and types that the runtime has, and whose noise
/// has been checked.
struct Program {
  static mlir::FailureOr<Program> read(mlir::ModuleOp module);

  ParameterSet parameters;
  std::vector<mlir::func::FuncOp> functions;
  mlir::func::FuncOp entry;
  std::vector<Port> arguments, results;
  std::optional<Status> status;
  /// Of a result that the runtime sanitizes.
  ResultNoise refreshed;
};

/// A network's inputs and nodes by position, as the runtime numbers them.
class NetworkLayout {
public:
  explicit NetworkLayout(cggi::NetworkOp network);

  /// Counts among the selectors, digits, amounts or nodes, by the value's type.
  unsigned positionOf(mlir::Value value) const { return positions.at(value); }

  llvm::SmallVector<mlir::Value> selectors, digits, amounts;

private:
  llvm::DenseMap<mlir::Value, unsigned> positions;
};

/// The runtime's name for a network's node.
std::string getNodeName(mlir::Operation &node);

/// The bits of an integer, an index or a word, or of an array's element.
unsigned getScalarWidth(mlir::Type type);

/// A constant's elements, each in whole little-endian bytes. An array of equal
/// elements gives just one.
std::string getConstantBytes(mlir::TypedAttr constant);

inline llvm::StringRef asBytes(llvm::ArrayRef<int8_t> table) {
  return {reinterpret_cast<const char *>(table.data()), table.size()};
}

/// The runtime's name for a cast. It has no `index`, only a 64-bit integer.
llvm::StringRef getCastName(mlir::Operation *cast);

/// The bias, and then each part's addends, weights and their two bases.
llvm::SmallVector<mlir::Value> getOperandsByPart(bulk::WideSumOp sum);

/// Whether the runtime knows this clear binary op by its `arith` name.
bool isClearBinaryOp(mlir::Operation *op);

} // namespace scytale::target

#endif // SCYTALE_LIB_TARGET_PROGRAM_H
