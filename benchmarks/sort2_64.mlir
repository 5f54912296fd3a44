// Bubble sort of two unsigned 64-bit values.
#unsorted = affine_map<(pass) -> (1 - pass)>
#next = affine_map<(i) -> (i + 1)>

func.func @bubble_sort(%values: tensor<2xi64> {secret.secret}) -> tensor<2xi64> {
  %sorted = affine.for %pass = 0 to 1 iter_args(%before = %values) -> tensor<2xi64> {
    %after = affine.for %i = 0 to #unsorted(%pass) iter_args(%list = %before) -> tensor<2xi64> {
      %j = affine.apply #next(%i)
      %left = tensor.extract %list[%i] : tensor<2xi64>
      %right = tensor.extract %list[%j] : tensor<2xi64>
      %low = arith.minui %left, %right : i64
      %high = arith.maxui %left, %right : i64
      %half = tensor.insert %low into %list[%i] : tensor<2xi64>
      %swapped = tensor.insert %high into %half[%j] : tensor<2xi64>
      affine.yield %swapped : tensor<2xi64>
    }
    affine.yield %after : tensor<2xi64>
  }
  return %sorted : tensor<2xi64>
}
