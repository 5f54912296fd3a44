//===- Word.cpp - Operators on words, with constants folded ---------------===//

#include "scytale/Intrinsics/Word.h"

#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::intrinsics;

//===----------------------------------------------------------------------===//
// Wiring
//===----------------------------------------------------------------------===//

Word::Word(WordBuilder *builder, SmallVector<Wire, 0> wires)
    : value(wires.size(), 0) {
  for (auto [position, wire] : llvm::enumerate(wires))
    value.setBitVal(position, !wire.word && wire.position != 0);
  if (llvm::none_of(wires, [](Wire wire) { return wire.word; }))
    return;
  this->builder = builder;
  this->wires = std::move(wires);
}

bool Word::isSecret() const { return builder && builder->isSecret(*this); }

APInt Word::getLargest() const {
  APInt largest = value;
  for (auto [position, wire] : llvm::enumerate(wires))
    if (wire.word)
      largest.setBit(position);
  return largest;
}

Word Word::slice(int low, unsigned count) const {
  if (isConstant()) {
    if (low >= 0)
      return value.lshr(std::min<unsigned>(low, width())).zextOrTrunc(count);
    return value.zextOrTrunc(count).shl(std::min<unsigned>(-low, count));
  }
  SmallVector<Wire, 0> part(count);
  for (Wire &wire : part) {
    if (low >= 0 && std::cmp_less(low, width()))
      wire = wires[low];
    ++low;
  }
  return {builder, std::move(part)};
}

Word Word::resizeSigned(unsigned count) const {
  if (isConstant())
    return value.sextOrTrunc(count);
  SmallVector<Wire, 0> extended = wires;
  extended.resize(count, wires.back());
  return {builder, std::move(extended)};
}

WordBuilder *WordBuilder::of(ArrayRef<Word> words) {
  for (const Word &word : words)
    if (word.builder)
      return word.builder;
  return nullptr;
}

Word WordBuilder::join(ArrayRef<Word> parts) {
  SmallVector<Word::Wire, 0> wires;
  for (const Word &part : llvm::reverse(parts))
    for (unsigned position : llvm::seq(part.width()))
      wires.push_back(part.getWire(position));
  return {of(parts), std::move(wires)};
}

Word WordBuilder::blend(const APInt &mask, const Word &ifSet,
                        const Word &ifClear) {
  SmallVector<Word::Wire, 0> wires;
  for (unsigned position : llvm::seq(mask.getBitWidth()))
    wires.push_back((mask[position] ? ifSet : ifClear).getWire(position));
  return {ifSet.builder ? ifSet.builder : ifClear.builder, std::move(wires)};
}

APInt WordBuilder::findSame(const Word &lhs, const Word &rhs) {
  APInt same(lhs.width(), 0);
  for (unsigned position : llvm::seq(lhs.width()))
    same.setBitVal(position, lhs.getWire(position) == rhs.getWire(position));
  return same;
}

