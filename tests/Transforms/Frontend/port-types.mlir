// RUN: scytale-opt %s --select-entry --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: func.func @floats(%arg0: tensor<2xf16> {scytale.encoding = {kind = "float"}
// CHECK-SAME: -> (tensor<2xf16> {scytale.encoding = {kind = "float"}})
func.func @floats(%x: tensor<2xf16>) -> tensor<2xf16> { return %x : tensor<2xf16> }

// -----

// CHECK: func.func @table
func.func @table(
    %n: ui8 {scytale.path = ["t"], scytale.encoding = {kind = "rows"}},
    %names: tensor<255x258xui8> {scytale.path = ["t", unit, "name"], scytale.records = ["Row"],
                                 scytale.encoding = {kind = "text", capacity = 256}}) { return }

// -----

// expected-error @below {{'scytale.encoding' needs a kind, which is one of float, fixed}}
func.func @f(%x: i8 {scytale.encoding = {kind = "real"}}) { return }

// -----

// expected-error @below {{'scytale.encoding' needs a number of bits as its fraction}}
func.func @f(%x: i8 {scytale.encoding = {kind = "fixed"}}) { return }

// -----

// expected-error @below {{'scytale.encoding' of this kind has no "fraction"}}
func.func @f(%x: i24 {scytale.encoding = {kind = "date", fraction = 2}}) { return }

// -----

// expected-error @below {{'scytale.encoding' needs as many codes as names}}
func.func @f(%x: i8 {scytale.encoding = {kind = "enum", name = "E", names = ["A"], codes = [1, 2]}}) { return }

// -----

// expected-error @below {{the argument 'x' has an encoding that needs a type that holds 2, for C}}
func.func @f(%x: ui1 {scytale.name = "x", scytale.encoding = {kind = "enum", name = "E", names = ["A", "B", "C"]}}) { return }

// -----

// expected-error @below {{has an encoding that needs a last dimension of 17 bytes}}
func.func @f(%x: tensor<16xui8> {scytale.encoding = {kind = "text", capacity = 16}}) { return }

// -----

// expected-error @below {{counts rows, so arrays of one length must follow it}}
func.func @f(%n: ui8 {scytale.path = ["t"], scytale.encoding = {kind = "rows"}}, %x: i8) { return }

// -----

// expected-error @below {{is too narrow to count 256 rows}}
func.func @f(%n: ui8 {scytale.path = ["t"], scytale.encoding = {kind = "rows"}},
             %x: tensor<256xi8> {scytale.path = ["t", unit]}) { return }

// -----

// expected-error @below {{needs one name in 'scytale.records' for each field on its path}}
func.func @f(%x: i8 {scytale.path = ["a", "b", "c"], scytale.records = ["A"]}) { return }
