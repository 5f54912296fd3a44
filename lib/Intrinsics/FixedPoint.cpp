//===- FixedPoint.cpp - Functions of fixed-point numbers ------------------===//
//
// Each function reduces its argument to the range from 0 to 1, and reads a
// spline there. The errors before the last rounding add up to less than half of
// the last place: 5/16 from the spline, and at most 3/16 from the reduction.
//
//===----------------------------------------------------------------------===//

#include "lib/Intrinsics/FixedPoint.h"

#include "lib/Intrinsics/Blocks.h"
#include "lib/Intrinsics/Spline.h"

#include <cmath>
#include <map>

using namespace scytale;
using namespace scytale::intrinsics;
using core::Intrinsic;

/// The bits that a spline's result has beyond those that are wanted.
constexpr unsigned kExtraBits = 4;
/// Holds any logarithm of a fixed-point value, with its sign.
constexpr unsigned kLogarithmBits = 8;

static long double computeInFloats(Intrinsic name, long double x) {
  switch (name) {
  case Intrinsic::FixedSqrt:
    return std::sqrt(std::max(x, 0.0L));
  case Intrinsic::FixedExp:
    return std::exp(x);
  case Intrinsic::FixedLog:
    return std::log(std::max(x, 0.0L));
  case Intrinsic::FixedSigmoid:
    return 1 / (1 + std::exp(-x));
  case Intrinsic::FixedTanh:
    return std::tanh(x);
  case Intrinsic::FixedSin:
    return std::sin(x);
  case Intrinsic::FixedCos:
    return std::cos(x);
  default:
    llvm_unreachable("not a fixed-point function");
  }
}

APInt intrinsics::roundFixedPoint(Function function, const APInt &operand) {
  long double unit = std::ldexp(1.0L, static_cast<int>(function.fraction));
  long double scaled =
      computeInFloats(function.name, operand.getSExtValue() / unit) * unit;
  return {function.width,
          static_cast<uint64_t>(std::llrint(
              std::clamp<long double>(scaled, llvm::minIntN(function.width),
                                      llvm::maxIntN(function.width)))),
          /*isSigned=*/true};
}

namespace {

class Approximator {
public:
  Approximator(Function function, const Word &x)
      : name(function.name), width(function.width), fraction(function.fraction),
        x(x), largest(APInt::getSignedMaxValue(width)) {}

  Word sqrt() const;
  Word exp() const;
  Word log() const;
  Word sigmoid(bool isTanh) const;
  Word sin(bool isCos) const;

private:
  /// Fitting takes far longer than reading, and a table reads many times.
  Word readSpline(const Word &argument, unsigned wanted,
                  llvm::function_ref<BigReal(const BigReal &)> curve) const {
    thread_local std::map<std::tuple<Intrinsic, unsigned, unsigned>, Spline>
        all;
    return all.try_emplace({name, width, fraction}, curve, wanted + kExtraBits)
        .first->second.at(argument);
  }

  /// `operand` · `factor` + `addend`, with `after` bits after the point, modulo
  /// 2^`before`. The error is below 1.5 in the last place.
  Word scale(const Word &operand, const BigReal &factor, const BigReal &addend,
             unsigned before, unsigned after) const {
    unsigned guard = llvm::Log2_32_Ceil(operand.width());
    unsigned total = before + after + guard;
    SmallVector<APInt> weights;
    for (unsigned position : llvm::seq(operand.width()))
      weights.push_back(
          factor.toFixed(after + guard + position - fraction, total));
    weights.back().negate();
    return addWeights(operand, weights, addend.toFixed(after + guard, total))
        .dropLow(guard);
  }

  /// Rounds `extra` bits off a signed value, and clamps it to the format.
  Word finish(const Word &value, unsigned extra) const {
    unsigned room = std::max(value.width(), width + extra) + 1;
    Word rounded =
        (value.resizeSigned(room) + number(1 << (extra - 1))).dropLow(extra);
    if (value.width() < width + extra)
      return rounded.resize(width);
    return select(fitsIn(rounded, width), rounded.resize(width),
                  select(rounded.top(), ~largest, largest));
  }

  static Word fitsIn(const Word &value, unsigned count) {
    Word high = value.dropLow(count - 1);
    return isZero(high) | all(high);
  }

  /// Whether `x` is below a constant, which may be outside the format.
  Word isBelow(const BigReal &limit) const {
    unsigned room = width + kLogarithmBits;
    return lessSigned(x.resizeSigned(room), limit.toFixed(fraction, room));
  }

  Intrinsic name;
  unsigned width, fraction;
  Word x, largest;
};

} // namespace

