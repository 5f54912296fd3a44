//===- CheckNoise.h - The compiler's noise check on a circuit ---*- C++ -*-===//

#ifndef SCYTALE_TESTS_MAPPING_CHECKNOISE_H
#define SCYTALE_TESTS_MAPPING_CHECKNOISE_H

#include "scytale/Mapping/Lowering.h"

#include <string>

namespace scytale::mapping {

/// Writes the lowering of `network` as `cggi` ops, in a program that gives its
/// words the classes of `contract`. Returns the errors of `--check-noise`.
std::string checkNoise(const LutNetwork &network, const Circuit &lowered,
                       const ParameterSet &parameters,
                       const NoiseContract &contract);

} // namespace scytale::mapping

#endif // SCYTALE_TESTS_MAPPING_CHECKNOISE_H
