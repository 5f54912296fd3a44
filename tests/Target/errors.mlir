// RUN: split-file %s %t
// DEFINE: %{case} =
// DEFINE: %{prefix} =
// DEFINE: %{refused} = scytale-opt %t/%{case}.mlir --attach-parameters -o %t/%{case}.ready \
// DEFINE:   && not scytale-translate --emit-program %t/%{case}.ready 2>&1 | FileCheck %s --check-prefix=%{prefix} \
// DEFINE:   && not scytale-translate --emit-tfhe-rust %t/%{case}.ready 2>&1 | FileCheck %s --check-prefix=%{prefix}

//--- op.mlir
// REDEFINE: %{case} = op
// REDEFINE: %{prefix} = OP
// RUN: %{refused}
// OP: error: 'arith.maxui' op cannot be emitted; run --mlir-to-cggi-cbs first
func.func @f(%x: i8) -> i8 attributes {scytale.entry} {
  %0 = arith.maxui %x, %x : i8
  return %0 : i8
}

//--- type.mlir
// REDEFINE: %{case} = type
// REDEFINE: %{prefix} = TYPE
// RUN: %{refused}
// TYPE: error: 'func.func' op has the type 'tensor<2x2xi8>', which cannot be emitted
func.func @f(%x: tensor<2x2xi8>) attributes {scytale.entry} {
  return
}

//--- entry.mlir
// REDEFINE: %{case} = entry
// REDEFINE: %{prefix} = ENTRY
// RUN: %{refused}
// ENTRY: error: expected one function marked scytale.entry, not 0
func.func @f() {
  return
}

//--- declared.mlir
// REDEFINE: %{case} = declared
// REDEFINE: %{prefix} = DECLARED
// RUN: %{refused}
// DECLARED: error: 'func.func' op declares arg0 as 'tensor<2x3xi8>', which 'tensor<5xi8>' cannot hold
func.func @f(%x: tensor<5xi8> {scytale.type = tensor<2x3xi8>}) attributes {scytale.entry} {
  return
}

//--- bootstrap.mlir
// REDEFINE: %{case} = bootstrap
// REDEFINE: %{prefix} = BOOTSTRAP
// RUN: %{refused}
// BOOTSTRAP: error: 'cggi.circuit_bootstrap' op has no failure probability; run --check-noise first
func.func @f(%x: !cggi.word<1>) attributes {scytale.entry} {
  %0 = cggi.split %x : <1> -> !cggi.digit<1>
  %1 = cggi.circuit_bootstrap %0 : <1>
  return
}

//--- result.mlir
// REDEFINE: %{case} = result
// REDEFINE: %{prefix} = RESULT
// RUN: %{refused}
// RESULT: error: 'func.func' op has no failure probability for result0
func.func @f(%x: !cggi.word<1>) -> !cggi.word<1> attributes {scytale.entry} {
  return %x : !cggi.word<1>
}

//--- narrow.mlir
// REDEFINE: %{case} = narrow
// REDEFINE: %{prefix} = NARROW
// RUN: %{refused}
// NARROW: error: 'func.func' op needs a last result of at least 2 secret bits as its status
func.func @f(%x: !cggi.word<1>) -> (!cggi.word<1> {cggi.log2_failure = -200.0, cggi.log2_variance = -20.0,
    scytale.status = [{kind = "index", message = "a", location = loc(unknown)}, {kind = "index", message = "b", location = loc(unknown)}]}) attributes {scytale.entry} {
  return %x : !cggi.word<1>
}

//--- alone.mlir
// REDEFINE: %{case} = alone
// REDEFINE: %{prefix} = ALONE
// RUN: %{refused}
// ALONE: error: 'func.func' op has secret checks, but no secret result to carry their status
func.func @f(%x: !cggi.word<1>) -> (!cggi.word<1> {cggi.log2_failure = -200.0, cggi.log2_variance = -20.0,
    scytale.status = [{kind = "index", message = "a", location = loc(unknown)}]}) attributes {scytale.entry} {
  return %x : !cggi.word<1>
}
