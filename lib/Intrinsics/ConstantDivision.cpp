//===- ConstantDivision.cpp - Quotients and remainders by a constant ------===//
//
// A dividend is a sum of its bits' weights, and dividing or reducing each
// weight is done now. What is left is a weighted sum, in which the mapper
// bootstraps only carries; and none at all if the sum is small enough to index
// a table.
//
// A sign bit has a negative weight, which rounds down. To round toward zero,
// its weight is raised by one less than the divisor.
//
//===----------------------------------------------------------------------===//

#include "lib/Intrinsics/Blocks.h"
#include "scytale/Intrinsics/Intrinsics.h"

using namespace scytale;
using namespace scytale::intrinsics;

/// The rows of a table that a sum indexes with no bootstrap, on the default
/// parameters. Others are still right.
constexpr int64_t kFreeRows = 1024;
/// A table with up to so many index bits is cheaper than any arithmetic.
constexpr unsigned kIndexBits = 12;
/// With a larger odd part, too few bits of the dividend fit in a table's sum.
constexpr unsigned kLargestForTables = 64;
/// Each digit of a block reads all the bits above it, so in a longer block the
/// CMUXes would cost more than bootstrapping a remainder.
constexpr unsigned kLongestBlock = 64;
constexpr unsigned kDigitBits = 2;

static APInt divideDown(const APInt &lhs, const APInt &rhs) {
  return llvm::APIntOps::RoundingSDiv(lhs, rhs, APInt::Rounding::DOWN);
}

namespace {

/// The sum of `offset` and the weights of the bits that are set. The numbers
/// are signed, and all have one width, in which nothing overflows.
struct WeightedBits {
  WeightedBits(const Word &bits, bool isSigned, unsigned room)
      : bits(bits), offset(room, 0) {
    for (unsigned position : llvm::seq(bits.width()))
      weights.push_back(APInt::getOneBitSet(room, position));
    if (isSigned)
      weights.back().negate();
  }

  APInt getLeast() const {
    APInt least = offset;
    for (const APInt &weight : weights)
      if (weight.isNegative())
        least += weight;
    return least;
  }
  APInt getSpread() const {
    APInt spread = offset - offset;
    for (const APInt &weight : weights)
      spread += weight.abs();
    return spread;
  }

  /// A sum that is congruent to this one, with the smallest weights.
  WeightedBits reduce(const APInt &modulus) const {
    WeightedBits reduced = *this;
    for (APInt &weight : reduced.weights)
      weight -= divideDown(weight + modulus.lshr(1), modulus) * modulus;
    return reduced;
  }

  /// Modulo 2^`width`.
  Word add(unsigned width) const {
    return addWeights(
        bits,
        llvm::map_to_vector(
            weights, [&](const APInt &weight) { return weight.trunc(width); }),
        offset.trunc(width));
  }

  /// A table of `function` at `width` bits, indexed by the sum.
  Word lookUp(unsigned width,
              llvm::function_ref<APInt(const APInt &)> function) const {
    APInt least = getLeast();
    uint64_t spread = getSpread().getZExtValue();
    SmallVector<APInt> rows;
    for (uint64_t row : llvm::seq_inclusive<uint64_t>(0, spread))
      rows.push_back(function(least + row).trunc(width));
    WeightedBits index = *this;
    index.offset -= least;
    return intrinsics::lookUp(index.add(number(spread).width()), rows);
  }

  Word bits;
  SmallVector<APInt> weights;
  APInt offset;
};

class Divider {
public:
  Divider(const Word &dividend, const APInt &divisor, DivisionKind kind)
      : dividend(dividend), width(dividend.width()),
        size(divisor.getActiveBits()),
        room(2 * (std::max(width, size) + kIndexBits + 4)),
        divisor(divisor.zextOrTrunc(room)), kind(kind) {}

  Word getQuotient() const;
  Word getRemainder() const;

private:
  bool isSigned() const { return kind != DivisionKind::Unsigned; }
  /// What is added to the dividend before rounding down.
  Word getBias() const {
    if (kind != DivisionKind::TowardZero)
      return number(0);
    return select(dividend.top(), (divisor - 1).trunc(size), number(0));
  }
  WeightedBits getBiasedDividend() const {
    WeightedBits sum(dividend, isSigned(), room);
    if (kind == DivisionKind::TowardZero)
      sum.weights.back() += divisor - 1;
    return sum;
  }
  Word extend(const Word &word) const {
    return isSigned() ? word.resizeSigned(width) : word.resize(width);
  }

  WithRemainder correctEstimate(const Word &word) const;
  Word divideByTables() const;
  Word divideByFractions() const;

  Word dividend;
  unsigned width, size, room;
  APInt divisor;
  DivisionKind kind;
};

} // namespace

/// For an unsigned word that is not much longer than the divisor. Its top bits
/// give a quotient that is at most one too small.
WithRemainder Divider::correctEstimate(const Word &word) const {
  unsigned dropped = size - 1;
  Word top = word.slice(dropped, std::max<int>(word.width() - dropped, 1));
  Word estimate = WeightedBits(top, /*isSigned=*/false, room)
                      .lookUp(top.width(), [&](const APInt &value) {
                        return value.shl(dropped).udiv(divisor);
                      });
  auto subtract = [&](const Word &bits, const APInt &offset, unsigned width) {
    WeightedBits sum(concat({bits, word}), /*isSigned=*/false, room);
    for (unsigned position : llvm::seq(bits.width()))
      sum.weights[word.width() + position] =
          -divisor.shl(position % estimate.width());
    sum.offset = offset;
    return sum.add(width);
  };
  Word isShort = ~subtract(estimate, -divisor, size + 1).top();
  return {estimate + isShort,
          subtract(concat({isShort, estimate}), APInt(room, 0), size)};
}

