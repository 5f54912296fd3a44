// RUN: scytale-opt %s --attach-parameters=params=two-bit-128 --check-noise --split-input-file --verify-diagnostics

// A weight w on one CMUX's output gives the variance of w² CMUXes, all under one
// selector. From w = 15 that is too much for a word that is read again, and from
// w = 21 for any bootstrap.

func.func @bootstrap(%word: !cggi.word<2>) -> !cggi.word<2> attributes {scytale.entry} {
  %digit = cggi.split %word : <2> -> !cggi.digit<2>
  %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
  %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
  %noisy = cggi.linear [21](%bit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
  // expected-error-re @below {{too much noise: a bootstrap fails with probability 2^-1{{[0-2].*}}, above the target of 2^-128.00}}
  %late = cggi.batched_circuit_bootstrap %noisy [0] : <2>
  return %word : !cggi.word<2>
}

// -----

func.func @result(%word: !cggi.word<2>) -> !cggi.word<2> attributes {scytale.entry} {
  %digit = cggi.split %word : <2> -> !cggi.digit<2>
  %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
  %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
  %noisy = cggi.linear [21](%bit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
  // expected-error-re @below {{too much noise: digit 0 of a result would fail its next bootstrap with probability 2^-1{{[0-2].*}}, above the target of 2^-128.00}}
  %made = cggi.join %noisy : !cggi.digit<2> -> <2>
  return %made : !cggi.word<2>
}

// -----

// No error: the word is moved, but never read.
func.func @moved(%word: !cggi.word<2>, %flag: i1) -> !cggi.word<2> attributes {scytale.entry} {
  %digit = cggi.split %word : <2> -> !cggi.digit<2>
  %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
  %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
  %noisy = cggi.linear [15](%bit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
  %made = cggi.join %noisy : !cggi.digit<2> -> <2>
  %chosen = arith.select %flag, %word, %made : !cggi.word<2>
  return %chosen : !cggi.word<2>
}

// -----

func.func @select(%word: !cggi.word<2>, %flag: i1) -> !cggi.word<2> attributes {scytale.entry} {
  %digit = cggi.split %word : <2> -> !cggi.digit<2>
  %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
  %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
  %noisy = cggi.linear [15](%bit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
  // expected-error-re @below {{too much noise: digit 0 of a word that is read again has the variance 2^{{.*}}, above the limit of 2^-15.72}}
  %made = cggi.join %noisy : !cggi.digit<2> -> <2>
  %chosen = arith.select %flag, %word, %made : !cggi.word<2>
  %again = cggi.split %chosen : <2> -> !cggi.digit<2>
  return %word : !cggi.word<2>
}

// -----

func.func @branch(%word: !cggi.word<2>, %flag: i1) -> !cggi.word<2> attributes {scytale.entry} {
  %digit = cggi.split %word : <2> -> !cggi.digit<2>
  %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
  %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
  %noisy = cggi.linear [15](%bit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
  // expected-error-re @below {{too much noise: digit 0 of a word that is read again has the variance 2^{{.*}}, above the limit of 2^-15.72}}
  %made = cggi.join %noisy : !cggi.digit<2> -> <2>
  %chosen = scf.if %flag -> !cggi.word<2> {
    scf.yield %word : !cggi.word<2>
  } else {
    scf.yield %made : !cggi.word<2>
  }
  %again = cggi.split %chosen : <2> -> !cggi.digit<2>
  return %word : !cggi.word<2>
}

// -----

func.func @array(%word: !cggi.word<2>, %index: index) -> !cggi.word<2> attributes {scytale.entry} {
  %digit = cggi.split %word : <2> -> !cggi.digit<2>
  %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
  %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
  %noisy = cggi.linear [15](%bit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
  // expected-error-re @below {{too much noise: digit 0 of a word that is read again has the variance 2^{{.*}}, above the limit of 2^-15.72}}
  %made = cggi.join %noisy : !cggi.digit<2> -> <2>
  %pair = tensor.from_elements %word, %made : tensor<2x!cggi.word<2>>
  %element = tensor.extract %pair[%index] : tensor<2x!cggi.word<2>>
  %again = cggi.split %element : <2> -> !cggi.digit<2>
  return %word : !cggi.word<2>
}

// -----

func.func private @reader(%word: !cggi.word<2>) {
  %again = cggi.split %word : <2> -> !cggi.digit<2>
  return
}

func.func @call(%word: !cggi.word<2>) -> !cggi.word<2> attributes {scytale.entry} {
  %digit = cggi.split %word : <2> -> !cggi.digit<2>
  %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
  %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
  %noisy = cggi.linear [15](%bit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
  // expected-error-re @below {{too much noise: digit 0 of a word that is read again has the variance 2^{{.*}}, above the limit of 2^-15.72}}
  %made = cggi.join %noisy : !cggi.digit<2> -> <2>
  call @reader(%made) : (!cggi.word<2>) -> ()
  return %word : !cggi.word<2>
}

// -----

// Without an entry, whoever calls the function may read what it returns.
func.func @library(%word: !cggi.word<2>) -> !cggi.word<2> {
  %digit = cggi.split %word : <2> -> !cggi.digit<2>
  %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
  %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
  %noisy = cggi.linear [15](%bit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
  // expected-error-re @below {{too much noise: digit 0 of a word that is read again has the variance 2^{{.*}}, above the limit of 2^-15.72}}
  %made = cggi.join %noisy : !cggi.digit<2> -> <2>
  return %made : !cggi.word<2>
}

// -----

// Each round adds one CMUX to what it carries, so no bound holds for all rounds.
func.func @growing_for(%word: !cggi.word<2>, %count: i32, %step: i32) -> !cggi.word<2> attributes {scytale.entry} {
  %last = scf.for %round = %step to %count step %step iter_args(%carried = %word) -> !cggi.word<2> : i32 {
    %digit = cggi.split %carried : <2> -> !cggi.digit<2>
    %selector = cggi.batched_circuit_bootstrap %digit [0] : <2>
    %bit = cggi.vertical_packing(%selector) [0, 1] : <2>
    %noisy = cggi.linear [1, 1](%digit, %bit) + 0 : (!cggi.digit<2>, !cggi.digit<2>) -> !cggi.digit<2>
    // expected-error-re @below {{too much noise: digit 0 of a word that is read again has the variance 2^{{.*}}, above the limit of 2^-15.72}}
    %made = cggi.join %noisy : !cggi.digit<2> -> <2>
    scf.yield %made : !cggi.word<2>
  }
  return %last : !cggi.word<2>
}

// -----

func.func @growing_while(%word: !cggi.word<2>, %flag: i1) -> !cggi.word<2> attributes {scytale.entry} {
  %last = scf.while (%tested = %word) : (!cggi.word<2>) -> !cggi.word<2> {
    scf.condition(%flag) %tested : !cggi.word<2>
  } do {
  ^body(%carried: !cggi.word<2>):
    %digit = cggi.split %carried : <2> -> !cggi.digit<2>
    %noisy = cggi.linear [3](%digit) + 0 : (!cggi.digit<2>) -> !cggi.digit<2>
    // expected-error-re @below {{too much noise: digit 0 of a word that is read again has the variance 2^{{.*}}, above the limit of 2^-15.72}}
    %made = cggi.join %noisy : !cggi.digit<2> -> <2>
    scf.yield %made : !cggi.word<2>
  }
  return %last : !cggi.word<2>
}
