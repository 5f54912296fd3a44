// RUN: scytale-opt %s --verify-circuit-form --split-input-file --verify-diagnostics

// expected-error @+1 {{has a value of type 'tensor<2x2xi8>', where circuit form needs}}
func.func @f(%x: tensor<2x2xi8>) { return }

// -----

func.func @f(%x: i8) {
  // expected-error @+1 {{'arith.minui' op is not allowed in circuit form}}
  %0 = arith.minui %x, %x : i8
  return
}

// -----

func.func @f(%x: tensor<2xi8>) {
  // expected-error @+1 {{has a value of type 'tensor<2xi8>', where circuit form needs a signless integer}}
  %0 = arith.addi %x, %x : tensor<2xi8>
  return
}

// -----

func.func @f(%x: i8) {
  // expected-error @+1 {{must make its index from an i64}}
  %0 = arith.index_cast %x : i8 to index
  return
}

// -----

func.func @f() {
  %0 = arith.constant 0 : index
  // expected-error @+1 {{uses an index as other than a position}}
  %1 = arith.addi %0, %0 : index
  return
}

// -----

func.func @f(%x: i8) {
  %0 = secret.generic() {
    // expected-error @+1 {{reads a value from outside its circuit}}
    secret.yield %x : i8
  } -> !secret.secret<i8>
  return
}

// -----

func.func @f(%x: i8) {
  secret.generic(%x: i8) {
  ^body(%a: i8):
    // expected-error @+1 {{'math.ctpop' op is not allowed in a circuit}}
    %0 = math.ctpop %a : i8
  }
  return
}

// -----

// expected-error @+1 {{circuit form needs one entry, but there are 0}}
module {}

// -----

// expected-error @+1 {{needs a name and a type on argument 0}}
func.func @f(%x: i8) attributes {scytale.entry} { return }

// -----

// expected-error @+1 {{needs a type on result 0}}
func.func @f(%x: i8 {scytale.name = "x", scytale.type = i8}) -> i8 attributes {scytale.entry} {
  return %x : i8
}
