// RUN: scytale-opt %s --mlir-to-circuits --split-input-file | FileCheck %s

// CHECK-LABEL: @constant_positions_vanish
// CHECK-NOT: tensor.
// CHECK: return %arg1
func.func @constant_positions_vanish(%a: i8 {secret.secret}, %b: i8 {secret.secret}) -> i8 {
  %both = tensor.from_elements %a, %b, %a : tensor<3xi8>
  // Five wraps to 1.
  %five = arith.constant 5 : index
  %0 = tensor.extract %both[%five] : tensor<3xi8>
  return %0 : i8
}

// -----

// The inner dimension is padded with its last column, so one select serves.
// CHECK-LABEL: @secret_read
// CHECK: netlist.select %{{.*}} [%c1_i8, %c2_i8, %c3_i8, %c3_i8, %c4_i8, %c5_i8, %c6_i8, %c6_i8] : i3, i8
// CHECK-NOT: select
func.func @secret_read(%i: index {secret.secret}, %j: index {secret.secret}) -> i8 {
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %0 = tensor.extract %table[%i, %j] : tensor<2x3xi8>
  return %0 : i8
}

// -----

// CHECK-LABEL: @public_read
// CHECK: %[[WRAPPED:.*]] = arith.andi %arg1, %c7_i64
// CHECK: %[[CLAMPED:.*]] = arith.select %{{.*}}, %[[WRAPPED]], %c4_i64
// CHECK: %[[AT:.*]] = arith.index_cast %[[CLAMPED]]
// CHECK: tensor.extract %arg0[%[[AT]]] : tensor<5x!secret.secret<i8>>
// CHECK-NOT: secret.generic
func.func @public_read(%values: tensor<5xi8> {secret.secret}, %i: index) -> i8 {
  %0 = tensor.extract %values[%i] : tensor<5xi8>
  return %0 : i8
}

// -----

// CHECK-LABEL: @written_arguments
// CHECK-SAME: -> (i1 {scytale.type = i1}, tensor<2x!secret.secret<i8>> {scytale.type = tensor<2xi8>}, i4 {scytale.type = i4})
func.func @written_arguments(%out: memref<2xi8>, %in: memref<2xi8> {secret.secret},
                             %status: memref<i4>) -> i1 {
  %code = arith.constant 3 : i4
  memref.store %code, %status[] : memref<i4>
  memref.copy %in, %out : memref<2xi8> to memref<2xi8>
  %true = arith.constant true
  return %true : i1
}

// -----

// CHECK-LABEL: @large_pad
// CHECK: scf.for
// CHECK: return %{{.*}} : tensor<1002000x!secret.secret<i8>>
func.func @large_pad(%x: tensor<100000x10xi8> {secret.secret}) -> tensor<100200x10xi8> {
  %zero = arith.constant 0 : i8
  %0 = tensor.pad %x low[100, 0] high[100, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i8
  } : tensor<100000x10xi8> to tensor<100200x10xi8>
  return %0 : tensor<100200x10xi8>
}

// -----

// CHECK-LABEL: @resource
// CHECK: arith.constant dense<[1, -2]> : tensor<2xi16>
func.func @resource() -> tensor<2xi16> {
  %0 = arith.constant dense_resource<weights> : tensor<2xi16>
  return %0 : tensor<2xi16>
}
{-# dialect_resources: { builtin: { weights: "0x020000000100FEFF" } } #-}
