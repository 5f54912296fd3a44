// RUN: scytale-opt %s --canonicalize --cse | FileCheck %s
// RUN: scytale-opt %s --mlir-to-circuits=entry=after_frontend --canonicalize --cse | FileCheck %s --check-prefix=FRONTEND

// CHECK-LABEL: @undefined_upstream
// CHECK: return %c-1_i8, %c-1_i8, %c-128_i8, %c-128_i8, %c-128_i8, %c0_i8, %c0_i8, %c0_i8, %c-1_i8
func.func @undefined_upstream() -> (i8, i8, i8, i8, i8, i8, i8, i8, i8) {
  %min = arith.constant -128 : i8
  %zero = arith.constant 0 : i8
  %minus_one = arith.constant -1 : i8
  %0 = scytale.divui %min, %zero : i8
  %1 = scytale.divsi %min, %zero : i8
  %2 = scytale.divsi %min, %minus_one : i8
  %3 = scytale.remui %min, %zero : i8
  %4 = scytale.remsi %min, %zero : i8
  %5 = scytale.remsi %min, %minus_one : i8
  %6 = scytale.shli %min, %minus_one : i8
  %7 = scytale.shrui %min, %minus_one : i8
  %8 = scytale.shrsi %min, %minus_one : i8
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : i8, i8, i8, i8, i8, i8, i8, i8, i8
}

// CHECK-LABEL: @repeated
// CHECK: %[[Q:.*]] = scytale.divui
// CHECK-NEXT: return %[[Q]], %[[Q]]
func.func @repeated(%a: i8, %b: i8) -> (i8, i8) {
  %0 = scytale.divui %a, %b : i8
  %1 = scytale.divui %a, %b : i8
  return %0, %1 : i8, i8
}

// On `arith` ops, upstream would fold this to %a, although %b may be 0.
// FRONTEND: scytale.divui
func.func @after_frontend(%a: i8 {secret.secret}, %b: i8) -> i8 {
  %product = arith.muli %a, %b overflow<nuw> : i8
  %quotient = arith.divui %product, %b : i8
  return %quotient : i8
}
