// RUN: scytale-opt %s --mlir-to-circuits --split-input-file --verify-diagnostics

func.func @main(%x: i8 {secret.secret}) -> i8 {
  // expected-error @+1 {{'bf16' is not supported; use f16, f32 or f64}}
  %0 = arith.sitofp %x : i8 to bf16
  %1 = arith.fptosi %0 : bf16 to i8
  return %1 : i8
}

// -----

// expected-error @+1 {{dynamic shapes are not supported, but this is 'tensor<?xi8>'; give every dimension its largest size}}
func.func @main(%x: tensor<?xi8> {secret.secret}) { return }

// -----

// expected-error @+1 {{the type 'vector<[4]xi8>' is not supported}}
func.func @main(%x: vector<[4]xi8>) { return }

// -----

// expected-error @+1 {{the entry cannot take or return a function}}
func.func @main(%f: () -> ()) { return }

// -----

func.func @main() {
  %f = func.constant @main : () -> ()
  // expected-error @+1 {{recursion is not supported}}
  func.call_indirect %f() : () -> ()
  return
}

// -----

func.func @main(%n: index) {
  // expected-error @+1 {{dynamic shapes are not supported: sizes and strides must be known when compiling}}
  %0 = memref.alloc(%n) : memref<?xi8>
  return
}

// -----

func.func @main() {
  %n = arith.constant 3000 : index
  // expected-error @+1 {{this array is too large: the limit is 4194304 elements}}
  %0 = tensor.empty(%n, %n) : tensor<?x?xi8>
  return
}

// -----

func.func @main() {
  %n = arith.constant -1 : index
  // expected-error @+1 {{a size cannot be -1}}
  %0 = tensor.empty(%n) : tensor<?xi8>
  return
}

// -----

func.func @main(%x: tensor<2x3xi8>) -> tensor<3x2xi8> {
  %0 = tensor.cast %x : tensor<2x3xi8> to tensor<?x?xi8>
  // expected-error @+1 {{do not fit the result's shape}}
  %1 = tensor.cast %0 : tensor<?x?xi8> to tensor<3x2xi8>
  return %1 : tensor<3x2xi8>
}

// -----

func.func @main(%x: tensor<2xi8>, %y: tensor<3xi8>, %flag: i1) {
  %0 = tensor.cast %x : tensor<2xi8> to tensor<?xi8>
  %1 = tensor.cast %y : tensor<3xi8> to tensor<?xi8>
  // expected-error @+1 {{a tensor's shape here depends on run-time values}}
  %2 = arith.select %flag, %0, %1 : tensor<?xi8>
  return
}

// -----

func.func @main(%x: tensor<2xi8>, %n: index) {
  %0 = tensor.cast %x : tensor<2xi8> to tensor<?xi8>
  // expected-error @+1 {{a tensor's shape here depends on run-time values}}
  %1 = affine.for %i = 0 to %n iter_args(%t = %0) -> tensor<?xi8> {
    %2 = tensor.concat dim(0) %t, %0 : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
    affine.yield %2 : tensor<?xi8>
  }
  return
}

// -----

func.func @main(%x: memref<6xi8>) {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{this view spans 8 bytes of a buffer that has 6}}
  %0 = memref.view %x[%c0][] : memref<6xi8> to memref<2xi32>
  return
}

// -----

func.func @main(%x: memref<2xi8>, %y: memref<1xi8>, %n: index) {
  // expected-error @+1 {{two different views of one buffer that is allocated inside}}
  %0:2 = affine.for %i = 0 to %n iter_args(%a = %x, %b = %y) -> (memref<2xi8>, memref<1xi8>) {
    %whole = memref.alloc() : memref<2xi8>
    %part = memref.reinterpret_cast %whole to offset: [0], sizes: [1], strides: [1] : memref<2xi8> to memref<1xi8>
    affine.yield %whole, %part : memref<2xi8>, memref<1xi8>
  }
  return
}

// -----

// expected-error @+1 {{'i4097' is not supported: the limit is 1 to 4096 bits}}
func.func @main(%x: i4097) {
  %0 = arith.trunci %x : i4097 to i8
  return
}

// -----

// expected-error @+1 {{'i65537' is not supported: the limit is 1 to 65536 bits}}
func.func @main(%x: i65537) {
  %0 = builtin.unrealized_conversion_cast %x : i65537 to ui65537
  return
}

// -----

// expected-error @+1 {{is too large: the limit is 1073741824 bytes}}
func.func @main(%x: tensor<4294967296x4294967296xi8>) { return }

// -----

// expected-error @+1 {{'tensor<0xi8>' has no elements}}
func.func @main(%x: tensor<0xi8>) { return }

// -----

func.func private @odd() {
  // expected-error @+1 {{recursion is not supported, but @main is called from within itself; write it as a loop}}
  call @main() : () -> ()
  return
}
func.func @main() {
  call @odd() : () -> ()
  return
}

// -----

func.func private @elsewhere()
func.func @main() {
  // expected-error @+1 {{@elsewhere has no body}}
  call @elsewhere() : () -> ()
  return
}

// -----

func.func @main(%x: i8) -> i8 {
  // expected-error @+1 {{'torch.add' is of a dialect that is not supported}}
  %0 = "torch.add"(%x, %x) : (i8, i8) -> i8
  return %0 : i8
}

// -----

func.func @main(%x: memref<4xi8>) -> index {
  // expected-error @+1 {{'memref.extract_aligned_pointer_as_index' is not supported}}
  %0 = memref.extract_aligned_pointer_as_index %x : memref<4xi8> -> index
  return %0 : index
}

// -----

