//===- ScytaleOps.cpp - The scytale dialect -------------------------------===//

#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace scytale::core;

template <typename OpT>
static OpFoldResult foldConstants(typename OpT::FoldAdaptor operands) {
  auto lhs = dyn_cast_or_null<IntegerAttr>(operands.getLhs());
  auto rhs = dyn_cast_or_null<IntegerAttr>(operands.getRhs());
  if (!lhs || !rhs)
    return {};
  return IntegerAttr::get(lhs.getType(),
                          OpT::evaluate(lhs.getValue(), rhs.getValue()));
}

static LogicalResult verifyFixedPoint(Operation *op, uint32_t fraction) {
  constexpr unsigned kWidest = 128;
  unsigned width =
      getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth();
  if (width > kWidest)
    return op->emitOpError()
           << "takes at most " << kWidest << " bits, but this has " << width;
  if (fraction >= width)
    return op->emitOpError()
           << "has " << static_cast<int32_t>(fraction)
           << " bits after the point, but there must be from 0 to " << width - 1
           << ", which leaves one for the sign";
  return success();
}

#include "scytale/Dialect/Scytale/ScytaleDialect.cpp.inc"
#include "scytale/Dialect/Scytale/ScytaleEnums.cpp.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Scytale/ScytaleOps.cpp.inc"

void ScytaleDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "scytale/Dialect/Scytale/ScytaleOps.cpp.inc"
      >();
}

Operation *ScytaleDialect::materializeConstant(OpBuilder &builder,
                                               Attribute value, Type type,
                                               Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

LogicalResult
ScytaleDialect::verifyOperationAttribute(Operation *op,
                                         NamedAttribute attribute) {
  return attributes::verifyOnOp(op, attribute);
}

LogicalResult ScytaleDialect::verifyRegionArgAttribute(
    Operation *op, unsigned /*regionIndex*/, unsigned argIndex,
    NamedAttribute attribute) {
  return attributes::verifyOnArgument(op, argIndex, attribute);
}

LogicalResult ScytaleDialect::verifyRegionResultAttribute(
    Operation *op, unsigned /*regionIndex*/, unsigned /*resultIndex*/,
    NamedAttribute attribute) {
  return attributes::verifyOnResult(op, attribute);
}

APInt DivUIOp::evaluate(const APInt &lhs, const APInt &rhs) {
  return rhs.isZero() ? ~rhs : lhs.udiv(rhs);
}

APInt DivSIOp::evaluate(const APInt &lhs, const APInt &rhs) {
  return rhs.isZero() ? ~rhs : lhs.sdiv(rhs);
}

APInt RemUIOp::evaluate(const APInt &lhs, const APInt &rhs) {
  return rhs.isZero() ? lhs : lhs.urem(rhs);
}

APInt RemSIOp::evaluate(const APInt &lhs, const APInt &rhs) {
  return rhs.isZero() ? lhs : lhs.srem(rhs);
}

// These overloads of APInt's shifts cap the amount at the width.
APInt ShLIOp::evaluate(const APInt &lhs, const APInt &rhs) {
  return lhs.shl(rhs);
}

APInt ShRUIOp::evaluate(const APInt &lhs, const APInt &rhs) {
  return lhs.lshr(rhs);
}

APInt ShRSIOp::evaluate(const APInt &lhs, const APInt &rhs) {
  return lhs.ashr(rhs);
}

static unsigned countOperands(Intrinsic function) {
  using enum Intrinsic;
  if (function == Fma)
    return 3;
  return function <= RemF || function == FloorDivSI || function >= Atan2 ? 2
                                                                         : 1;
}

LogicalResult IntrinsicOp::verify() {
  using enum Intrinsic;
  Intrinsic function = getFunction();
  if (getInputs().size() != countOperands(function))
    return emitOpError() << "needs " << countOperands(function)
                         << " operands, but has " << getInputs().size();
  bool converts = function >= ConvertF && function <= FPToUI;
  if (!converts && llvm::any_of(getOperandTypes(),
                                [&](Type type) { return type != getType(); }))
    return emitOpError("needs operands of its result's type");
  if (isFixedPoint(function))
    return verifyFixedPoint(*this, getFraction());
  if (function == FloorDivSI)
    return success();

  auto isFloat = [](Type type) {
    return type.isInteger(16) || type.isInteger(32) || type.isInteger(64);
  };
  if ((function != SIToFP && function != UIToFP &&
       !isFloat(getOperand(0).getType())) ||
      (function != FPToSI && function != FPToUI && !isFloat(getType())))
    return emitOpError("needs floats of 16, 32 or 64 bits");
  return success();
}
