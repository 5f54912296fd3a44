// RUN: scytale-opt %s --attach-parameters --mlir-to-circuits --split-input-file | scytale-opt --split-input-file | FileCheck %s

// The loop becomes an axis. The sum needs 23 bits, and is returned in 32.
// CHECK-LABEL: @dot_product
// CHECK-NOT: scf.for
// CHECK: %[[ADDENDS:.*]] = bulk.addends %arg0[%{{.*}}] used 100 {{.*}} -> <8, 100>
// CHECK: %[[SUM:.*]] = bulk.wide_sum %{{.*}} + (%[[ADDENDS]]) {{.*}} * (%arg1)
// CHECK-SAME: counts = [100], value_strides = [1], weight_strides = [-1], signed_values = false, signed_weights = true
// CHECK-SAME: -> <23, signed = true>
// CHECK: %[[WORD:.*]] = bulk.wide_word %[[SUM]] {{.*}} -> !secret.secret<i32>
// CHECK: return %[[WORD]]
func.func @dot_product(%x: tensor<100xi8> {secret.secret}, %w: tensor<100xi8>) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 100 iter_args(%total = %zero) -> i32 {
    %back = affine.apply affine_map<(i) -> (99 - i)>(%i)
    %a = tensor.extract %x[%i] : tensor<100xi8>
    %b = tensor.extract %w[%back] : tensor<100xi8>
    %wide_a = arith.extui %a : i8 to i32
    %wide_b = arith.extsi %b : i8 to i32
    %product = arith.muli %wide_a, %wide_b : i32
    %next = arith.addi %total, %product : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

// -----

// A product that may wrap before it is extended is no term of a sum.
// CHECK-LABEL: @wrapping
// CHECK-NOT: bulk.
func.func @wrapping(%x: tensor<100xi8> {secret.secret}, %w: tensor<100xi8>) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 100 iter_args(%total = %zero) -> i32 {
    %a = tensor.extract %x[%i] : tensor<100xi8>
    %b = tensor.extract %w[%i] : tensor<100xi8>
    %product = arith.muli %a, %b : i8
    %wide = arith.extui %product : i8 to i32
    %next = arith.addi %total, %wide : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

// -----

// One lookup reads the columns, under the low bits of the argument itself.
// CHECK-LABEL: @row
// CHECK: bulk.lookup %arg1[%{{.*}}] (%arg0) <bits = [20], extents = [1000000], strides = [32], offsets = [4, 5, 6]>
// CHECK-NOT: bulk.lookup
// CHECK-NOT: secret.generic
func.func @row(%i: i32 {secret.secret}, %table: tensor<1000000x32xi8>) -> tensor<3xi8> {
  %at = arith.index_castui %i : i32 to index
  %row = tensor.extract_slice %table[%at, 4] [1, 3] [1, 1] : tensor<1000000x32xi8> to tensor<3xi8>
  return %row : tensor<3xi8>
}

// -----

// Under a secret branch, the store writes the new element or the old.
// CHECK-LABEL: @update
// CHECK: bulk.lookup %arg0
// CHECK: secret.generic
// CHECK: arith.select
// CHECK: %[[NEXT:.*]] = bulk.store %{{.*}} into %arg0
// CHECK: return %[[NEXT]]
func.func @update(%table: tensor<1024xi8> {secret.secret}, %i: i10 {secret.secret}, %x: i8 {secret.secret}, %c: i1 {secret.secret}) -> tensor<1024xi8> {
  %at = arith.index_castui %i : i10 to index
  %written = tensor.insert %x into %table[%at] : tensor<1024xi8>
  %next = arith.select %c, %written, %table : tensor<1024xi8>
  return %next : tensor<1024xi8>
}
