// A loop with two entries, whose blocks pass buffers on.
func.func @irreducible(%x: i4 {secret.secret}, %enter: i1, %count: i2) -> (i4, i4) {
  %zero = arith.constant 0 : i2
  %one = arith.constant 1 : i2
  %a = memref.alloca() : memref<i4>
  %b = memref.alloca() : memref<i4>
  memref.store %x, %a[] : memref<i4>
  memref.store %x, %b[] : memref<i4>
  cf.cond_br %enter, ^square(%count, %a, %b : i2, memref<i4>, memref<i4>), ^add(%count, %b, %a : i2, memref<i4>, memref<i4>)
^square(%i: i2, %p: memref<i4>, %q: memref<i4>):
  %0 = memref.load %p[] : memref<i4>
  %1 = arith.muli %0, %0 : i4
  memref.store %1, %q[] : memref<i4>
  cf.br ^add(%i, %q, %p : i2, memref<i4>, memref<i4>)
^add(%j: i2, %r: memref<i4>, %s: memref<i4>):
  %2 = memref.load %r[] : memref<i4>
  %3 = arith.addi %2, %x : i4
  memref.store %3, %r[] : memref<i4>
  %more = arith.cmpi ne, %j, %zero : i2
  %k = arith.subi %j, %one : i2
  cf.cond_br %more, ^square(%k, %r, %s : i2, memref<i4>, memref<i4>), ^done(%s : memref<i4>)
^done(%t: memref<i4>):
  %4 = memref.load %t[] : memref<i4>
  %5 = memref.load %a[] : memref<i4>
  return %4, %5 : i4, i4
}
