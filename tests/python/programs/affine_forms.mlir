// affine.parallel with a reduction, stepped loops with min and max bounds, and linearized indices.
func.func @affine_forms(%grid: memref<3x4xi4> {secret.secret}, %at: i3 {secret.secret}) -> (i4, i4, i4, i8) {
  %sum, %any = affine.parallel (%i, %j) = (0, 1) to (3, 4) step (1, 2) reduce ("addi", "ori") -> (i4, i4) {
    %x = affine.load %grid[%i, %j] : memref<3x4xi4>
    affine.yield %x, %x : i4, i4
  }
  %zero = arith.constant 0 : i4
  %band = affine.for %i = 0 to 3 iter_args(%outer = %zero) -> i4 {
    %row = affine.for %j = max affine_map<(i) -> (0, i - 1)>(%i) to min affine_map<(i) -> (4, 2 * i + 1)>(%i)
        iter_args(%inner = %outer) -> i4 {
      %x = affine.load %grid[2 - %i, (%j + %i) mod 4] : memref<3x4xi4>
      %next = arith.subi %x, %inner : i4
      affine.yield %next : i4
    }
    affine.yield %row : i4
  }
  %flat = arith.index_castui %at : i3 to index
  %r, %c = affine.delinearize_index %flat into (3, 3) : index, index
  %swapped = affine.linearize_index [%c, %r] by (3, 5) : index
  %byte = arith.index_cast %swapped : index to i8
  return %sum, %any, %band, %byte : i4, i4, i4, i8
}