Word intrinsics::concat(ArrayRef<Word> parts) {
  return WordBuilder::join(parts);
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

namespace {

/// Two words, extended or truncated to one width.
struct Pair {
  Pair(const Word &lhs, const Word &rhs, unsigned width)
      : lhs(lhs.resize(width)), rhs(rhs.resize(width)) {}
  Pair(const Word &lhs, const Word &rhs)
      : Pair(lhs, rhs, std::max(lhs.width(), rhs.width())) {}

  bool isConstant() const { return lhs.isConstant() && rhs.isConstant(); }

  template <typename OpT, typename... Attributes>
  Word emit(Attributes... attributes) const {
    WordBuilder *builder = WordBuilder::of({lhs, rhs});
    Value left = builder->write(lhs);
    Value right = builder->write(rhs);
    return builder->read(builder->create<OpT>(attributes..., left, right));
  }

  /// For a bitwise op, whose result is known to be `lhs` at the positions in
  /// `isLhs` and `rhs` at those in `isRhs`.
  template <typename OpT>
  Word emitBitwise(const APInt &isLhs, const APInt &isRhs) const {
    Word known = WordBuilder::blend(isLhs, lhs, rhs);
    APInt isKnown = isLhs | isRhs;
    return isKnown.isAllOnes()
               ? known
               : WordBuilder::blend(isKnown, known, emit<OpT>());
  }

  Word lhs, rhs;
};

} // namespace

static unsigned countActiveBits(const Word &word) {
  return word.getLargest().getActiveBits();
}

Word intrinsics::operator+(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  if (pair.isConstant())
    return pair.lhs.getValue() + pair.rhs.getValue();
  if (!pair.lhs.getLargest().intersects(pair.rhs.getLargest()))
    return lhs | rhs;
  unsigned width = pair.lhs.width();
  unsigned needed = std::max(countActiveBits(lhs), countActiveBits(rhs)) + 1;
  return Pair(lhs, rhs, std::min(width, needed))
      .emit<arith::AddIOp>()
      .resize(width);
}

Word intrinsics::operator-(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  if (pair.isConstant())
    return pair.lhs.getValue() - pair.rhs.getValue();
  return countActiveBits(rhs) == 0 ? pair.lhs : pair.emit<arith::SubIOp>();
}

Word intrinsics::multiply(const Word &lhs, const Word &rhs, unsigned width) {
  Pair pair(lhs, rhs, width);
  if (pair.isConstant())
    return pair.lhs.getValue() * pair.rhs.getValue();
  if (pair.lhs.isConstant())
    std::swap(pair.lhs, pair.rhs);
  if (const APInt &factor = pair.rhs.getValue();
      pair.rhs.isConstant() && factor.popcount() <= 1)
    return pair.lhs.padLow(factor.countr_zero()).resize(width);
  return pair.emit<arith::MulIOp>();
}

Word intrinsics::operator*(const Word &lhs, const Word &rhs) {
  return multiply(lhs, rhs, lhs.width() + rhs.width());
}

Word intrinsics::operator/(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  return pair.isConstant()
             ? core::DivUIOp::evaluate(pair.lhs.getValue(), pair.rhs.getValue())
             : pair.emit<core::DivUIOp>();
}

Word intrinsics::operator%(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  return pair.isConstant()
             ? core::RemUIOp::evaluate(pair.lhs.getValue(), pair.rhs.getValue())
             : pair.emit<core::RemUIOp>();
}

Word intrinsics::operator&(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  if (pair.isConstant())
    return pair.lhs.getValue() & pair.rhs.getValue();
  return pair.emitBitwise<arith::AndIOp>(
      ~pair.lhs.getLargest() | pair.rhs.getValue(),
      ~pair.rhs.getLargest() | pair.lhs.getValue());
}

Word intrinsics::operator|(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  if (pair.isConstant())
    return pair.lhs.getValue() | pair.rhs.getValue();
  return pair.emitBitwise<arith::OrIOp>(
      pair.lhs.getValue() | ~pair.rhs.getLargest(),
      pair.rhs.getValue() | ~pair.lhs.getLargest());
}

Word intrinsics::operator^(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  APInt ofConstants = pair.lhs.getValue() ^ pair.rhs.getValue();
  if (pair.isConstant())
    return ofConstants;
  APInt varying = (pair.lhs.getLargest() ^ pair.lhs.getValue()) |
                  (pair.rhs.getLargest() ^ pair.rhs.getValue());
  return WordBuilder::blend(
      varying,
      pair.emitBitwise<arith::XOrIOp>(~pair.rhs.getLargest() | ~varying,
                                      ~pair.lhs.getLargest()),
      ofConstants);
}

Word intrinsics::operator~(const Word &word) {
  return word ^ APInt::getAllOnes(word.width());
}

Word intrinsics::operator<(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  if (pair.lhs.getLargest().ult(pair.rhs.getValue()))
    return {1, 1};
  if (pair.lhs.getValue().uge(pair.rhs.getLargest()))
    return {1, 0};
  return pair.emit<arith::CmpIOp>(arith::CmpIPredicate::ult);
}

Word intrinsics::operator==(const Word &lhs, const Word &rhs) {
  Pair pair(lhs, rhs);
  if (!pair.lhs.getValue().isSubsetOf(pair.rhs.getLargest()) ||
      !pair.rhs.getValue().isSubsetOf(pair.lhs.getLargest()))
    return {1, 0};
  return pair.isConstant() ? Word(1, 1)
                           : pair.emit<arith::CmpIOp>(arith::CmpIPredicate::eq);
}

Word intrinsics::select(const Word &condition, const Word &ifTrue,
                        const Word &ifFalse) {
  Pair pair(ifTrue, ifFalse);
  if (condition.isConstant())
    return condition.getValue().isOne() ? pair.lhs : pair.rhs;
  APInt same = WordBuilder::findSame(pair.lhs, pair.rhs);
  if (same.isAllOnes())
    return pair.lhs;
  WordBuilder *builder = WordBuilder::of(condition);
  Value test = builder->write(condition);
  Value left = builder->write(pair.lhs);
  Value right = builder->write(pair.rhs);
  return WordBuilder::blend(
      same, pair.lhs,
      builder->read(builder->create<arith::SelectOp>(test, left, right)));
}

Word intrinsics::lookUp(const Word &index, ArrayRef<APInt> rows) {
  auto getRow = [&](uint64_t number) -> const APInt & {
    return rows[std::min<uint64_t>(number, rows.size() - 1)];
  };
  uint64_t known = index.getValue().getZExtValue();
  if (index.isConstant())
    return getRow(known);

  // Leave out the index's constant bits, and the rows that they rule out.
  uint64_t varying = index.getLargest().getZExtValue() ^ known;
  Word narrow;
  for (int position : llvm::seq<int>(index.width()))
    if ((varying >> position & 1) != 0)
      narrow = concat({index[position], narrow});
  SmallVector<APInt> reached;
  APInt differing = APInt::getZero(rows.front().getBitWidth());
  uint64_t subset = 0;
  do {
    reached.push_back(getRow(known | subset));
    differing |= reached.back() ^ reached.front();
    subset = (subset - varying) & varying;
  } while (subset != 0);
  if (differing.isZero())
    return reached.front();
  return WordBuilder::blend(differing,
                            WordBuilder::of(index)->readTable(narrow, reached),
                            reached.front());
}

Word intrinsics::addWeights(const Word &bits, ArrayRef<APInt> weights,
                            const APInt &offset) {
  Word total = offset;
  for (unsigned low = 0, count = 0; low < bits.width(); low += count) {
    // Weights that double from bit to bit make one product.
    count = 1;
    while (low + count < bits.width() &&
           weights[low + count] == weights[low + count - 1].shl(1))
      ++count;
    Pair pair(total,
              multiply(bits.slice(low, count), weights[low], total.width()));
    // Every sum has the full width, so that the mapper takes them for one.
    total = pair.isConstant() ? total + pair.rhs : pair.emit<arith::AddIOp>();
  }
  return total;
}
