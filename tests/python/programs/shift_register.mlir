// A secret creeps through a public buffer, one place a round, in a loop of public length.
func.func @shift_register(%x: i2 {secret.secret}, %rounds: i4) -> memref<10xi2> {
  %taps = memref.alloc() : memref<10xi2>
  %zero = arith.constant 0 : i2
  linalg.fill ins(%zero : i2) outs(%taps : memref<10xi2>)
  %n = arith.index_castui %rounds : i4 to index
  affine.for %round = 0 to %n {
    %last = affine.load %taps[9] : memref<10xi2>
    affine.for %i = 0 to 9 {
      %moved = affine.load %taps[8 - %i] : memref<10xi2>
      affine.store %moved, %taps[9 - %i] : memref<10xi2>
    }
    %fed = arith.addi %last, %x : i2
    affine.store %fed, %taps[0] : memref<10xi2>
  }
  return %taps : memref<10xi2>
}
