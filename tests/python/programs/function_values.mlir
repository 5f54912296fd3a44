// Callees that are known, chosen publicly, and chosen by a secret.
func.func private @twice(%x: i8) -> i8 {
  %0 = arith.addi %x, %x : i8
  return %0 : i8
}
func.func private @count(%x: i8) -> i8 {
  %0 = math.ctpop %x : i8
  return %0 : i8
}
func.func private @compose(%f: (i8) -> i8, %g: (i8) -> i8, %x: i8) -> i8 {
  %0 = func.call_indirect %g(%x) : (i8) -> i8
  %1 = func.call_indirect %f(%0) : (i8) -> i8
  return %1 : i8
}
func.func @function_values(%x: i8 {secret.secret}, %hidden: i1 {secret.secret}, %open: i1) -> (i8, i8) {
  %twice = func.constant @twice : (i8) -> i8
  %count = func.constant @count : (i8) -> i8
  %f = scf.if %hidden -> ((i8) -> i8) {
    scf.yield %twice : (i8) -> i8
  } else {
    scf.yield %count : (i8) -> i8
  }
  %g = arith.select %open, %count, %twice : (i8) -> i8
  %0 = func.call @compose(%twice, %count, %x) : ((i8) -> i8, (i8) -> i8, i8) -> i8
  %1 = func.call @compose(%f, %g, %x) : ((i8) -> i8, (i8) -> i8, i8) -> i8
  return %0, %1 : i8, i8
}
