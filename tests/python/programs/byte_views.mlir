// One arena of bytes, seen at three widths; and a view rebuilt from its metadata.
func.func @byte_views(%x: i32 {secret.secret}, %y: i16, %i: i1 {secret.secret}) -> (i8, i16, i32, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %at = arith.index_castui %i : i1 to index
  %arena = memref.alloc() : memref<8xi8>
  %words = memref.view %arena[%c0][] : memref<8xi8> to memref<2xi32>
  %halves = memref.view %arena[%c4][%c2] : memref<8xi8> to memref<?xi16>
  linalg.fill ins(%x : i32) outs(%words : memref<2xi32>)
  memref.store %y, %halves[%at] : memref<?xi16>
  %byte = memref.load %arena[%c1] : memref<8xi8>
  %half = memref.load %halves[%c1] : memref<?xi16>
  %word = memref.load %words[%c1] : memref<2xi32>

  %odd = memref.subview %arena[%at] [3] [2] : memref<8xi8> to memref<3xi8, strided<[2], offset: ?>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %odd
      : memref<3xi8, strided<[2], offset: ?>> -> memref<i8>, index, index, index
  %later = arith.addi %offset, %stride : index
  %moved = memref.reinterpret_cast %base to offset: [%later], sizes: [%size], strides: [%stride]
      : memref<i8> to memref<?xi8, strided<[?], offset: ?>>
  %last = memref.load %moved[%c2] : memref<?xi8, strided<[?], offset: ?>>
  return %byte, %half, %word, %last : i8, i16, i32, i8
}
