// RUN: scytale-opt %s --mlir-to-circuits --split-input-file | FileCheck %s

// CHECK-LABEL: @one_comparison
// CHECK: %[[LESS:.*]] = arith.cmpi ult, %[[B:.*]], %[[A:.*]] : i8
// CHECK: arith.select %[[LESS]], %[[B]], %[[A]]
// CHECK-NEXT: arith.select %[[LESS]], %[[A]], %[[B]]
// CHECK-NOT: arith.cmpi
func.func @one_comparison(%a: i8 {secret.secret}, %b: i8 {secret.secret}) -> (i1, i1, i8, i8) {
  %greater = arith.cmpi ugt, %a, %b : i8
  %at_most = arith.cmpi uge, %b, %a : i8
  %least = arith.minui %a, %b : i8
  %most = arith.maxui %b, %a : i8
  return %greater, %at_most, %least, %most : i1, i1, i8, i8
}

// -----

// CHECK-LABEL: @undefined_results
// CHECK-DAG: %[[ONES:.*]] = arith.constant -1 : i8
// CHECK-DAG: %[[MIN:.*]] = arith.constant -128 : i8
// CHECK-DAG: %[[ZERO:.*]] = arith.constant 0 : i8
// CHECK: return %[[ONES]], %[[ONES]], %[[MIN]], %[[MIN]], %[[ZERO]], %[[ZERO]], %[[ONES]]
func.func @undefined_results() -> (i8, i8, i8, i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %ones = arith.constant -1 : i8
  %min = arith.constant -128 : i8
  %0 = arith.divui %min, %zero : i8
  %1 = arith.floordivsi %min, %zero : i8
  %2 = arith.remsi %min, %zero : i8
  %3 = arith.divsi %min, %ones : i8
  %4 = arith.remsi %min, %ones : i8
  %5 = arith.shli %ones, %min : i8
  %6 = arith.shrsi %min, %min : i8
  return %0, %1, %2, %3, %4, %5, %6 : i8, i8, i8, i8, i8, i8, i8
}

// -----

// CHECK-LABEL: @public_work_stays_outside
// CHECK: %[[SQUARE:.*]] = arith.muli %arg1, %arg1
// CHECK-NEXT: %[[SUM:.*]] = secret.generic(%arg0: !secret.secret<i8>, %[[SQUARE]]: i8)
// CHECK: return %[[SUM]], %[[SQUARE]] : !secret.secret<i8>, i8
func.func @public_work_stays_outside(%x: i8 {secret.secret}, %p: i8) -> (i8, i8) {
  %square = arith.muli %p, %p : i8
  %sum = arith.addi %x, %square : i8
  return %sum, %square : i8, i8
}

// -----

// CHECK-LABEL: @marked_result
// CHECK: secret.generic(%arg0: i8)
// CHECK-NEXT: ^bb0(%[[X:.*]]: i8):
// CHECK-NEXT: secret.yield %[[X]]
func.func @marked_result(%p: i8) -> (i8 {secret.secret}) {
  return %p : i8
}

// -----

// CHECK-LABEL: @narrow_division
// CHECK: scytale.remui %{{.*}} : i4
func.func @narrow_division(%a: i4 {secret.secret}, %b: i4 {secret.secret}) -> i64 {
  %x = arith.extui %a : i4 to i64
  %y = arith.extui %b : i4 to i64
  %0 = arith.remsi %x, %y : i64
  return %0 : i64
}

// -----

// CHECK-LABEL: @counting_is_one_sum
// CHECK-COUNT-1: arith.select
// CHECK-NOT: arith.select
// CHECK: arith.trunci %{{.*}} : i32 to i3
func.func @counting_is_one_sum(%flags: tensor<5xi1> {secret.secret}) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %count = affine.for %i = 0 to 5 iter_args(%n = %zero) -> i32 {
    %flag = tensor.extract %flags[%i] : tensor<5xi1>
    %more = arith.addi %n, %one : i32
    %next = arith.select %flag, %more, %n : i32
    affine.yield %next : i32
  }
  return %count : i32
}

// -----

// CHECK-LABEL: @table_row_order
// CHECK: secret.generic(%arg0: !secret.secret<i1>, %arg1: !secret.secret<i1>)
// CHECK-NEXT: ^bb0(%[[FIRST:.*]]: i1, %[[SECOND:.*]]: i1):
// CHECK: %[[NOT:.*]] = arith.xori %[[SECOND]], %true
// CHECK: arith.andi %[[FIRST]], %[[NOT]]
func.func @table_row_order(%a: i1 {secret.secret}, %b: i1 {secret.secret}) -> i1 {
  %0 = comb.truth_table %a, %b -> 4 : ui4
  return %0 : i1
}
