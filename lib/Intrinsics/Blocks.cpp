//===- Blocks.cpp - The parts that the circuits are made of ---------------===//

#include "lib/Intrinsics/Blocks.h"

#include "scytale/Intrinsics/Intrinsics.h"

using namespace scytale;
using namespace scytale::intrinsics;

Word intrinsics::lessSigned(const Word &lhs, const Word &rhs) {
  Word sign = APInt::getSignMask(lhs.width());
  return (lhs ^ sign) < (rhs ^ sign);
}

Word intrinsics::negateIf(const Word &condition, const Word &word) {
  return select(condition, number(0) - word, word);
}

Word intrinsics::choose(const Word &index, ArrayRef<Word> choices) {
  if (index.isConstant())
    return choices[index.getValue().getLimitedValue(choices.size() - 1)];
  if (choices.size() == 1)
    return choices.front();
  int top = llvm::Log2_32(choices.size() - 1);
  Word low = choose(index, choices.take_front(size_t{1} << top));
  Word high = choose(index, choices.drop_front(size_t{1} << top));
  return select(index[top], high, low);
}

Word intrinsics::sliceAt(const Word &word, const Word &low, unsigned most,
                         unsigned count) {
  // The longest moves go first, since the word narrows with each.
  Word part = word;
  for (int stage = llvm::bit_width(most) - 1; stage >= 0; --stage) {
    unsigned width = count + (1U << stage) - 1;
    part =
        select(low[stage], part.slice(1 << stage, width), part.resize(width));
  }
  return part.resize(count);
}

Word intrinsics::shiftLeft(const Word &word, const Word &amount) {
  Word moved = word;
  for (int stage : llvm::seq<int>(amount.width()))
    moved =
        select(amount[stage], moved.slice(-(1 << stage), word.width()), moved);
  return moved;
}

SmallVector<Word> intrinsics::anyBelow(const Word &word) {
  SmallVector<Word> prefixes{number(0)};
  for (int position : llvm::seq<int>(word.width()))
    prefixes.push_back(prefixes.back() | word[position]);
  return prefixes;
}

Word intrinsics::shiftSticky(const Word &word, const Word &amount) {
  unsigned most = amount.getLargest().getZExtValue();
  SmallVector<Word> lost = anyBelow(word.resize(most + 1));
  return concat({sliceAt(word.dropLow(1), amount, most, word.width() - 1),
                 choose(amount, ArrayRef(lost).drop_front())});
}

Word intrinsics::byLeadingOne(const Word &word,
                              llvm::function_ref<Word(int)> choice,
                              const Word &otherwise) {
  Word chosen = otherwise;
  for (int position : llvm::seq<int>(word.width()))
    chosen = select(word[position], choice(position), chosen);
  return chosen;
}

Word intrinsics::findLeadingOne(const Word &word) {
  return byLeadingOne(word, number, number(0));
}

Normalized intrinsics::normalize(const Word &word) {
  Word zeros = byLeadingOne(
      word, [&](int position) { return number(word.width() - 1 - position); },
      number(0));
  return {shiftLeft(word, zeros), zeros};
}

/// Long division with digits of several bits, for a divisor whose top bit is
/// set. Each digit is estimated with a table's reciprocal, and may be one too
/// small. The next digit makes up for that, so only the last is corrected.
static WithRemainder divideByReciprocal(const Word &dividend,
                                        const Word &divisor, unsigned width) {
  constexpr unsigned kMostKnownBits = 12;
  // The rounding of the reciprocal then costs 3/4 of a unit, and that of the
  // partial remainder 1/4.
  constexpr unsigned kGuardBits = 3;
  unsigned size = divisor.width();
  unsigned known = std::min(size, kMostKnownBits);
  SmallVector<APInt> reciprocals;
  for (uint64_t top : llvm::seq(uint64_t{1} << known))
    reciprocals.emplace_back(
        known + 1, (uint64_t{1} << 2 * known) /
                       (std::max(top, uint64_t{1} << (known - 1)) + 1));
  Word reciprocal = lookUp(divisor.top(known), reciprocals);

  Word quotient(width, 0);
  Word rest = dividend.slice(width, size);
  for (unsigned low = width; low > 0;) {
    unsigned count = std::min(low, known - kGuardBits);
    low -= count;
    Word partial = concat({rest, dividend.slice(low, count)});
    Word digit = (partial.dropLow(size - kGuardBits) * reciprocal)
                     .slice(known + kGuardBits, partial.width() - size);
    rest = partial.resize(size + 1) - multiply(digit, divisor, size + 1);
    quotient = quotient + digit.padLow(low).resize(width);
  }
  Word isShort = ~(rest < divisor);
  return {quotient + isShort,
          select(isShort, rest - divisor, rest).resize(size)};
}

WithRemainder intrinsics::divide(const Word &dividend, const Word &divisor,
                                 unsigned width) {
  unsigned size = divisor.width();
  if (!dividend.isSecret() && !divisor.isSecret())
    return {(dividend / divisor).resize(width),
            (dividend % divisor).resize(size)};
  if (const APInt &constant = divisor.getValue(); divisor.isConstant())
    return {divideByConstant(dividend, constant, DivisionKind::Unsigned)
                .resize(width),
            reduceByConstant(dividend, constant, DivisionKind::Unsigned)
                .resize(size)};

  return divideByReciprocal(dividend, divisor, width);
}

WithRemainder intrinsics::squareRoot(const Word &word) {
  Word root;
  Word rest;
  for (int digit : llvm::reverse(llvm::seq<int>((word.width() + 1) / 2))) {
    Word partial = concat({rest, word.slice(2 * digit, 2)});
    Word trial = concat({root, Word(2, 1)});
    Word fits = ~(partial < trial);
    root = concat({root, fits});
    // The remainder is at most twice the root.
    unsigned width = root.width() + 1;
    rest = select(fits, partial.resize(width) - trial, partial.resize(width));
  }
  return {root, rest};
}

Bounded::Bounded(const Word &word, int64_t least, int64_t most)
    : least(std::max<int64_t>(least, word.getValue().getZExtValue())),
      most(std::min<int64_t>(most, word.getLargest().getZExtValue())) {
  if (word.isConstant())
    base = this->least = this->most = word.getValue().getZExtValue();
  else
    bits = word.resize(number(this->most).width());
}

Bounded Bounded::operator+(const Bounded &other) const {
  Bounded sum = base + other.base;
  sum.least = least + other.least;
  sum.most = most + other.most;
  unsigned width = number(sum.most - sum.base).width();
  sum.bits = bits.resize(width) + other.bits.resize(width);
  return sum;
}

Bounded Bounded::operator-() const {
  if (least == most)
    return -least;
  Bounded negated = -base - static_cast<int64_t>(llvm::maxUIntN(bits.width()));
  negated.bits = ~bits;
  negated.least = -most;
  negated.most = -least;
  return negated;
}

Word Bounded::operator>=(int64_t limit) const {
  if (limit <= least || limit > most)
    return {1, limit <= least};
  return ~(bits < number(limit - base));
}

Word Bounded::clamp(int64_t limit) const {
  unsigned width = number(std::clamp<int64_t>(most, 0, limit)).width();
  return select(*this >= limit + 1, Word(width, limit),
                select(*this >= 0, toWord(width), Word(width, 0)));
}
