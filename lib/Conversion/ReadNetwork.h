//===- ReadNetwork.h - A circuit's body as plain data -----------*- C++ -*-===//

#ifndef SCYTALE_LIB_CONVERSION_READNETWORK_H
#define SCYTALE_LIB_CONVERSION_READNETWORK_H

#include "scytale/Conversion/SourceTable.h"
#include "scytale/Dialect/Secret/SecretOps.h"
#include "scytale/Mapping/LutNetwork.h"
#include "scytale/Mapping/Netlist.h"

namespace scytale {

/// Reads a circuit that Yosys has elaborated.
mlir::FailureOr<mapping::Netlist> readNetlist(secret::GenericOp circuit,
                                              SourceTable &sources);

/// Reads a circuit that has been mapped.
mlir::FailureOr<mapping::LutNetwork> readLutNetwork(secret::GenericOp circuit,
                                                    SourceTable &sources);

} // namespace scytale

#endif // SCYTALE_LIB_CONVERSION_READNETWORK_H
