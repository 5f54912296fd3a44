// RUN: scytale-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i1) {
  // expected-error @+1 {{needs a table of 2^2 bits, but it has 8}}
  %0 = comb.truth_table %a, %a -> 4 : ui8
  return
}

// -----

func.func @f(%a: i1, %b: i2) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  %0 = "comb.and"(%a, %b) : (i1, i2) -> i1
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected 1 or more operands}}
  %0 = "comb.xor"() : () -> i1
  return
}
