// RUN: %python %S/Inputs/summarize.py %s | FileCheck %s

// RUN: %python %S/Inputs/wide_loop.py > %t.mlir
// RUN: %python %S/Inputs/summarize.py %t.mlir | FileCheck %s --check-prefix=WIDE
// WIDE: @wide rotations=1000000000 depth=1000000 failure=worst+30 exact []

// Each line ends in the rotations and depth of a round of each run-time loop.

// 2^50 rounds could never be followed one by one.
// CHECK: @nested rotations=1125899906842624 depth=1125899906842624 failure=worst+50 exact []
func.func @nested(%word: !bit) -> !bit attributes {scytale.entry} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %many = arith.constant 33554432 : i64
  %outer = scf.for %i = %zero to %many step %one iter_args(%x = %word) -> !bit : i64 {
    %inner = scf.for %j = %zero to %many step %one iter_args(%y = %x) -> !bit : i64 {
      %next = func.call @refresh(%y) : (!bit) -> !bit
      scf.yield %next : !bit
    }
    scf.yield %inner : !bit
  }
  return %outer : !bit
}

// -----

// The counter takes -128, -28 and 72, and does not wrap. The second loop is empty.
// CHECK: @bounds rotations=3 depth=3 {{.*}} exact []
func.func @bounds(%word: !bit) -> !bit attributes {scytale.entry} {
  %least = arith.constant -128 : i8
  %most = arith.constant 127 : i8
  %step = arith.constant 100 : i8
  %up = scf.for %i = %least to %most step %step iter_args(%x = %word) -> !bit : i8 {
    %next = func.call @refresh(%x) : (!bit) -> !bit
    scf.yield %next : !bit
  }
  %down = scf.for %i = %most to %least step %step iter_args(%x = %up) -> !bit : i8 {
    %next = func.call @refresh(%x) : (!bit) -> !bit
    scf.yield %next : !bit
  }
  return %down : !bit
}

// -----

// The rounds do not wait for one another.
// CHECK: @elementwise rotations=1000 depth=1 {{.*}} exact []
func.func @elementwise(%array: tensor<1000x!bit>) -> tensor<1000x!bit> attributes {scytale.entry} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %size = arith.constant 1000 : i64
  %mapped = scf.for %i = %zero to %size step %one iter_args(%out = %array) -> tensor<1000x!bit> : i64 {
    %index = arith.index_cast %i : i64 to index
    %element = tensor.extract %array[%index] : tensor<1000x!bit>
    %fresh = func.call @refresh(%element) : (!bit) -> !bit
    %next = tensor.insert %fresh into %out[%index] : tensor<1000x!bit>
    scf.yield %next : tensor<1000x!bit>
  }
  return %mapped : tensor<1000x!bit>
}

// -----

// Three words take turns, so each is refreshed in every third round.
// CHECK: @rotating rotations=1000000 depth=333334 {{.*}} exact []
func.func @rotating(%word: !bit) -> (!bit, !bit, !bit) attributes {scytale.entry} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %count = arith.constant 1000000 : i32
  %last:3 = scf.for %i = %zero to %count step %one
      iter_args(%a = %word, %b = %word, %c = %word) -> (!bit, !bit, !bit) : i32 {
    %fresh = func.call @refresh(%a) : (!bit) -> !bit
    scf.yield %b, %c, %fresh : !bit, !bit, !bit
  }
  return %last#0, %last#1, %last#2 : !bit, !bit, !bit
}

// -----

func.func private @repeat(%word: !bit, %count: i32) -> !bit {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = scf.for %i = %zero to %count step %one iter_args(%x = %word) -> !bit : i32 {
    %next = func.call @refresh(%x) : (!bit) -> !bit
    scf.yield %next : !bit
  }
  return %last : !bit
}

