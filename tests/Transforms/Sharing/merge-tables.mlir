// RUN: scytale-opt %s --lut-merge-tables | FileCheck %s

// CHECK-LABEL: @same_order
// CHECK-NEXT: %[[T:.*]]:2 = lut.multi_table(%arg0, %arg1) [0x6, 0x8]
// CHECK-NEXT: return %[[T]]#0, %[[T]]#1
func.func @same_order(%a: i1, %b: i1) -> (i1, i1) {
  %0 = lut.table(%a, %b) 0x6
  %1 = lut.table(%a, %b) 0x8
  return %0, %1 : i1, i1
}

// Each of the three tables is its own first input.
// CHECK-LABEL: @rotated_order
// CHECK-NEXT: lut.multi_table(%arg0, %arg1, %arg2) [0xAA, 0xCC, 0xF0]
func.func @rotated_order(%a: i1, %b: i1, %c: i1) -> (i1, i1, i1) {
  %0 = lut.table(%a, %b, %c) 0xAA
  %1 = lut.table(%b, %c, %a) 0xAA
  %2 = lut.table(%c, %a, %b) 0xAA
  return %0, %1, %2 : i1, i1, i1
}

// Row 5 of the first table is a = 1, b = 0; its row 1 cannot occur.
// CHECK-LABEL: @repeated_input
// CHECK-NEXT: lut.multi_table(%arg0, %arg1) [0x2, 0x4, 0x8]
func.func @repeated_input(%a: i1, %b: i1) -> (i1, i1, i1) {
  %0 = lut.table(%a, %b, %a) 0x22
  %1:2 = lut.multi_table(%b, %a) [0x2, 0x8]
  return %0, %1#0, %1#1 : i1, i1, i1
}

// CHECK-LABEL: @reader_in_between
// CHECK-NEXT: %[[T:.*]]:2 = lut.multi_table(%arg0, %arg1) [0x6, 0x8]
// CHECK-NEXT: %[[U:.*]] = lut.table(%[[T]]#0, %arg1) 0x7
// CHECK-NEXT: %[[V:.*]] = lut.table(%arg0) 0x1
// CHECK-NEXT: return %[[U]], %[[T]]#1, %[[V]]
func.func @reader_in_between(%a: i1, %b: i1) -> (i1, i1, i1) {
  %0 = lut.table(%a, %b) 0x6
  %1 = lut.table(%0, %b) 0x7
  %2 = lut.table(%a, %b) 0x8
  %3 = lut.table(%a) 0x1
  return %1, %2, %3 : i1, i1, i1
}
