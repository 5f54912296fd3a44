// Bubble sort of two unsigned 8-bit values.
#unsorted = affine_map<(pass) -> (1 - pass)>
#next = affine_map<(i) -> (i + 1)>

func.func @bubble_sort(%values: tensor<2xi8> {secret.secret}) -> tensor<2xi8> {
  %sorted = affine.for %pass = 0 to 1 iter_args(%before = %values) -> tensor<2xi8> {
    %after = affine.for %i = 0 to #unsorted(%pass) iter_args(%list = %before) -> tensor<2xi8> {
      %j = affine.apply #next(%i)
      %left = tensor.extract %list[%i] : tensor<2xi8>
      %right = tensor.extract %list[%j] : tensor<2xi8>
      %low = arith.minui %left, %right : i8
      %high = arith.maxui %left, %right : i8
      %half = tensor.insert %low into %list[%i] : tensor<2xi8>
      %swapped = tensor.insert %high into %half[%j] : tensor<2xi8>
      affine.yield %swapped : tensor<2xi8>
    }
    affine.yield %after : tensor<2xi8>
  }
  return %sorted : tensor<2xi8>
}
