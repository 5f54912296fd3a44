//===- Mapper.cpp - Mapping for the fewest bootstraps ---------------------===//

#include "scytale/Mapping/Mapper.h"

namespace scytale::mapping {

llvm::Expected<LutNetwork> mapForBootstraps(const Netlist &,
                                            const noise::ParameterSet &,
                                            const NoiseContract &,
                                            const MapperOptions &,
                                            MapperStatistics *) {
  return llvm::createStringError(
      "the optimizing mapper is not written yet; use mapper=lut");
}

} // namespace scytale::mapping
