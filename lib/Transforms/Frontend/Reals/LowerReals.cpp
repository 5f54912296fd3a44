//===- LowerReals.cpp - Replaces floats by their bits ---------------------===//

#include "scytale/Dialect/Scytale/Attributes.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Intrinsics/Intrinsics.h"
#include "scytale/Transforms/Frontend/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace scytale {
#define GEN_PASS_DEF_LOWERREALS
#include "scytale/Transforms/Frontend/Passes.h.inc"
} // namespace scytale

using namespace mlir;
using namespace scytale;
using core::Intrinsic;

static std::optional<Intrinsic> findIntrinsic(Operation *op) {
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return Intrinsic::ConvertF;
  if (isa<math::PowFOp>(op))
    return Intrinsic::Pow;
  if (isa<arith::FloorDivSIOp>(op) ||
      !isa_and_nonnull<arith::ArithDialect, math::MathDialect,
                       core::ScytaleDialect>(op->getDialect()))
    return std::nullopt;
  return core::symbolizeIntrinsic(op->getName().stripDialect());
}

namespace {

/// Lowers one op, whose floats have become integers already.
class FloatLowering {
public:
  explicit FloatLowering(Operation *op) : op(op), builder(op->getLoc(), op) {}

  /// Gives null for an op that has nothing to do with real numbers.
  Value lower();

private:
  static unsigned widthOf(Value x) {
    return x.getType().getIntOrFloatBitWidth();
  }
  static const llvm::fltSemantics &semanticsOf(Value x) {
    return intrinsics::getFloatSemantics(widthOf(x));
  }

  Value constant(const APInt &value) {
    return arith::ConstantOp::create(
        builder, builder.getIntegerAttr(
                     builder.getIntegerType(value.getBitWidth()), value));
  }
  Value constant(const APFloat &value) {
    return constant(value.bitcastToAPInt());
  }
  Value truth(bool value) { return constant(APInt(1, value)); }
  Value both(Value x, Value y) { return arith::AndIOp::create(builder, x, y); }
  Value either(Value x, Value y) { return arith::OrIOp::create(builder, x, y); }
  Value invert(Value x) {
    return arith::XOrIOp::create(builder, x, truth(true));
  }
  Value select(Value condition, Value x, Value y) {
    return arith::SelectOp::create(builder, condition, x, y);
  }
  Value less(Value x, Value y) {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, x, y);
  }
  Value equal(Value x, Value y) {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, x, y);
  }
  Value apply(Intrinsic name, ValueRange operands, uint32_t fraction = 0) {
    return core::IntrinsicOp::create(builder, op->getResult(0).getType(), name,
                                     operands, fraction);
  }

  Value one(Value x) { return constant(APFloat::getOne(semanticsOf(x))); }
  Value infinity(Value x) { return constant(APFloat::getInf(semanticsOf(x))); }
  Value signMask(Value x) { return constant(APInt::getSignMask(widthOf(x))); }
  Value magnitude(Value x) {
    return both(x, constant(APInt::getSignedMaxValue(widthOf(x))));
  }
  Value bit(Value x, unsigned position) {
    Value moved = arith::ShRUIOp::create(builder, x,
                                         constant(APInt(widthOf(x), position)));
    return builder.createOrFold<arith::TruncIOp>(builder.getI1Type(), moved);
  }
  Value isNegative(Value x) { return bit(x, widthOf(x) - 1); }
  Value isNumber(Value x) { return invert(less(infinity(x), magnitude(x))); }
  Value isZero(Value x) {
    return equal(magnitude(x), constant(APInt::getZero(widthOf(x))));
  }

  /// One of four cases, by the two signs. In a diagram, that adds three nodes.
  Value bySigns(Value x, Value y, Value neither, Value onlyX, Value onlyY,
                Value bothSet) {
    Value ifNegative = select(isNegative(y), bothSet, onlyX);
    Value ifPositive = select(isNegative(y), onlyY, neither);
    return select(isNegative(x), ifNegative, ifPositive);
  }

  Value compareLess(Value x, Value y, bool orEqual);
  Value compare(arith::CmpFPredicate predicate, Value x, Value y);
  Value chooseExtreme(bool isMaximum, bool prefersNan);
  Value raise(Value base, Value exponent);

  Operation *op;
  ImplicitLocOpBuilder builder;
};

