// Arrays of rank 0 as arguments and results.
func.func @rank_zero(%a: tensor<i4> {secret.secret}, %b: memref<i4>) -> (tensor<i4>, memref<i4>) {
  %x = memref.load %b[] : memref<i4>
  %y = tensor.from_elements %x : tensor<i4>
  %sum = arith.addi %a, %y : tensor<i4>
  return %sum, %b : tensor<i4>, memref<i4>
}
