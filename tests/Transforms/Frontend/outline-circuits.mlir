// RUN: scytale-opt %s --outline-circuits --split-input-file --verify-diagnostics | FileCheck %s

func.func private @opaque(!secret.secret<i8>) -> !secret.secret<i8>

// The product is needed only after the call, so it is made there.
// CHECK-LABEL: @latest_circuit
// CHECK-NEXT: %[[SUM:.*]] = secret.generic(%arg0: !secret.secret<i8>)
// CHECK-NOT: arith.muli
// CHECK: %[[BACK:.*]] = call @opaque(%[[SUM]])
// CHECK-NEXT: secret.generic(%arg0: !secret.secret<i8>, %[[BACK]]: !secret.secret<i8>, %[[SUM]]: !secret.secret<i8>)
// CHECK: arith.muli
// CHECK-NOT: secret.generic
func.func @latest_circuit(%s: !secret.secret<i8>) -> !secret.secret<i8> {
  %x = secret.reveal %s : !secret.secret<i8> -> i8
  %product = arith.muli %x, %x : i8
  %sum = arith.addi %x, %x : i8
  %0 = secret.conceal %sum : i8 -> !secret.secret<i8>
  %1 = call @opaque(%0) : (!secret.secret<i8>) -> !secret.secret<i8>
  %back = secret.reveal %1 : !secret.secret<i8> -> i8
  %2 = arith.subi %product, %back : i8
  %3 = arith.subi %2, %sum : i8
  %4 = secret.conceal %3 : i8 -> !secret.secret<i8>
  return %4 : !secret.secret<i8>
}

// -----

// Eight bits enter the branch, not 64.
// CHECK-LABEL: @extension_is_repeated
// CHECK-NEXT: %[[SQUARE:.*]] = secret.generic
// CHECK: } -> !secret.secret<i8>
// CHECK-NEXT: scf.if
// CHECK-NEXT: secret.generic(%[[SQUARE]]: !secret.secret<i8>)
// CHECK: arith.extui
func.func @extension_is_repeated(%s: !secret.secret<i8>, %other: !secret.secret<i64>, %c: i1)
    -> !secret.secret<i64> {
  %x = secret.reveal %s : !secret.secret<i8> -> i8
  %square = arith.muli %x, %x : i8
  %wide = arith.extui %square : i8 to i64
  %0 = scf.if %c -> !secret.secret<i64> {
    %twice = arith.addi %wide, %wide : i64
    %1 = secret.conceal %twice : i64 -> !secret.secret<i64>
    scf.yield %1 : !secret.secret<i64>
  } else {
    scf.yield %other : !secret.secret<i64>
  }
  return %0 : !secret.secret<i64>
}

// -----

func.func @leak(%s: !secret.secret<i8>) -> i8 {
  %x = secret.reveal %s : !secret.secret<i8> -> i8
  // expected-error @+1 {{cannot be part of a circuit, but reads a secret}}
  return %x : i8
}
