//===- Emission.h - Values into steps ---------------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_LOWERING_EMISSION_H
#define SCYTALE_LIB_MAPPING_LOWERING_EMISSION_H

#include "lib/Mapping/Lowering/ValueGraph.h"
#include "scytale/Mapping/LutNetwork.h"
#include "scytale/Noise/Parameters.h"

#include <vector>

namespace scytale::mapping {

/// The steps that compute `outputs`, and no others.
Circuit emitCircuit(const ValueGraph &graph,
                    llvm::ArrayRef<LutNetwork::Input> inputs,
                    llvm::ArrayRef<std::vector<Digit>> outputs,
                    const noise::Parameters &parameters);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_LOWERING_EMISSION_H
