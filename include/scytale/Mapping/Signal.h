//===- Signal.h - Wires, and networks of cells ------------------*- C++ -*-===//

#ifndef SCYTALE_MAPPING_SIGNAL_H
#define SCYTALE_MAPPING_SIGNAL_H

#include "llvm/ADT/Sequence.h"

#include <compare>
#include <cstdint>
#include <utility>
#include <vector>

namespace scytale::mapping {

using WireId = uint32_t;

/// Stands for a place in the user's source. Only the caller knows which.
using SourceId = uint32_t;

/// A numbered Boolean value, or its complement. Number 0 is the constant false.
template <typename Self>
class Invertible {
public:
  constexpr Invertible() = default;
  constexpr explicit Invertible(uint32_t number, bool inverted = false)
      : packed(number << 1 | static_cast<uint32_t>(inverted)) {}
  static constexpr Self constant(bool value) { return Self(0, value); }
  static constexpr Self fromCode(uint32_t code) {
    return Self(code >> 1, (code & 1) != 0);
  }

  /// Twice the number, plus one for a complement.
  constexpr uint32_t code() const { return packed; }
  constexpr bool isInverted() const { return (packed & 1) != 0; }
  constexpr bool isConstant() const { return packed >> 1 == 0; }

  constexpr Self operator^(bool invert) const {
    return Self(packed >> 1, isInverted() != invert);
  }
  constexpr Self operator!() const { return *this ^ true; }
  constexpr auto operator<=>(const Invertible &) const = default;

private:
  uint32_t packed = 0;
};

/// A wire or its complement.
struct Signal : Invertible<Signal> {
  using Invertible::Invertible;
  constexpr WireId wire() const { return code() >> 1; }
};

/// The bits of an integer, lowest first.
using Word = std::vector<Signal>;

/// Cells in topological order between input and output words. An input or a
/// cell drives a run of consecutive wires.
template <typename Function>
struct Network {
  struct Input {
    WireId firstWire;
    unsigned width;
    bool isSecret; ///< Otherwise it is public, and given at run time.
    SourceId source;

    auto operator<=>(const Input &) const = default;
  };

  struct Cell {
    Function function;
    WireId firstWire;
    unsigned width;
    SourceId source;

    auto wires() const { return llvm::seq(firstWire, firstWire + width); }
    auto operator<=>(const Cell &) const = default;
  };

  auto operator<=>(const Network &) const = default;

  Word addInput(unsigned width, bool isSecret, SourceId source = 0) {
    inputs.push_back({numWires, width, isSecret, source});
    return addWires(width);
  }

  Word addCell(Function function, unsigned width, SourceId source = 0) {
    cells.push_back({std::move(function), numWires, width, source});
    return addWires(width);
  }

  std::vector<Input> inputs;
  std::vector<Cell> cells;
  std::vector<Word> outputs; ///< Every output is a secret integer.
  WireId numWires = 1;

private:
  Word addWires(unsigned count) {
    Word word;
    word.reserve(count);
    for (unsigned bit = 0; bit < count; ++bit)
      word.emplace_back(numWires++);
    return word;
  }
};

} // namespace scytale::mapping

#endif // SCYTALE_MAPPING_SIGNAL_H
