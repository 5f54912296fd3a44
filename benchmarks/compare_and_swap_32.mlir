// Two unsigned values in ascending order.
func.func @compare_and_swap(%a: i32 {secret.secret}, %b: i32 {secret.secret}) -> (i32, i32) {
  %swap = arith.cmpi ugt, %a, %b : i32
  %low = arith.select %swap, %b, %a : i32
  %high = arith.select %swap, %a, %b : i32
  return %low, %high : i32, i32
}
