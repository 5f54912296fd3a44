// Helpers on dynamic types, and tiles with a remainder.
func.func private @total(%xs: memref<?xi8, strided<[1], offset: ?>>) -> i8 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %n = memref.dim %xs, %c0 : memref<?xi8, strided<[1], offset: ?>>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%a = %zero) -> i8 {
    %x = memref.load %xs[%i] : memref<?xi8, strided<[1], offset: ?>>
    %b = arith.addi %a, %x : i8
    scf.yield %b : i8
  }
  return %sum : i8
}
func.func private @frame(%t: tensor<?x?xi8>, %filler: i8) -> tensor<?xi8> {
  %padded = tensor.pad %t low[0, 1] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %filler : i8
  } : tensor<?x?xi8> to tensor<?x?xi8>
  %doubled = arith.addi %padded, %padded : tensor<?x?xi8>
  %flat = tensor.collapse_shape %doubled [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %twice = tensor.concat dim(0) %flat, %flat : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  return %twice : tensor<?xi8>
}
func.func @dynamic_sizes(%x: tensor<7xi8> {secret.secret}, %m: tensor<1x2xi8> {secret.secret}, %p: i8) -> (tensor<7xi8>, i8, tensor<12xi8>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %buffer = memref.alloc(%c7) : memref<?xi8>
  %blank = tensor.empty() : tensor<7xi8>
  %y, %mixed = scf.for %i = %c0 to %c7 step %c3 iter_args(%out = %blank, %h = %p) -> (tensor<7xi8>, i8) {
    %n = affine.min affine_map<(i) -> (3, 7 - i)>(%i)
    %tile = tensor.extract_slice %x[%i] [%n] [1] : tensor<7xi8> to tensor<?xi8>
    %empty = tensor.empty(%n) : tensor<?xi8>
    %filled = linalg.fill ins(%p : i8) outs(%empty : tensor<?xi8>) -> tensor<?xi8>
    %sum = linalg.add ins(%tile, %filled : tensor<?xi8>, tensor<?xi8>) outs(%filled : tensor<?xi8>) -> tensor<?xi8>
    %window = memref.subview %buffer[%i] [%n] [1] : memref<?xi8> to memref<?xi8, strided<[1], offset: ?>>
    bufferization.materialize_in_destination %sum in writable %window : (tensor<?xi8>, memref<?xi8, strided<[1], offset: ?>>) -> ()
    %part = func.call @total(%window) : (memref<?xi8, strided<[1], offset: ?>>) -> i8
    %next = tensor.insert_slice %sum into %out[%i] [%n] [1] : tensor<?xi8> into tensor<7xi8>
    %g = arith.xori %h, %part : i8
    scf.yield %next, %g : tensor<7xi8>, i8
  } {scytale.unroll = 1}
  %open = tensor.cast %m : tensor<1x2xi8> to tensor<?x?xi8>
  %framed = func.call @frame(%open, %p) : (tensor<?x?xi8>, i8) -> tensor<?xi8>
  %fixed = tensor.cast %framed : tensor<?xi8> to tensor<12xi8>
  return %y, %mixed, %fixed : tensor<7xi8>, i8, tensor<12xi8>
}
