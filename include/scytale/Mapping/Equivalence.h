//===- Equivalence.h - Comparing two stages of a circuit --------*- C++ -*-===//

#ifndef SCYTALE_MAPPING_EQUIVALENCE_H
#define SCYTALE_MAPPING_EQUIVALENCE_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <random>
#include <vector>

namespace scytale::mapping {

/// A circuit's outputs for one value of each input.
using Behavior = llvm::function_ref<llvm::Expected<std::vector<llvm::APInt>>(
    llvm::ArrayRef<llvm::APInt>)>;

/// Changes inputs into some that can occur, or returns false to skip them.
using Constraint =
    llvm::unique_function<bool(llvm::MutableArrayRef<llvm::APInt>)>;

llvm::APInt randomWord(unsigned width, std::mt19937_64 &random);

/// Compares on every input if there are at most `maxVectors`, and else on that
/// many corner and seeded random ones. The error quotes a counterexample.
llvm::Error checkEquivalence(llvm::ArrayRef<unsigned> inputWidths,
                             Behavior expected, Behavior actual,
                             unsigned maxVectors,
                             Constraint constrain = nullptr);

} // namespace scytale::mapping

#endif // SCYTALE_MAPPING_EQUIVALENCE_H
