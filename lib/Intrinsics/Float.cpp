//===- Float.cpp - Takes floats apart, and puts them together -------------===//

#include "lib/Intrinsics/Float.h"

#include "scytale/Intrinsics/Intrinsics.h"

#include "llvm/ADT/APFloat.h"

using namespace scytale;
using namespace scytale::intrinsics;

FloatFormat::FloatFormat(unsigned width) {
  using llvm::APFloat;
  const llvm::fltSemantics &semantics = getFloatSemantics(width);
  precision = APFloat::semanticsPrecision(semantics);
  exponentBits = width - precision;
  bias = APFloat::semanticsMaxExponent(semantics);
  specialExponent = 2 * bias + 1;
}

Float::Float(const Word &bits)
    : format(bits.width()), sign(bits.top()),
      magnitude(bits.resize(bits.width() - 1)),
      field(magnitude.top(format.exponentBits)),
      fraction(bits.resize(format.precision - 1)),
      significand(concat({any(field), fraction})),
      exponent(field | ~significand.top(), /*least=*/1), isSpecial(all(field)),
      isNan(isSpecial & any(fraction)), isZero(intrinsics::isZero(magnitude)) {}

Float Float::normalized() const {
  Float moved = *this;
  auto [word, shift] = normalize(significand);
  moved.significand = concat({number(1), word.resize(fraction.width())});
  moved.exponent = exponent - Bounded(shift, 0, fraction.width());
  return moved;
}

Specials intrinsics::findProductSpecials(const Float &a, const Float &b) {
  // Each case goes below a test of an exponent, which is short to copy.
  return {select(a.isSpecial, any(a.fraction) | b.isZero | b.isNan,
                 b.isSpecial & (any(b.fraction) | a.isZero)),
          a.isSpecial | b.isSpecial};
}

Word intrinsics::packFloat(const Word &sign, const Word &field,
                           const Word &fraction, const Specials &specials) {
  Word special = concat({Word(field.width(), -1), specials.isNan})
                     .padLow(fraction.width() - 1);
  return select(specials.isNan | specials.isInfinite,
                concat({sign & ~specials.isNan, special}),
                concat({sign, field, fraction}));
}

Word intrinsics::roundsUpAt(const Word &word, int place) {
  return word[place - 1] & (word[place] | any(word.resize(place - 1)));
}

/// Where in `word` the result's lowest bit is: a whole precision below the
/// leading one, or at `ifSubnormal` if that is higher.
static Word findLastPlace(const Word &word, unsigned precision,
                          const Word &ifSubnormal) {
  Word leading = word.dropLow(precision - 1);
  SmallVector<Word> isNormal{number(0)};
  for (int position : llvm::reverse(llvm::seq<int>(leading.width())))
    isNormal.push_back(isNormal.back() | leading[position]);
  std::ranges::reverse(isNormal);
  isNormal.resize(ifSubnormal.getLargest().getZExtValue() + 1, number(0));
  return select(choose(ifSubnormal, isNormal), findLeadingOne(leading),
                ifSubnormal);
}

static Word roundsUp(const Word &word, const Word &place, unsigned most) {
  SmallVector<Word> sticky = anyBelow(word);
  SmallVector<Word> byPlace{number(0)};
  for (int half : llvm::seq<int>(most))
    byPlace.push_back(word[half] & (word[half + 1] | sticky[half]));
  return choose(place, byPlace);
}

/// Adds `isUp` at `place`, and may spoil the bits below that. An increment
/// flips every bit up to the first zero, so it takes only that zero's position.
static Word incrementAt(const Word &word, const Word &place, unsigned most,
                        const Word &isUp) {
  unsigned width = word.width();
  SmallVector<Word> firstZero(std::max(width, most) + 1, number(width));
  for (int position : llvm::reverse(llvm::seq<int>(width)))
    firstZero[position] =
        select(word[position], firstZero[position + 1], number(position));
  Word last = choose(place, ArrayRef(firstZero).take_front(most + 1));
  Word flips;
  for (unsigned position : llvm::seq(width + 1))
    flips = concat({isUp & ~(last < number(position)), flips});
  return word ^ flips;
}

/// Hardware shifts the significand into place and then adds one. Here that
/// would bootstrap every shifted bit. So it is rounded where it is, and shifted
/// last, by CMUXes alone. Only positions and flags are bootstrapped.
Word intrinsics::roundToFloat(FloatFormat format, const Word &sign,
                              const Unrounded &value,
                              const Specials &specials) {
  int precision = format.precision;
  // With zeros below it, the significand only ever moves to the right.
  Word word = value.significand;
  word =
      word.padLow(std::max<int>(precision + value.mostZeros - word.width(), 0));
  int width = word.width();
  Bounded subnormalPlace = Bounded(width - precision + 1) - value.exponent;
  int most = std::clamp<int64_t>(subnormalPlace.getMost(), width - precision,
                                 width + 1);
  Word place = findLastPlace(word, precision, subnormalPlace.clamp(most));
  Word rounded = incrementAt(word, place, most, roundsUp(word, place, most));
  Word fraction = sliceAt(rounded, place, most, precision - 1);

  // The whole part is 0 in a subnormal, and 2 if rounding has carried out.
  Word whole = sliceAt(rounded.dropLow(precision - 1), place, most, 2);
  Bounded exponent =
      Bounded(place, 0, most) - subnormalPlace + Bounded(whole, 0, 2);
  Word isNormal = any(whole);
  Word overflows = isNormal & (exponent >= format.specialExponent);
  return packFloat(
      sign, select(isNormal, exponent.toWord(format.exponentBits), number(0)),
      fraction, {specials.isNan, specials.isInfinite | overflows});
}
