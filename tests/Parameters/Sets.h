//===- Sets.h - Parameter sets for tests ------------------------*- C++ -*-===//

#ifndef SCYTALE_TESTS_PARAMETERS_SETS_H
#define SCYTALE_TESTS_PARAMETERS_SETS_H

#include "scytale/Parameters/ParameterSet.h"

namespace scytale {

inline ParameterSet shipped(llvm::StringRef name) {
  return llvm::cantFail(ParameterSet::load(name));
}

/// The gadgets of two-bit-128 on one polynomial of 2048, with three-bit digits.
inline ParameterSet wideSet() {
  noise::Parameters parameters = *shipped("two-bit-128");
  parameters.digitWidth = 3;
  parameters.lweDimension = 800;
  parameters.glweDimension = 1;
  parameters.polynomialSize = 2048;
  parameters.lweNoiseStdDev = 6.39e-6;
  parameters.keyswitch = {5, 3};
  return llvm::cantFail(ParameterSet::create(parameters));
}

} // namespace scytale

#endif // SCYTALE_TESTS_PARAMETERS_SETS_H
