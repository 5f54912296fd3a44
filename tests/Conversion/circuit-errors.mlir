// RUN: scytale-opt %s --yosys-elaborate --split-input-file --verify-diagnostics

func.func @tensor_operand(%x: !secret.secret<tensor<2xi4>>) {
  // expected-error @+1 {{takes more than scalar integers; run --mlir-to-circuits first}}
  %r = secret.generic(%x: !secret.secret<tensor<2xi4>>) {
  ^body(%a: tensor<2xi4>):
    secret.yield %a : tensor<2xi4>
  } -> !secret.secret<tensor<2xi4>>
  return
}

// -----

func.func @reads_outside(%x: !secret.secret<i4>, %outside: i4) {
  %r = secret.generic(%x: !secret.secret<i4>) {
  ^body(%a: i4):
    // expected-error @+1 {{computes only on its own scalar integers}}
    %0 = arith.addi %a, %outside : i4
    secret.yield %0 : i4
  } -> !secret.secret<i4>
  return
}

// -----

func.func @no_core_op(%x: !secret.secret<i4>) {
  %r = secret.generic(%x: !secret.secret<i4>) {
  ^body(%a: i4):
    // expected-error @+1 {{'arith.maxui' op has no Yosys cell}}
    %0 = arith.maxui %a, %a : i4
    secret.yield %0 : i4
  } -> !secret.secret<i4>
  return
}
