// Loops with a run-time bound that swap buffers, allocate one each round, and move a window.
func.func @moving_buffers(%x: i4 {secret.secret}, %count: i3, %flag: i1) -> (i4, i4, i4, i4) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %count : i3 to index
  %three = arith.constant 3 : i4
  %a = memref.alloc() : memref<2xi4>
  %b = memref.alloc() : memref<2xi4>
  linalg.fill ins(%x : i4) outs(%a : memref<2xi4>)
  linalg.fill ins(%three : i4) outs(%b : memref<2xi4>)
  %front, %back = scf.for %i = %c0 to %n step %c1 iter_args(%from = %a, %to = %b) -> (memref<2xi4>, memref<2xi4>) {
    %u = memref.load %from[%c0] : memref<2xi4>
    %v = memref.load %to[%c1] : memref<2xi4>
    %w = arith.addi %u, %v : i4
    memref.store %w, %to[%c0] : memref<2xi4>
    scf.yield %to, %from : memref<2xi4>, memref<2xi4>
  }
  %older, %newer = scf.for %i = %c0 to %n step %c1 iter_args(%p = %front, %q = %back) -> (memref<2xi4>, memref<2xi4>) {
    %fresh = memref.alloc() : memref<2xi4>
    linalg.add ins(%p, %q : memref<2xi4>, memref<2xi4>) outs(%fresh : memref<2xi4>)
    scf.yield %q, %fresh : memref<2xi4>, memref<2xi4>
  }
  %chosen = scf.if %flag -> memref<2xi4> {
    %own = memref.alloc() : memref<2xi4>
    memref.copy %older, %own : memref<2xi4> to memref<2xi4>
    scf.for %i = %c0 to %n step %c1 {
      linalg.sub ins(%own, %newer : memref<2xi4>, memref<2xi4>) outs(%own : memref<2xi4>)
    }
    scf.yield %own : memref<2xi4>
  } else {
    scf.yield %a : memref<2xi4>
  }
  memref.store %three, %chosen[%c1] : memref<2xi4>

  %tape = memref.alloc() : memref<9xi4>
  linalg.fill ins(%x : i4) outs(%tape : memref<9xi4>)
  %start = memref.subview %tape[%c0] [2] [1] : memref<9xi4> to memref<2xi4, strided<[1], offset: ?>>
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%window = %start) -> memref<2xi4, strided<[1], offset: ?>> {
    %u = memref.load %window[%c0] : memref<2xi4, strided<[1], offset: ?>>
    %w = arith.addi %u, %three : i4
    memref.store %w, %window[%c1] : memref<2xi4, strided<[1], offset: ?>>
    %j = arith.addi %i, %c1 : index
    %next = memref.subview %tape[%j] [2] [1] : memref<9xi4> to memref<2xi4, strided<[1], offset: ?>>
    scf.yield %next : memref<2xi4, strided<[1], offset: ?>>
  }
  %0 = memref.load %newer[%c0] : memref<2xi4>
  %1 = memref.load %chosen[%c0] : memref<2xi4>
  %2 = memref.load %a[%c1] : memref<2xi4>
  %3 = memref.load %end[%c0] : memref<2xi4, strided<[1], offset: ?>>
  return %0, %1, %2, %3 : i4, i4, i4, i4
}
