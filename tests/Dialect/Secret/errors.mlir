// RUN: scytale-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{'!secret.secret<i8>' is secret already}}
func.func private @f(!secret.secret<!secret.secret<i8>>)

// -----

func.func @f(%x: !secret.secret<i8>) {
  // expected-error @+1 {{has 1 inputs, but its body has 0}}
  secret.generic(%x: !secret.secret<i8>) {}
  return
}

// -----

func.func @f(%x: !secret.secret<i8>) {
  // expected-error @+1 {{input 0 has type '!secret.secret<i8>', but 'i4' in the body}}
  secret.generic(%x: !secret.secret<i8>) {
  ^body(%a: i4):
  }
  return
}

// -----

func.func @f(%x: i8) {
  // expected-error @+1 {{result 0 has type '!secret.secret<i4>', but 'i8' in the body}}
  %0 = secret.generic() {
    secret.yield %x : i8
  } -> !secret.secret<i4>
  return
}

// -----

func.func @f(%x: i8) {
  // expected-error @+1 {{must be variadic of a secret value, but got 'i8'}}
  %0 = secret.generic() {
    secret.yield %x : i8
  } -> i8
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects parent op 'secret.generic'}}
  secret.yield
}

// -----

func.func @f(%x: i8) {
  // expected-error @+1 {{'!secret.secret<i4>' does not hold 'i8'}}
  %0 = secret.conceal %x : i8 -> !secret.secret<i4>
  return
}

// -----

func.func @f(%x: !secret.secret<i4>) {
  // expected-error @+1 {{'!secret.secret<i4>' does not hold 'i8'}}
  %0 = secret.reveal %x : !secret.secret<i4> -> i8
  return
}

// -----

func.func @f(%x: !secret.secret<i8>) {
  // expected-error @+1 {{cannot regroup 8 bits as 7}}
  %0 = secret.cast %x : !secret.secret<i8> to !secret.secret<tensor<7xi1>>
  return
}

// -----

func.func @f(%x: !secret.secret<i8>) {
  // expected-error @+1 {{needs integers, or static arrays of integers}}
  %0 = secret.cast %x : !secret.secret<i8> to !secret.secret<tensor<?xi1>>
  return
}