// The inner bound follows the outer counter, through a call: 100 + 99 + … + 1.
// CHECK: @triangular rotations=5050 depth=5050 {{.*}} exact []
func.func @triangular(%word: !bit) -> !bit attributes {scytale.entry} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %size = arith.constant 100 : i32
  %last = scf.for %i = %zero to %size step %one iter_args(%x = %word) -> !bit : i32 {
    %left = arith.subi %size, %i : i32
    %next = func.call @repeat(%x, %left) : (!bit, i32) -> !bit
    scf.yield %next : !bit
  }
  return %last : !bit
}

// -----

// A constant table decides the branch.
// CHECK: @masked rotations=3 depth=3 {{.*}} exact []
func.func @masked(%word: !bit) -> !bit attributes {scytale.entry} {
  %mask = arith.constant dense<[true, false, true, true, false]> : tensor<5xi1>
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %size = arith.constant 5 : i64
  %last = scf.for %i = %zero to %size step %one iter_args(%x = %word) -> !bit : i64 {
    %index = arith.index_cast %i : i64 to index
    %wanted = tensor.extract %mask[%index] : tensor<5xi1>
    %next = scf.if %wanted -> !bit {
      %fresh = func.call @refresh(%x) : (!bit) -> !bit
      scf.yield %fresh : !bit
    } else {
      scf.yield %x : !bit
    }
    scf.yield %next : !bit
  }
  return %last : !bit
}

// -----

// There are too many rounds to follow, so each counts at its worst.
// CHECK: @unaffordable rotations=1000000000 depth=0 {{.*}} bound []
func.func @unaffordable(%word: !bit) attributes {scytale.entry} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %count = arith.constant 1000000000 : i32
  scf.for %i = %zero to %count step %one : i32 {
    %odd = arith.trunci %i : i32 to i1
    scf.if %odd {
      %fresh = func.call @refresh(%word) : (!bit) -> !bit
    }
  }
  return
}

// -----

// CHECK: @branch rotations=2 depth=2 failure=worst+1 bound []
func.func @branch(%word: !bit, %flag: i1) -> !bit attributes {scytale.entry} {
  %chosen = scf.if %flag -> !bit {
    %once = func.call @refresh(%word) : (!bit) -> !bit
    scf.yield %once : !bit
  } else {
    %once = func.call @refresh(%word) : (!bit) -> !bit
    %twice = func.call @refresh(%once) : (!bit) -> !bit
    scf.yield %twice : !bit
  }
  return %chosen : !bit
}

// -----

