// RUN: scytale-opt %s --mlir-to-circuits --split-input-file | FileCheck %s

// CHECK-LABEL: @matrix_product
// CHECK-NOT: scf.for
// CHECK: secret.generic
// CHECK-COUNT-60: arith.muli
// CHECK-NOT: secret.generic
func.func @matrix_product(%a: tensor<3x4xi32> {secret.secret}, %b: tensor<4x5xi32> {secret.secret})
    -> tensor<3x5xi32> {
  %zero = arith.constant dense<0> : tensor<3x5xi32>
  %0 = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>)
                     outs(%zero : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %0 : tensor<3x5xi32>
}

// -----

// The carried value turns secret, so the first rounds come before the loop:
// 3 + 5,263 · 19 = 100,000. What is the same in each round is hoisted.
// CHECK-LABEL: @long_loop
// CHECK: secret.generic
// CHECK: arith.muli
// CHECK: scf.for %{{.*}} = %c0_i64 to %c5263_i64 step %c1_i64 iter_args(%{{.*}}) -> (!secret.secret<i8>)
// CHECK-NEXT: secret.generic
// CHECK-NOT: arith.muli
// CHECK-COUNT-19: arith.xori
// CHECK-NOT: arith.xori
func.func @long_loop(%x: i8 {secret.secret}) -> i8 {
  %one = arith.constant 1 : i8
  %0:2 = affine.for %i = 0 to 100000 iter_args(%a = %one, %unused = %x) -> (i8, i8) {
    %square = arith.muli %x, %x : i8
    %sum = arith.addi %a, %square : i8
    %next = arith.xori %sum, %x : i8
    %dead = arith.subi %unused, %a : i8
    affine.yield %next, %dead : i8, i8
  }
  return %0#0 : i8
}

// -----

// CHECK-LABEL: @constant_loop
// CHECK-NEXT: arith.constant 4999950000 : i64
// CHECK-NEXT: return
func.func @constant_loop() -> index {
  %zero = arith.constant 0 : index
  %0 = affine.for %i = 0 to 100000 iter_args(%sum = %zero) -> index {
    %next = arith.addi %sum, %i : index
    affine.yield %next : index
  }
  return %0 : index
}

// -----

// A swap under a secret condition touches two elements, with no range checks.
// CHECK-LABEL: @swap_in_rolled_loop
// CHECK: scf.for %[[I:.*]] = %c0_i64 to %c999_i64
// CHECK-NOT: arith.andi
// CHECK-COUNT-2: tensor.extract
// CHECK-NEXT: secret.generic
// CHECK-COUNT-2: arith.select
// CHECK-NOT: arith.select
// CHECK-COUNT-2: tensor.insert
// CHECK-NEXT: scf.yield
func.func @swap_in_rolled_loop(%values: memref<1000xi8> {secret.secret}) {
  affine.for %i = 0 to 999 {
    %a = affine.load %values[%i] : memref<1000xi8>
    %b = affine.load %values[%i + 1] : memref<1000xi8>
    %swap = arith.cmpi sgt, %a, %b : i8
    scf.if %swap {
      affine.store %b, %values[%i] : memref<1000xi8>
      affine.store %a, %values[%i + 1] : memref<1000xi8>
    }
  } {scytale.unroll = 1}
  return
}

// -----

// Only the element that changes is carried.
// CHECK-LABEL: @public_bound
// CHECK: scf.for {{.*}} -> (!secret.secret<i8>)
func.func @public_bound(%state: memref<100xi8> {secret.secret}, %n: index) {
  affine.for %i = 0 to %n {
    %a = affine.load %state[7] : memref<100xi8>
    %square = arith.muli %a, %a : i8
    affine.store %square, %state[7] : memref<100xi8>
  }
  return
}

// -----

// Each neuron reads the same inputs, which are fetched once, before the loop.
// CHECK-LABEL: @dense_layer
// CHECK-COUNT-784: tensor.extract %arg1
// CHECK: scf.for
// CHECK-NOT: tensor.extract %arg1
// CHECK-NOT: scf.for
func.func @dense_layer(%weights: tensor<100x784xi8>, %x: tensor<784xi8> {secret.secret})
    -> tensor<100xi32> {
  %zero = arith.constant dense<0> : tensor<100xi32>
  %0 = linalg.matvec ins(%weights, %x : tensor<100x784xi8>, tensor<784xi8>)
                     outs(%zero : tensor<100xi32>) -> tensor<100xi32>
  return %0 : tensor<100xi32>
}

// -----

// CHECK-LABEL: @counted_while
// CHECK-NOT: scf.while
// CHECK: scf.for
func.func @counted_while(%x: i8 {secret.secret}) -> i8 {
  %start = arith.constant 100000 : i32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %0:2 = scf.while (%left = %start, %a = %x) : (i32, i8) -> (i32, i8) {
    %more = arith.cmpi ne, %left, %zero : i32
    scf.condition(%more) %left, %a : i32, i8
  } do {
  ^bb0(%left: i32, %a: i8):
    %fewer = arith.subi %left, %one : i32
    %next = arith.muli %a, %x : i8
    scf.yield %fewer, %next : i32, i8
  }
  return %0#1 : i8
}

// -----

// CHECK-LABEL: @public_while
// CHECK: scf.while {{.*}} : (i1, i32, !secret.secret<i8>)
func.func @public_while(%x: i8 {secret.secret}, %n: i32) -> i8 {
  %one = arith.constant 1 : i32
  %0:2 = scf.while (%left = %n, %a = %x) : (i32, i8) -> (i32, i8) {
    %more = arith.cmpi ugt, %left, %one : i32
    scf.condition(%more) %left, %a : i32, i8
  } do {
  ^bb0(%left: i32, %a: i8):
    %half = arith.shrui %left, %one : i32
    %next = arith.muli %a, %a : i8
    scf.yield %half, %next : i32, i8
  }
  return %0#1 : i8
}

// -----

// The counter bounds the loop, and stays known past the secret exit.
// CHECK-LABEL: @search
// CHECK-NOT: netlist.select
// CHECK-COUNT-4: arith.cmpi eq
// CHECK-NOT: arith.cmpi
// CHECK-NOT: netlist.select
func.func @search(%words: tensor<4xi8> {secret.secret}, %key: i8 {secret.secret}) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %size = arith.constant 4 : index
  cf.br ^test(%zero : index)
^test(%i: index):
  %inside = arith.cmpi ult, %i, %size : index
  cf.cond_br %inside, ^look, ^done
^look:
  %word = tensor.extract %words[%i] : tensor<4xi8>
  %found = arith.cmpi eq, %word, %key : i8
  %next = arith.addi %i, %one : index
  cf.cond_br %found, ^done, ^test(%next : index)
^done:
  return %i : index
}

// -----

// Which buffer is which passes from round to round as public bits.
// CHECK-LABEL: @double_buffer
// CHECK: scf.for {{.*}} -> (i1, i1, i1, i1, !secret.secret<i8>, !secret.secret<i8>)
// CHECK: arith.muli
// CHECK-NOT: arith.muli
func.func @double_buffer(%a: memref<i8> {secret.secret}, %b: memref<i8>) {
  %0:2 = affine.for %i = 0 to 3 iter_args(%from = %a, %to = %b) -> (memref<i8>, memref<i8>) {
    %x = memref.load %from[] : memref<i8>
    %square = arith.muli %x, %x : i8
    memref.store %square, %to[] : memref<i8>
    affine.yield %to, %from : memref<i8>, memref<i8>
  } {scytale.unroll = 1}
  return
}
