// The low 64 bits of a product.
func.func @multiply(%a: i64 {secret.secret}, %b: i64 {secret.secret}) -> i64 {
  %result = arith.muli %a, %b : i64
  return %result : i64
}
