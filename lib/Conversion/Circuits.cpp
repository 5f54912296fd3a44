//===- Circuits.cpp - What passes on circuits share -----------------------===//

#include "scytale/Conversion/Circuits.h"

using namespace mlir;
using namespace scytale;

static LogicalResult verifyIsScalarAndClosed(secret::GenericOp circuit) {
  auto isScalar = [](Type type) {
    return type.isSignlessInteger() && type.getIntOrFloatBitWidth() > 0;
  };
  Block &body = circuit->getRegion(0).front();
  if (!llvm::all_of(body.getArgumentTypes(), isScalar))
    return circuit.emitOpError("takes more than scalar integers; run "
                               "--mlir-to-circuits first");
  for (Operation &op : body) {
    auto isInside = [&](Value value) {
      return value.getParentBlock() == &body;
    };
    if (!llvm::all_of(op.getOperands(), isInside) ||
        !llvm::all_of(op.getResultTypes(), isScalar) || op.getNumRegions() != 0)
      return op.emitOpError("is in a circuit, which computes only on its own "
                            "scalar integers; run --mlir-to-circuits first");
  }
  return success();
}

FailureOr<SmallVector<secret::GenericOp>>
scytale::findCircuits(ModuleOp module) {
  SmallVector<secret::GenericOp> circuits;
  WalkResult result =
      module.walk<WalkOrder::PreOrder>([&](secret::GenericOp circuit) {
        circuits.push_back(circuit);
        return succeeded(verifyIsScalarAndClosed(circuit))
                   ? WalkResult::skip()
                   : WalkResult::interrupt();
      });
  if (result.wasInterrupted())
    return failure();
  return circuits;
}

void scytale::eraseUnusedOps(Block &body) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (&op != body.getTerminator() && op.use_empty())
      op.erase();
}
