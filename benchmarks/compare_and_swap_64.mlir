// Two unsigned values in ascending order.
func.func @compare_and_swap(%a: i64 {secret.secret}, %b: i64 {secret.secret}) -> (i64, i64) {
  %swap = arith.cmpi ugt, %a, %b : i64
  %low = arith.select %swap, %b, %a : i64
  %high = arith.select %swap, %a, %b : i64
  return %low, %high : i64, i64
}
