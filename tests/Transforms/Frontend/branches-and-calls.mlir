// RUN: scytale-opt %s --mlir-to-circuits --split-input-file | FileCheck %s

// CHECK-LABEL: @secret_branch
// CHECK-NOT: scf.if
// CHECK: arith.muli
// CHECK: arith.select
func.func @secret_branch(%c: i1 {secret.secret}, %x: i8 {secret.secret}) -> i8 {
  %0 = scf.if %c -> i8 {
    %square = arith.muli %x, %x : i8
    scf.yield %square : i8
  } else {
    scf.yield %x : i8
  }
  return %0 : i8
}

// -----

// CHECK-LABEL: @public_branch_skips_work
// CHECK-NEXT: scf.if %arg0
// CHECK-NEXT: secret.generic
// CHECK: } else {
// CHECK-NEXT: scf.yield %arg1
func.func @public_branch_skips_work(%c: i1, %x: i8 {secret.secret}) -> i8 {
  %0 = scf.if %c -> i8 {
    %square = arith.muli %x, %x : i8
    scf.yield %square : i8
  } else {
    scf.yield %x : i8
  }
  return %0 : i8
}

// -----

// CHECK-LABEL: @cheap_public_branch
// CHECK-NOT: scf.if
// CHECK: secret.generic
// CHECK-NOT: secret.generic
func.func @cheap_public_branch(%c: i1, %x: i8 {secret.secret}, %y: i8 {secret.secret}) -> i8 {
  %0 = scf.if %c -> i8 {
    %mixed = arith.xori %x, %y : i8
    scf.yield %mixed : i8
  } else {
    scf.yield %x : i8
  }
  %1 = arith.addi %0, %y : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: @small_function
// CHECK-NOT: call
// CHECK-COUNT-2: arith.muli
// CHECK-NOT: @square
func.func private @square(%x: i16) -> i16 {
  %0 = arith.muli %x, %x : i16
  return %0 : i16
}
func.func @small_function(%x: i16 {secret.secret}) -> i16 {
  %0 = call @square(%x) : (i16) -> i16
  %1 = call @square(%0) : (i16) -> i16
  return %1 : i16
}

// -----

// The constant that both calls pass is compiled in. The public call is made in
// the clear, and the unused argument is dropped.
// CHECK-LABEL: @large_function
// CHECK: %[[FIRST:.*]] = call @round(%arg0)
// CHECK: call @round(%[[FIRST]])
// CHECK-NOT: call
// CHECK: func.func private @round(%arg0: !secret.secret<i256>) -> !secret.secret<i256>
// CHECK: arith.constant 7 : i256
// CHECK-NOT: @round
func.func private @round(%x: i256, %k: i256, %unused: i256) -> i256 {
  %0 = arith.muli %x, %x : i256
  %1 = arith.xori %0, %k : i256
  return %1 : i256
}
func.func @large_function(%x: i256 {secret.secret}, %p: i256) -> (i256, i256) {
  %k = arith.constant 7 : i256
  %0 = call @round(%x, %k, %x) : (i256, i256, i256) -> i256
  %1 = call @round(%0, %k, %x) : (i256, i256, i256) -> i256
  %2 = call @round(%p, %k, %p) : (i256, i256, i256) -> i256
  return %1, %2 : i256, i256
}

// -----

// A buffer goes in and comes out as an array.
// CHECK-LABEL: @writing_function
// CHECK: %[[OUT:.*]] = call @bump(%arg0) : (tensor<2x!secret.secret<i8>>) -> tensor<2x!secret.secret<i8>>
// CHECK: return %[[OUT]]
func.func private @bump(%buffer: memref<2xi8>) attributes {no_inline} {
  %a = affine.load %buffer[0] : memref<2xi8>
  %0 = arith.addi %a, %a : i8
  affine.store %0, %buffer[1] : memref<2xi8>
  return
}
func.func @writing_function(%buffer: memref<2xi8> {secret.secret}) {
  call @bump(%buffer) : (memref<2xi8>) -> ()
  return
}
