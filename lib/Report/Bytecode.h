//===- Bytecode.h - A program's public side, ready to run -------*- C++ -*-===//
//
// Some counts depend on which word goes where, so a call has to be followed
// round by round. For that a program in `cggi` form is translated to code for a
// register machine, in which a word is one number that an `Observer` chooses.
// Only the code that the observer's events depend on is kept.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_LIB_REPORT_BYTECODE_H
#define SCYTALE_LIB_REPORT_BYTECODE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <array>
#include <vector>

namespace scytale::bytecode {

/// A clear integer of up to 64 bits, or what an observer knows of a word.
using Cell = uint64_t;
/// Holds a cell or an array. With no recursion, each value has its own.
using Register = uint32_t;

/// An integer that only a real call knows. One that merely has this value is
/// taken for unknown too, which is sound.
constexpr Cell unknownInt = 0x9e37'79b9'7f4a'7c15;

enum class Opcode : uint8_t {
  Copy,
  Add,
  Multiply,
  Binary,  ///< `detail` indexes the functions.
  Compare, ///< `detail` is the predicate.
  SignExtend,
  Max,
  MaxOfArray,
  SelectInt,
  SelectWord,
  ExtractInt,
  ExtractWord,
  Event, ///< `detail` is the observer's number for it.
  CopyArray,
  ReleaseArray,
  Splat,       ///< `detail` is the length.
  EventOnEach, ///< Fills an array in place. `detail` is as for `Event`.
  // For these, `detail` indexes the constructs.
  Insert,
  If,
  For,
  While,
  Call,
};

struct Instruction {
  Opcode opcode;
  /// The bits of an integer result, and of the operands.
  uint8_t width = 0, operandWidth = 0;
  /// Whether nothing reads the first operand, an array, after this.
  bool consumes = false;
  Register result = 0;
  /// Register 0 stands for no operand, and holds an unknown integer.
  std::array<Register, 3> operands = {};
  uint32_t detail = 0;
};

struct Variable {
  Register place;
  mlir::Type type;
};

/// What an instruction runs, and what becomes unknown if it cannot be followed.
struct Construct {
  std::array<uint32_t, 2> blocks = {};
  llvm::SmallVector<Variable, 2> outputs;
};

struct Code {
  /// Block 0 is empty, and block 1 is the entry's.
  std::vector<std::vector<Instruction>> blocks;
  std::vector<Construct> constructs;
  using Function = llvm::APInt (*)(const llvm::APInt &, const llvm::APInt &);
  std::vector<Function> functions;
  /// Each register's cell before a call, which is a constant's value.
  std::vector<Cell> cells;
  std::vector<std::pair<Register, mlir::DenseIntElementsAttr>> tables;
  /// Whether an event depends on the register.
  std::vector<bool> isLive;
  std::vector<Variable> arguments, results;
};

/// How an observer adds code where an op is.
class Builder {
public:
  virtual ~Builder() = default;

  virtual Register registerOf(mlir::Value word) = 0;
  /// For an array, each of its words.
  virtual void define(mlir::Value word, Register from) = 0;
  /// Gives each word of an array the result of an event of its own.
  virtual void defineEach(mlir::Value words, uint32_t event,
                          Register operand) = 0;
  virtual Register constant(Cell cell) = 0;
  /// The greater cell. A block computes each pair's once.
  virtual Register max(Register lhs, Register rhs) = 0;
  virtual Register maxOf(mlir::Value words) = 0;
  /// Calls `Observer::handle`, unless nothing reads the result.
  virtual Register compute(uint32_t event, Register lhs, Register rhs = 0) = 0;
  /// Calls it in any case.
  virtual Register report(uint32_t event, Register operand = 0) = 0;
};

/// Says what a word's cell means, and gathers what a call does.
class Observer {
public:
  virtual ~Observer() = default;

  /// Sees each op outside the networks, in order. It must define the words that
  /// a `cggi` or a `bulk` op makes, if its events may read them.
  virtual void translate(mlir::Operation *op, Builder &builder) = 0;
  virtual Cell handle(uint32_t event, Cell lhs, Cell rhs) = 0;
  virtual Cell argument(unsigned index, uint64_t position) = 0;
  /// A word that comes out of what could not be followed.
  virtual Cell unknownWord() = 0;
  /// Events may have been missed since the last one.
  virtual void noteGap() {}
  /// Whether `counts` is all that events change. Rounds that repeat earlier
  /// ones are then counted and not run.
  virtual bool onlyCounts() const { return true; }

  std::vector<uint64_t> counts;
  /// An event that takes long adds its steps here.
  uint64_t extraSteps = 0;
};

/// Keeps what the observer's reports need, and the entry's listed results.
Code translate(mlir::func::FuncOp entry, Observer &observer,
               llvm::ArrayRef<unsigned> results);

/// Drops the instructions that neither a live register nor one of `reports`
/// needs. A report is given by its block and its position there.
void slice(Code &code, llvm::ArrayRef<std::pair<uint32_t, uint32_t>> reports,
           llvm::ArrayRef<Register> live);

} // namespace scytale::bytecode

#endif // SCYTALE_LIB_REPORT_BYTECODE_H
