// The low 64 bits of a sum.
func.func @add(%a: i64 {secret.secret}, %b: i64 {secret.secret}) -> i64 {
  %result = arith.addi %a, %b : i64
  return %result : i64
}
