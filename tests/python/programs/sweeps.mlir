// Rolled loops that read an array ahead of their writes, and behind them.
func.func @sweeps(%x: tensor<12xi4> {secret.secret}) -> (tensor<12xi4>, tensor<12xi4>, tensor<12xi4>) {
  %ramp = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4]> : tensor<12xi4>
  %up = affine.for %i = 1 to 11 iter_args(%t = %x) -> tensor<12xi4> {
    %before = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %after = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %a = tensor.extract %t[%before] : tensor<12xi4>
    %b = tensor.extract %t[%after] : tensor<12xi4>
    %c = arith.addi %a, %b : i4
    %next = tensor.insert %c into %t[%i] : tensor<12xi4>
    affine.yield %next : tensor<12xi4>
  } {scytale.unroll = 2}
  %down = affine.for %i = 0 to 5 iter_args(%t = %ramp) -> tensor<12xi4> {
    %rows = affine.for %j = 0 to 3 iter_args(%u = %t) -> tensor<12xi4> {
      %at = affine.apply affine_map<(i, j) -> (9 - 2 * i + j)>(%i, %j)
      %a = tensor.extract %u[%at] : tensor<12xi4>
      %b = tensor.extract %x[%i] : tensor<12xi4>
      %c = arith.addi %a, %b : i4
      %next = tensor.insert %c into %u[%at] : tensor<12xi4>
      affine.yield %next : tensor<12xi4>
    } {scytale.unroll = 1}
    affine.yield %rows : tensor<12xi4>
  } {scytale.unroll = 1}
  %c0 = arith.constant 0 : index
  %lagging, %unused = affine.for %i = 0 to 6 iter_args(%t = %ramp, %lead = %c0) -> (tensor<12xi4>, index) {
    %a = tensor.extract %t[%i] : tensor<12xi4>
    %b = tensor.extract %x[%i] : tensor<12xi4>
    %c = arith.addi %a, %b : i4
    %at = arith.addi %i, %lead : index
    %next = tensor.insert %c into %t[%at] : tensor<12xi4>
    %c2 = arith.constant 2 : index
    affine.yield %next, %c2 : tensor<12xi4>, index
  } {scytale.unroll = 1}
  return %up, %down, %lagging : tensor<12xi4>, tensor<12xi4>, tensor<12xi4>
}
