//===- Program.h - The ports and the memory of a C program ------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_PROGRAM_H
#define SCYTALE_IMPORT_C_PROGRAM_H

#include "lib/Import/C/Support.h"

#include "llvm/ADT/DenseSet.h"

namespace scytale::c {

/// An index from 0 to `extent`, each step of which moves by `stride`.
struct Axis {
  int64_t extent, stride;
  bool operator==(const Axis &) const = default;
};
using Axes = llvm::SmallVector<Axis, 2>;

/// An array of integers that holds a part of a C variable.
struct Column {
  unsigned width;
  llvm::SmallVector<int64_t, 2> shape;
  /// Empty for zeros.
  std::vector<llvm::APInt> initial;
};

/// The elements of a column that one load or store can reach.
struct View {
  unsigned column;
  int64_t offset;
  Axes axes;
  /// The variable's name, for messages.
  std::string variable;
};

/// An integer or an array of them in the signature: a whole parameter, or one
/// field of its structs.
struct Port {
  /// What messages and flat signatures call it, such as `items[]{price}`.
  std::string getName() const;
  /// Empty unless it is a field.
  llvm::ArrayRef<std::string> getPath() const {
    return llvm::ArrayRef(steps).drop_back(steps.size() == 1);
  }

  /// The parameter's name, then each field's, and "" for each array on the way.
  std::vector<std::string> steps;
  unsigned width;
  bool isSigned;
  /// Where it lies in its parameter's storage. Strides are in bytes.
  uint64_t bitOffset;
  Axes axes;
  unsigned column = 0;
  bool isFloat = false;
};

/// A parameter of the entry, or its returned value.
struct Parameter {
  /// As in `python/scytale/frontends/c/internal/scytale_interface.h`.
  enum class Kind : uint8_t {
    Value,
    Array,
    UnshapedPointer,
    Returned,
    Reference
  };
  enum class Input : uint8_t { No, IfUsed, Yes };

  std::string name;
  Kind kind;
  bool isSecret;
  llvm::GlobalVariable *storage;
  llvm::DebugLoc loc;
  Place place;
  std::vector<Port> ports;
  Input input = Input::Yes;
  bool isOutput = false;
};

/// What a check marker reports when it fails.
struct Check {
  llvm::StringRef kind;
  /// A client can read the message, so whatever quotes the source is detail.
  std::string message, detail;
};

/// What a float marker computes. Its operands and its result are integers.
struct FloatOp {
  std::string name;
  bool givesFloat;
  llvm::SmallVector<bool, 3> takesFloat;
  /// Of a comparison.
  llvm::StringRef predicate;
};

/// A loop that a secret ends always runs to its limit. One that only the width
/// of a `short` limits to this would not do what its author meant.
constexpr uint64_t kMostProvedRounds = 16'384;

struct Warning {
  Place place;
  std::string text;
};

struct Program {
  /// The parameter that is kept in this variable, or null.
  const Parameter *findParameter(const llvm::Value *variable) const {
    auto found = llvm::find_if(parameters, [&](const Parameter &parameter) {
      return parameter.storage == variable;
    });
    return found == parameters.end() ? nullptr : &*found;
  }

  std::string name;
  Place place;
  /// The returned value, if any, comes first.
  std::vector<Parameter> parameters;
  std::vector<Column> columns;
  std::vector<View> views;
  std::vector<Check> checks;
  std::vector<FloatOp> floatOps;
  std::vector<Warning> warnings;
  /// By its header, for a loop with a secret count: the last round, from 0,
  /// that it can start.
  llvm::DenseMap<const llvm::BasicBlock *, uint64_t> lastRounds;
  /// The caller, and the functions that have been inlined into it.
  llvm::DenseSet<const llvm::Function *> called;
};

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_PROGRAM_H
