// A strided, quantized convolution with public weights, then pooling, a broadcast bias and a map.
func.func @convolution(%image: tensor<1x2x5x1xi3> {secret.secret}, %weights: tensor<1x2x1x2xi3>) -> tensor<1x1x2x2xi8> {
  %zero = arith.constant 0 : i8
  %offset = arith.constant 1 : i32
  %blank = tensor.empty() : tensor<1x2x2x2xi8>
  %start = linalg.fill ins(%zero : i8) outs(%blank : tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8>
  %sums = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%image, %weights, %offset, %offset : tensor<1x2x5x1xi3>, tensor<1x2x1x2xi3>, i32, i32)
      outs(%start : tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8>
  %window = tensor.empty() : tensor<2x1xi8>
  %floor = arith.constant dense<-3> : tensor<1x1x2x2xi8>
  %pooled = linalg.pooling_nhwc_max ins(%sums, %window : tensor<1x2x2x2xi8>, tensor<2x1xi8>)
      outs(%floor : tensor<1x1x2x2xi8>) -> tensor<1x1x2x2xi8>
  %bias = arith.constant dense<[5, -7]> : tensor<2xi8>
  %spread = linalg.broadcast ins(%bias : tensor<2xi8>) outs(%floor : tensor<1x1x2x2xi8>) dimensions = [0, 1, 2]
  %biased = linalg.map ins(%pooled, %spread : tensor<1x1x2x2xi8>, tensor<1x1x2x2xi8>) outs(%floor : tensor<1x1x2x2xi8>)
    (%x: i8, %b: i8) {
      %column = linalg.index 2 : index
      %c = arith.index_cast %column : index to i8
      %sum = arith.addi %x, %b : i8
      %marked = arith.xori %sum, %c : i8
      linalg.yield %marked : i8
    }
  return %biased : tensor<1x1x2x2xi8>
}
