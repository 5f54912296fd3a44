// Mapping and lowering are each compared with their input on all 4,096 values,
// and the mapped IR survives printing in between.
// RUN: scytale-opt %s --attach-parameters --yosys-elaborate --map-for-bootstraps=check-vectors=4096 -o %t
// RUN: FileCheck %s < %t
// RUN: scytale-opt %t --lut-to-cggi=check-vectors=4096 --check-noise | FileCheck %s --check-prefix=CGGI

!four = !secret.secret<i4>

// CHECK-LABEL: @mixed
// CHECK-NOT: netlist.{{sum|select}}
// CHECK-NOT: arith.{{cmpi|andi}}
// CHECK: lut.
// CHECK-NOT: netlist.{{sum|select}}
// CHECK-NOT: arith.{{cmpi|andi}}
// CHECK: secret.yield
// CGGI-NOT: secret.
// CGGI: cggi.join
// CGGI-NOT: secret.
func.func @mixed(%x: !four, %y: !four, %z: i4) -> (!four, !four, !four) attributes {scytale.entry} {
  %r:3 = secret.generic(%x: !four, %y: !four, %z: i4) {
  ^body(%a: i4, %b: i4, %c: i4):
    %product = arith.muli %a, %b : i4
    %sum = arith.addi %product, %c : i4
    %less = arith.cmpi slt, %sum, %a : i4
    %chosen = arith.select %less, %a, %b : i4
    %quotient = scytale.divui %a, %b : i4
    %mixed = arith.xori %quotient, %c : i4
    secret.yield %sum, %chosen, %mixed : i4, i4, i4
  } -> (!four, !four, !four)
  return %r#0, %r#1, %r#2 : !four, !four, !four
}
