//===- ScalarRules.cpp - The integer ops of arith, index and math ---------===//

#include "lib/Transforms/Frontend/Evaluation/Evaluator.h"

#include "lib/Transforms/Frontend/Symbolic/IntrinsicTerms.h"
#include "scytale/Dialect/Comb/CombOps.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static Term *isZero(Arithmetic &math, Term *value) {
  return math.equal(value, math.constantLike(value, 0));
}

static Term *isNegative(Arithmetic &math, Term *value) {
  return math.less(Sign::Signed, value, math.constantLike(value, 0));
}

static Term *compare(Arithmetic &math, arith::CmpIPredicate predicate,
                     Term *lhs, Term *rhs) {
  using enum arith::CmpIPredicate;
  Sign sign = llvm::is_contained({slt, sle, sgt, sge}, predicate)
                  ? Sign::Signed
                  : Sign::Unsigned;
  if (llvm::is_contained({sgt, sle, ugt, ule}, predicate))
    std::swap(lhs, rhs);
  Term *result = predicate == eq || predicate == ne ? math.equal(lhs, rhs)
                                                    : math.less(sign, lhs, rhs);
  return llvm::is_contained({ne, sle, sge, ule, uge}, predicate)
             ? math.invert(result)
             : result;
}

namespace {
enum class Rounding : bool { Down, Up };
} // namespace

/// Corrects the truncated quotient by one. Dividing by zero still gives -1.
static Term *divide(Arithmetic &math, Sign sign, Rounding rounding, Term *lhs,
                    Term *rhs) {
  bool isSigned = sign == Sign::Signed;
  Term *quotient = math.binary(isSigned ? Kind::DivS : Kind::DivU, lhs, rhs);
  Term *remainder = math.binary(isSigned ? Kind::RemS : Kind::RemU, lhs, rhs);
  Term *isOff =
      math.invert(math.either(isZero(math, remainder), isZero(math, rhs)));
  if (isSigned) {
    Term *signsDiffer =
        math.binary(Kind::Xor, isNegative(math, lhs), isNegative(math, rhs));
    isOff =
        math.both(isOff, rounding == Rounding::Down ? signsDiffer
                                                    : math.invert(signsDiffer));
  }
  return math.binary(rounding == Rounding::Up ? Kind::Add : Kind::Sub, quotient,
                     math.resize(Sign::Unsigned, isOff, lhs->width));
}

/// A secret needs no correction if the divisor is a positive constant.
static Term *divideDown(Evaluator &evaluator, Term *lhs, Term *rhs) {
  Arithmetic &math = evaluator.math;
  if (!lhs->secret || !rhs->isConstant() ||
      !rhs->getValue().isStrictlyPositive() || lhs->range.isAllNonNegative())
    return divide(math, Sign::Signed, Rounding::Down, lhs, rhs);
  const APInt &divisor = rhs->getValue();
  if (divisor.isPowerOf2())
    return math.binary(Kind::ShrS, lhs,
                       math.constantLike(lhs, divisor.logBase2()));
  unsigned width =
      std::max(lhs->range.getMinSignedBits(), divisor.getSignificantBits());
  Term *quotient =
      applyIntrinsic(evaluator.graph, {core::Intrinsic::FloorDivSI, width},
                     {math.resize(Sign::Signed, lhs, width),
                      math.resize(Sign::Signed, rhs, width)});
  auto bound = [&](const APInt &dividend) {
    return llvm::APIntOps::RoundingSDiv(dividend, divisor,
                                        APInt::Rounding::DOWN);
  };
  return refine(
      math.resize(Sign::Signed, quotient, lhs->width),
      ConstantRange::getNonEmpty(bound(lhs->range.getSignedMin()),
                                 bound(lhs->range.getSignedMax()) + 1));
}

/// The low and the high word of a double-width product.
static Data multiplyWide(Arithmetic &math, Sign sign, Term *lhs, Term *rhs) {
  unsigned width = lhs->width;
  Term *product = math.mul(math.resize(sign, lhs, 2 * width),
                           math.resize(sign, rhs, 2 * width));
  Term *high =
      math.binary(Kind::ShrU, product, math.constantLike(product, width));
  return {math.resize(sign, product, width), math.resize(sign, high, width)};
}

static Data addWithCarry(Arithmetic &math, Term *lhs, Term *rhs) {
  unsigned width = lhs->width;
  Term *sum = math.add(math.resize(Sign::Unsigned, lhs, width + 1),
                       math.resize(Sign::Unsigned, rhs, width + 1));
  return {math.resize(Sign::Unsigned, sum, width), math.bit(sum, width)};
}

