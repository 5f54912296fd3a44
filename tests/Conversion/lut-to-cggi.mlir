// RUN: scytale-opt %s --split-input-file --attach-parameters=params=paper-1 \
// RUN:   --lut-to-cggi=check-vectors=4096 | FileCheck %s

// Bit 1 has no reader, and neither has any bit of the second digit.
// CHECK-LABEL: @unread_bits(%arg0: !cggi.word<6>) -> !cggi.word<1>
// CHECK-NEXT: %[[D:.*]]:2 = cggi.split %arg0 : <6> -> !cggi.digit<3>, !cggi.digit<3>
// CHECK-NEXT: %[[S:.*]]:2 = cggi.batched_circuit_bootstrap %[[D]]#0 [0, 2] : <3>
// CHECK-NEXT: %[[R:.*]] = cggi.vertical_packing(%[[S]]#0, %[[S]]#1) [0, 1, 0, 0] : <1>
// CHECK-NEXT: cggi.join %[[R]]
func.func @unread_bits(%x: !secret.secret<i6>) -> !secret.secret<i1> attributes {scytale.entry} {
  %r = secret.generic(%x: !secret.secret<i6>) {
  ^body(%a: i6):
    %b:6 = netlist.unpack %a : i6
    %0 = lut.table(%b#0, %b#2) 0x2
    secret.yield %0 : i1
  } -> !secret.secret<i1>
  return %r : !secret.secret<i1>
}

// -----

// Four outputs take two packings: a batched bootstrap follows one, and a plain
// one the other.
// CHECK-LABEL: @four_outputs
// CHECK: cggi.batched_circuit_bootstrap
// CHECK-DAG: %[[THREE:.*]] = cggi.vertical_packing({{.*}}) [{{.*}}] : <3>
// CHECK-DAG: %[[ONE:.*]] = cggi.vertical_packing({{.*}}) [{{.*}}] : <1>
// CHECK-DAG: cggi.batched_circuit_bootstrap %[[THREE]] [0, 1, 2] : <3>
// CHECK-DAG: cggi.circuit_bootstrap %[[ONE]] : <1>
// CHECK: cggi.vertical_packing
// CHECK-NEXT: cggi.join
func.func @four_outputs(%x: !secret.secret<i3>) -> !secret.secret<i1> attributes {scytale.entry} {
  %r = secret.generic(%x: !secret.secret<i3>) {
  ^body(%a: i3):
    %b:3 = netlist.unpack %a : i3
    %t:4 = lut.multi_table(%b#0, %b#1, %b#2) [0x96, 0xE8, 0x1B, 0x7C]
    %0 = lut.table(%t#0, %t#1, %t#2, %t#3) 0x6996
    secret.yield %0 : i1
  } -> !secret.secret<i1>
  return %r : !secret.secret<i1>
}

// -----

// CHECK-LABEL: @public_bit
// CHECK-DAG: %[[SECRET:.*]] = cggi.circuit_bootstrap
// CHECK-DAG: %[[PUBLIC:.*]] = cggi.public_selector %arg1[1] : i2
// CHECK-NOT: bootstrap
// CHECK: cggi.vertical_packing(%[[SECRET]], %[[PUBLIC]]) [0, 0, 0, 1]
func.func @public_bit(%x: !secret.secret<i1>, %y: i2) -> !secret.secret<i1> attributes {scytale.entry} {
  %r = secret.generic(%x: !secret.secret<i1>, %y: i2) {
  ^body(%a: i1, %p: i2):
    %b:2 = netlist.unpack %p : i2
    %0 = lut.table(%a, %b#1) 0x8
    secret.yield %0 : i1
  } -> !secret.secret<i1>
  return %r : !secret.secret<i1>
}

// -----

// CHECK-LABEL: @arrays_and_loops(%arg0: tensor<4x!cggi.word<8>>, %arg1: i64) -> tensor<4x!cggi.word<8>>
// CHECK: scf.for {{.*}} -> (tensor<4x!cggi.word<8>>)
!bytes = tensor<4x!secret.secret<i8>>
func.func @arrays_and_loops(%x: !bytes, %n: i64) -> !bytes attributes {scytale.entry} {
  %r = scf.for %i = %n to %n step %n iter_args(%t = %x) -> !bytes : i64 {
    scf.yield %t : !bytes
  }
  return %r : !bytes
}
