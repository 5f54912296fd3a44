//===- Costs.h - Rough prices of secret work --------------------*- C++ -*-===//
//
// The evaluator chooses a form before any circuit is mapped, so it goes by
// these. They are in CMUXes, on the default parameters.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_COSTS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_COSTS_H

namespace scytale::frontend::costs {

/// A selector from a bootstrap; the same without its conversion, which is what
/// an addend needs; and a selector from a fresh bit.
constexpr double kBootstrappedBit = 235;
constexpr double kRotatedBit = 220;
constexpr double kExpandedBit = 14;
/// One term of a wide sum.
constexpr double kAddition = 0.3;

/// The digits that an accumulator holds, of a public table and of a fresh one.
constexpr double kPackedDigits = 1024;
constexpr double kPackedFreshDigits = 341;

} // namespace scytale::frontend::costs

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_COSTS_H
