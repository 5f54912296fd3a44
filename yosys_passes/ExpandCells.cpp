//===- ExpandCells.cpp - Divisions and shifts as simpler cells ------------===//
//
// Yosys's own techmap goes straight to gates, and its divider works at twice
// the operands' width. Here each stage stays a word-level cell and is only as
// wide as its value can be, since every two bits of it cost a bootstrap.
//
//===----------------------------------------------------------------------===//

#include "ExpandCells.h"

#include "kernel/sigtools.h"

USING_YOSYS_NAMESPACE

namespace {

SigSpec resized(SigSpec word, int width, bool isSigned = false) {
  word.extend_u0(width, isSigned);
  return word;
}

SigSpec withoutLeadingZeros(const SigSpec &word) {
  int width = word.size();
  while (width > 0 && word[width - 1] == State::S0)
    --width;
  return word.extract(0, width);
}

/// Drops the copies of the sign that an extension added.
SigSpec withoutRepeatedSign(const SigSpec &word) {
  int width = word.size();
  while (width > 1 && word[width - 1] == word[width - 2])
    --width;
  return word.extract(0, width);
}

bool isKnownNonzero(const SigSpec &word) {
  return std::ranges::any_of(word.to_sigbit_vector(),
                             [](SigBit bit) { return bit == State::S1; });
}

/// Builds the replacement of one cell, with that cell's source position.
class Expander {
public:
  Expander(RTLIL::Module &module, const SigMap &sigMap, const Cell &cell)
      : module(module), src(cell.get_src_attribute()),
        lhs(sigMap(cell.getPort(ID::A))), rhs(sigMap(cell.getPort(ID::B))),
        isSigned(cell.getParam(ID::A_SIGNED).as_bool()),
        width(std::max(lhs.size(), cell.getPort(ID::Y).size())) {}

  struct Division {
    SigSpec quotient, remainder;
  };

  Division divide() {
    if (!isSigned)
      return divideUnsigned(resized(lhs, width), rhs);
    Division magnitudes =
        divideUnsigned(resized(magnitude(lhs), width), magnitude(rhs));
    SigSpec signsDiffer = module.Xor(NEW_ID, lhs.msb(), rhs.msb(), false, src);
    SigSpec isNegative =
        module.Mux(NEW_ID, signsDiffer, State::S0, isZero(rhs), src);
    return {negatedIf(isNegative, magnitudes.quotient),
            negatedIf(lhs.msb(), magnitudes.remainder)};
  }

  /// A barrel shifter: one multiplexer for each bit of the amount.
  SigSpec shift(bool toLeft, bool keepsSign) {
    SigSpec word = resized(lhs, width, isSigned);
    SigBit fill = keepsSign && isSigned ? word.msb() : SigBit(State::S0);
    SigSpec amount = withoutLeadingZeros(rhs);
    int stage = 0;
    for (; stage < amount.size() && (1 << stage) < width; ++stage) {
      int distance = 1 << stage;
      SigSpec filler(fill, distance);
      SigSpec moved = toLeft
                          ? SigSpec({word.extract(0, width - distance), filler})
                          : SigSpec({filler, word.extract_end(distance)});
      word = choose(amount[stage], moved, word);
    }
    if (stage < amount.size())
      word =
          choose(isZero(amount.extract_end(stage)), word, SigSpec(fill, width));
    return word;
  }

private:
  /// Restoring division, from the dividend's top bit down.
  Division divideUnsigned(const SigSpec &dividend, const SigSpec &wideDivisor) {
    SigSpec divisor = withoutLeadingZeros(wideDivisor);
    if (divisor.empty())
      return {SigSpec(State::S1, width), dividend};

    SigSpec quotient(State::S0, width);
    SigSpec remainder;
    for (int bit = width - 1; bit >= 0; --bit) {
      SigSpec partial = withoutLeadingZeros({remainder, dividend[bit]});
      SigSpec fits = partial.empty()
                         ? isZero(divisor)
                         : module.Ge(NEW_ID, partial, divisor, false, src);
      quotient[bit] = fits.as_bit();
      if (partial.empty())
        continue;
      int kept = std::min(partial.size(), divisor.size());
      partial = partial.extract(0, kept);
      remainder = choose(
          fits,
          module.Sub(NEW_ID, partial, divisor.extract(0, kept), false, src),
          partial);
    }
    remainder = resized(remainder, width);
    // Remainders were cut to the divisor's width, which only zero can exceed.
    if (divisor.size() < withoutLeadingZeros(dividend).size() &&
        !isKnownNonzero(divisor))
      remainder = choose(isZero(divisor), dividend, remainder);
    return {quotient, remainder};
  }

  SigSpec magnitude(const SigSpec &word) {
    SigSpec narrow = withoutRepeatedSign(word);
    return negatedIf(narrow.msb(), narrow);
  }

  SigSpec negatedIf(const SigSpec &condition, const SigSpec &word) {
    SigSpec negated =
        word.is_fully_const()
            ? const_neg(word.as_const(), {}, false, false, word.size())
            : module.Neg(NEW_ID, word, false, src);
    return choose(condition, negated, word);
  }

  SigSpec isZero(const SigSpec &word) {
    if (isKnownNonzero(word))
      return State::S0;
    return module.Eq(NEW_ID, word, SigSpec(State::S0, word.size()), false, src);
  }

  SigSpec choose(const SigSpec &condition, const SigSpec &ifTrue,
                 const SigSpec &ifFalse) {
    if (condition.is_fully_const())
      return condition.as_bool() ? ifTrue : ifFalse;
    return module.Mux(NEW_ID, ifFalse, ifTrue, condition, src);
  }

  RTLIL::Module &module;
  std::string src;
  SigSpec lhs, rhs;
  bool isSigned;
  int width;
};

} // namespace

void scytale::expandDivisionsAndShifts(RTLIL::Module &module) {
  SigMap sigMap(&module);
  for (Cell *cell : module.cells().to_vector()) {
    if (!cell->type.in(ID($div), ID($mod), ID($shl), ID($shr), ID($sshr)))
      continue;
    Expander expander(module, sigMap, *cell);
    SigSpec result;
    if (cell->type == ID($div))
      result = expander.divide().quotient;
    else if (cell->type == ID($mod))
      result = expander.divide().remainder;
    else
      result = expander.shift(cell->type == ID($shl), cell->type == ID($sshr));
    SigSpec output = cell->getPort(ID::Y);
    module.remove(cell);
    module.connect(output, resized(result, output.size()));
  }
}
