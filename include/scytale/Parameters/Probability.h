//===- Probability.h - Failure rates as users write them --------*- C++ -*-===//

#ifndef SCYTALE_PARAMETERS_PROBABILITY_H
#define SCYTALE_PARAMETERS_PROBABILITY_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace scytale {

/// The log2 of `2^-40`, `2**-40`, `10^-12`, `1e-12` or `0.001`. A negative
/// number is taken to be the logarithm itself.
llvm::Expected<double> parseLog2Probability(llvm::StringRef text);

} // namespace scytale

#endif // SCYTALE_PARAMETERS_PROBABILITY_H