struct LowerRealsPass : scytale::impl::LowerRealsBase<LowerRealsPass> {
  void runOnOperation() override;
};

} // namespace

Value FloatLowering::compareLess(Value x, Value y, bool orEqual) {
  // A NaN has the largest magnitude, so only the larger side can be one.
  auto isSmaller = [&](Value small, Value large) {
    Value lhs = magnitude(small);
    Value rhs = magnitude(large);
    Value holds = orEqual ? invert(less(rhs, lhs)) : less(lhs, rhs);
    return both(holds, isNumber(large));
  };
  Value ifPositive = isSmaller(x, y);
  Value ifNegative = isSmaller(y, x);
  Value areNumbers = both(isNumber(x), isNumber(y));
  Value areZeros = both(isZero(x), isZero(y));
  if (orEqual)
    return bySigns(x, y, ifPositive, areNumbers, areZeros, ifNegative);
  Value acrossZero = both(areNumbers, invert(areZeros));
  return bySigns(x, y, ifPositive, acrossZero, truth(false), ifNegative);
}

Value FloatLowering::compare(arith::CmpFPredicate predicate, Value x, Value y) {
  using enum arith::CmpFPredicate;
  switch (predicate) {
  case AlwaysFalse:
    return truth(false);
  case OEQ: {
    Value areSame = both(equal(x, y), isNumber(y));
    return either(areSame, both(isZero(x), isZero(y)));
  }
  case OLT:
  case OLE:
    return compareLess(x, y, predicate == OLE);
  case OGT:
  case OGE:
    return compareLess(y, x, predicate == OGE);
  case ORD:
    return both(isNumber(x), isNumber(y));
  case ONE: {
    Value differ = compare(UNE, x, y);
    return both(differ, compare(ORD, x, y));
  }
  default:
    // The rest are the opposites of those, in the order of the enum.
    static constexpr std::array kOpposites = {ONE, OLE, OLT, OGE,
                                              OGT, OEQ, ORD, AlwaysFalse};
    return invert(compare(
        kOpposites[llvm::to_underlying(predicate) - llvm::to_underlying(UEQ)],
        x, y));
  }
}

/// Takes -0 to be less than +0.
Value FloatLowering::chooseExtreme(bool isMaximum, bool prefersNan) {
  Value x = op->getOperand(0);
  Value y = op->getOperand(1);
  Value isSmaller = less(magnitude(x), magnitude(y));
  Value isLess =
      bySigns(x, y, isSmaller, truth(true), truth(false), invert(isSmaller));
  Value takesX = isMaximum ? invert(isLess) : isLess;
  takesX = select(isNumber(y), takesX, truth(!prefersNan));
  takesX = select(isNumber(x), takesX, truth(prefersNan));
  return select(takesX, x, y);
}

/// By squaring, in the order of compiler-rt's `__powisf2`.
Value FloatLowering::raise(Value base, Value exponent) {
  Value isReciprocal = isNegative(exponent);
  Value count = math::AbsIOp::create(builder, exponent);
  Value result = one(base);
  for (unsigned position : llvm::seq(widthOf(exponent))) {
    Value product =
        position == 0 ? base : apply(Intrinsic::MulF, {result, base});
    result = select(bit(count, position), product, result);
    base = apply(Intrinsic::MulF, {base, base});
  }
  return select(isReciprocal, apply(Intrinsic::DivF, {one(base), result}),
                result);
}

