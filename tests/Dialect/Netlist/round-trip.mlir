// RUN: scytale-opt %s | scytale-opt | FileCheck %s
// RUN: scytale-opt %s --mlir-print-op-generic | scytale-opt | FileCheck %s

func.func @cells(%i: i2, %x: i8) {
  // CHECK: %[[B:.*]]:2 = netlist.unpack %arg0 : i2
  %bits:2 = netlist.unpack %i : i2
  // CHECK: netlist.pack %[[B]]#1, %[[B]]#0, %[[B]]#0 : i3
  %0 = netlist.pack %bits#1, %bits#0, %bits#0 : i3
  // CHECK: netlist.sum [false, true](%arg1, %arg0 : i8, i2) * (%arg1, %[[B]]#0 : i8, i1) : i16
  %1 = netlist.sum [false, true](%x, %i : i8, i2) * (%x, %bits#0 : i8, i1) : i16
  // CHECK: netlist.select %arg0 [%arg1, %arg1, %arg1] : i2, i8
  %2 = netlist.select %i [%x, %x, %x] : i2, i8
  return
}
