//===- NetlistOps.cpp - The netlist dialect -------------------------------===//

#include "scytale/Dialect/Netlist/NetlistOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"

using namespace mlir;
using namespace scytale::netlist;

static ParseResult parseBitTypes(OpAsmParser &parser, Type word,
                                 SmallVectorImpl<Type> &bits) {
  bits.assign(word.getIntOrFloatBitWidth(), parser.getBuilder().getI1Type());
  return success();
}

static void printBitTypes(OpAsmPrinter & /*printer*/, Operation * /*op*/,
                          Type /*word*/, TypeRange /*bits*/) {}

static ParseResult
parseChoiceTypes(OpAsmParser & /*parser*/,
                 ArrayRef<OpAsmParser::UnresolvedOperand> choices, Type result,
                 SmallVectorImpl<Type> &types) {
  types.assign(choices.size(), result);
  return success();
}

static void printChoiceTypes(OpAsmPrinter & /*printer*/, Operation * /*op*/,
                             ValueRange /*choices*/, Type /*result*/,
                             TypeRange /*types*/) {}

#include "scytale/Dialect/Netlist/NetlistDialect.cpp.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Netlist/NetlistOps.cpp.inc"

void NetlistDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "scytale/Dialect/Netlist/NetlistOps.cpp.inc"
      >();
}

static LogicalResult verifyBitCount(Operation *op, size_t numBits,
                                    IntegerType word) {
  if (numBits == word.getWidth())
    return success();
  return op->emitOpError() << "has " << numBits << " bits for an integer of "
                           << word.getWidth();
}

void UnpackOp::build(OpBuilder &builder, OperationState &state, Value word) {
  SmallVector<Type> bits(word.getType().getIntOrFloatBitWidth(),
                         builder.getI1Type());
  build(builder, state, bits, word);
}

LogicalResult UnpackOp::verify() {
  return verifyBitCount(*this, getBits().size(), getWord().getType());
}

void PackOp::build(OpBuilder &builder, OperationState &state, ValueRange bits) {
  build(builder, state, builder.getIntegerType(bits.size()), bits);
}

LogicalResult PackOp::verify() {
  return verifyBitCount(*this, getBits().size(), getWord().getType());
}

LogicalResult SumOp::verify() {
  if (getLhs().empty())
    return emitOpError("needs at least one term");
  if (getNumOperands() != 2 * getSubtracted().size())
    return emitOpError() << "has " << getNumOperands() << " operands for "
                         << getSubtracted().size()
                         << " signs; each term has two";
  return success();
}

LogicalResult SelectOp::verify() {
  size_t numChoices = getChoices().size();
  if (numChoices < 2)
    return emitOpError() << "needs at least 2 choices, not " << numChoices;
  unsigned indexWidth = getIndex().getType().getWidth();
  if (indexWidth != llvm::Log2_64_Ceil(numChoices))
    return emitOpError() << "needs an index of "
                         << llvm::Log2_64_Ceil(numChoices) << " bits for "
                         << numChoices << " choices, not " << indexWidth;
  for (Type type : getChoices().getTypes())
    if (type != getType())
      return emitOpError() << "has a choice of type " << type
                           << " for a result of type " << getType();
  return success();
}
