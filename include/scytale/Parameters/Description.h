//===- Description.h - What the models say of a set, as JSON ----*- C++ -*-===//
//
// docs/reference/parameters.md lists the keys.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_PARAMETERS_DESCRIPTION_H
#define SCYTALE_PARAMETERS_DESCRIPTION_H

#include "scytale/Parameters/ParameterSet.h"

#include "llvm/Support/JSON.h"

namespace scytale {

/// Its security, failure rates, sizes and speed, and each stage's variance.
llvm::json::Object describe(const ParameterSet &set);

/// A path of CMUXes from a noiseless accumulator to a digit.
struct Chain {
  unsigned length = 0;
  /// How often each selector is used. Each is from a bootstrap of its own.
  unsigned uses = 1;
  /// Of the digit at the end.
  unsigned width = 1;
  /// What that digit is multiplied by.
  unsigned weight = 1;
};

/// That digit's variance, and how often its bootstrap and decryption fail.
llvm::json::Object predict(const ParameterSet &set, const Chain &chain);

} // namespace scytale

#endif // SCYTALE_PARAMETERS_DESCRIPTION_H
