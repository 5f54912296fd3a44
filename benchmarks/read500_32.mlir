// One of 500 secret words, at a secret index.
func.func @read(%words: tensor<500xi32> {secret.secret}, %position: i9 {secret.secret}) -> i32 {
  %index = arith.index_castui %position : i9 to index
  %word = tensor.extract %words[%index] : tensor<500xi32>
  return %word : i32
}
