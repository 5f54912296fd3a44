//===- NetlistOps.h - The netlist dialect -----------------------*- C++ -*-===//

#ifndef SCYTALE_DIALECT_NETLIST_NETLISTOPS_H
#define SCYTALE_DIALECT_NETLIST_NETLISTOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "scytale/Dialect/Netlist/NetlistDialect.h.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Netlist/NetlistOps.h.inc"

#endif // SCYTALE_DIALECT_NETLIST_NETLISTOPS_H
