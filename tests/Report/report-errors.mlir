// RUN: scytale-opt %s --attach-parameters --print-program-report --split-input-file -o /dev/null --verify-diagnostics

// expected-error @below {{no function has the attribute scytale.entry}}
module {}

// -----

func.func @endless(%word: !cggi.word<1>) -> !cggi.word<1> attributes {scytale.entry} {
  // expected-error @below {{is recursive, so it cannot be counted}}
  %result = call @endless(%word) : (!cggi.word<1>) -> !cggi.word<1>
  return %result : !cggi.word<1>
}

// -----

func.func @noisy(%word: !cggi.word<1>) attributes {scytale.entry} {
  %digit = cggi.split %word : <1> -> !cggi.digit<1>
  %scaled = cggi.linear [101](%digit) + 0 : (!cggi.digit<1>) -> !cggi.digit<1>
  // expected-error @below {{too much noise: a bootstrap fails}}
  %selector = cggi.circuit_bootstrap %scaled : <1>
  return
}
