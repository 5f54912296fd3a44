// RUN: scytale-opt %s --mlir-to-circuits | FileCheck %s
// RUN: scytale-opt %s --mlir-to-circuits="secret=bids,%%wide secret=2" | FileCheck %s --check-prefix=SECRET
// RUN: scytale-opt %s --mlir-to-circuits="bind=bids=[[-128,255],[0x10,0]] bind=1=0x10000000000000001" \
// RUN:   | FileCheck %s --check-prefix=BOUND

// DEFINE: %{refuse} = not scytale-opt %s --mlir-to-circuits
// RUN: %{refuse}=secret=price 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: %{refuse}=bind=bids 2>&1 | FileCheck %s --check-prefix=FORM
// RUN: %{refuse}=bind=key=1 2>&1 | FileCheck %s --check-prefix=HIDDEN
// RUN: %{refuse}=bind=2=1,2=1 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: %{refuse}=bind=2=8 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: %{refuse}=bind=2=1.5 2>&1 | FileCheck %s --check-prefix=NUMBER
// RUN: %{refuse}="bind=bids=[1,2,3,4]" 2>&1 | FileCheck %s --check-prefix=SHAPE
// RUN: %{refuse}="bind=2=[1]" 2>&1 | FileCheck %s --check-prefix=SHAPE

// CHECK: func.func @main(
// CHECK-SAME: tensor<4xi8> {scytale.name = "bids", scytale.type = tensor<2x2xi8>}
// CHECK-SAME: i65 {scytale.name = "wide", scytale.type = i65}
// CHECK-SAME: i4 {scytale.name = "arg2", scytale.type = si4}
// CHECK-SAME: !secret.secret<i64> {scytale.name = "key", scytale.type = si64}
// CHECK-SAME: i3 {scytale.name = "located", scytale.type = ui3}

// SECRET: @main(%arg0: tensor<4x!secret.secret<i8>> {{.*}}, %arg1: !secret.secret<i65> {{.*}}, %arg2: !secret.secret<i4> {{.*}}, %arg4: i3

// BOUND: @main(%arg0: i4 {scytale.name = "arg2"
// BOUND: arith.constant dense<[-128, -1, 16, 0]> : tensor<4xi8>
// BOUND: arith.constant -18446744073709551615 : i65

// NAME: error: @main has no argument 'price'; its arguments, numbered from 0, are: bids, wide, arg2, key, located
// FORM: error: cannot bind 'bids': write ARG=VALUE
// HIDDEN: error: cannot bind 'key': it is secret
// TWICE: error: cannot bind 'arg2': it is bound twice
// RANGE: error: cannot bind 'arg2': 8 is outside the range of 'si4', -8 to 7
// NUMBER: error: cannot bind 'arg2': '1.5' is not an integer
// SHAPE: error: cannot bind '{{.*}}': the value does not have the shape of
func.func @main(%bids: tensor<2x2xi8>, %wide: i65, %0: si4, %key: index {secret.secret},
                %x: tensor<ui3> {tf_saved_model.index_path = ["x"]} loc("located"))
    -> (tensor<2x2xi8>, i65) attributes {tf.entry_function = {inputs = "x"}, other = #ml.thing<1>} {
  return %bids, %wide : tensor<2x2xi8>, i65
}
