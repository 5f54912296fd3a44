//===- Blocks.h - The parts that the circuits are made of -------*- C++ -*-===//
//
// Each is shaped for the mapper, in which a select on a bootstrapped bit costs
// one CMUX, however large the diagrams that it chooses between.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_LIB_INTRINSICS_BLOCKS_H
#define SCYTALE_LIB_INTRINSICS_BLOCKS_H

#include "scytale/Intrinsics/Word.h"

namespace scytale::intrinsics {

/// `value`, in the fewest bits.
inline Word number(uint64_t value) {
  return APInt(std::max(llvm::bit_width(value), 1), value);
}

inline Word isZero(const Word &word) { return word == number(0); }
inline Word any(const Word &word) { return ~isZero(word); }
inline Word all(const Word &word) { return word == Word(word.width(), -1); }

Word lessSigned(const Word &lhs, const Word &rhs);
Word negateIf(const Word &condition, const Word &word);

/// `choices[index]`, for an index that is within them.
Word choose(const Word &index, ArrayRef<Word> choices);
/// `word.slice(low, count)`, for a `low` of at most `most`.
Word sliceAt(const Word &word, const Word &low, unsigned most, unsigned count);
/// Shifts right, and sets the lowest bit if a one is lost. Keeps the width.
Word shiftSticky(const Word &word, const Word &amount);
/// Keeps the width.
Word shiftLeft(const Word &word, const Word &amount);

/// Element `i` is whether any of the lowest `i` bits is set, up to all of them.
SmallVector<Word> anyBelow(const Word &word);
/// `choice` of the position of the highest set bit, or else `otherwise`.
Word byLeadingOne(const Word &word, llvm::function_ref<Word(int)> choice,
                  const Word &otherwise);
/// The position of the highest set bit, or 0 if there is none.
Word findLeadingOne(const Word &word);

struct Normalized {
  Word word;  ///< Its top bit is set, unless it is 0.
  Word shift; ///< The leading zeros that it had.
};
Normalized normalize(const Word &word);

struct WithRemainder {
  Word value, remainder;
};
/// For a divisor whose top bit is set, and a quotient that fits in `width`
/// bits.
WithRemainder divide(const Word &dividend, const Word &divisor, unsigned width);
/// Rounds down.
WithRemainder squareRoot(const Word &word);

/// A small signed integer with a known range, such as an exponent. It never
/// overflows, and adding a constant to it is free.
class Bounded {
public:
  Bounded(int64_t value) : base(value), least(value), most(value) {}
  /// The caller may know more of the range than the word shows.
  explicit Bounded(const Word &word, int64_t least = 0,
                   int64_t most = INT64_MAX);

  int64_t getLeast() const { return least; }
  int64_t getMost() const { return most; }

  Bounded operator+(const Bounded &other) const;
  Bounded operator-() const;
  Bounded operator-(const Bounded &other) const { return *this + -other; }
  Word operator>=(int64_t limit) const;

  /// Modulo 2^`width`.
  Word toWord(unsigned width) const {
    return bits.resize(width) + Word(width, base);
  }
  /// The nearest value from 0 to `limit`.
  Word clamp(int64_t limit) const;

private:
  Word bits = number(0); ///< The value less `base`.
  int64_t base = 0;
  int64_t least, most;
};

} // namespace scytale::intrinsics

#endif // SCYTALE_LIB_INTRINSICS_BLOCKS_H
