//===- Assembly.h - From the draft to the mapped network --------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_ASSEMBLY_H
#define SCYTALE_LIB_MAPPING_SEARCH_ASSEMBLY_H

#include "lib/Mapping/DiagramBuilder.h"
#include "scytale/Mapping/LutNetwork.h"

namespace scytale::mapping {

/// Drops the cells that no output needs, and gathers related diagrams into one
/// cell. In `draft`, each `DiagramForm` is a single root in `diagrams`, whose
/// variables are the draft's wires.
LutNetwork assemble(LutNetwork draft, DiagramBuilder &diagrams);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_ASSEMBLY_H