Word Approximator::sqrt() const {
  Word twice = squareRoot(x.resize(width - 1).padLow(fraction + 2)).value;
  return select(x.top(), number(0), finish(twice.resize(twice.width() + 1), 1));
}

/// 2^(x / ln 2) is a power of two times a spline of the exponent's fraction.
Word Approximator::exp() const {
  // Keeps the exponent positive wherever the result does not round to 0.
  constexpr unsigned kOffset = 4;
  Word exponent = scale(x.resize(std::min(width, fraction + kLogarithmBits)),
                        BigReal(1) / BigReal::ln2(), fraction + kOffset,
                        number(width + kOffset).width(), width + 2);
  // The mantissa is below 2, and the result below 2^(width - 1).
  unsigned wanted = std::max(width, 2U) - 2;
  Word mantissa =
      readSpline(exponent.resize(width + 2), wanted, [](const BigReal &part) {
        return (part * BigReal::ln2()).exp();
      });
  unsigned point = wanted + kExtraBits + kOffset;
  Word value = shiftLeft(mantissa.resize(point + width + 2),
                         exponent.dropLow(width + 2));
  // A limit is itself rounded, so the one above has a place to spare.
  Word isInRange = isBelow(BigReal::ln2() * (width - 1 - fraction) +
                           BigReal::fromFixed(1, fraction));
  return select(
      isBelow(-BigReal::ln2() * (fraction + 2)), number(0),
      select(isInRange, finish(value.dropLow(point - 1), 1), largest));
}

Word Approximator::log() const {
  auto [mantissa, zeros] = normalize(x.resize(width - 1));
  unsigned room = kLogarithmBits + fraction + kExtraBits;
  SmallVector<APInt> ofPowers;
  for (int64_t count : llvm::seq(width - 1))
    ofPowers.push_back(
        (BigReal::ln2() * (int64_t{width} - 2 - count - fraction))
            .toFixed(fraction + kExtraBits, room));
  Word ofMantissa =
      readSpline(mantissa.resize(width - 2).top(fraction + 3), fraction,
                 [](const BigReal &part) { return part.log1p(); });
  return select(x.top() | isZero(x), ~largest,
                finish(lookUp(zeros, ofPowers) + ofMantissa.resizeSigned(room),
                       kExtraBits));
}

/// tanh(x) is 2 sigmoid(2x) - 1.
Word Approximator::sigmoid(bool isTanh) const {
  // Past 2^reach, the function is within a quarter of a place of its limit.
  auto distance = static_cast<unsigned>(
      std::ceil((fraction + 3) * std::log(2.0) / (isTanh ? 2 : 1)));
  unsigned reach = std::min(llvm::Log2_32_Ceil(distance), width - 1 - fraction);
  unsigned count = 1 + reach + fraction;
  Word value =
      readSpline(x.resize(count) ^ APInt::getSignMask(count), fraction,
                 [&](const BigReal &part) {
                   BigReal at =
                       (part * 2 - 1) * (int64_t{isTanh ? 2 : 1} << reach);
                   BigReal small = (at.isNegative() ? at : -at).exp();
                   BigReal result = (at.isNegative() ? small : 1) / (small + 1);
                   return isTanh ? result * 2 - 1 : result;
                 });
  Word one =
      fraction + 1 == width ? largest : APInt::getOneBitSet(width, fraction);
  Word least =
      isTanh ? Word(width, -1).padLow(fraction).resize(width) : number(0);
  return select(fitsIn(x, count), finish(value, kExtraBits),
                select(x.top(), least, one));
}

Word Approximator::sin(bool isCos) const {
  BigReal turn = BigReal::pi() * 2;
  Word turns = scale(x, BigReal(1) / turn, BigReal(isCos) / 4, /*before=*/0,
                     fraction + 6);
  return finish(
      readSpline(turns, fraction,
                 [&](const BigReal &part) { return (part * turn).sin(); }),
      kExtraBits);
}

Word intrinsics::approximateFixedPoint(Function function, const Word &operand) {
  Approximator approximator(function, operand);
  switch (function.name) {
  case Intrinsic::FixedSqrt:
    return approximator.sqrt();
  case Intrinsic::FixedExp:
    return approximator.exp();
  case Intrinsic::FixedLog:
    return approximator.log();
  case Intrinsic::FixedSigmoid:
  case Intrinsic::FixedTanh:
    return approximator.sigmoid(function.name == Intrinsic::FixedTanh);
  case Intrinsic::FixedSin:
  case Intrinsic::FixedCos:
    return approximator.sin(function.name == Intrinsic::FixedCos);
  default:
    llvm_unreachable("not a fixed-point function");
  }
}