Value FloatLowering::lower() {
  if (op->getNumOperands() == 0)
    return {};
  Value x = op->getOperand(0);
  Value y = op->getOperands().back();
  // Compilers and NumPy take the product for a square.
  if (APInt exponent; isa<math::PowFOp>(op) &&
                      matchPattern(y, m_ConstantInt(&exponent)) &&
                      APFloat(semanticsOf(y), exponent).isExactlyValue(2))
    return apply(Intrinsic::MulF, {x, x});
  if (std::optional<Intrinsic> name = findIntrinsic(op)) {
    auto fraction = op->getAttrOfType<IntegerAttr>("fraction");
    return apply(*name, op->getOperands(),
                 core::isFixedPoint(*name) ? fraction.getInt() : 0);
  }
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::CmpFOp test) {
        return compare(test.getPredicate(), x, y);
      })
      .Case<arith::MinimumFOp, arith::MaximumFOp>([&](auto) {
        return chooseExtreme(isa<arith::MaximumFOp>(op), /*prefersNan=*/true);
      })
      .Case<arith::MinNumFOp, arith::MaxNumFOp>([&](auto) {
        return chooseExtreme(isa<arith::MaxNumFOp>(op), /*prefersNan=*/false);
      })
      .Case([&](arith::NegFOp) {
        return arith::XOrIOp::create(builder, x, signMask(x));
      })
      .Case([&](math::AbsFOp) { return magnitude(x); })
      .Case([&](math::CopySignOp) {
        Value sign = both(y, signMask(y));
        return either(magnitude(x), sign);
      })
      .Case([&](math::IsNaNOp) { return invert(isNumber(x)); })
      .Case([&](math::IsInfOp) { return equal(magnitude(x), infinity(x)); })
      .Case([&](math::IsFiniteOp) { return less(magnitude(x), infinity(x)); })
      .Case([&](math::IsNormalOp) {
        Value least = constant(APFloat::getSmallestNormalized(semanticsOf(x)));
        Value isSubnormal = less(magnitude(x), least);
        return both(less(magnitude(x), infinity(x)), invert(isSubnormal));
      })
      .Case([&](math::RsqrtOp) {
        return apply(Intrinsic::DivF, {one(x), apply(Intrinsic::Sqrt, x)});
      })
      .Case([&](math::FPowIOp) { return raise(x, y); })
      .Default([](Operation *) { return Value(); });
}

static void replaceFloatTypes(ModuleOp module) {
  auto toInteger = [](Type type) {
    return IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth());
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType type) { return toInteger(type); });
  replacer.addReplacement([&](FloatAttr value) {
    return IntegerAttr::get(toInteger(value.getType()),
                            value.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr values) {
    return values.bitcast(toInteger(values.getElementType()));
  });
  replacer.addReplacement([&](DenseResourceElementsAttr values) {
    return DenseResourceElementsAttr::get(
        cast<ShapedType>(replacer.replace(values.getType())),
        values.getRawHandle());
  });
  // The floats of a port's encoding describe its values, and stay floats.
  replacer.addReplacement([](DictionaryAttr attrs) {
    return std::pair<Attribute, WalkResult>(
        attrs, attrs.contains(attributes::kEncoding) ? WalkResult::skip()
                                                     : WalkResult::advance());
  });
  // The module's own attributes hold the parameter set, with true floats.
  for (Operation &op : *module.getBody())
    replacer.recursivelyReplaceElementsIn(&op, /*replaceAttrs=*/true,
                                          /*replaceLocs=*/false,
                                          /*replaceTypes=*/true);
}

static LogicalResult checkRounding(arith::TruncFOp op) {
  if (op.getRoundingmode().value_or(arith::RoundingMode::to_nearest_even) ==
      arith::RoundingMode::to_nearest_even)
    return success();
  return emitError(op.getLoc(), "floats round only to the nearest, with ties "
                                "to even; leave out the rounding mode");
}

void LowerRealsPass::runOnOperation() {
  ModuleOp module = getOperation();
  if (module
          .walk([](arith::TruncFOp op) -> WalkResult {
            return checkRounding(op);
          })
          .wasInterrupted())
    return signalPassFailure();
  replaceFloatTypes(module);
  module.walk([](Operation *op) {
    if (Value result = FloatLowering(op).lower()) {
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    }
  });
}
