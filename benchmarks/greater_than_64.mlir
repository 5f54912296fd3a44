func.func @greater_than(%a: i64 {secret.secret}, %b: i64 {secret.secret}) -> i1 {
  %result = arith.cmpi ugt, %a, %b : i64
  return %result : i1
}
