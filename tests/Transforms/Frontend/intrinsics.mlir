// RUN: scytale-opt %s --tabulate-intrinsics --expand-intrinsics --split-input-file --verify-diagnostics | FileCheck %s

// The integer op after the floats joins their table: ⌊exp(x)⌋ + 1.
// CHECK-LABEL: func @one_table
// CHECK-DAG: %[[X:.*]] = secret.reveal
// CHECK-DAG: %[[R0:.*]] = arith.constant 2 : i8
// CHECK-DAG: %[[R1:.*]] = arith.constant 3 : i8
// CHECK-DAG: %[[R2:.*]] = arith.constant 8 : i8
// CHECK-DAG: %[[R3:.*]] = arith.constant 21 : i8
// CHECK: netlist.select %[[X]] [%[[R0]], %[[R1]], %[[R2]], %[[R3]]]
// CHECK-NOT: arith.addi
func.func @one_table(%secret: !secret.secret<i2>) -> !secret.secret<i8> {
  %one = arith.constant 1 : i8
  %x = secret.reveal %secret : !secret.secret<i2> -> i2
  %real = scytale.intrinsic uitofp(%x) : (i2) -> i32
  %power = scytale.intrinsic exp(%real) : (i32) -> i32
  %whole = scytale.intrinsic fptoui(%power) : (i32) -> i8
  %next = arith.addi %whole, %one : i8
  %result = secret.conceal %next : i8 -> !secret.secret<i8>
  return %result : !secret.secret<i8>
}

// -----

// CHECK-LABEL: func @public_table
// CHECK: %[[TABLE:.*]] = arith.constant dense<[0, 1, 1, 2, 0, 0, 0, 0]> : tensor<8xi3>
// CHECK: tensor.extract %[[TABLE]]
func.func @public_table(%x: i3) -> i3 {
  %root = scytale.intrinsic fixed_sqrt(%x) : (i3) -> i3
  return %root : i3
}

// -----

// CHECK-LABEL: func @read_twice
// CHECK-COUNT-2: call @table
// CHECK: func.func private @table
// CHECK: netlist.select
func.func @read_twice(%a: !secret.secret<i12>, %b: !secret.secret<i12>) -> !secret.secret<i12> {
  %x = secret.reveal %a : !secret.secret<i12> -> i12
  %y = secret.reveal %b : !secret.secret<i12> -> i12
  %0 = scytale.intrinsic fixed_sqrt(%x) : (i12) -> i12
  %1 = scytale.intrinsic fixed_sqrt(%y) : (i12) -> i12
  %sum = arith.addi %0, %1 : i12
  %result = secret.conceal %sum : i12 -> !secret.secret<i12>
  return %result : !secret.secret<i12>
}

// -----

// CHECK-LABEL: func @circuits
// CHECK-NOT: {{scytale.intrinsic|scytale.divui}}
// CHECK: arith.muli
// CHECK-NOT: {{scytale.intrinsic|scytale.divui}}
func.func @circuits(%secret: !secret.secret<i32>) -> !secret.secret<i32> {
  %ten = arith.constant 10 : i32
  %x = secret.reveal %secret : !secret.secret<i32> -> i32
  %square = scytale.intrinsic mulf(%x, %x) : (i32, i32) -> i32
  %tenth = scytale.divui %square, %ten : i32
  %result = secret.conceal %tenth : i32 -> !secret.secret<i32>
  return %result : !secret.secret<i32>
}

// -----

func.func @too_many_bits(%x: i32) -> i32 {
  // expected-error @+1 {{sin is exact only as a table, but here it depends on more than 16 bits}}
  %y = scytale.intrinsic sin(%x) : (i32) -> i32
  return %y : i32
}
