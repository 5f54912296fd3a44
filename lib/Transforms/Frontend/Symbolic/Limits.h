//===- Limits.h - The largest programs that the frontend takes --*- C++ -*-===//
//
// Past these, compiling would take hours or all memory.
// docs/reference/mlir-input.md states them.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LIMITS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LIMITS_H

#include <cstdint>

namespace scytale::frontend::limits {

/// Bits in an integer.
constexpr unsigned kWidth = 4096;
/// Elements in a tensor or memref.
constexpr int64_t kElements = int64_t{1} << 22;
/// Bytes in a public argument, which is data that the compiler never holds.
constexpr int64_t kTableBytes = int64_t{1} << 30;

/// Elements that one access at secret indices can reach, unless packed.
constexpr uint64_t kChoices = uint64_t{1} << 18;
/// Regions and calls inside one another.
constexpr unsigned kNesting = 200;
/// Estimated gates in the program, with what stays rolled counted once.
constexpr uint64_t kGates = 2'000'000;
/// Distinct values made while unrolling, which bounds the memory taken.
constexpr uint64_t kTerms = 3'000'000;
/// Ops interpreted and elements moved while unrolling, which bounds the time.
constexpr uint64_t kSteps = 30'000'000;

} // namespace scytale::frontend::limits

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LIMITS_H
