// scf.forall writing tiles, a reversing slice, and a reshape by a shape tensor.
func.func @tiles(%x: tensor<6xi4> {secret.secret}) -> (tensor<3x2xi4>, tensor<3xi4>) {
  %blank = tensor.empty() : tensor<6xi4>
  %doubled = scf.forall (%i) = (0) to (6) step (2) shared_outs(%out = %blank) -> tensor<6xi4> {
    %tile = tensor.extract_slice %x[%i] [2] [1] : tensor<6xi4> to tensor<2xi4>
    %twice = arith.addi %tile, %tile : tensor<2xi4>
    %mirrored = affine.apply affine_map<(i) -> (4 - i)>(%i)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %twice into %out[%mirrored] [2] [1] : tensor<2xi4> into tensor<6xi4>
    }
  }
  %shape = arith.constant dense<[3, 2]> : tensor<2xi32>
  %rows = tensor.reshape %doubled(%shape) : (tensor<6xi4>, tensor<2xi32>) -> tensor<3x2xi4>
  %backward = tensor.extract_slice %x[5] [3] [-2] : tensor<6xi4> to tensor<3xi4>
  return %rows, %backward : tensor<3x2xi4>, tensor<3xi4>
}
