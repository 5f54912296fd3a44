// Secret exits that only a public length bounds: a search as C has it, and a loop that writes.
func.func private @find(%words: tensor<8xi4>, %key: i4, %n: index) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant -1 : i8
  cf.br ^test(%c0 : index)
^test(%i: index):
  %more = arith.cmpi ult, %i, %n : index
  cf.cond_br %more, ^body, ^missing
^body:
  %word = tensor.extract %words[%i] : tensor<8xi4>
  %square = arith.muli %word, %word : i4
  %match = arith.cmpi ugt, %square, %key : i4
  %j = arith.addi %i, %c1 : index
  cf.cond_br %match, ^found, ^test(%j : index)
^found:
  %here = arith.index_cast %i : index to i8
  return %here : i8
^missing:
  return %none : i8
}
func.func @search_of_public_length(%words: tensor<8xi4> {secret.secret}, %key: i4 {secret.secret}, %length: i3) -> (i8, i8, memref<8xi4>) {
  %n = arith.index_castui %length : i3 to index
  %position = func.call @find(%words, %key, %n) : (tensor<8xi4>, i4, index) -> i8

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %copy = memref.alloc() : memref<8xi4>
  linalg.fill ins(%key : i4) outs(%copy : memref<8xi4>)
  %left = scf.while (%i = %n) : (index) -> index {
    %word = tensor.extract %words[%i] : tensor<8xi4>
    %atEnd = arith.cmpi eq, %i, %c0 : index
    %match = arith.cmpi eq, %word, %key : i4
    %stop = arith.ori %atEnd, %match : i1
    %true = arith.constant true
    %more = arith.xori %stop, %true : i1
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %word = tensor.extract %words[%i] : tensor<8xi4>
    memref.store %word, %copy[%i] : memref<8xi4>
    %j = arith.subi %i, %c1 : index
    scf.yield %j : index
  }
  %stopped = arith.index_cast %left : index to i8
  return %position, %stopped, %copy : i8, i8, memref<8xi4>
}
