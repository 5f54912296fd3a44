// The loop's only bound is its counter, which passes through a public branch that stays one.
func.func @counter_behind_branch(%x: i4 {secret.secret}, %stop: i1) -> i4 {
  %zero = arith.constant 0 : i4
  %one = arith.constant 1 : i4
  %three = arith.constant 3 : i4
  cf.br ^test(%zero, %x : i4, i4)
^test(%i: i4, %a: i4):
  %more = arith.cmpi ult, %i, %three : i4
  cf.cond_br %more, ^ask, ^done(%a : i4)
^ask:
  cf.cond_br %stop, ^done(%i : i4), ^work
^work:
  %product = arith.muli %a, %x : i4
  %next = arith.addi %i, %one : i4
  %found = arith.cmpi eq, %product, %one : i4
  cf.cond_br %found, ^done(%next : i4), ^test(%next, %product : i4, i4)
^done(%result: i4):
  return %result : i4
}
