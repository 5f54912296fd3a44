"""Operators that move elements, or add them up with constant weights."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import onnx

from scytale.frontends.onnx.graph.affine import (
    Affine,
    Integers,
    Reals,
    UnsupportedError,
    check_size,
    concatenate,
)
from scytale.frontends.onnx.graph.context import Constant, Labels, Node, Value, finite, rule
from scytale.frontends.onnx.graph.elementwise_rules import look_up

_REALS = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16)
_PADDING, _PAST_PADDING = -1, -2


@rule("Identity", "Dropout", "Imputer", "ZipMap")
def _keep(node: Node) -> Value:
    # A quantized feature is never missing, and trees run the imputer themselves.
    if node.operator == "Imputer" and not math.isnan(node.get("replaced_value_float", 0.0)):
        raise UnsupportedError("only NaN can stand for a missing value")
    return node.inputs[0]


@rule("Cast")
def _cast(node: Node) -> Value:
    x = node.inputs[0]
    if isinstance(x, Affine) and node.get("to") not in _REALS and not (x.is_integer or x.narrow):
        # A raw feature may be a category, which a one-hot encoder will say.
        if list(x.terms) != [node.features] or x.selection() is None:
            raise UnsupportedError("reals cannot be cast to integers; use QuantizeLinear")
        for _, position in x.selection() or ():
            feature = node.features.features[position]
            feature.categories = feature.categories or []
    return x


@rule("Shape")
def _shape(node: Node) -> Value:
    return node.run([np.broadcast_to(0, node.secret().shape)])[0]


@rule("Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Slice", "Split", "Tile", "Expand")
def move(node: Node) -> tuple[Value, ...]:
    """Runs the operator on the positions of its first input's elements."""
    x = node.inputs[0]
    tensor = x.index if isinstance(x, Labels) else node.secret()
    others = [node.constant(position) for position in range(1, len(node.inputs))]
    if node.operator in ("Tile", "Expand"):
        check_size(tensor.size * np.prod(others[0], dtype=float))
    moved = [tensor.take(each) for each in node.run([tensor.positions(), *others])]
    return tuple(replace(x, index=each) if isinstance(x, Labels) else each for each in moved)


@rule("Pad")
def _pad(node: Node) -> Value:
    x = node.secret()
    if np.any(node.constant(2, node.get("value", 0))):
        raise UnsupportedError("it must pad with zeros")
    check_size(np.prod(np.abs(node.integers(1, "pads")) + 1.0))
    others = [node.constant(position) for position in range(1, len(node.inputs))]
    return x.take(node.run([x.positions() + 1, *others])[0].astype(np.int64) - 1)


@rule("Concat")
def _concatenate(node: Node) -> Value:
    labels = [each for each in node.inputs if isinstance(each, Labels)]
    names = tuple(dict.fromkeys(name for each in labels for name in each.classes))

    def numbers_of(x: Value) -> Affine:
        if isinstance(x, Labels):
            return look_up(np.array(list(map(names.index, x.classes))), x.index)
        return x if isinstance(x, Affine) else _as_affine(x)

    joined, positions = _join(list(map(numbers_of, node.inputs)))
    joined = joined.take(np.concatenate(positions, node.get("axis")))
    return Labels(joined, names) if labels else joined


@rule("SequenceConstruct")
def _stack(node: Node) -> Value:
    """The scores of several outputs. Those with fewer classes are filled with zeros."""
    joined, positions = _join([node.secret(n) for n in range(len(node.inputs))])
    width = max(each.size for each in positions)
    rows = [np.pad(each.ravel(), (0, width - each.size), constant_values=-1) for each in positions]
    return joined.take(np.array([rows]))


def _join(parts: Sequence[Affine]) -> tuple[Affine, list[Integers]]:
    """One vector, and the positions of each part in it."""
    starts = np.cumsum([0, *(part.size for part in parts)])
    positions = [start + part.positions() for start, part in zip(starts, parts, strict=False)]
    return concatenate(parts), positions


def _as_affine(constant: Value) -> Affine:
    numbers = finite(constant)
    return Affine(numbers.shape, {}, numbers.ravel())


def multiply(left: Value, right: Value) -> Affine:
    """A matrix product with one constant side."""
    if isinstance(right, Affine) and not isinstance(left, Affine):
        transposed = multiply(_transpose(right), finite(left).T)
        return _transpose(transposed)
    if not isinstance(left, Affine) or isinstance(right, Affine) or np.ndim(finite(right)) > 2:
        raise UnsupportedError("one side must be a constant matrix")
    weights = finite(right)
    if weights.shape[0] != left.shape[-1]:
        raise UnsupportedError(f"the shapes {left.shape} and {weights.shape} do not fit")
    shape = (*left.shape[:-1], *weights.shape[1:], left.shape[-1])
    rows = left.positions() if weights.ndim == 1 else left.positions()[..., None, :]
    return left.combine(np.broadcast_to(rows, shape), weights.T)


def _transpose(x: Affine) -> Affine:
    return x.take(x.positions().swapaxes(-1, -2)) if len(x.shape) > 1 else x


@rule("MatMul")
def _matmul(node: Node) -> Value:
    return multiply(*node.inputs)