// The counts leave the loop out, and its depth leaves out what came before. The
// failure rate has one round of it: five bootstraps in all.
// CHECK: @run_time_for rotations=2 depth=2 failure=worst+2 bound [(3, 2)]
func.func @run_time_for(%word: !bit, %count: i32) -> !bit attributes {scytale.entry} {
  %one = arith.constant 1 : i32
  %first = call @refresh(%word) : (!bit) -> !bit
  %last:2 = scf.for %i = %one to %count step %one iter_args(%x = %first, %y = %word) -> (!bit, !bit) : i32 {
    %once = func.call @refresh(%first) : (!bit) -> !bit
    %twice = func.call @refresh(%once) : (!bit) -> !bit
    %other = func.call @refresh(%y) : (!bit) -> !bit
    scf.yield %twice, %other : !bit, !bit
  }
  %result = call @refresh(%last#0) : (!bit) -> !bit
  return %result : !bit
}

// -----

func.func private @halve(%word: !bit, %start: i32) -> !bit {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %last:2 = scf.while (%x = %word, %left = %start) : (!bit, i32) -> (!bit, i32) {
    %tested = func.call @refresh(%x) : (!bit) -> !bit
    %more = arith.cmpi ne, %left, %zero : i32
    scf.condition(%more) %tested, %left : !bit, i32
  } do {
  ^body(%x: !bit, %left: i32):
    %next = func.call @refresh(%x) : (!bit) -> !bit
    %half = scytale.divui %left, %two : i32
    scf.yield %next, %half : !bit, i32
  }
  return %last#0 : !bit
}

// Seven rounds and eight tests, then the first test of a run-time loop.
// CHECK: @while rotations=16 depth=16 {{.*}} bound [(2, 2)]
func.func @while(%word: !bit, %given: i32) -> !bit attributes {scytale.entry} {
  %hundred = arith.constant 100 : i32
  %counted = call @halve(%word, %hundred) : (!bit, i32) -> !bit
  %result = call @halve(%counted, %given) : (!bit, i32) -> !bit
  return %result : !bit
}

// -----

// CHECK: @endless rotations=0 depth=0 {{.*}} bound [(1, 1)]
func.func @endless(%word: !bit) -> !bit attributes {scytale.entry} {
  %true = arith.constant true
  %last = scf.while (%x = %word) : (!bit) -> !bit {
    scf.condition(%true) %x : !bit
  } do {
  ^body(%x: !bit):
    %next = func.call @refresh(%x) : (!bit) -> !bit
    scf.yield %next : !bit
  }
  return %last : !bit
}

// -----

// Bounds are computed as the executor does: 7 / 0 is 255, 7 % 0 is 7, a shift by
// the width gives 0, and the first loop leaves 3 x 255. So 765 + 7 + 0 rounds.
// CHECK: @computed rotations=772 depth=772 {{.*}} exact []
func.func @computed(%word: !bit) -> !bit attributes {scytale.entry} {
  %none = arith.constant 0 : i8
  %seven = arith.constant 7 : i8
  %eight = arith.constant 8 : i8
  %quotient = scytale.divui %seven, %none : i8
  %remainder = scytale.remsi %seven, %none : i8
  %shifted = scytale.shli %seven, %eight : i8
  %small = arith.ori %remainder, %shifted : i8
  %start = arith.extsi %small : i8 to i32
  %increase = arith.extui %quotient : i8 to i32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %count = scf.for %i = %zero to %three step %one iter_args(%sum = %start) -> i32 : i32 {
    %next = arith.addi %sum, %increase : i32
    scf.yield %next : i32
  }
  %last = scf.for %i = %zero to %count step %one iter_args(%x = %word) -> !bit : i32 {
    %next = func.call @refresh(%x) : (!bit) -> !bit
    scf.yield %next : !bit
  }
  return %last : !bit
}

// -----

// A triangle of twelve million rounds is still counted exactly.
// CHECK: @large_triangle rotations=12497500 {{.*}} exact []
func.func @large_triangle(%word: !bit) -> !bit attributes {scytale.entry} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 5000 : index
  %last = scf.for %i = %c0 to %size step %c1 iter_args(%outer = %word) -> !bit {
    %row = scf.for %j = %c0 to %i step %c1 iter_args(%inner = %outer) -> !bit {
      %next = func.call @refresh(%inner) : (!bit) -> !bit
      scf.yield %next : !bit
    }
    scf.yield %row : !bit
  }
  return %last : !bit
}

// -----

// An integer of more than 64 bits steers the loop: 2^100 halves 101 times.
// CHECK: @wide_integer rotations=101 depth=101 {{.*}} exact []
func.func @wide_integer(%word: !bit) -> !bit attributes {scytale.entry} {
  %zero = arith.constant 0 : i128
  %one = arith.constant 1 : i128
  %start = arith.constant 0x10000000000000000000000000 : i128
  %last:2 = scf.while (%x = %word, %left = %start) : (!bit, i128) -> (!bit, i128) {
    %more = arith.cmpi ne, %left, %zero : i128
    scf.condition(%more) %x, %left : !bit, i128
  } do {
  ^round(%x: !bit, %left: i128):
    %next = func.call @refresh(%x) : (!bit) -> !bit
    %half = scytale.shrui %left, %one : i128
    scf.yield %next, %half : !bit, i128
  }
  return %last#0 : !bit
}
