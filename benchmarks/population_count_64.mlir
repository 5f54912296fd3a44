// The number of bits that are set.
func.func @population_count(%x: i64 {secret.secret}) -> i64 {
  %count = math.ctpop %x : i64
  return %count : i64
}
