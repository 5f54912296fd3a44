// RUN: scytale-opt %s --lower-to-loops | FileCheck %s

// The reduction comes first in the op, and last in the loops.
// CHECK-LABEL: @column_sums
// CHECK: scf.for %[[COLUMN:.*]] = %c0 to %c3
// CHECK-NEXT: scf.for %[[ROW:.*]] = %c0 to %c2 {{.*}} iter_args(%[[SUMS:.*]] = %{{.*}})
// CHECK-NEXT: tensor.extract %arg0[%[[ROW]], %[[COLUMN]]]
// CHECK-NEXT: tensor.extract %[[SUMS]][%[[COLUMN]]]
// CHECK-NEXT: arith.addi
// CHECK-NEXT: tensor.insert %{{.*}} into %[[SUMS]][%[[COLUMN]]]
func.func @column_sums(%x: tensor<2x3xi8>, %start: tensor<3xi8>) -> tensor<3xi8> {
  %0 = linalg.reduce { arith.addi } ins(%x : tensor<2x3xi8>) outs(%start : tensor<3xi8>) dimensions = [0]
  return %0 : tensor<3xi8>
}

// CHECK-LABEL: @attributes_survive
// CHECK: scf.for
// CHECK: } {max_iter = 9 : i64, scytale.unroll = 2 : i64}
func.func @attributes_survive(%n: index) {
  affine.for %i = 0 to %n {} {max_iter = 9, scytale.unroll = 2}
  return
}

// This is not 0 when dividing by 0.
// CHECK-LABEL: @nothing_is_folded
// CHECK: arith.divui
func.func @nothing_is_folded(%x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %0 = arith.divui %zero, %x : i8
  return %0 : i8
}
