// The low 8 bits of a product.
func.func @multiply(%a: i8 {secret.secret}, %b: i8 {secret.secret}) -> i8 {
  %result = arith.muli %a, %b : i8
  return %result : i8
}
