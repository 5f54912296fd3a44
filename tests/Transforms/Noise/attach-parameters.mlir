// RUN: scytale-opt %s --attach-parameters | FileCheck %s
// RUN: scytale-opt %s --attach-parameters=params=%root/params/default.json | FileCheck %s

// A later set replaces an earlier one.
// RUN: scytale-opt %s --attach-parameters=params=paper-1 --attach-parameters | FileCheck %s

// The set survives printing and parsing.
// RUN: scytale-opt %s --attach-parameters | scytale-opt --check-noise | FileCheck %s

// CHECK:      module attributes {cggi.parameters = {
// CHECK-SAME:   bootstrap = {base_log = 15 : i64, levels = 2 : i64}
// CHECK-SAME:   digit_width = 2 : i64
// CHECK-SAME:   log2_failure_target = -128 : i64
// CHECK-SAME:   lwe_noise_std_dev = 1.799200e-05 : f64
// CHECK-SAME:   name = "two-bit-128-v2"

// RUN: not scytale-opt %s --attach-parameters=params=paper-3 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: 'paper-3' is neither a parameter set (default, {{.*}}paper-1, paper-2, {{.*}}) nor a readable file

// RUN: sed 's/1.7992e-05/1e-9/' %root/params/default.json > %t.json
// RUN: not scytale-opt %s --attach-parameters=params=%t.json 2>&1 | FileCheck %s --check-prefix=WEAK
// WEAK: error: invalid parameter file '{{.*}}.json': 'lwe_noise_std_dev' is 1.0000e-09, which is insecure

// A waiver lasts as long as its set does.
// RUN: scytale-opt %s --attach-parameters="params=%t.json allow-insecure-parameters=true" -o %t.mlir
// RUN: scytale-opt %t.mlir --check-noise | FileCheck %s --check-prefix=WAIVED
// WAIVED: module attributes {cggi.insecure_parameters,
// RUN: scytale-opt %t.mlir --attach-parameters | FileCheck %s

// RUN: not scytale-opt %s --check-noise 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: the module has no parameter set; run --attach-parameters first

// A set that was edited in the IR is validated again.
// RUN: scytale-opt %s --attach-parameters | sed 's/digit_width = 2/digit_width = 3/' \
// RUN:   | not scytale-opt --check-noise 2>&1 | FileCheck %s --check-prefix=EDITED
// EDITED: error: invalid cggi.parameters: the set misses its own 'log2_failure_target' of -128.0

// RUN: scytale-opt %s --attach-parameters | sed 's/digit_width = 2 : i64/digit_width = unit/' \
// RUN:   | not scytale-opt --check-noise 2>&1 | FileCheck %s --check-prefix=MISTYPED
// MISTYPED: error: invalid cggi.parameters: 'digit_width' is null, but must be an unsigned 32-bit integer

module {}