static Term *countOnes(Evaluator &evaluator, Term *word) {
  Arithmetic &math = evaluator.math;
  unsigned width = llvm::Log2_32(word->width) + 1;
  Term *count = evaluator.graph.constant(width, 0);
  for (unsigned position : llvm::seq(word->width))
    count = math.add(
        count, math.resize(Sign::Unsigned, math.bit(word, position), width));
  return math.resize(Sign::Unsigned, count, word->width);
}

static Term *countZeros(Evaluator &evaluator, Term *word, bool fromTop) {
  Arithmetic &math = evaluator.math;
  unsigned width = llvm::Log2_32(word->width) + 1;
  Term *count = evaluator.graph.constant(width, word->width);
  for (unsigned zeros : llvm::reverse(llvm::seq(word->width)))
    count =
        math.select(math.bit(word, fromTop ? word->width - 1 - zeros : zeros),
                    math.constantLike(count, zeros), count);
  return math.resize(Sign::Unsigned, count, word->width);
}

/// A negative exponent gives 0, unless the base is 1 or -1.
static Term *power(Arithmetic &math, Term *base, Term *exponent) {
  Term *one = math.constantLike(base, 1);
  Term *result = one;
  Term *square = base;
  for (unsigned position : llvm::seq(exponent->width - 1)) {
    result = math.mul(result,
                      math.select(math.bit(exponent, position), square, one));
    square = math.mul(square, square);
  }
  Term *zero = math.constantLike(base, 0);
  Term *isUnit =
      math.either(math.equal(base, one), math.equal(base, math.invert(zero)));
  Term *reciprocal =
      math.select(isUnit, math.select(math.bit(exponent, 0), base, one), zero);
  return math.select(isNegative(math, exponent), reciprocal, result);
}

/// `rule` takes the two operands.
template <typename... OpTs, typename Rule>
static void addBinary(Evaluator &evaluator, Rule rule) {
  evaluator.addRules<OpTs...>([&evaluator, rule](Operation *op) {
    return rule(evaluator.getScalar(op->getOperand(0)),
                evaluator.getScalar(op->getOperand(1)));
  });
}

template <typename... OpTs>
static void addCore(Evaluator &evaluator, Kind kind) {
  addBinary<OpTs...>(evaluator, [&evaluator, kind](Term *lhs, Term *rhs) {
    return evaluator.math.binary(kind, lhs, rhs);
  });
}

template <typename... OpTs>
static void addDivision(Evaluator &evaluator, Sign sign, Rounding rounding) {
  addBinary<OpTs...>(evaluator, [=, &evaluator](Term *lhs, Term *rhs) {
    return divide(evaluator.math, sign, rounding, lhs, rhs);
  });
}

template <typename... OpTs>
static void addExtreme(Evaluator &evaluator,
                       Term *(Arithmetic::*extreme)(Sign, Term *, Term *),
                       Sign sign) {
  addBinary<OpTs...>(evaluator, [=, &evaluator](Term *lhs, Term *rhs) {
    return (evaluator.math.*extreme)(sign, lhs, rhs);
  });
}

template <typename... OpTs>
static void addCast(Evaluator &evaluator, Sign sign) {
  evaluator.addRules<OpTs...>([&evaluator, sign](Operation *op) {
    return evaluator.math.resize(sign, evaluator.getScalar(op->getOperand(0)),
                                 getWidth(op->getResult(0).getType()));
  });
}

