// RUN: scytale-opt %s --mlir-to-circuits --split-input-file --verify-diagnostics | FileCheck %s
// RUN: scytale-opt %s --mlir-to-circuits=unchecked --split-input-file | FileCheck %s --check-prefix=UNCHECKED

// UNCHECKED-NOT: {{cf.assert|scytale.status}}

// A public check stays in the clear. Its loop carries nothing for it.
// CHECK-LABEL: @public_check
// CHECK-NOT: scytale.status
// CHECK: scf.for %[[I:.*]] = {{[^(]*}} : i64 {
// CHECK: cf.assert %{{.*}}, "past the end" {scytale.check = "index"}
func.func @public_check(%x: i8 {secret.secret}, %n: index) -> i8 {
  %three = arith.constant 3 : index
  affine.for %i = 0 to %n {
    %ok = arith.cmpi ult, %i, %three : index
    cf.assert %ok, "past the end" {scytale.check = "index"}
  }
  return %x : i8
}

// -----

// A small public branch is dissolved, so its condition joins the check's.
// CHECK-LABEL: @small_branch
// CHECK-NOT: scf.if
// CHECK: %[[OK:.*]] = arith.ori
// CHECK: cf.assert %[[OK]], "no" {scytale.check = "assertion"}
func.func @small_branch(%x: i8 {secret.secret}, %p: i1, %q: i1) -> i8 {
  scf.if %p {
    cf.assert %q, "no"
  }
  return %x : i8
}

// -----

// Secret checks become selects, from the last back to the first.
// CHECK-LABEL: @secret_checks
// CHECK-SAME: !secret.secret<i2> {scytale.status = [{kind = "assertion", location = {{.*}}, message = "first"}, {kind = "raise", location = {{.*}}, message = "second"}]}
// CHECK-NOT: cf.assert
// CHECK: %[[LATER:.*]] = arith.select %{{.*}}, %c-2_i2, %c0_i2
// CHECK: arith.select %{{.*}}, %c1_i2, %[[LATER]]
func.func @secret_checks(%x: i1 {secret.secret}, %y: i1 {secret.secret}, %p: i1) -> i1 {
  cf.assert %x, "first"
  scf.if %y {
    cf.assert %p, "second" {scytale.check = "raise"}
  }
  return %x : i1
}

// -----

// A range, a branch or an earlier check proves each of these but one.
// CHECK-LABEL: @proven
// CHECK-SAME: !secret.secret<i1> {scytale.status = [{kind = "assertion", location = {{[^}]*}}, message = "needed"}]}
func.func @proven(%x: i8 {secret.secret}) -> i8 {
  %wide = arith.extui %x : i8 to i32
  %c4 = arith.constant 4 : i8
  %c5 = arith.constant 5 : i32
  %c9 = arith.constant 9 : i32
  %c256 = arith.constant 256 : i32
  %is_byte = arith.cmpi ult, %wide, %c256 : i32
  cf.assert %is_byte, "by its range"
  %below4 = arith.cmpi ult, %x, %c4 : i8
  %below5 = arith.cmpi slt, %wide, %c5 : i32
  scf.if %below4 {
    cf.assert %below5, "by the branch"
  }
  cf.assert %below5, "needed"
  %up_to9 = arith.cmpi sle, %wide, %c9 : i32
  cf.assert %up_to9, "by the check before"
  return %x : i8
}

// -----

// CHECK-LABEL: @clamped
// CHECK-NOT: scytale.status
// CHECK: return
func.func @clamped(%x: i8 {secret.secret}) -> i8 {
  %c4 = arith.constant 4 : i8
  %c5 = arith.constant 5 : i8
  %too_large = arith.cmpi uge, %x, %c5 : i8
  %clamped = arith.select %too_large, %c4, %x : i8
  %ok = arith.cmpi ule, %clamped, %c4 : i8
  cf.assert %ok, "by the clamp"
  return %clamped : i8
}

// -----

// CHECK-LABEL: @details
// CHECK-SAME: scytale.status = [{detail = "x", kind
// CHECK: cf.assert %{{.*}}, "no" {scytale.check = "assertion", scytale.detail = "p"}
func.func @details(%x: i1 {secret.secret}, %p: i1) -> i1 {
  cf.assert %p, "no" {scytale.detail = "p"}
  cf.assert %x, "no" {scytale.detail = "x"}
  return %x : i1
}

// -----

// With no encrypted result, the status would have nothing to travel with.
// CHECK-LABEL: @public_result
// CHECK-SAME: -> (!secret.secret<i8> {{.*}}, !secret.secret<i1> {scytale.status
// expected-warning @+1 {{the result depends on no secret, so the server knows it}}
func.func @public_result(%x: i1 {secret.secret}, %p: i8) -> i8 {
  cf.assert %x, "no"
  return %p : i8
}

// -----

// expected-error @+1 {{this function checks a secret, but has no result that could tell of a failure}}
func.func @no_result(%x: i1 {secret.secret}) {
  cf.assert %x, "no"
  return
}

// -----

func.func @certain(%x: i8 {secret.secret}) -> i8 {
  %false = arith.constant false
  // expected-error @+1 {{every call would fail this check (abort): gave up}}
  cf.assert %false, "gave up" {scytale.check = "abort"}
  return %x : i8
}

// -----

func.func @certain_in_last_round(%x: i8 {secret.secret}) -> i8 {
  %length = arith.constant 999999 : index
  affine.for %i = 0 to 1000000 {
    %ok = arith.cmpi ult, %i, %length : index
    // expected-error @+1 {{every call would fail this check (index): off by one}}
    cf.assert %ok, "off by one" {scytale.check = "index"}
  }
  return %x : i8
}

// -----

// expected-warning @+1 {{no argument is secret, so the server sees every input}}
func.func @no_secret(%x: i8) -> i8 {
  return %x : i8
}

// -----

// expected-warning @+1 {{result 2, 'zero' depend on no secret, so the server knows them}}
func.func @public_results(%x: i8 {secret.secret}, %p: i8) -> (i8, i8, i8 {scytale.name = "zero"}) {
  %zero = arith.subi %x, %x : i8
  return %x, %p, %zero : i8, i8, i8
}
