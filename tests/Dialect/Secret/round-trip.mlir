// RUN: scytale-opt %s | scytale-opt | FileCheck %s
// RUN: scytale-opt %s --mlir-print-op-generic | scytale-opt | FileCheck %s

// CHECK-LABEL: @generic
func.func @generic(%x: !secret.secret<i8>, %bias: i8) {
  // CHECK: secret.generic(%arg0: !secret.secret<i8>, %arg1: i8) {
  // CHECK: secret.yield %{{.*}}, %{{.*}} : i8, i8
  // CHECK-NEXT: } -> (!secret.secret<i8>, !secret.secret<i8>)
  %0:2 = secret.generic(%x: !secret.secret<i8>, %bias: i8) {
  ^body(%a: i8, %b: i8):
    %sum = arith.addi %a, %b : i8
    secret.yield %sum, %a : i8, i8
  } -> (!secret.secret<i8>, !secret.secret<i8>)

  // CHECK: secret.generic() {
  // CHECK-NEXT: secret.yield
  // CHECK-NEXT: }{{$}}
  secret.generic {}
  return
}

// CHECK-LABEL: @annotations_are_dropped
func.func @annotations_are_dropped(%x: !secret.secret<i8>) {
  // CHECK: secret.generic(%arg0: !secret.secret<i8>) attrs = {kept} {
  // CHECK: } -> !secret.secret<i8>{{$}}
  %0 = secret.generic(%x: !secret.secret<i8> {mgmt.mgmt = #mgmt.mgmt<level = 0>}) attrs = {kept} {
  ^body(%a: i8):
    secret.yield %a : i8
  } -> (!secret.secret<i8> {mgmt.mgmt = #mgmt.mgmt<level = 0>})
  return
}

// CHECK-LABEL: @earlier_syntax
func.func @earlier_syntax(%x: !secret.secret<i8>, %y: i4) {
  // CHECK: secret.generic(%arg0: !secret.secret<i8>, %arg1: i4) {
  %0 = secret.generic ins(%x, %y : !secret.secret<i8>, i4) {
  ^bb0(%a: i8, %b: i4):
    secret.yield %a : i8
  } -> !secret.secret<i8>
  return
}

// CHECK-LABEL: @casts
func.func @casts(%x: i8) {
  // CHECK: %[[S:.*]] = secret.conceal %arg0 : i8 -> !secret.secret<i8>
  %0 = secret.conceal %x : i8 -> !secret.secret<i8>
  // CHECK: secret.reveal %[[S]] : !secret.secret<i8> -> i8
  %1 = secret.reveal %0 : !secret.secret<i8> -> i8
  // CHECK: secret.cast %[[S]] : !secret.secret<i8> to !secret.secret<tensor<2xi4>>
  %2 = secret.cast %0 : !secret.secret<i8> to !secret.secret<tensor<2xi4>>
  // CHECK: secret.separator %arg0 : i8
  secret.separator %x : i8
  return
}
