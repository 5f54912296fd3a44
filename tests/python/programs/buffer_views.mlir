// Views that alias one buffer: transposed, reshaped, rank-reduced and reinterpreted.
func.func @buffer_views(%data: memref<2x6xi8> {secret.secret}, %i: i1 {secret.secret}, %j: i1) -> (memref<2x6xi8>, i8, i8, i8) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %hidden = arith.index_castui %i : i1 to index
  %open = arith.index_castui %j : i1 to index
  %work = memref.alloca() : memref<2x6xi8>
  memref.copy %data, %work : memref<2x6xi8> to memref<2x6xi8>

  %turned = memref.transpose %work (r, c) -> (c, r) : memref<2x6xi8> to memref<6x2xi8, strided<[1, 6]>>
  %a = memref.load %turned[%c2, %hidden] : memref<6x2xi8, strided<[1, 6]>>
  %row = memref.subview %work[%hidden, 0] [1, 6] [1, 1] : memref<2x6xi8> to memref<6xi8, strided<[1], offset: ?>>
  %pairs = memref.expand_shape %row [[0, 1]] output_shape [3, 2]
      : memref<6xi8, strided<[1], offset: ?>> into memref<3x2xi8, strided<[2, 1], offset: ?>>
  memref.store %a, %pairs[%c2, %open] : memref<3x2xi8, strided<[2, 1], offset: ?>>
  %flat = memref.collapse_shape %work [[0, 1]] : memref<2x6xi8> into memref<12xi8>
  %old = memref.atomic_rmw addi %a, %flat[%open] : (i8, memref<12xi8>) -> i8
  %window = memref.reinterpret_cast %flat to offset: [%open], sizes: [2, 2], strides: [5, 4]
      : memref<12xi8> to memref<2x2xi8, strided<[5, 4], offset: ?>>
  %b = memref.load %window[%c1, %hidden] : memref<2x2xi8, strided<[5, 4], offset: ?>>

  %out = memref.alloc() : memref<2x6xi8>
  linalg.add ins(%work, %data : memref<2x6xi8>, memref<2x6xi8>) outs(%out : memref<2x6xi8>)
  return %out, %a, %old, %b : memref<2x6xi8>, i8, i8, i8
}
