// The source of version1.scy. That file was written by the compiler, and stays
// as it is: it pins version 1 of the format.
func.func @tally(%counts: tensor<2xi4> {secret.secret}, %weight: i4, %rounds: i8) -> i4 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i4
  %end = arith.index_castui %rounds : i8 to index
  %first = tensor.extract %counts[%c0] : tensor<2xi4>
  %second = tensor.extract %counts[%c1] : tensor<2xi4>
  %sum = arith.addi %first, %second : i4
  %term = arith.muli %sum, %weight : i4
  %total = scf.for %round = %c0 to %end step %c1 iter_args(%before = %zero) -> i4 {
    %after = arith.addi %before, %term : i4
    scf.yield %after : i4
  }
  return %total : i4
}
