// The inner loop has a secret exit, and a bound only once the outer loop is unrolled.
func.func @insertion_sort(%values: tensor<4xi4> {secret.secret}) -> tensor<4xi4> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %sorted = scf.for %i = %c1 to %c4 step %c1 iter_args(%before = %values) -> tensor<4xi4> {
    %key = tensor.extract %before[%i] : tensor<4xi4>
    %place, %moved = scf.while (%j = %i, %t = %before) : (index, tensor<4xi4>) -> (index, tensor<4xi4>) {
      %inside = arith.cmpi ugt, %j, %c0 : index
      %go = scf.if %inside -> i1 {
        %k = arith.subi %j, %c1 : index
        %left = tensor.extract %t[%k] : tensor<4xi4>
        %greater = arith.cmpi sgt, %left, %key : i4
        scf.yield %greater : i1
      } else {
        scf.yield %inside : i1
      }
      scf.condition(%go) %j, %t : index, tensor<4xi4>
    } do {
    ^bb0(%j: index, %t: tensor<4xi4>):
      %k = arith.subi %j, %c1 : index
      %left = tensor.extract %t[%k] : tensor<4xi4>
      %shifted = tensor.insert %left into %t[%j] : tensor<4xi4>
      scf.yield %k, %shifted : index, tensor<4xi4>
    }
    %after = tensor.insert %key into %moved[%place] : tensor<4xi4>
    scf.yield %after : tensor<4xi4>
  } {scytale.unroll = 1}
  return %sorted : tensor<4xi4>
}
