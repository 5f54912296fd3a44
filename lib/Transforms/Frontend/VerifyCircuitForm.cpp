//===- VerifyCircuitForm.cpp - Checks that a module is in circuit form ----===//

#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"

namespace scytale {
#define GEN_PASS_DEF_VERIFYCIRCUITFORM
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;

static bool isCoreOp(Operation *op) {
  using namespace arith;
  return core::isTotalOp(op) ||
         isa<AddIOp, SubIOp, MulIOp, AndIOp, OrIOp, XOrIOp, CmpIOp, SelectOp,
             ExtUIOp, ExtSIOp, TruncIOp>(op);
}

static bool isPublicScalar(Type type) { return type.isSignlessInteger(); }

static bool isScalar(Type type) {
  return isPublicScalar(secret::getClearType(type));
}

static bool isValue(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return isScalar(type) ||
         (tensor && tensor.getRank() == 1 && tensor.hasStaticShape() &&
          isScalar(tensor.getElementType()));
}

static LogicalResult verifyTypes(Operation *op, TypeRange types,
                                 bool (*isAllowed)(Type), StringRef allowed) {
  for (Type type : types)
    if (!isAllowed(type))
      return op->emitOpError() << "has a value of type " << type
                               << ", where circuit form needs " << allowed;
  return success();
}

static LogicalResult verifyValues(Operation *op, TypeRange types) {
  return verifyTypes(op, types, isValue,
                     "a signless integer or a 1-D tensor, secret or not");
}

static LogicalResult verifyPublicScalars(Operation *op, TypeRange types) {
  return verifyTypes(op, types, isPublicScalar, "a signless integer");
}

static LogicalResult verifyCircuit(secret::GenericOp circuit) {
  if (failed(verifyTypes(circuit, circuit.getOperandTypes(), isScalar,
                         "a signless integer, secret or not")))
    return failure();
  for (Operation &op : *circuit.getBody()) {
    if (!isCoreOp(&op) &&
        !isa<arith::ConstantOp, netlist::SelectOp, netlist::PackOp,
             netlist::UnpackOp, secret::YieldOp>(op))
      return op.emitOpError("is not allowed in a circuit");
    for (Value operand : op.getOperands())
      if (operand.getParentBlock() != circuit.getBody())
        return op.emitOpError("reads a value from outside its circuit");
    if (failed(verifyPublicScalars(&op, op.getResultTypes())))
      return failure();
  }
  return success();
}

static LogicalResult verifyPosition(Operation *op) {
  if (isa<arith::IndexCastOp>(op) && !op->getOperand(0).getType().isInteger(64))
    return op->emitOpError("must make its index from an i64");
  for (Operation *user : op->getUsers())
    if (!isa<tensor::ExtractOp, tensor::InsertOp>(user))
      return user->emitOpError("uses an index as other than a position");
  return success();
}

static LogicalResult verifyOutside(Operation *op) {
  if (auto function = dyn_cast<func::FuncOp>(op))
    return verifyValues(op, function.getArgumentTypes());
  if (isa<arith::ConstantOp, arith::IndexCastOp>(op) &&
      op->getResult(0).getType().isIndex())
    return verifyPosition(op);
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return verifyPublicScalars(op, select.getCondition().getType());
  if (isCoreOp(op))
    return verifyPublicScalars(op, op->getResultTypes());
  if (isa<bulk::PackOp, bulk::LookupOp, bulk::StoreOp, bulk::AddendsOp,
          bulk::WideSumOp, bulk::WideWordOp>(op))
    return success();
  if (!isa<arith::ConstantOp, cf::AssertOp, func::CallOp, func::ReturnOp,
           scf::ForOp, scf::WhileOp, scf::IfOp, scf::YieldOp, scf::ConditionOp,
           tensor::FromElementsOp, tensor::SplatOp, tensor::ExtractOp,
           tensor::InsertOp>(op))
    return op->emitOpError("is not allowed in circuit form");
  return verifyValues(op, op->getResultTypes());
}

static LogicalResult verifyEntry(ModuleOp module) {
  auto entries = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(),
      [](func::FuncOp each) { return each->hasAttr(attributes::kEntry); });
  if (entries.size() != 1)
    return emitError(module.getLoc())
           << "circuit form needs one entry, but there are " << entries.size();
  func::FuncOp entry = entries.front();
  for (unsigned i : llvm::seq(entry.getNumArguments()))
    if (!entry.getArgAttrOfType<StringAttr>(i, attributes::kName) ||
        !entry.getArgAttrOfType<TypeAttr>(i, attributes::kType))
      return entry.emitOpError() << "needs a name and a type on argument " << i;
  for (unsigned i : llvm::seq(entry.getNumResults()))
    if (!entry.getResultAttrOfType<TypeAttr>(i, attributes::kType) &&
        !entry.getResultAttr(i, attributes::kStatus))
      return entry.emitOpError() << "needs a type on result " << i;
  return success();
}

namespace {

struct VerifyCircuitFormPass
    : scytale::impl::VerifyCircuitFormBase<VerifyCircuitFormPass> {
  void runOnOperation() override {
    WalkResult result = getOperation().getBody()->walk<WalkOrder::PreOrder>(
        [](Operation *op) -> WalkResult {
          auto circuit = dyn_cast<secret::GenericOp>(op);
          if (!circuit)
            return verifyOutside(op);
          return failed(verifyCircuit(circuit)) ? WalkResult::interrupt()
                                                : WalkResult::skip();
        });
    if (result.wasInterrupted() || failed(verifyEntry(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};

} // namespace
