// RUN: scytale-opt %s | scytale-opt | FileCheck %s
// RUN: scytale-opt %s --mlir-print-op-generic | scytale-opt | FileCheck %s

func.func @gates(%a: i1, %b: i1) {
  // CHECK: comb.truth_table %arg0, %arg1 -> 4 : ui4
  %0 = comb.truth_table %a, %b -> 4 : ui4
  // CHECK: comb.inv %arg0 : i1
  %1 = comb.inv %a : i1
  // CHECK: comb.and bin %arg0, %arg1, %arg0 : i1
  %2 = comb.and bin %a, %b, %a : i1
  // CHECK: comb.or %arg0, %arg1 : i1
  %3 = comb.or %a, %b : i1
  // CHECK: comb.xor %arg0, %arg1 : i1
  %4 = comb.xor %a, %b : i1
  // CHECK: comb.nand %arg0, %arg1 : i1
  %5 = comb.nand %a, %b : i1
  // CHECK: comb.nor %arg0, %arg1 : i1
  %6 = comb.nor %a, %b : i1
  // CHECK: comb.xnor %arg0, %arg1 : i1
  %7 = comb.xnor %a, %b : i1
  return
}
