// The low 32 bits of a product.
func.func @multiply(%a: i32 {secret.secret}, %b: i32 {secret.secret}) -> i32 {
  %result = arith.muli %a, %b : i32
  return %result : i32
}
