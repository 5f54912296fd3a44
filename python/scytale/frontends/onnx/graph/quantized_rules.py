"""Operators of models that are already quantized, and that keep their scales."""

from dataclasses import replace

import numpy as np
import onnx

from scytale.frontends.onnx.graph.affine import Affine, Reals, UnsupportedError
from scytale.frontends.onnx.graph.context import Node, Value, rule
from scytale.frontends.onnx.graph.elementwise_rules import whole_stage
from scytale.frontends.onnx.graph.linear_rules import along_axis, convolve, multiply
from scytale.frontends.onnx.graph.stages import Activation, Clip, Grid, Maximum


def _grid_of(node: Node, x: Affine, first: int) -> Grid:
    """From the scale and the zero point at `first` among the node's inputs."""
    dtype = onnx.helper.tensor_dtype_to_np_dtype(node.get("output_dtype") or onnx.TensorProto.UINT8)
    zero = node.constant(first + 1, np.zeros((), dtype))
    if zero.dtype.kind not in "iu" or zero.dtype.itemsize > 2:
        raise UnsupportedError("it must quantize to integers of 8 or 16 bits")
    scale, point = (along_axis(node, each, len(x.shape)) for each in (node.constant(first), zero))
    if np.any(scale <= 0):
        raise UnsupportedError("its scale must be positive")
    scale, offset = (np.broadcast_to(each, x.shape).ravel() for each in (scale, -scale * point))
    return Grid(scale, offset, int(np.iinfo(zero.dtype).min), int(np.iinfo(zero.dtype).max))


def _is_on(x: Affine, grid: Grid) -> bool:
    """Whether it is on the grid already, as after a pooling or a reshape."""
    scales, offsets = (np.broadcast_to(each, x.size) for each in (grid.scale, grid.offset))
    if len(x.terms) != 1 or np.ptp(scales) or np.ptp(offsets):
        return False
    ((stage, matrix),) = x.terms.items()
    # Dequantizing and quantizing again leaves a factor that is 1 but for rounding.
    if np.diff(matrix.indptr).max() > 1 or not np.allclose(matrix.data, 1):
        return False
    if not np.allclose(x.bias / scales, 0):
        return False
    if isinstance(stage, Maximum):
        return _is_on(stage.operand, Grid(scales[0], offsets[0], grid.least, grid.most))
    own = getattr(stage, "grid", None)
    return (
        own is not None
        and (own.least, own.most) == (grid.least, grid.most)
        and bool(np.all(own.scale == scales[0]) and np.all(own.offset == offsets[0]))
    )


def _quantize(node: Node, x: Affine, first: int) -> Affine:
    grid = _grid_of(node, x, first)

    def narrow(least: float, most: float) -> Affine:
        ends = np.clip([least, most], grid.least, grid.most).astype(np.int64).tolist()
        return _round(node, x, Grid(grid.scale, grid.offset, *ends))

    return replace(_round(node, x, grid), narrow=narrow)


def _round(node: Node, x: Affine, grid: Grid) -> Affine:
    """Gives the integers, as an affine function of a stage that holds their reals."""
    scale, offset = (np.reshape(each, x.shape) for each in (grid.scale, grid.offset))
    inner = whole_stage(x)
    fills_port = grid.least in (0, ~grid.most) and (grid.most + 1).bit_count() == 1
    if list(x.terms) == [node.features] and fills_port and (picks := x.selection()):
        # The client rounds its features to this grid.
        for (_, position), step, start in zip(picks, scale.ravel(), offset.ravel(), strict=True):
            own = Grid(float(step), float(start), grid.least, grid.most)
            node.features.features[position].grid = own
    elif isinstance(inner, Clip | Activation) and inner.grid is None:
        x = Affine.of(replace(inner, grid=grid), x.shape)
    elif not _is_on(x, grid):
        x = Affine.of(Clip(x, grid=grid), x.shape)
    integers: Affine = (x + -offset) * (1 / scale)
    return integers


def _dequantize(node: Node, first: int, axis_shape: tuple[int, ...] | None = None) -> Value:
    """The input at `first`, by the scale and the zero point after it."""
    x = node.inputs[first]
    rank = len(x.shape) if isinstance(x, Affine) else np.ndim(node.constant(first))

    def shaped(numbers: Reals) -> Reals:
        if axis_shape is None or numbers.size == 1:
            return along_axis(node, numbers, rank)
        return numbers.reshape(axis_shape)

    scale, point = shaped(node.weights(first + 1)), shaped(node.weights(first + 2, 0.0))
    if isinstance(x, Affine):
        return _tidy((x + -point) * scale)
    return (node.weights(first) - point) * scale


def _tidy(x: Affine) -> Affine:
    """Takes out the rounding errors of a division and a product that undo each other."""
    for matrix in x.terms.values():
        matrix.data[np.isclose(matrix.data, 1, rtol=1e-12, atol=0)] = 1
    return replace(x, bias=np.where(np.abs(x.bias) < 1e-12, 0, x.bias))


@rule("QuantizeLinear")
def _quantize_linear(node: Node) -> Value:
    return _quantize(node, node.secret(), 1)


@rule("DequantizeLinear")
def _dequantize_linear(node: Node) -> Value:
    return _dequantize(node, 0)


@rule("QLinearMatMul")
def _quantized_matmul(node: Node) -> Value:
    return _quantize(node, multiply(_dequantize(node, 0), _dequantize(node, 3, (-1,))), 6)


@rule("QLinearConv")
def _quantized_conv(node: Node) -> Value:
    x = _dequantize(node, 0)
    filters = _dequantize(node, 3, (-1, *(1,) * (node.constant(3).ndim - 1)))
    if not isinstance(x, Affine) or not isinstance(filters, np.ndarray):
        raise UnsupportedError("its filters must be constants")
    bias = node.weights(8, 0.0) * node.weights(1) * node.weights(4)
    return _quantize(node, convolve(node, x, filters, bias), 6)
