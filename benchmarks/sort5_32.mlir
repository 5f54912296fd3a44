// Bubble sort of five unsigned 32-bit values.
#unsorted = affine_map<(pass) -> (4 - pass)>
#next = affine_map<(i) -> (i + 1)>

func.func @bubble_sort(%values: tensor<5xi32> {secret.secret}) -> tensor<5xi32> {
  %sorted = affine.for %pass = 0 to 4 iter_args(%before = %values) -> tensor<5xi32> {
    %after = affine.for %i = 0 to #unsorted(%pass) iter_args(%list = %before) -> tensor<5xi32> {
      %j = affine.apply #next(%i)
      %left = tensor.extract %list[%i] : tensor<5xi32>
      %right = tensor.extract %list[%j] : tensor<5xi32>
      %low = arith.minui %left, %right : i32
      %high = arith.maxui %left, %right : i32
      %half = tensor.insert %low into %list[%i] : tensor<5xi32>
      %swapped = tensor.insert %high into %half[%j] : tensor<5xi32>
      affine.yield %swapped : tensor<5xi32>
    }
    affine.yield %after : tensor<5xi32>
  }
  return %sorted : tensor<5xi32>
}
