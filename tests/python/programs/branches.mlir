// Several returns, a block that nothing reaches, and a loop that can be entered at two places.
func.func @branches(%x: i4 {secret.secret}, %n: i2, %skip: i1) -> i4 {
  %zero = arith.constant 0 : i2
  %one = arith.constant 1 : i2
  %five = arith.constant 5 : i4
  cf.cond_br %skip, ^count(%x, %n : i4, i2), ^mix(%x, %n : i4, i2)
^mix(%a: i4, %left: i2):
  %mixed = arith.muli %a, %five : i4
  cf.br ^count(%mixed, %left : i4, i2)
^count(%b: i4, %rest: i2):
  %more = arith.cmpi ne, %rest, %zero : i2
  %fewer = arith.subi %rest, %one : i2
  %sum = arith.addi %b, %x : i4
  cf.cond_br %more, ^mix(%sum, %fewer : i4, i2), ^leave
^leave:
  cf.switch %b : i4, [default: ^plain, -1: ^special, 0: ^special]
^unreached:
  cf.br ^plain
^special:
  return %five : i4
^plain:
  return %b : i4
}
