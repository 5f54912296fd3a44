//===- ExpandIntrinsics.cpp - Intrinsics as integer ops -------------------===//

#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Intrinsics/Intrinsics.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"

namespace scytale {
#define GEN_PASS_DEF_EXPANDINTRINSICS
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;
using namespace scytale::intrinsics;

/// The mapper makes a table of a narrower division by itself.
constexpr unsigned kNarrowestDivision = 13;

static bool isDivisionByConstant(Operation *op, const Secrets &secrets) {
  APInt divisor;
  return isa<core::DivUIOp, core::DivSIOp, core::RemUIOp, core::RemSIOp>(op) &&
         secrets.contains(op->getOperand(0)) &&
         matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
         !divisor.isZero() && divisor.getBitWidth() >= kNarrowestDivision;
}

static Word expandDivision(Operation *op, const Word &dividend,
                           const APInt &divisor) {
  if (isa<core::DivUIOp>(op))
    return divideByConstant(dividend, divisor, DivisionKind::Unsigned);
  if (isa<core::RemUIOp>(op))
    return reduceByConstant(dividend, divisor, DivisionKind::Unsigned);
  if (isa<core::RemSIOp>(op))
    return reduceByConstant(dividend, divisor.abs(), DivisionKind::TowardZero);
  Word quotient =
      divideByConstant(dividend, divisor.abs(), DivisionKind::TowardZero);
  return divisor.isNegative() ? Word(1, 0) - quotient : quotient;
}

static void expandOp(Operation *op, Secrets &secrets) {
  Operation *before = op->getPrevNode();
  Operation *after = op->getNextNode();
  WordBuilder builder(OpBuilder(op), op->getLoc(), secrets);
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return builder.read(operand); });
  auto intrinsic = dyn_cast<core::IntrinsicOp>(op);
  builder.replace(
      op, intrinsic ? expand(getFunction(intrinsic), operands)
                    : expandDivision(op, operands[0], operands[1].getValue()));
  // A circuit builds some parts that it turns out not to read.
  for (Operation *made = after->getPrevNode(); made != before;)
    if (Operation *last = std::exchange(made, made->getPrevNode());
        last->use_empty())
      last->erase();
}

namespace {

struct ExpandIntrinsicsPass
    : scytale::impl::ExpandIntrinsicsBase<ExpandIntrinsicsPass> {
  void runOnOperation() override {
    Secrets secrets = findSecrets(getOperation());
    getOperation().walk([&](Operation *op) {
      auto intrinsic = dyn_cast<core::IntrinsicOp>(op);
      if (intrinsic && needsTable(getFunction(intrinsic))) {
        op->emitOpError("has no circuit; run --tabulate-intrinsics first");
        signalPassFailure();
      } else if (intrinsic || isDivisionByConstant(op, secrets)) {
        expandOp(op, secrets);
      }
    });
  }
};

} // namespace