static void addArithmeticRules(Evaluator &evaluator) {
  using namespace arith;
  addCore<AddIOp, index::AddOp>(evaluator, Kind::Add);
  addCore<SubIOp, index::SubOp>(evaluator, Kind::Sub);
  addCore<MulIOp, index::MulOp>(evaluator, Kind::Mul);
  addCore<DivUIOp, core::DivUIOp, index::DivUOp>(evaluator, Kind::DivU);
  addCore<DivSIOp, core::DivSIOp, index::DivSOp>(evaluator, Kind::DivS);
  addCore<RemUIOp, core::RemUIOp, index::RemUOp>(evaluator, Kind::RemU);
  addCore<RemSIOp, core::RemSIOp, index::RemSOp>(evaluator, Kind::RemS);
  addCore<AndIOp, index::AndOp>(evaluator, Kind::And);
  addCore<OrIOp, index::OrOp>(evaluator, Kind::Or);
  addCore<XOrIOp, index::XOrOp>(evaluator, Kind::Xor);
  addCore<ShLIOp, core::ShLIOp, index::ShlOp>(evaluator, Kind::Shl);
  addCore<ShRUIOp, core::ShRUIOp, index::ShrUOp>(evaluator, Kind::ShrU);
  addCore<ShRSIOp, core::ShRSIOp, index::ShrSOp>(evaluator, Kind::ShrS);

  using enum Sign;
  addDivision<CeilDivUIOp, index::CeilDivUOp>(evaluator, Unsigned,
                                              Rounding::Up);
  addDivision<CeilDivSIOp, index::CeilDivSOp>(evaluator, Signed, Rounding::Up);
  addBinary<FloorDivSIOp, index::FloorDivSOp>(
      evaluator,
      [&](Term *lhs, Term *rhs) { return divideDown(evaluator, lhs, rhs); });
  addExtreme<MinUIOp, index::MinUOp>(evaluator, &Arithmetic::min, Unsigned);
  addExtreme<MinSIOp, index::MinSOp>(evaluator, &Arithmetic::min, Signed);
  addExtreme<MaxUIOp, index::MaxUOp>(evaluator, &Arithmetic::max, Unsigned);
  addExtreme<MaxSIOp, index::MaxSOp>(evaluator, &Arithmetic::max, Signed);
  addCast<ExtUIOp, TruncIOp, IndexCastUIOp, index::CastUOp>(evaluator,
                                                            Unsigned);
  addCast<ExtSIOp, IndexCastOp, index::CastSOp>(evaluator, Signed);

  addBinary<AddUIExtendedOp>(evaluator, [&](Term *lhs, Term *rhs) {
    return addWithCarry(evaluator.math, lhs, rhs);
  });
  addBinary<MulUIExtendedOp>(evaluator, [&](Term *lhs, Term *rhs) {
    return multiplyWide(evaluator.math, Unsigned, lhs, rhs);
  });
  addBinary<MulSIExtendedOp>(evaluator, [&](Term *lhs, Term *rhs) {
    return multiplyWide(evaluator.math, Signed, lhs, rhs);
  });
}

static void addMathRules(Evaluator &evaluator) {
  addBinary<math::IPowIOp>(evaluator, [&](Term *base, Term *exponent) {
    return power(evaluator.math, base, exponent);
  });
  evaluator.addRule([&](math::AbsIOp op) {
    Arithmetic &math = evaluator.math;
    Term *value = evaluator.getScalar(op.getOperand());
    return math.select(isNegative(math, value),
                       math.sub(math.constantLike(value, 0), value), value);
  });
  evaluator.addRule([&](math::CtPopOp op) {
    return countOnes(evaluator, evaluator.getScalar(op.getOperand()));
  });
  evaluator.addRules<math::CountLeadingZerosOp, math::CountTrailingZerosOp>(
      [&](Operation *op) {
        return countZeros(evaluator, evaluator.getScalar(op->getOperand(0)),
                          isa<math::CountLeadingZerosOp>(op));
      });
}

static FailureOr<Data> selectOperand(Evaluator &evaluator, Operation *op) {
  Term *condition = evaluator.getScalar(op->getOperand(0));
  Data choices = evaluator.get(op->getOperands().drop_front());
  if (condition->isConstant())
    return Data{choices[condition->isZero()]};
  if (failed(evaluator.checkSameShapes(op, choices[0], choices[1])))
    return failure();
  return Data{evaluator.select(condition, choices[0], choices[1])};
}

void frontend::addScalarRules(Evaluator &evaluator) {
  addArithmeticRules(evaluator);
  addMathRules(evaluator);

  evaluator.addRule([&](arith::CmpIOp op) {
    return compare(evaluator.math, op.getPredicate(),
                   evaluator.getScalar(op.getLhs()),
                   evaluator.getScalar(op.getRhs()));
  });
  evaluator.addRule([&](index::CmpOp op) {
    // Both dialects number their predicates as LLVM does.
    return compare(
        evaluator.math, static_cast<arith::CmpIPredicate>(op.getPred()),
        evaluator.getScalar(op.getLhs()), evaluator.getScalar(op.getRhs()));
  });
  evaluator.addRules<arith::SelectOp, comb::MuxOp>(
      [&](Operation *op) { return selectOperand(evaluator, op); });
  evaluator.addRule([&](core::IntrinsicOp op) {
    return applyIntrinsic(evaluator.graph, intrinsics::getFunction(op),
                          evaluator.getScalars(op.getInputs()));
  });
  evaluator.addRule([&](index::ConstantOp op) {
    return evaluator.graph.constant(op.getValue());
  });
  evaluator.addRule([&](index::BoolConstantOp op) {
    return evaluator.graph.constant(1, op.getValue());
  });
  evaluator.addRule(
      [&](index::SizeOfOp) { return evaluator.graph.index(kIndexWidth); });
}
