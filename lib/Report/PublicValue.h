//===- PublicValue.h - Clear integers, as far as they are known -*- C++ -*-===//

#ifndef SCYTALE_LIB_REPORT_PUBLICVALUE_H
#define SCYTALE_LIB_REPORT_PUBLICVALUE_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/APInt.h"

#include <cstdint>
#include <optional>

namespace scytale {

/// A clear integer, as the counting of loop rounds and branches sees it.
struct PublicValue {
  /// In the order in which one operand's kind overrides another's.
  enum class Kind : uint8_t {
    Known,
    /// It would be known if an enclosing loop were followed round by round.
    Varying,
    RunTime,
  };

  Kind kind = Kind::RunTime;
  llvm::APInt bits = llvm::APInt();

  static PublicValue known(llvm::APInt bits) {
    return {Kind::Known, std::move(bits)};
  }
  bool isKnown() const { return kind == Kind::Known; }
};

/// The result of an op on clear integers, as the executor would compute it.
PublicValue evaluatePublicOp(mlir::Operation *op,
                             llvm::ArrayRef<PublicValue> operands);

/// The rounds of an `scf.for`, unless its step is invalid.
std::optional<uint64_t> countRounds(const llvm::APInt &lower,
                                    const llvm::APInt &upper,
                                    const llvm::APInt &step);

} // namespace scytale

#endif // SCYTALE_LIB_REPORT_PUBLICVALUE_H
