// RUN: scytale-opt %s --lower-reals --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: memref.global constant @halves : memref<2xi16> = dense<[14336, -18432]>
memref.global constant @halves : memref<2xf16> = dense<[0.5, -0.5]>

// CHECK-LABEL: func @arithmetic
// CHECK-SAME: (%[[X:.*]]: i32, %{{.*}}: !secret.secret<tensor<2xi64>>) -> i8
func.func @arithmetic(%x: f32, %unused: !secret.secret<tensor<2xf64>>) -> i8 {
  // CHECK: %[[ONE:.*]] = arith.constant 1065353216 : i32
  %one = arith.constant 1.0 : f32
  // CHECK: %[[SUM:.*]] = scytale.intrinsic addf(%[[X]], %[[ONE]]) : (i32, i32) -> i32
  %sum = arith.addf %x, %one fastmath<fast> : f32
  // CHECK: %[[WIDE:.*]] = scytale.intrinsic convertf(%[[SUM]]) : (i32) -> i64
  %wide = arith.extf %sum : f32 to f64
  // CHECK: %[[LOG:.*]] = scytale.intrinsic log(%[[WIDE]]) : (i64) -> i64
  %log = math.log %wide : f64
  // CHECK: %[[WHOLE:.*]] = scytale.intrinsic fptosi(%[[LOG]]) : (i64) -> i8
  %whole = arith.fptosi %log : f64 to i8
  // CHECK: scytale.intrinsic fixed_sin(%[[WHOLE]]) {fraction = 5 : i32} : (i8) -> i8
  %sin = scytale.fixed_sin %whole fraction 5 : i8
  return %sin : i8
}

// -----

// CHECK-LABEL: func @order
// CHECK-NOT: scytale.intrinsic
// CHECK: arith.cmpi ult
// CHECK-NOT: scytale.intrinsic
// CHECK: return %{{.*}} : i1
func.func @order(%x: f16, %y: f16) -> i1 {
  %negated = arith.negf %x : f16
  %larger = arith.maximumf %negated, %y : f16
  %less = arith.cmpf olt, %larger, %x : f16
  return %less : i1
}

// -----

func.func @rounding(%x: f32) -> f16 {
  // expected-error @+1 {{floats round only to the nearest}}
  %y = arith.truncf %x upward : f32 to f16
  return %y : f16
}

// -----

func.func @no_sign(%x: i8) -> i8 {
  // expected-error @+1 {{has 8 bits after the point, but there must be from 0 to 7}}
  %y = scytale.fixed_exp %x fraction 8 : i8
  return %y : i8
}

// -----

func.func @too_wide(%x: tensor<2xi129>) -> tensor<2xi129> {
  // expected-error @+1 {{takes at most 128 bits, but this has 129}}
  %y = scytale.fixed_log %x fraction 8 : tensor<2xi129>
  return %y : tensor<2xi129>
}

// -----

func.func @no_float(%x: i8) -> i8 {
  // expected-error @+1 {{needs floats of 16, 32 or 64 bits}}
  %y = scytale.intrinsic sqrt(%x) : (i8) -> i8
  return %y : i8
}
