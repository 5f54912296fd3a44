// RUN: scytale-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: i2) {
  // expected-error @+1 {{has 1 bits for an integer of 2}}
  %0 = "netlist.unpack"(%x) : (i2) -> i1
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{expected builtin.integer}}
  %0 = netlist.unpack %x : f32
  return
}

// -----

func.func @f(%a: i1) {
  // expected-error @+1 {{has 2 bits for an integer of 3}}
  %0 = netlist.pack %a, %a : i3
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs at least one term}}
  %0 = "netlist.sum"() {subtracted = array<i1>} : () -> i8
  return
}

// -----

func.func @f(%a: i1) {
  // expected-error @+1 {{has 2 operands for 2 signs; each term has two}}
  %0 = netlist.sum [false, true](%a : i1) * (%a : i1) : i8
  return
}

// -----

func.func @f(%a: i1) {
  // expected-error @+1 {{needs at least 2 choices, not 1}}
  %0 = netlist.select %a [%a] : i1, i1
  return
}

// -----

func.func @f(%a: i1) {
  // expected-error @+1 {{needs an index of 2 bits for 3 choices, not 1}}
  %0 = netlist.select %a [%a, %a, %a] : i1, i1
  return
}

// -----

func.func @f(%a: i1, %x: i2) {
  // expected-error @+1 {{has a choice of type 'i2' for a result of type 'i1'}}
  %0 = "netlist.select"(%a, %a, %x) : (i1, i1, i2) -> i1
  return
}
