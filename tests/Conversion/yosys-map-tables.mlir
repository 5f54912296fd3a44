// Each run also compares the tables with the netlist, on all 4,096 inputs.
// RUN: scytale-opt %s --yosys-elaborate --yosys-map-tables=check-vectors=4096 | FileCheck %s
// RUN: scytale-opt %s --yosys-elaborate --yosys-map-tables="width=3 check-vectors=4096" \
// RUN:   | FileCheck %s --check-prefix=NARROW --implicit-check-not='lut.table({{.*,.*,.*,.*}})'

!six = !secret.secret<i6>

// CHECK-LABEL: @compare
// CHECK: %[[LESS:.*]] = lut.table({{(%[0-9#]+, ){11}%[0-9#]+}}) 0x
// CHECK-NEXT: secret.yield %[[LESS]]
// NARROW-LABEL: @compare
// NARROW-COUNT-6: lut.table
func.func @compare(%x: !six, %y: !six) -> !secret.secret<i1> {
  %r = secret.generic(%x: !six, %y: !six) {
  ^body(%a: i6, %b: i6):
    %0 = arith.cmpi slt, %a, %b : i6
    secret.yield %0 : i1
  } -> !secret.secret<i1>
  return %r : !secret.secret<i1>
}

// CHECK-LABEL: @every_cell
// CHECK-NOT: netlist.{{sum|select}}
// CHECK-NOT: arith.{{cmpi|andi}}
// CHECK: secret.yield
func.func @every_cell(%x: !six, %y: i6) -> !six {
  %r = secret.generic(%x: !six, %y: i6) {
  ^body(%a: i6, %b: i6):
    %0 = arith.muli %a, %b : i6
    %1 = scytale.divsi %0, %b : i6
    %2 = scytale.shrsi %1, %a : i6
    %3 = arith.ori %2, %b : i6
    %4 = arith.cmpi eq, %3, %a : i6
    %5 = arith.select %4, %0, %3 : i6
    secret.yield %5 : i6
  } -> !six
  return %r : !six
}
