// RUN: scytale-opt %s --lift-cf-to-scf --sink-loop-bodies | FileCheck %s

// CHECK-LABEL: @powers
// CHECK: scf.while
// CHECK-NEXT: %[[MORE:.*]] = arith.cmpi ult
// CHECK-NEXT: scf.condition(%[[MORE]])
// CHECK-NEXT: } do {
// CHECK-NOT: scf.if
// CHECK: arith.muli
func.func @powers(%x: i8, %limit: i8) -> i8 {
  cf.br ^test(%x : i8)
^test(%power: i8):
  %more = arith.cmpi ult, %power, %limit : i8
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.muli %power, %x : i8
  cf.br ^test(%next : i8)
^done:
  return %power : i8
}
