//===- Assembly.h - Prunes and groups the mapped network --------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_ASSEMBLY_H
#define SCYTALE_LIB_MAPPING_SEARCH_ASSEMBLY_H

#include "lib/Mapping/DiagramBuilder.h"
#include "scytale/Mapping/LutNetwork.h"

namespace scytale::mapping {

/// Drops the cells that no output needs, and gathers related diagrams into one
/// cell. In `unpruned`, each `DiagramForm` is a single root in `diagrams`,
/// whose variables are the wires of `unpruned`.
LutNetwork assemble(LutNetwork unpruned, DiagramBuilder &diagrams);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_ASSEMBLY_H
