// The low 16 bits of a product.
func.func @multiply(%a: i16 {secret.secret}, %b: i16 {secret.secret}) -> i16 {
  %result = arith.muli %a, %b : i16
  return %result : i16
}
