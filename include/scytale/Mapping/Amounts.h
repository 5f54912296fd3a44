//===- Amounts.h - Rotation amounts from public inputs ----------*- C++ -*-===//
//
// A public weight costs no more than a constant one if the server works out in
// the clear how far each secret bit rotates a table.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_MAPPING_AMOUNTS_H
#define SCYTALE_MAPPING_AMOUNTS_H

#include "llvm/Support/MathExtras.h"

#include <compare>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

namespace scytale::mapping {

/// For some public inputs of a circuit, the bits that each has every time that
/// the circuit runs, or nothing if they are not known. The rounds may include
/// some that never run.
using Rounds = std::vector<std::vector<uint64_t>>;

/// Straight-line arithmetic on 64-bit signed integers, which never overflows.
struct Amounts {
  /// The position of an earlier step.
  using Operand = uint32_t;

  /// The `width` bits from `low` up, of an input of the circuit or of a step.
  struct Field {
    bool isOfInput;
    uint32_t operand;
    unsigned low, width;
    bool isSigned;

    /// For an operand of up to 64 bits.
    int64_t readFrom(uint64_t bits) const {
      bits = bits >> low & llvm::maskTrailingOnes<uint64_t>(width);
      return isSigned ? llvm::SignExtend64(bits, width)
                      : static_cast<int64_t>(bits);
    }
    auto operator<=>(const Field &) const = default;
  };
  struct Sum {
    std::vector<std::pair<Operand, int64_t>> terms; ///< With their factors.
    int64_t constant = 0;

    auto operator<=>(const Sum &) const = default;
  };
  /// The lesser of the operand and zero.
  struct NegativePart {
    Operand operand;

    auto operator<=>(const NegativePart &) const = default;
  };
  using Step = std::variant<Field, Sum, NegativePart>;

  /// The bits of a result, which is signed.
  static constexpr unsigned resultWidth = 16;

  std::vector<Step> steps;
  std::vector<Operand> results;
};

} // namespace scytale::mapping

#endif // SCYTALE_MAPPING_AMOUNTS_H
