// RUN: scytale-opt %s --yosys-elaborate --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

!byte = !secret.secret<i8>

// CHECK-LABEL: @sum_of_products
// CHECK: %[[SUM:.*]] = netlist.sum [false, true](%[[A:[^,]*]], %{{[^ ]*}} : i8, i8) * (%{{[^,]*}}, %true : i8, i1) : i8
// CHECK-SAME: loc("source.c":2:1)
// CHECK-NEXT: secret.yield %[[SUM]]
func.func @sum_of_products(%x: !byte, %y: !byte, %z: i8) -> !byte {
  %r = secret.generic(%x: !byte, %y: !byte, %z: i8) {
  ^body(%a: i8, %b: i8, %c: i8):
    %0 = arith.muli %a, %b : i8 loc("source.c":1:1)
    %1 = arith.subi %0, %c : i8 loc("source.c":2:1)
    secret.yield %1 : i8
  } -> !byte
  return %r : !byte
}

// CHECK-LABEL: @widened_operands
// CHECK: netlist.sum [false](%arg{{.}} : i8) * (%arg{{.}} : i8) : i16
func.func @widened_operands(%x: !byte, %y: !byte) -> !secret.secret<i64> {
  %r = secret.generic(%x: !byte, %y: !byte) {
  ^body(%a: i8, %b: i8):
    %0 = arith.extui %a : i8 to i64
    %1 = arith.extui %b : i8 to i64
    %2 = arith.muli %0, %1 : i64
    secret.yield %2 : i64
  } -> !secret.secret<i64>
  return %r : !secret.secret<i64>
}

// CHECK-LABEL: @selects_stay_whole
// CHECK: %[[LESS:.*]] = arith.cmpi ult, %[[B:.*]], %[[A:.*]] : i8
// CHECK: %[[MAX:.*]] = netlist.select %[[LESS]] [%[[B]], %[[A]]] : i1, i8
// CHECK: netlist.select %{{.*}} [%[[A]], %[[B]], %[[MAX]]] : i2, i8
func.func @selects_stay_whole(%x: !byte, %y: !byte, %i: !secret.secret<i2>) -> !byte {
  %r = secret.generic(%x: !byte, %y: !byte, %i: !secret.secret<i2>) {
  ^body(%a: i8, %b: i8, %index: i2):
    %0 = arith.cmpi ugt, %a, %b : i8
    %1 = arith.select %0, %a, %b : i8
    %2 = netlist.select %index [%a, %b, %1] : i2, i8
    secret.yield %2 : i8
  } -> !byte
  return %r : !byte
}

// CHECK-LABEL: @division_by_zero
// CHECK: ^bb0(%[[A:.*]]: i8 loc
// CHECK-NEXT: %[[ONES:.*]] = arith.constant -1 : i8
// CHECK-NEXT: secret.yield %[[ONES]], %[[A]]
func.func @division_by_zero(%x: !byte) -> (!byte, !byte) {
  %r:2 = secret.generic(%x: !byte) {
  ^body(%a: i8):
    %zero = arith.constant 0 : i8
    %0 = scytale.divui %a, %zero : i8
    %1 = scytale.remui %a, %zero : i8
    secret.yield %0, %1 : i8, i8
  } -> (!byte, !byte)
  return %r#0, %r#1 : !byte, !byte
}
