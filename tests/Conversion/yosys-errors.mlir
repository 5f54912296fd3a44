// RUN: rm -rf "%t.dir" && mkdir -p "%t.dir/a b;c"

// A scratch folder's name stays text, and the folder goes afterwards.
// RUN: env TMPDIR="%t.dir/a b;c" scytale-opt %s --yosys-elaborate --yosys-map-tables | grep lut.table
// RUN: ls -A "%t.dir/a b;c" | count 0

// RUN: env TMPDIR="%t.dir/a b;c" SCYTALE_YOSYS_PLUGIN=%s not scytale-opt %s --yosys-elaborate 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAILED
// RUN: ls -A "%t.dir/a b;c" | count 0
// FAILED: error: Yosys failed with status 1: {{.*}}Can't load module

// RUN: printf '#!/bin/sh\nkill -KILL $$\n' > %t.dies && chmod +x %t.dies
// RUN: env SCYTALE_PYTHON=%t.dies not scytale-opt %s --yosys-elaborate 2>&1 | FileCheck %s --check-prefix=KILLED
// KILLED: error: Yosys did not finish: Killed

// RUN: env -u SCYTALE_PYTHON not scytale-opt %s --yosys-elaborate 2>&1 | FileCheck %s --check-prefix=UNSET
// UNSET: error: cannot run Yosys: SCYTALE_PYTHON is not set

// RUN: not scytale-opt %s --yosys-map-tables=width=13 2>&1 | FileCheck %s --check-prefix=WIDTH
// WIDTH: error: a table has 2 to 12 inputs, not 13

// RUN: not scytale-opt %s --yosys-map-tables 2>&1 | FileCheck %s --check-prefix=NETLIST
// RUN: not scytale-opt %s --attach-parameters --map-for-bootstraps 2>&1 | FileCheck %s --check-prefix=NETLIST
// NETLIST: error: 'arith.muli' op is no netlist cell; run --yosys-elaborate first

// RUN: not scytale-opt %s --attach-parameters --lut-to-cggi 2>&1 | FileCheck %s --check-prefix=MAPPED
// MAPPED: error: 'arith.muli' op is not mapped

func.func @square(%x: !secret.secret<i4>) -> !secret.secret<i4> {
  %r = secret.generic(%x: !secret.secret<i4>) {
  ^body(%a: i4):
    %0 = arith.muli %a, %a : i4
    secret.yield %0 : i4
  } -> !secret.secret<i4>
  return %r : !secret.secret<i4>
}
