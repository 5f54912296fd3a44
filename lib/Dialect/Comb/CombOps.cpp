//===- CombOps.cpp - The comb dialect -------------------------------------===//

#include "scytale/Dialect/Comb/CombOps.h"

using namespace mlir;
using namespace scytale::comb;

#include "scytale/Dialect/Comb/CombDialect.cpp.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Comb/CombOps.cpp.inc"

void CombDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "scytale/Dialect/Comb/CombOps.cpp.inc"
      >();
}

LogicalResult TruthTableOp::verify() {
  unsigned rows = getLookupTable().getValue().getBitWidth();
  if (!llvm::isPowerOf2_32(rows) || llvm::Log2_32(rows) != getInputs().size())
    return emitOpError() << "needs a table of 2^" << getInputs().size()
                         << " bits, but it has " << rows;
  return success();
}
