//===- Intrinsics.cpp - The meaning of each intrinsic ---------------------===//

#include "scytale/Intrinsics/Intrinsics.h"

#include "lib/Intrinsics/FixedPoint.h"
#include "lib/Intrinsics/SoftFloat.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

#include <cmath>

using namespace scytale;
using namespace scytale::intrinsics;
using core::Intrinsic;
using llvm::APFloat;
using llvm::RoundingMode;
using enum Intrinsic;

constexpr RoundingMode kNearest = RoundingMode::NearestTiesToEven;

const llvm::fltSemantics &intrinsics::getFloatSemantics(unsigned width) {
  if (width == 16)
    return APFloat::IEEEhalf();
  return width == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

static RoundingMode getRoundingMode(Intrinsic name) {
  switch (name) {
  case Floor:
    return RoundingMode::TowardNegative;
  case Ceil:
    return RoundingMode::TowardPositive;
  case Trunc:
    return RoundingMode::TowardZero;
  case Round:
    return RoundingMode::NearestTiesToAway;
  default:
    return kNearest;
  }
}

static APFloat convert(APFloat value, unsigned width) {
  bool losesInfo = false;
  value.convert(getFloatSemantics(width), kNearest, &losesInfo);
  return value;
}

template <typename Float>
static Float callLibrary(Intrinsic name, Float x, Float y) {
  switch (name) {
    // clang-format off
  case Sqrt: return std::sqrt(x);
  case Acos: return std::acos(x);
  case Acosh: return std::acosh(x);
  case Asin: return std::asin(x);
  case Asinh: return std::asinh(x);
  case Atan: return std::atan(x);
  case Atanh: return std::atanh(x);
  case Cbrt: return std::cbrt(x);
  case Cos: return std::cos(x);
  case Cosh: return std::cosh(x);
  case Erf: return std::erf(x);
  case Erfc: return std::erfc(x);
  case Exp: return std::exp(x);
  case Exp2: return std::exp2(x);
  case Expm1: return std::expm1(x);
  case Log: return std::log(x);
  case Log10: return std::log10(x);
  case Log1p: return std::log1p(x);
  case Log2: return std::log2(x);
  case Sin: return std::sin(x);
  case Sinh: return std::sinh(x);
  case Tan: return std::tan(x);
  case Tanh: return std::tanh(x);
  case Atan2: return std::atan2(x, y);
  case Pow: return std::pow(x, y);
  // clang-format on
  default:
    llvm_unreachable("not a function of the C library");
  }
}

static APFloat computeFloat(Function function, ArrayRef<APFloat> operands) {
  APFloat x = operands.front();
  const APFloat &y = operands.back();
  switch (function.name) {
  case AddF:
    return x + y;
  case SubF:
    return x - y;
  case MulF:
    return x * y;
  case DivF:
    return x / y;
  case RemF:
    x.mod(y);
    return x;
  case Fma:
    x.fusedMultiplyAdd(operands[1], y, kNearest);
    return x;
  case Floor:
  case Ceil:
  case Trunc:
  case Round:
  case RoundEven:
    x.roundToIntegral(getRoundingMode(function.name));
    return x;
  case ConvertF:
    return convert(x, function.width);
  default:
    if (function.width == 64)
      return APFloat(
          callLibrary(function.name, x.convertToDouble(), y.convertToDouble()));
    // C has no functions for f16, and compilers use those for f32.
    return convert(APFloat(callLibrary(function.name, x.convertToFloat(),
                                       y.convertToFloat())),
                   function.width);
  }
}

bool intrinsics::needsTable(Function function) {
  return core::isFromLibrary(function.name) ||
         (core::isFixedPoint(function.name) && function.width <= kTableBits);
}

APInt intrinsics::evaluate(Function function, ArrayRef<APInt> operands) {
  const APInt &first = operands.front();
  if (core::isFixedPoint(function.name))
    return needsTable(function)
               ? roundFixedPoint(function, first)
               : approximateFixedPoint(function, first).getValue();
  if (function.name == FloorDivSI)
    return llvm::APIntOps::RoundingSDiv(first, operands[1],
                                        APInt::Rounding::DOWN);
  if (function.name == SIToFP || function.name == UIToFP) {
    APFloat result(getFloatSemantics(function.width));
    result.convertFromAPInt(first, function.name == SIToFP, kNearest);
    return result.bitcastToAPInt();
  }

  auto floats = llvm::map_to_vector<3>(operands, [](const APInt &bits) {
    return APFloat(getFloatSemantics(bits.getBitWidth()), bits);
  });
  if (function.name == FPToSI || function.name == FPToUI) {
    // This saturates, and gives 0 for a NaN.
    llvm::APSInt result(function.width, function.name == FPToUI);
    bool isExact = false;
    floats.front().convertToInteger(result, RoundingMode::TowardZero, &isExact);
    return result;
  }
  APFloat result = computeFloat(function, floats);
  return (result.isNaN() ? APFloat::getQNaN(result.getSemantics()) : result)
      .bitcastToAPInt();
}

Word intrinsics::expand(Function function, ArrayRef<Word> operands) {
  const Word &x = operands.front();
  const Word &y = operands.back();
  switch (function.name) {
  case AddF:
    return softfloat::add(x, y);
  case SubF:
    return softfloat::subtract(x, y);
  case MulF:
    return softfloat::multiply(x, y);
  case DivF:
    return softfloat::divide(x, y);
  case RemF:
    return softfloat::remainder(x, y);
  case Fma:
    return softfloat::multiplyAdd(x, operands[1], y);
  case Sqrt:
    return softfloat::squareRoot(x);
  case Floor:
  case Ceil:
  case Trunc:
  case Round:
  case RoundEven:
    return softfloat::roundToIntegral(x, getRoundingMode(function.name));
  case ConvertF:
    return softfloat::convert(x, function.width);
  case SIToFP:
  case UIToFP:
    return softfloat::fromInteger(x, function.name == SIToFP, function.width);
  case FPToSI:
  case FPToUI:
    return softfloat::toInteger(x, function.name == FPToSI, function.width);
  case FloorDivSI:
    return divideByConstant(x, y.getValue(), DivisionKind::Down);
  default:
    return approximateFixedPoint(function, x);
  }
}
