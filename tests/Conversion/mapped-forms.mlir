// Each form is chosen where it pays, survives printing, and is lowered.
// RUN: scytale-opt %s --attach-parameters --yosys-elaborate --map-for-bootstraps=check-vectors=256 -o %t
// RUN: FileCheck %s < %t
// RUN: scytale-opt %t --lut-to-cggi=check-vectors=256 | FileCheck %s --check-prefix=CGGI

!bit = !secret.secret<i1>
!word = !secret.secret<i16>

// CGGI-LABEL: @forms
func.func @forms(%x: !word, %y: !word, %flag: !bit) -> (!bit, !word, !word, !bit) attributes {scytale.entry} {
  // CHECK: secret.generic
  // CHECK: lut.diagram
  // CHECK-NOT: lut.
  // CGGI: cggi.cmux
  // CGGI: cggi.join
  %less = secret.generic(%x: !word, %y: !word) {
  ^body(%a: i16, %b: i16):
    %0 = arith.cmpi ult, %a, %b : i16
    secret.yield %0 : i1
  } -> !bit

  // CHECK: secret.generic
  // CHECK: lut.weighted_sum
  // CGGI: cggi.rotate_if
  // CGGI: cggi.join
  %product = secret.generic(%x: !word, %y: !word) {
  ^body(%a: i16, %b: i16):
    %0 = arith.muli %a, %b : i16
    secret.yield %0 : i16
  } -> !word

  // Only the flag is bootstrapped.
  // CHECK: secret.generic
  // CHECK: lut.select
  // CGGI-NOT: batched_circuit_bootstrap
  // CGGI: cggi.circuit_bootstrap
  // CGGI-NOT: bootstrap
  // CGGI: cggi.embed
  // CGGI-NOT: bootstrap
  // CGGI: cggi.join
  %chosen = secret.generic(%x: !word, %y: !word, %flag: !bit) {
  ^body(%a: i16, %b: i16, %c: i1):
    %0 = arith.select %c, %a, %b : i16
    secret.yield %0 : i16
  } -> !word

  // CHECK: secret.generic
  // CHECK: lut.parity
  // CGGI-NOT: bootstrap
  // CGGI: cggi.linear [1, 1]
  // CGGI-NEXT: cggi.join
  %differ = secret.generic(%flag: !bit, %less: !bit) {
  ^body(%a: i1, %b: i1):
    %0 = arith.xori %a, %b : i1
    secret.yield %0 : i1
  } -> !bit
  return %less, %product, %chosen, %differ : !bit, !word, !word, !bit
}
