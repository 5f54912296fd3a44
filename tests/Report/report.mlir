// RUN: scytale-opt %s --attach-parameters=params=two-bit-128 --print-program-report --split-input-file -o /dev/null | FileCheck %s

// The whole report of a straight program. The table's public selector and the
// CMUX under it cost nothing. The argument's two digits expand, unless they are
// fed back.

// CHECK:      "additions": 0,
// CHECK-NEXT: "argument_log2_variance": -16.52
// CHECK-NEXT: "blind_rotations": 1,
// CHECK:      "cost_model": {
// CHECK-NEXT:   "batch_seconds"
// CHECK-NEXT:   "expansion_seconds"
// CHECK-NEXT:   "external_product_seconds"
// CHECK-NEXT:   "rotation_seconds"
// CHECK-NEXT:   "selector_seconds"
// CHECK-NEXT: },
// CHECK-NEXT: "depth": 1,
// CHECK-NEXT: "estimated_seconds"
// CHECK-NEXT: "exact": true,
// CHECK-NEXT: "expanded_bits": 3,
// CHECK-NEXT: "expansions": 2,
// CHECK-NEXT: "external_products": 5,
// CHECK-NEXT: "fed_back": {
// CHECK-NEXT:   "additions": 0,
// CHECK-NEXT:   "blind_rotations": 3,
// CHECK-NEXT:   "by_line": [
// CHECK-NEXT:     {
// CHECK-NEXT:       "additions": 0,
// CHECK-NEXT:       "blind_rotations": 2,
// CHECK:            "external_products": 0,
// CHECK-NEXT:       "file": "source.py",
// CHECK-NEXT:       "line": 7,
// CHECK-NEXT:       "selectors": 3
// CHECK:            "blind_rotations": 1,
// CHECK:            "external_products": 3,
// CHECK-NEXT:       "file": "source.py",
// CHECK-NEXT:       "line": 3,
// CHECK-NEXT:       "selectors": 1
// CHECK:            "blind_rotations": 0,
// CHECK:            "external_products": 2,
// CHECK-NEXT:       "file": "",
// CHECK-NEXT:       "line": 0,
// CHECK-NEXT:       "selectors": 0
// CHECK-NEXT:     }
// CHECK-NEXT:   ],
// CHECK-NEXT:   "depth": 2,
// CHECK:        "expansions": 0,
// CHECK:        "selectors": 4
// CHECK-NEXT: },
// CHECK-NEXT: "kept_digits": 0,
// CHECK-NEXT: "log2_failure": -154.3
// CHECK-NEXT: "log2_failure_per_bootstrap": -154.3
// CHECK-NEXT: "log2_failure_target": -128,
// CHECK-NEXT: "params": "two-bit-128",
// CHECK-NEXT: "results": [
// CHECK-NEXT:   {
// CHECK-NEXT:     "log2_failure": -1000,
// CHECK-NEXT:     "log2_variance": -16.53
// CHECK-NEXT:   },
// CHECK-NEXT:   null
// CHECK-NEXT: ],
// CHECK-NEXT: "rolled_loops": [],
// CHECK-NEXT: "run_time_loops": [],
// CHECK-NEXT: "security_bits": 132.0
// CHECK-NEXT: "selectors": 1,
// CHECK-NEXT: "steady_state": {
// CHECK-NEXT:   "additions": 0,
// CHECK-NEXT:   "arguments": [],
// CHECK-NEXT:   "blind_rotations": 3,
// CHECK:      "switching_log2_variance": -13.92
func.func @straight(%word: !cggi.word<3>, %clear: i8) -> (!cggi.word<1>, i8) attributes {scytale.entry} {
  %d:2 = cggi.split %word : <3> -> !cggi.digit<2>, !cggi.digit<1>
  %low:2 = cggi.batched_circuit_bootstrap %d#0 [0, 1] : <2> loc("source.py":7:1)
  %high = cggi.circuit_bootstrap %d#1 : <1> loc("name"("source.py":7:20))
  %public = cggi.public_selector %clear[0] : i8
  %bit = cggi.vertical_packing(%low#0, %low#1, %high, %public)
      [0, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0] : <1> loc("source.py":3:1)
  %late = cggi.circuit_bootstrap %bit : <1> loc(callsite("source.py":3:9 at "source.py":20:1))
  %digit = cggi.network -> !cggi.digit<1> {
    %0 = cggi.polynomial [0, 1] scale 1
    %1 = cggi.rotate_if %late, %0 by 1
    %2 = cggi.rotate_if %public, %1 by 1
    %3 = cggi.cmux %high, %0, %2
    cggi.extract %3 at [0]
  } loc(unknown)
  %result = cggi.join %digit : !cggi.digit<1> -> <1>
  return %result, %clear : !cggi.word<1>, i8
}

// -----

// The executor skips the side of a public CMUX that is not chosen.

// CHECK:      "exact": false,
// CHECK:      "external_products": 1,
// CHECK:      "switching_log2_variance"
func.func @public_choice(%word: !cggi.word<1>, %clear: i1) -> !cggi.word<1> attributes {scytale.entry} {
  %bit = cggi.split %word : <1> -> !cggi.digit<1>
  %secret = cggi.circuit_bootstrap %bit : <1>
  %public = cggi.public_selector %clear[0] : i1
  %digit = cggi.network -> !cggi.digit<1> {
    %0 = cggi.polynomial [0, 1] scale 1
    %1 = cggi.rotate_if %secret, %0 by 1
    %2 = cggi.cmux %public, %0, %1
    cggi.extract %2 at [0]
  }
  %result = cggi.join %digit : !cggi.digit<1> -> <1>
  return %result : !cggi.word<1>
}

// -----

// With no bootstrap, only decryption can fail: that of any of 1,024 elements.

// CHECK:      "blind_rotations": 0,
// CHECK-NEXT: "by_line": [],
// CHECK:      "depth": 0,
// CHECK:      "kept_digits"
// CHECK-NEXT: "log2_failure": -[[#ANY:]].
// CHECK-NEXT: "log2_failure_per_bootstrap": -1000,
// CHECK:          "log2_failure": -[[#ANY]].
// CHECK:          "log2_failure": -[[#ANY + 10]].
func.func @identity(%array: tensor<1024x!cggi.word<2>>, %word: !cggi.word<2>)
    -> (tensor<1024x!cggi.word<2>>, !cggi.word<2>) attributes {scytale.entry} {
  return %array, %word : tensor<1024x!cggi.word<2>>, !cggi.word<2>
}

// -----

// A check in the clear costs nothing, and the status is a result like any other.

// CHECK:      "switching_log2_variance"
// CHECK:      "exact": true,
// CHECK:      "expansions": 1,
// CHECK:      "fed_back": {
// CHECK-NEXT:   "additions": 0,
// CHECK-NEXT:   "blind_rotations": 1,
// CHECK:      "kept_digits": 1,
// CHECK:      "results": [
// CHECK-COUNT-2: "log2_variance"
func.func @checked(%word: !cggi.word<1>, %ok: i1) -> (!cggi.word<1>, !cggi.word<1> {
    scytale.status = [{kind = "index", message = "too far", location = loc("source.py":2:1)}]})
    attributes {scytale.entry} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %status = scf.for %i = %c0 to %c3 step %c1 iter_args(%last = %word) -> !cggi.word<1> {
    cf.assert %ok, "not so" {scytale.check = "assertion"}
    %bit = cggi.split %word {cggi.keep = 1 : i32} : <1> -> !cggi.digit<1>
    %selector = cggi.circuit_bootstrap %bit : <1>
    %digit = cggi.vertical_packing(%selector) [1, 0] : <1>
    %next = cggi.join %digit : !cggi.digit<1> -> <1>
    scf.yield %next : !cggi.word<1>
  }
  return %word, %status : !cggi.word<1>, !cggi.word<1>
}

// -----

// Of three rounds, one rotates by 0 and one chooses the side with no product.

// CHECK:      "switching_log2_variance"
// CHECK:      "exact": true,
// CHECK:      "external_products": 1,
func.func @skipped(%word: !cggi.word<1>) attributes {scytale.entry} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %weights = arith.constant dense<[-2048, 1, 6]> : tensor<3xi16>
  %bit = cggi.split %word : <1> -> !cggi.digit<1>
  %secret = cggi.circuit_bootstrap %bit : <1>
  scf.for %i = %c0 to %c3 step %c1 {
    %weight = tensor.extract %weights[%i] : tensor<3xi16>
    %odd = cggi.public_selector %weight[0] : i16
    %digit = cggi.network -> !cggi.digit<1> {
      %0 = cggi.polynomial [0, 1] scale 1
      %1 = cggi.rotate_if %secret, %0 by %weight : i16
      %2 = cggi.cmux %odd, %1, %0
      cggi.extract %2 at [0]
    }
  }
  return
}