@rule("Gemm")
def _gemm(node: Node) -> Value:
    def side(position: int, flag: str) -> Value:
        x = node.inputs[position]
        if not node.get(flag):
            return x
        return _transpose(x) if isinstance(x, Affine) else finite(x).T

    product = multiply(side(0, "transA"), side(1, "transB")) * node.get("alpha", 1.0)
    total: Affine = product + node.get("beta", 1.0) * node.weights(2, 0.0)
    return total


def list_windows(node: Node, x: Affine, kernel: Sequence[int]) -> Integers:
    """Positions by batch, channel and place, then by place in the kernel. Padding is negative."""
    count, sizes = len(kernel), np.array(x.shape[2:])
    strides = np.array(node.get("strides", [1] * count))
    dilations = np.array(node.get("dilations", [1] * count))
    spans = (np.array(kernel) - 1) * dilations + 1
    before, after = np.reshape(node.get("pads", [0] * 2 * count), (2, count))
    if (mode := node.get("auto_pad", "NOTSET")).startswith("SAME"):
        total = np.maximum((-(-sizes // strides) - 1) * strides + spans - sizes, 0)
        before = total // 2 if mode == "SAME_UPPER" else total - total // 2
        after = total - before
    # A last window that is not whole counts if it starts before the padding does.
    spare = -(sizes + before + after - spans) % strides * node.get("ceil_mode", 0)
    spare *= after + spare < spans
    check_size(x.shape[1] * np.prod(sizes + before + after + spare, dtype=float))
    padded = x.positions()
    for mark, ends in ((_PADDING, (before, after)), (_PAST_PADDING, (0 * spare, spare))):
        padded = np.pad(padded, [(0, 0), (0, 0), *zip(*ends, strict=True)], constant_values=mark)
    axes = tuple(range(2, 2 + count))
    windows = np.lib.stride_tricks.sliding_window_view(padded, tuple(spans), axes)  # type: ignore[call-overload]
    steps = [slice(None, None, step) for step in (1, 1, *strides, *dilations)]
    picked: Integers = windows[tuple(steps)]
    check_size(picked.size, "weights")
    return picked.reshape(*picked.shape[: 2 + count], -1)


def convolve(node: Node, x: Affine, filters: Reals, bias: Reals) -> Affine:
    count, depth = filters.shape[:2]
    groups = node.get("group", 1)
    if x.shape[1] != groups * depth:
        raise UnsupportedError(f"it takes {groups * depth} channels, not {x.shape[1]}")
    windows = list_windows(node, x, filters.shape[2:])
    places, ones = windows.shape[2:-1], (1,) * (filters.ndim - 2)
    check_size(windows.size // groups * count, "weights")
    by_group = np.moveaxis(windows.reshape(-1, groups, depth, *windows.shape[2:]), 2, -2)
    positions = np.repeat(by_group, count // groups, axis=1).reshape(x.shape[0], count, *places, -1)
    return x.combine(positions, filters.reshape(count, *ones, -1)) + bias.reshape(-1, *ones)


@rule("Conv")
def _conv(node: Node) -> Value:
    return convolve(node, node.secret(), node.weights(1), node.weights(2, 0.0))


@rule("AveragePool")
def _average_pool(node: Node) -> Value:
    x = node.secret()
    windows = list_windows(node, x, node.get("kernel_shape"))
    counted = windows >= (_PADDING if node.get("count_include_pad") else 0)
    return x.combine(windows, 1 / counted.sum(axis=-1, keepdims=True))


def list_reduced(node: Node, x: Affine) -> Integers:
    """The positions that each result of a reduction reads, along the last axis."""
    rank = len(x.shape)
    if node.operator.startswith("Global"):
        axes: Integers = np.arange(2, rank)
    else:
        axes = node.integers(1, "axes", []) % rank
        if not axes.size and not node.get("noop_with_empty_axes"):
            axes = np.arange(rank)
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
    if not node.get("keepdims", 1):
        shape = [size for axis, size in enumerate(x.shape) if axis not in axes]
    last = list(range(rank - len(axes), rank))
    return np.moveaxis(x.positions(), list(axes), last).reshape(*shape, -1)


@rule("ReduceSum", "ReduceMean", "GlobalAveragePool")
def _add_up(node: Node) -> Value:
    positions = list_reduced(node, node.secret())
    weight = 1 if node.operator == "ReduceSum" else 1 / positions.shape[-1]
    return node.secret().combine(positions, np.full(1, weight))


@rule("BatchNormalization")
def _normalize_batch(node: Node) -> Value:
    x = node.secret()
    ones = (1,) * (len(x.shape) - 2)
    scale, bias, mean, variance = (node.weights(i).reshape(-1, *ones) for i in range(1, 5))
    normalized: Affine = (x + -mean) * (
        scale / np.sqrt(variance + node.get("epsilon", 1e-5))
    ) + bias
    return normalized


@rule("Scaler")
def _scale(node: Node) -> Value:
    return (node.secret() + -node.reals("offset", 0.0)) * node.reals("scale", 1.0)


def along_axis(node: Node, numbers: Constant, rank: int) -> Reals:
    """A scale or a zero point, shaped to broadcast along the node's axis."""
    if node.get("block_size"):
        raise UnsupportedError("blocked quantization is not supported")
    if numbers.size == 1:
        return finite(numbers).reshape(())
    return finite(numbers).reshape(-1, *(1,) * (rank - 1 - node.get("axis", 1) % rank))
