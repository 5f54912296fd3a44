// The named ops of a small network, and affine's parallel loops.
func.func @layers(%x: tensor<1x4x4x1xi4> {secret.secret}, %w: tensor<1x2x2xi4>) -> (tensor<2xi4>, i4) {
  %least = arith.constant dense<-8> : tensor<1x2x2x1xi4>
  %window = tensor.empty() : tensor<2x2xi4>
  %pooled = linalg.pooling_nhwc_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
      ins(%x, %window : tensor<1x4x4x1xi4>, tensor<2x2xi4>) outs(%least : tensor<1x2x2x1xi4>) -> tensor<1x2x2x1xi4>
  %flat = tensor.collapse_shape %pooled [[0], [1], [2, 3]] : tensor<1x2x2x1xi4> into tensor<1x2x2xi4>
  %bias = arith.constant dense<[1, -2]> : tensor<2xi4>
  %blank = tensor.empty() : tensor<1x2x2xi4>
  %spread = linalg.broadcast ins(%bias : tensor<2xi4>) outs(%blank : tensor<1x2x2xi4>) dimensions = [0, 1]
  %dense = linalg.batch_matmul ins(%flat, %w : tensor<1x2x2xi4>, tensor<1x2x2xi4>) outs(%spread : tensor<1x2x2xi4>) -> tensor<1x2x2xi4>
  %other = tensor.empty() : tensor<1x2x2xi4>
  %mapped = linalg.map { arith.maxsi } ins(%dense, %w : tensor<1x2x2xi4>, tensor<1x2x2xi4>) outs(%other : tensor<1x2x2xi4>)
  %zeros = arith.constant dense<0> : tensor<2xi4>
  %sums = linalg.reduce { arith.addi } ins(%mapped : tensor<1x2x2xi4>) outs(%zeros : tensor<2xi4>) dimensions = [0, 2]
  %c0 = arith.constant 0 : index
  %top = affine.parallel (%i, %j) = (0, 0) to (4, 4) step (1, 2) reduce ("addi") -> i4 {
    %element = tensor.extract %x[%c0, %i, %j, %c0] : tensor<1x4x4x1xi4>
    affine.yield %element : i4
  }
  return %sums, %top : tensor<2xi4>, i4
}
