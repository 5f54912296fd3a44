"""Integer TOSA, against NumPy."""

import numpy as np
import pytest

from scytale import CompileError, Runner

LAYER = """
func.func @layer(%x: tensor<1x2x3xi8> {secret.secret}, %w: tensor<1x3x2xi8>) -> tensor<4xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wide_zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %multiplier = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<37> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.matmul %x, %w, %zero, %zero
    : (tensor<1x2x3xi8>, tensor<1x3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  %scaled = "tosa.rescale"(%sums, %multiplier, %shift, %wide_zero, %zero)
    <{scale32 = true, rounding_mode = "SINGLE_ROUND", per_channel = false,
      input_unsigned = false, output_unsigned = false}>
    : (tensor<1x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>)
    -> tensor<1x2x2xi8>
  %active = "tosa.clamp"(%scaled) <{min_val = 0 : i8, max_val = 127 : i8}>
    : (tensor<1x2x2xi8>) -> tensor<1x2x2xi8>
  %shape = "tosa.const_shape"() <{values = dense<4> : tensor<1xindex>}> : () -> !tosa.shape<1>
  %flat = tosa.reshape %active, %shape : (tensor<1x2x2xi8>, !tosa.shape<1>) -> tensor<4xi8>
  return %flat : tensor<4xi8>
}
"""

CONVOLUTION = """
func.func @convolution(%x: tensor<1x4x4x1xi8> {secret.secret}) -> tensor<1x4x4x1xi32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %offset = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %w = "tosa.const"() <{values = dense<[[[[1], [-2]], [[3], [5]]]]> : tensor<1x2x2x1xi8>}>
    : () -> tensor<1x2x2x1xi8>
  %bias = "tosa.const"() <{values = dense<7> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y = "tosa.conv2d"(%x, %w, %bias, %offset, %zero)
    <{acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 1>,
      stride = array<i64: 1, 1>}>
    : (tensor<1x4x4x1xi8>, tensor<1x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>)
    -> tensor<1x4x4x1xi32>
  return %y : tensor<1x4x4x1xi32>
}
"""


def simulate(program, *arrays):
    runner = Runner(program.parameters, simulate=True)
    return runner.call(program, *(each.tolist() for each in arrays))[0]


def test_a_quantized_layer(compile_text):
    program, random = compile_text(LAYER), np.random.default_rng(0)
    for _ in range(20):
        x, w = random.integers(-128, 128, (1, 2, 3)), random.integers(-128, 128, (1, 3, 2))
        assert simulate(program, x, w) == np.clip((x @ w + 64) >> 7, 0, 127).ravel().tolist()


def test_a_padded_convolution_with_a_zero_point(compile_text):
    x = np.random.default_rng(0).integers(-128, 128, (4, 4))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x + 3, (0, 1)), (2, 2))
    wanted = (windows * [[1, -2], [3, 5]]).sum(axis=(2, 3)) + 7
    found = simulate(compile_text(CONVOLUTION), x.reshape(1, 4, 4, 1))
    assert np.reshape(found, (4, 4)).tolist() == wanted.tolist()


@pytest.mark.parametrize("op", ["stablehlo.add %x, %x :", '"stablehlo.add"(%x, %x) : (i8, i8) ->'])
def test_stablehlo_gets_advice(compile_text, op):
    with pytest.raises(CompileError, match=r"not supported; lower it .*linalg"):
        compile_text(
            f"func.func @f(%x: i8 {{secret.secret}}) -> i8 {{\n%y = {op} i8\nreturn %y : i8\n}}"
        )
