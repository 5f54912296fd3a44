//===- Evaluator.h - Interprets source ops on unknown values ----*- C++ -*-===//
//
// An online partial evaluator: what is constant is computed, and the rest
// becomes terms of a graph. Each op has a rule. This class holds the state
// that the rules share.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_EVALUATOR_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_EVALUATOR_H

#include "lib/Transforms/Frontend/Evaluation/Checks.h"
#include "lib/Transforms/Frontend/Evaluation/FormPlan.h"
#include "lib/Transforms/Frontend/Evaluation/FusionPlan.h"
#include "lib/Transforms/Frontend/Evaluation/Memory.h"
#include "lib/Transforms/Frontend/Symbolic/Fills.h"

#include "mlir/IR/BuiltinOps.h"

#include <functional>
#include <memory>
#include <variant>

namespace scytale::frontend {

using mlir::FailureOr;

/// What is known of an SSA value: a scalar, a tensor or a memref.
using Datum = std::variant<Term *, Array, Reference>;
using Data = SmallVector<Datum, 2>;

/// The width of an integer or an index, or of the elements of an array.
unsigned getWidth(mlir::Type type);
/// The shape of an array as its type has it, or none for a scalar.
ArrayRef<int64_t> getShape(mlir::Type type);
int64_t getNumElements(ArrayRef<int64_t> shape);
/// The value of a tensor of `type`, which has this shape.
Array makeTensor(Array elements, mlir::Type type, ArrayRef<int64_t> shape);

/// Why evaluation failed. It is reported only if no other way succeeds.
struct Refusal {
  mlir::Location loc;
  std::string message;
};

struct RollingHints;

/// What one evaluation of a program goes by.
struct Settings {
  Budgets budgets;
  /// With none, nothing is checked.
  std::optional<unsigned> statusWidth;
  FusionPlan plan;
  FormPlan forms;
};

class Evaluator {
public:
  Evaluator(mlir::ModuleOp module, const Settings &settings);

  /// Gives an op its meaning. The rule takes the op, and returns its one
  /// result, all its results, or nothing; and may fail.
  template <typename Rule>
  void addRule(Rule rule) {
    using OpT = typename llvm::function_traits<Rule>::template arg_t<0>;
    rules[mlir::TypeID::get<OpT>()] =
        [rule](mlir::Operation *op) -> FailureOr<Data> {
      using Result = decltype(rule(OpT()));
      if constexpr (std::is_void_v<Result>) {
        rule(mlir::cast<OpT>(op));
        return Data();
      } else if constexpr (std::is_convertible_v<Result, Datum>) {
        return Data{rule(mlir::cast<OpT>(op))};
      } else {
        return rule(mlir::cast<OpT>(op));
      }
    };
  }
  /// One rule for several ops, which takes a plain `Operation *`.
  template <typename... OpTs, typename Rule>
  void addRules(Rule rule) {
    (addRule([rule](OpTs op) { return rule(op.getOperation()); }), ...);
  }

  /// Runs a region of one block, and returns its terminator's operands.
  FailureOr<Data> run(mlir::Region &region, ArrayRef<Datum> arguments);

  Data get(mlir::ValueRange values) const;
  Term *getScalar(mlir::Value value) const;
  SmallVector<Term *> getScalars(mlir::ValueRange values) const;
  Array getArray(mlir::Value value) const;
  /// The shape that a tensor has now, whatever its type says.
  ArrayRef<int64_t> getTensorShape(mlir::Value value) const;
  const Reference &getReference(mlir::Value value) const;

  /// A memref for a new row-major buffer.
  Reference allocate(ArrayRef<int64_t> shape, Buffer buffer,
                     bool isOpaque = false);
  /// Tensors that control flow brings together must have one shape.
  mlir::LogicalResult checkSameShapes(mlir::Operation *op, ArrayRef<Datum> lhs,
                                      ArrayRef<Datum> rhs);
  /// `ifTrue` or `ifFalse`, with no branch.
  Datum select(Term *condition, const Datum &ifTrue, const Datum &ifFalse);

  mlir::LogicalResult refuse(mlir::Operation *op, const llvm::Twine &message);
  /// Past the limits, long operations on arrays stop short and give nonsense,
  /// so this must pass before any result is trusted.
  mlir::LogicalResult checkLimits(mlir::Operation *op);

  mlir::ModuleOp module;
  Budgets budgets;
  FusionPlan plan;
  Graph graph;
  Arithmetic math{graph};
  Arrays arrays{graph, math};
  Fills fills{graph, math, arrays};
  /// None, if no sum is to be wide.
  std::optional<WideSums> sums;
  /// The source ops whose sums stay in circuits.
  llvm::DenseSet<mlir::Operation *> narrowSums;
  Memory memory;
  Checks checks;
  /// The buffers of the globals that are not constant.
  SmallVector<BufferId> mutableGlobals;
  /// The op whose rule is running.
  mlir::Operation *current = nullptr;
  /// The product of the counts of the loops around it.
  uint64_t numOuterRounds = 1;
  std::optional<Refusal> refusal;
  std::shared_ptr<RollingHints> rollingHints;

private:
  /// `datum`, or its wide sum if `value` is where a sum ends.
  Datum finishSum(mlir::Value value, Datum datum);

  llvm::DenseMap<mlir::TypeID,
                 std::function<FailureOr<Data>(mlir::Operation *)>>
      rules;
  /// No function runs inside itself, so one table serves them all.
  llvm::DenseMap<mlir::Value, Datum> environment;
  /// The ops whose results only assertions read.
  llvm::DenseSet<mlir::Operation *> conditionOps;
  unsigned nesting = 0;
};

void addScalarRules(Evaluator &evaluator);
void addHeirRules(Evaluator &evaluator);
void addTensorRules(Evaluator &evaluator);
/// Also allocates the module's globals.
mlir::LogicalResult addMemRefRules(Evaluator &evaluator);
void addViewRules(Evaluator &evaluator);
void addBranchRules(Evaluator &evaluator);
void addLoopRules(Evaluator &evaluator);
void addCallRules(Evaluator &evaluator);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_EVALUATOR_H
