//===- Bytecode.h - A program's public side, ready to run -------*- C++ -*-===//
//
// The interpreter may follow millions of rounds, which would be too slow on the
// IR. So a program is first translated to code for a register machine, in which
// an encrypted word is one number that an analysis chooses. Only the code that
// the analysis's events depend on is kept.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_INTERPRETER_BYTECODE_H
#define SCYTALE_INTERPRETER_BYTECODE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <array>
#include <functional>
#include <vector>

namespace scytale::bytecode {

/// A clear integer (see `Code::toCell`), or what an analysis knows of a word.
using Cell = uint64_t;
/// Holds a cell or an array. With no recursion, each value has its own.
using Register = uint32_t;

/// An integer that only a real call knows. One that merely has this value is
/// taken for unknown too, which is sound.
constexpr Cell unknownInt = 0xb6f1'4c2d'83e9'5a07;

/// One that would be known if an enclosing loop were followed round by round.
constexpr Cell varyingInt = unknownInt ^ 1;

inline bool isKnown(Cell cell) { return (cell | 1) != unknownInt; }

/// Code of an analysis. It gets two operands' cells, and gives its result's.
using Event = std::function<Cell(Cell, Cell)>;
/// The meaning of an op on clear integers. A cast gets its operand twice.
using Arithmetic =
    std::function<llvm::APInt(const llvm::APInt &, const llvm::APInt &)>;

/// The bits of a clear integer, or 0 for any other value.
uint32_t widthOf(mlir::Value value);
/// Null for an op whose result the interpreter does not compute in this way.
Arithmetic getArithmetic(mlir::Operation *op);

enum class Opcode : uint8_t {
  Copy,
  Compute, ///< `detail` indexes the arithmetic.
  // Shortcuts for the most common arithmetic, on up to 64 bits.
  Add,
  Multiply,
  SignExtend,
  Max,
  MaxOfArray,
  SelectInt,
  SelectWord,
  ExtractInt,
  ExtractWord,
  ReadTable, ///< `detail` indexes the tables.
  Event,     ///< `detail` indexes the events.
  CopyArray,
  ReleaseArray,
  Splat,       ///< `detail` is the length.
  EventOnEach, ///< Fills an array in place. `detail` is as for `Event`.
  // For these, `detail` indexes the constructs.
  Insert,
  Control,
};

struct Instruction {
  Opcode opcode;
  /// Whether nothing reads the first operand, an array, after this.
  bool consumes = false;
  /// The bits of an integer result, and of the operands.
  uint32_t width = 0, operandWidth = 0;
  Register result = 0;
  /// Register 0 stands for no operand, and holds an unknown integer.
  std::array<Register, 3> operands = {};
  uint32_t detail = 0;
};

struct Variable {
  Register place;
  mlir::Type type;
};

/// A branch, a loop or a call. Only live variables are listed.
struct Construct {
  enum Kind : uint8_t { If, For, While, Call };
  Kind kind = If;
  mlir::Operation *op = nullptr;
  /// The sides for false and true, a `while` loop's test and body, or a body.
  std::array<uint32_t, 2> blocks = {};
  /// The condition, or the lower bound, the upper bound and the step.
  std::array<Register, 3> controls = {};
  /// What becomes unknown if it cannot be followed. A loop carries these.
  std::vector<Variable> outputs = {};
  std::vector<Variable> arguments = {}; ///< Of a callee.
  Register counter = 0;
  uint32_t counterWidth = 0;
};

struct Code {
  /// An integer of up to 64 bits is its own cell, and a wider one is numbered.
  Cell toCell(const llvm::APInt &bits);
  llvm::APInt toBits(Cell cell, unsigned width) const {
    return width <= 64 ? llvm::APInt(width, cell) : wideInts[cell];
  }
  /// Block 0 is empty, and block 1 is the entry's.
  std::vector<std::vector<Instruction>> blocks;
  std::vector<Construct> constructs;
  std::vector<Arithmetic> arithmetic;
  std::vector<Event> events;
  std::vector<llvm::APInt> wideInts;
  llvm::DenseMap<llvm::APInt, Cell> wideCells;
  llvm::DenseMap<mlir::Value, Register> registers;
  /// Each register's cell before a call, which is a constant's value.
  std::vector<Cell> cells;
  /// The constant arrays. One is copied to its register only if that is live.
  std::vector<std::pair<Register, mlir::DenseIntElementsAttr>> tables;
  /// Whether an event depends on the register.
  std::vector<bool> isLive;
  std::vector<Variable> arguments, results;
};

/// How an analysis adds code where an op is.
class Builder {
public:
  virtual ~Builder() = default;

  virtual Register registerOf(mlir::Value word) = 0;
  /// The same for a clear integer that events read from the interpreter.
  virtual Register watch(mlir::Value integer) = 0;
  /// For an array, each of its words.
  virtual void define(mlir::Value word, Register from) = 0;
  /// Gives each word of an array the result of an event of its own.
  virtual void defineEach(mlir::Value words, Event event, Register operand) = 0;
  virtual Register constant(Cell cell) = 0;
  /// The greater cell. A block computes each pair's once.
  virtual Register max(Register lhs, Register rhs) = 0;
  virtual Register maxOf(mlir::Value words) = 0;
  /// Runs the event, unless nothing reads the result.
  virtual Register compute(Event event, Register lhs, Register rhs = 0) = 0;
  /// Runs it in any case.
  virtual Register report(Event event, Register operand = 0) = 0;
  /// The same for an event with no operand and no result.
  template <typename Action>
  void notify(Action action) {
    report([action = std::move(action)](Cell, Cell) {
      action();
      return Cell{0};
    });
  }
};

using EventSource = llvm::function_ref<void(mlir::Operation *, Builder &)>;

/// Keeps what the reported events need, and the entry's listed results.
Code translate(mlir::func::FuncOp entry, EventSource addEvents,
               llvm::ArrayRef<unsigned> results);

/// Drops the instructions that neither a live register nor one of `reports`
/// needs. A report is given by its block and its position there.
void slice(Code &code, llvm::ArrayRef<std::pair<uint32_t, uint32_t>> reports,
           llvm::ArrayRef<Register> live);

} // namespace scytale::bytecode

#endif // SCYTALE_INTERPRETER_BYTECODE_H
