// The source of version2.scy, for the set two-bit-128. That file stays as it is.
func.func @spend(%balance: i4 {secret.secret}, %amount: i4) -> i4 {
  %zero = arith.constant 0 : i4
  %some = arith.cmpi ne, %amount, %zero : i4
  cf.assert %some, "nothing to spend" {scytale.check = "value"}
  %covered = arith.cmpi uge, %balance, %amount : i4
  cf.assert %covered, "overdrawn"
  %rest = arith.subi %balance, %amount : i4
  return %rest : i4
}
