// An unsigned quotient. Division by zero gives all ones.
func.func @divide(%a: i32 {secret.secret}, %b: i32 {secret.secret}) -> i32 {
  %result = arith.divui %a, %b : i32
  return %result : i32
}
