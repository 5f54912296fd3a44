//===- Attributes.h - Our attributes on other dialects' ops -----*- C++ -*-===//

#ifndef SCYTALE_DIALECT_SCYTALE_ATTRIBUTES_H
#define SCYTALE_DIALECT_SCYTALE_ATTRIBUTES_H

#include "mlir/IR/Operation.h"

#include <array>

namespace scytale::attributes {

/// On the entry function.
constexpr llvm::StringLiteral kEntry = "scytale.entry";
/// On an argument or result of the entry: its name in the source.
constexpr llvm::StringLiteral kName = "scytale.name";
/// On an argument or result of the entry: its shape and signedness.
constexpr llvm::StringLiteral kType = "scytale.type";
/// On an argument or result of the entry that is a field of a struct: the name
/// of the whole, then those of the fields that lead to it, with `unit` for each
/// array on the way. `items[i].price` is `["items", unit, "price"]`.
constexpr llvm::StringLiteral kPath = "scytale.path";
/// Beside a path: the name of the type of each record on it, outermost first.
constexpr llvm::StringLiteral kRecords = "scytale.records";
/// On an argument or result of the entry: what its integers stand for, if they
/// are not just integers. See Encoding.h.
constexpr llvm::StringLiteral kEncoding = "scytale.encoding";
/// On an argument of the entry: the value that it is fixed to.
constexpr llvm::StringLiteral kBound = "scytale.bound";
/// On an argument or result that is encrypted.
constexpr llvm::StringLiteral kSecret = "secret.secret";
/// On a loop with a secret exit, or its function: the most rounds it makes.
constexpr llvm::StringLiteral kMaxIter = "max_iter";
/// On an `scf.while`: its `max_iter` holds even if its exit is public.
constexpr llvm::StringLiteral kStrict = "scytale.strict";
/// On a counted loop: keep it rolled, with this many rounds in its body.
constexpr llvm::StringLiteral kUnroll = "scytale.unroll";
/// On a compiled loop with run-time bounds: the source's rounds in its body.
constexpr llvm::StringLiteral kRounds = "scytale.rounds";
/// On a memref argument of the entry: it takes no value, and is a result.
constexpr llvm::StringLiteral kOutput = "scytale.output";
/// On an argument of the entry: the name of a group, which is left out of the
/// signature if the program uses none of it.
constexpr llvm::StringLiteral kOptional = "scytale.optional";
/// On a `cf.assert`: the kind of failure, such as "index".
constexpr llvm::StringLiteral kCheck = "scytale.check";
constexpr llvm::StringLiteral kAssertion = "assertion";
constexpr llvm::StringLiteral kLoopBound = "loop_bound";
constexpr std::array<llvm::StringLiteral, 8> kCheckKinds = {
    kAssertion, "raise", "abort",    "index",
    "division", "value", "overflow", kLoopBound};
/// On a `cf.assert`: a message that quotes the source. It stands in for the
/// op's own wherever the program is at hand, and goes into no ciphertext file.
constexpr llvm::StringLiteral kDetail = "scytale.detail";
/// On the last result of a compiled entry: the result is the encrypted status.
/// It is 0, or the position from 1 in this array of the check that failed
/// first. Each entry is the dictionary of a `Check`.
constexpr llvm::StringLiteral kStatus = "scytale.status";
/// On a circuit or a `cggi.join`: the results that are no noisier than an
/// argument, by position.
constexpr llvm::StringLiteral kQuiet = "scytale.quiet";

/// What the user is told when a check fails.
struct Check {
  /// That of a `cf.assert`, or of an entry of `scytale.status`.
  static Check of(mlir::Operation *assertion);
  static Check of(mlir::DictionaryAttr entry);
  mlir::DictionaryAttr getDictionary() const;

  /// Null if it is unknown.
  mlir::FileLineColLoc getLine() const {
    return mlir::LocationAttr(loc).findInstanceOf<mlir::FileLineColLoc>();
  }
  llvm::StringRef getDetail() const { return detail ? detail.getValue() : ""; }

  mlir::StringAttr kind, message;
  mlir::Location loc;
  /// Null, or the `scytale.detail`.
  mlir::StringAttr detail;
};

/// Each refuses an attribute that is unknown, misplaced or of the wrong kind.
mlir::LogicalResult verifyOnOp(mlir::Operation *op,
                               mlir::NamedAttribute attribute);
mlir::LogicalResult verifyOnArgument(mlir::Operation *function, unsigned number,
                                     mlir::NamedAttribute attribute);
mlir::LogicalResult verifyOnResult(mlir::Operation *function,
                                   mlir::NamedAttribute attribute);

/// Attributes of other dialects are ignored, so a slip such as `secrets.secret`
/// would leave a secret public. This refuses the names that look like one, on
/// `op` and on its arguments and results.
mlir::LogicalResult refuseMisspellings(mlir::Operation *op);

} // namespace scytale::attributes

#endif // SCYTALE_DIALECT_SCYTALE_ATTRIBUTES_H
