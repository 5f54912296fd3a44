// A linear model on a client's secret features. The weights and the threshold
// are the server's: public, and given at run time or fixed with --bind.
// Returns the score, and whether it passes.
func.func @score(%features: tensor<4xi8> {secret.secret}, %weights: tensor<4xi8>,
                 %threshold: i20) -> (i20, i1) {
  %zero = arith.constant 0 : i20
  %score = affine.for %i = 0 to 4 iter_args(%sum = %zero) -> i20 {
    %feature = tensor.extract %features[%i] : tensor<4xi8>
    %weight = tensor.extract %weights[%i] : tensor<4xi8>
    %wide_feature = arith.extsi %feature : i8 to i20
    %wide_weight = arith.extsi %weight : i8 to i20
    %term = arith.muli %wide_feature, %wide_weight : i20
    %next = arith.addi %sum, %term : i20
    affine.yield %next : i20
  }
  %passes = arith.cmpi sge, %score, %threshold : i20
  return %score, %passes : i20, i1
}
