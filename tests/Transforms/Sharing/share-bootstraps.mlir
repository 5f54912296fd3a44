// RUN: scytale-opt %s --cggi-share-bootstraps | FileCheck %s

// CHECK-LABEL: @other_bits
// CHECK-NEXT: %[[D:.*]] = cggi.split
// CHECK-NEXT: %[[S:.*]]:2 = cggi.batched_circuit_bootstrap %[[D]] [0, 2]
// CHECK-NEXT: return %[[S]]#1, %[[S]]#0, %[[S]]#1
func.func @other_bits(%w: !cggi.word<3>) -> (!cggi.selector, !cggi.selector, !cggi.selector) {
  %d = cggi.split %w : <3> -> !cggi.digit<3>
  %high = cggi.batched_circuit_bootstrap %d [2] : <3>
  %e = cggi.split %w : <3> -> !cggi.digit<3>
  %both:2 = cggi.batched_circuit_bootstrap %e [0, 2] : <3>
  return %high, %both#0, %both#1 : !cggi.selector, !cggi.selector, !cggi.selector
}

// CHECK-LABEL: @into_a_branch
// CHECK-NEXT: %[[S:.*]] = cggi.circuit_bootstrap
// CHECK-NEXT: scf.if
// CHECK-NEXT: cggi.vertical_packing(%[[S]])
func.func @into_a_branch(%d: !cggi.digit<1>, %flag: i1) {
  %outer = cggi.circuit_bootstrap %d : <1>
  scf.if %flag {
    %inner = cggi.circuit_bootstrap %d : <1>
    %not = cggi.vertical_packing(%inner) [1, 0] : <1>
  }
  return
}

// CHECK-LABEL: @not_out_of_a_branch
// CHECK-COUNT-3: cggi.circuit_bootstrap
func.func @not_out_of_a_branch(%d: !cggi.digit<1>, %flag: i1) {
  scf.if %flag {
    %0 = cggi.circuit_bootstrap %d : <1>
  } else {
    %1 = cggi.circuit_bootstrap %d : <1>
  }
  %2 = cggi.circuit_bootstrap %d : <1>
  return
}
