//===- Word.h - Circuits written as C++ expressions -------------*- C++ -*-===//
//
// A word is a row of bits, each a constant or a bit of an SSA value. Moving
// bits is free, operators emit the ops of circuit form, and constants fold. So
// one function can build a secret circuit, build clear code, or compute a
// constant.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_INTRINSICS_WORD_H
#define SCYTALE_INTRINSICS_WORD_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/DenseSet.h"

namespace scytale::intrinsics {

using llvm::APInt;
using llvm::ArrayRef;
using llvm::SmallVector;

class WordBuilder;

/// Unsigned, unless a function's name says otherwise. A condition has one bit.
class Word {
public:
  Word() : Word(APInt::getZeroWidth()) {}
  Word(APInt value) : value(std::move(value)) {}
  /// `value` modulo 2^`width`.
  Word(unsigned width, int64_t value)
      : Word(APInt(64, value).sextOrTrunc(width)) {}

  unsigned width() const { return value.getBitWidth(); }
  bool isConstant() const { return builder == nullptr; }
  bool isSecret() const;
  /// Of a constant. Of any other word, the bits that are known to be set.
  const APInt &getValue() const { return value; }
  /// The bits that are not known to be clear.
  APInt getLargest() const;

  /// Positions outside the word, on either side, read as 0.
  Word slice(int low, unsigned count) const;
  Word operator[](int position) const { return slice(position, 1); }
  /// Truncates, or extends with zeros.
  Word resize(unsigned count) const { return slice(0, count); }
  Word resizeSigned(unsigned count) const;
  Word top(unsigned count = 1) const { return slice(width() - count, count); }
  Word dropLow(unsigned count) const { return slice(count, width() - count); }
  /// With so many zeros below it.
  Word padLow(unsigned count) const { return slice(-count, width() + count); }
  Word repeat(unsigned count) const { return resizeSigned(count); }

private:
  friend class WordBuilder;

  /// A bit of `word`, or with no `word` a constant.
  struct Wire {
    mlir::Value word;
    unsigned position = 0;

    bool operator==(const Wire &) const = default;
  };

  Word(WordBuilder *builder, SmallVector<Wire, 0> wires);
  Wire getWire(unsigned position) const {
    return isConstant() ? Wire{{}, value[position]} : wires[position];
  }

  APInt value;
  WordBuilder *builder = nullptr;
  SmallVector<Wire, 0> wires; ///< Empty in a constant.
};

/// The highest part first.
Word concat(ArrayRef<Word> parts);

// The narrower operand is extended with zeros, and the result wraps.
Word operator+(const Word &lhs, const Word &rhs);
Word operator-(const Word &lhs, const Word &rhs);
Word operator&(const Word &lhs, const Word &rhs);
Word operator|(const Word &lhs, const Word &rhs);
Word operator^(const Word &lhs, const Word &rhs);
Word operator~(const Word &word);
Word operator<(const Word &lhs, const Word &rhs);
Word operator==(const Word &lhs, const Word &rhs);
/// The whole product.
Word operator*(const Word &lhs, const Word &rhs);
Word multiply(const Word &lhs, const Word &rhs, unsigned width);
/// For a divisor that is not 0.
Word operator/(const Word &lhs, const Word &rhs);
Word operator%(const Word &lhs, const Word &rhs);

Word select(const Word &condition, const Word &ifTrue, const Word &ifFalse);
/// `rows[index]`, or the last row past the end.
Word lookUp(const Word &index, ArrayRef<APInt> rows);
/// `offset` plus the weight of each bit that is set, at the width of those.
Word addWeights(const Word &bits, ArrayRef<APInt> weights, const APInt &offset);

/// The values that hold a secret between `secret.reveal` and `secret.conceal`.
using Secrets = llvm::DenseSet<mlir::Value>;
Secrets findSecrets(mlir::Operation *root);

/// Emits the ops that take the place of one op.
class WordBuilder {
public:
  WordBuilder(mlir::OpBuilder builder, mlir::Location loc, Secrets &secrets)
      : builder(builder), loc(loc), secrets(secrets) {}

  Word read(mlir::Value value);
  mlir::Value write(const Word &word);
  /// Erases `op`. Its readers still get a secret if it gave one.
  void replace(mlir::Operation *op, const Word &word);

  // The operators above are written in terms of these.
  static WordBuilder *of(ArrayRef<Word> words);
  static Word join(ArrayRef<Word> parts);
  /// Takes each bit from the first word if `mask` has it, else from the second.
  static Word blend(const APInt &mask, const Word &ifSet, const Word &ifClear);
  /// The positions at which both words have the same wire or constant.
  static APInt findSame(const Word &lhs, const Word &rhs);
  bool isSecret(const Word &word) const;
  Word readTable(const Word &index, ArrayRef<APInt> rows);

  template <typename OpT, typename... Arguments>
  mlir::Value create(Arguments &&...arguments) {
    return track(
        builder.create<OpT>(loc, std::forward<Arguments>(arguments)...));
  }

private:
  mlir::Value track(mlir::Operation *op);
  mlir::Value writeConstant(const APInt &value);
  mlir::Value writeBit(Word::Wire wire);
  mlir::Value writeRun(Word::Wire first, unsigned count);
  mlir::Value writePublic(const Word &word);

  mlir::OpBuilder builder;
  mlir::Location loc;
  Secrets &secrets;
  llvm::DenseMap<APInt, mlir::Value> constants;
  llvm::DenseMap<mlir::Value, mlir::Operation *> unpacked;
  llvm::DenseMap<std::tuple<mlir::Value, unsigned, unsigned>, mlir::Value> runs;
};

} // namespace scytale::intrinsics

#endif // SCYTALE_INTRINSICS_WORD_H