/// Long division in blocks. Each digit of the quotient follows from the bits at
/// and above it, modulo a few times the divisor.
Word Divider::divideByTables() const {
  unsigned zeros = divisor.countr_zero();
  APInt odd = divisor.lshr(zeros);
  APInt modulus = odd.shl(kDigitBits);
  Word bias = getBias();

  Word quotient;
  // The remainder of the blocks so far, and then the bits of this one.
  Word block;
  bool hasSign = isSigned();
  int end = width;
  for (int low = zeros + llvm::alignDown(width - 1 - zeros, kDigitBits);
       std::cmp_greater_equal(low, zeros); low -= kDigitBits) {
    Word digit = dividend.slice(low, end - low);
    end = low;
    Word longer = concat({block, digit});
    if (longer.width() > kLongestBlock ||
        WeightedBits(longer, hasSign, room)
            .reduce(modulus)
            .getSpread()
            .sge(kFreeRows - (bias.isConstant() ? 0 : 1))) {
      block = WeightedBits(block, std::exchange(hasSign, false), room)
                  .reduce(odd)
                  .lookUp(odd.getActiveBits(), [&](const APInt &value) {
                    return value - divideDown(value, odd) * odd;
                  });
    }
    block = concat({block, digit});

    WeightedBits sum(block, hasSign, room);
    Word carry =
        (dividend.resize(low).resize(std::max<int>(low, size) + 1) + bias)
            .dropLow(low);
    for (int position : llvm::seq<int>(carry.getLargest().getActiveBits())) {
      sum.bits = concat({carry[position], sum.bits});
      sum.weights.push_back(APInt::getOneBitSet(room, position));
    }
    quotient =
        concat({quotient,
                sum.reduce(modulus).lookUp(kDigitBits, [&](const APInt &value) {
                  return divideDown(value, odd);
                })});
  }
  return extend(quotient);
}

/// Adds each weight over the divisor, in fixed point. The errors together stay
/// below the least fraction that a quotient can have.
Word Divider::divideByFractions() const {
  unsigned fraction = (divisor * width).getActiveBits();
  WeightedBits sum = getBiasedDividend();
  for (APInt &weight : sum.weights)
    weight = divideDown(weight.shl(fraction), divisor);
  sum.offset = width;
  return extend(
      sum.add(fraction + width - size + 1 + isSigned()).dropLow(fraction));
}

Word Divider::getQuotient() const {
  unsigned zeros = divisor.countr_zero();
  if (divisor.isPowerOf2())
    return extend((extend(dividend) + getBias()).resize(width).dropLow(zeros));
  if (divisor.lshr(zeros).ule(kLargestForTables))
    return divideByTables();
  if (zeros > 0 && kind != DivisionKind::TowardZero)
    return extend(
        divideByConstant(dividend.dropLow(zeros), divisor.lshr(zeros), kind));
  if (!isSigned() && width < size + kIndexBits)
    return extend(correctEstimate(dividend).value);
  return divideByFractions();
}

Word Divider::getRemainder() const {
  unsigned zeros = divisor.countr_zero();
  if (zeros > 0 && kind != DivisionKind::TowardZero)
    return concat(
        {reduceByConstant(dividend.dropLow(zeros), divisor.lshr(zeros), kind),
         dividend.resize(zeros)});

  WeightedBits sum = getBiasedDividend().reduce(divisor);
  Word rest;
  if (divisor.isPowerOf2()) {
    rest = (dividend + getBias()).resize(zeros);
  } else if (sum.getSpread().getActiveBits() <= kIndexBits) {
    auto lookUpLess = [&](const APInt &bias, unsigned count) {
      return sum.lookUp(count, [&](const APInt &value) {
        return value - divideDown(value, divisor) * divisor - bias;
      });
    };
    Word ifPositive = lookUpLess(APInt(room, 0), size).resize(width);
    if (kind != DivisionKind::TowardZero)
      return ifPositive;
    return select(dividend.top(), lookUpLess(divisor - 1, width), ifPositive);
  } else {
    if (!isSigned() && width < size + kIndexBits)
      return extend(correctEstimate(dividend).remainder);
    sum.offset -= divideDown(sum.getLeast(), divisor) * divisor;
    rest = correctEstimate(
               sum.add((sum.getLeast() + sum.getSpread()).getActiveBits()))
               .remainder;
  }
  return extend(rest.resize(size + 1) - getBias());
}

/// An unsigned dividend's leading zeros would only add terms.
static Word trim(const Word &dividend, DivisionKind kind) {
  return kind == DivisionKind::Unsigned
             ? dividend.resize(dividend.getLargest().getActiveBits())
             : dividend;
}

Word intrinsics::divideByConstant(const Word &dividend, const APInt &divisor,
                                  DivisionKind kind) {
  Word trimmed = trim(dividend, kind);
  if (trimmed.width() < divisor.getActiveBits())
    return {dividend.width(), 0};
  return Divider(trimmed, divisor, kind).getQuotient().resize(dividend.width());
}

Word intrinsics::reduceByConstant(const Word &dividend, const APInt &divisor,
                                  DivisionKind kind) {
  Word trimmed = trim(dividend, kind);
  if (trimmed.width() < divisor.getActiveBits())
    return dividend;
  return Divider(trimmed, divisor, kind)
      .getRemainder()
      .resize(dividend.width());
}