func.func @main(%n: index) {
  // expected-error @+1 {{modulo by non-positive value is not supported}}
  affine.for %i = 0 to affine_map<()[n] -> (n mod 0)>()[%n] {}
  return
}

// -----

func.func @main(%x: i8 {secret.secret}) -> i8 {
  %one = arith.constant 1 : i8
  // expected-error @+1 {{exit depends on a secret, so the loop needs a public limit [unbounded-while]}}
  %0 = scf.while (%a = %x) : (i8) -> i8 {
    %more = arith.cmpi ne, %a, %one : i8
    scf.condition(%more) %a : i8
  } do {
  ^bb0(%a: i8):
    %half = arith.shrui %a, %one : i8
    scf.yield %half : i8
  }
  return %0 : i8
}

// -----

// The public part of the condition may hold for ever.
func.func @main(%x: i8 {secret.secret}, %k: i8) {
  %zero = arith.constant 0 : i8
  // expected-error @+1 {{exit depends on a secret}}
  %0:2 = scf.while (%a = %x, %b = %k) : (i8, i8) -> (i8, i8) {
    %hidden = arith.cmpi ne, %a, %zero : i8
    %open = arith.cmpi ne, %b, %zero : i8
    %more = arith.andi %hidden, %open : i1
    scf.condition(%more) %a, %b : i8, i8
  } do {
  ^bb0(%a: i8, %b: i8):
    %twice = arith.addi %a, %a : i8
    %square = arith.muli %b, %b : i8
    scf.yield %twice, %square : i8, i8
  }
  return
}

// -----

// The first rounds are public, and then the counter takes in a secret.
func.func @main(%x: i8 {secret.secret}, %n: i8) -> i8 {
  %zero = arith.constant 0 : i8
  // expected-error @+1 {{exit depends on a secret}}
  %0 = scf.while (%a = %zero) : (i8) -> i8 {
    %more = arith.cmpi ult, %a, %n : i8
    scf.condition(%more) %a : i8
  } do {
  ^bb0(%a: i8):
    %next = arith.addi %a, %x : i8
    scf.yield %next : i8
  }
  return %0 : i8
}

// -----

func.func @main(%n: i8 {secret.secret}) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  // expected-error @+1 {{bound is secret, so the loop needs a public limit [unbounded-for]}}
  scf.for %i = %zero to %n step %one : i8 {}
  return
}

// -----

func.func @main(%n: i8 {secret.secret}) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  // expected-error @+1 {{'max_iter' must be an integer, 0 or more}}
  scf.for %i = %zero to %n step %one : i8 {} {max_iter = -1}
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{'scytale.unroll' must be a positive integer}}
  affine.for %i = 0 to 4 {} {scytale.unroll = 0}
  return
}

// -----

func.func @main() {
  %true = arith.constant true
  // expected-error @+1 {{this loop never ends}}
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    scf.yield
  }
  return
}

// -----

memref.global "private" constant @table : memref<i8> = dense<1>
func.func @main(%x: i8) {
  %table = memref.get_global @table : memref<i8>
  // expected-error @+1 {{this writes to a constant}}
  memref.store %x, %table[] : memref<i8>
  return
}

// -----

// expected-error @+1 {{the global @table has no value}}
memref.global "private" @table : memref<i8>
func.func @main() {
  %table = memref.get_global @table : memref<i8>
  return
}

// -----

func.func @main() -> tensor<2xi8> {
  // expected-error @+1 {{the data of the resource 'elided' is missing}}
  %0 = arith.constant dense_resource<elided> : tensor<2xi8>
  return %0 : tensor<2xi8>
}

// -----

func.func @main(%x: tensor<8xi8>, %stride: index) -> tensor<2xi8> {
  // expected-error @+1 {{sizes and strides must be known when compiling}}
  %0 = tensor.extract_slice %x[0] [2] [%stride] : tensor<8xi8> to tensor<2xi8>
  return %0 : tensor<2xi8>
}

// -----

func.func @main(%x: tensor<2xi8>, %offset: index) -> tensor<2xi8> {
  // expected-error @+1 {{the slice spans 4 elements of a dimension that has 2}}
  %0 = tensor.extract_slice %x[%offset] [2] [3] : tensor<2xi8> to tensor<2xi8>
  return %0 : tensor<2xi8>
}

// -----

func.func @main(%x: memref<4xi8>) {
  // expected-error @+1 {{this view spans 5 elements of a buffer that has 4}}
  %0 = memref.reinterpret_cast %x to offset: [0], sizes: [5], strides: [1] : memref<4xi8> to memref<5xi8>
  return
}

// -----

func.func @main(%x: i8) -> i4 {
  // expected-error @+1 {{this cast changes more than signedness}}
  %0 = builtin.unrealized_conversion_cast %x : i8 to i4
  return %0 : i4
}

// -----

func.func @main(%x: tensor<300000xi1> {secret.secret}, %i: index {secret.secret}) -> i1 {
  // expected-error @+1 {{too large for a secret index, which must touch all of it: the limit is 262144 elements}}
  %0 = tensor.extract %x[%i] : tensor<300000xi1>
  return %0 : i1
}

// -----

// expected-error @+1 {{gates that do not repeat, and the limit is 2000000}}
func.func @main(%x: i4096 {secret.secret}, %y: i4096 {secret.secret}) -> i4096 {
  %0 = arith.divui %x, %y : i4096
  return %0 : i4096
}

// -----

func.func @main(%x: tensor<4xi8>) -> tensor<4xi8> {
  // expected-error @+1 {{StableHLO is not supported; lower it first}}
  %0 = stablehlo.add %x, %x : tensor<4xi8>
  return %0 : tensor<4xi8>
}
