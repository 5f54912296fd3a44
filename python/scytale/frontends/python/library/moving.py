"""NumPy's functions that only move elements: views, copies by index arithmetic, and joins."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.lib.stride_tricks import sliding_window_view

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import kinds
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Axis, List, Packed, Value, describe
from scytale.frontends.python.operations import (
    arrays,
    constants,
    indexing,
    layouts,
    packing,
    scalars,
    tensors,
)
from scytale.frontends.python.operations.arrays import as_array
from scytale.frontends.python.operations.tensors import Access, Index, Shape

_Handler: TypeAlias = Callable[..., Value]
_Source: TypeAlias = Callable[[int, Value], Value]
"""Takes an axis and a place along it in a result. Gives the place that it is read from."""


def _stand_in(shape: Shape) -> Any:
    """An array that takes no memory. NumPy's own function finds shapes and mistakes with it."""
    return np.empty(shape, dtype=[])


def _known(cx: Context, function: Callable[..., Any], *arguments: Value) -> Any:
    return constants.require(cx, arguments, f"the other arguments of np.{function.__name__}")


def reshape(cx: Context, a: Value, shape: Value) -> Value:
    array = as_array(cx, a)
    sizes = attempt(_stand_in(array.shape).reshape, constants.require(cx, shape, "a shape")).shape
    if not sizes:
        raise Refusal("an array needs at least one axis; use .item()")
    block = tensors.reshape(cx, arrays.contents(cx, array), sizes)
    return arrays.allocate(cx, block, array.buffer.roots)


def transpose(cx: Context, a: Value, axes: Value = None) -> Array:
    array = as_array(cx, a)
    rank = len(array.axes)
    order = range(rank)[::-1] if axes is None else constants.require(cx, axes, "the axes")
    order = attempt(normalize_axis_tuple, order, rank)
    if len(order) != rank:
        raise Refusal(f"{describe(array)} needs {rank} axes here")
    return dataclasses.replace(array, axes=tuple(array.axes[number] for number in order))


def filled(cx: Context, shape: Value, value: Value, type: IntegerType) -> Array:
    sizes = attempt(np.broadcast_to, 0, constants.require(cx, shape, "a shape")).shape
    if not sizes:
        raise Refusal("an array needs at least one axis")
    array = arrays.allocate(cx, tensors.splat(cx, 0, type, sizes))
    arrays.assign(cx, array, value)
    return array


def _viewer(function: Callable[..., Any]) -> _Handler:
    """For a function that permutes, reverses, adds and drops axes.

    NumPy does so to a small array of the same rank, whose strides then tell which axis went where.
    """

    def view(cx: Context, a: Value, /, *arguments: Value, **options: Value) -> Value:
        array = as_array(cx, a)
        arguments, values = _known(cx, function, arguments, tuple(options.values()))
        options = dict(zip(options, values, strict=True))
        if array.size == 0:
            shape = attempt(function, _stand_in(array.shape), *arguments, **options).shape
            return arrays.allocate(cx, tensors.empty(array.type, shape))
        small = np.empty([min(size, 2) for size in array.shape], dtype=bool)
        moved = attempt(function, small, *arguments, **options)
        by_stride = {s: x for s, x in zip(small.strides, array.axes, strict=True) if x.size > 1}
        strides = list(zip(moved.shape, moved.strides, strict=True))
        axes = tuple(by_stride[abs(stride)] if n > 1 else Axis(1, None) for n, stride in strides)
        key = tuple(slice(None, None, -1 if stride < 0 else 1) for _, stride in strides)
        return indexing.get(cx, dataclasses.replace(array, axes=axes), key)

    return view


def _broadcast_to(cx: Context, array: Value, shape: Value) -> Value:
    source = as_array(cx, array)
    sizes = attempt(np.broadcast_to, _stand_in(source.shape), *_known(cx, np.broadcast_to, shape))
    block = arrays.spread(cx, source, source.type, sizes.shape)
    return arrays.allocate(cx, block, source.buffer.roots)


def _resample(cx: Context, array: Array, shape: Shape, source: _Source) -> Value:
    """A new array, each of whose axes picks from the same axis of another."""

    def element(at: Index) -> Value:
        return arrays.read(cx, array, tuple(source(*pair) for pair in enumerate(at)))

    return arrays.generate(cx, shape, array.type, element)


def _cyclic(cx: Context, at: Value, shift: int, period: int) -> Value:
    """(at + shift) % period"""
    shifted = scalars.affine(cx, shift % period, 1, at)
    if scalars.kind_of(shifted).span.high < period:
        return shifted
    return scalars.binary(cx, "remainder", shifted, period)


def _roll(cx: Context, a: Value, shift: Value, axis: Value = None) -> Value:
    array, (shift, axis) = as_array(cx, a), _known(cx, np.roll, shift, axis)
    if axis is None:
        rolled = _roll(cx, arrays.flattened(cx, array), shift, 0)
        return arrays.allocate(cx, tensors.reshape(cx, arrays.contents(cx, rolled), array.shape))
    attempt(np.roll, _stand_in(array.shape), shift, axis)
    shifts = [0] * len(array.shape)
    for places, number in np.broadcast(shift, axis):
        shifts[int(number)] += int(places)
    return _resample(
        cx, array, array.shape, lambda n, x: _cyclic(cx, x, -shifts[n], array.shape[n])
    )


def _with_rank(cx: Context, array: Array, rank: int) -> Array:
    return indexing.select_view(cx, array, (None,) * (rank - len(array.shape)))


def _tile(cx: Context, A: Value, reps: Value) -> Value:  # noqa: N803 - NumPy's name
    array = as_array(cx, A)
    shape = attempt(np.tile, _stand_in(array.shape), *_known(cx, np.tile, reps)).shape
    array = _with_rank(cx, array, len(shape))
    return _resample(cx, array, shape, lambda axis, at: _cyclic(cx, at, 0, array.shape[axis]))


def along(cx: Context, a: Value, axis: Value) -> tuple[Array, int]:
    """For the functions that flatten an array if they are given no axis."""
    array, axis = as_array(cx, a), constants.require(cx, axis, "an axis")
    if axis is None:
        return array if len(array.shape) == 1 else arrays.flattened(cx, array), 0
    return array, attempt(normalize_axis_index, axis, len(array.shape))


def _take(cx: Context, a: Value, indices: Value, axis: Value = None) -> Value:
    array, axis = along(cx, a, axis)
    if cx.is_known(indices):
        # Unlike a subscript, it reads a Bool as 0 or 1.
        places = attempt(np.take, np.arange(array.shape[axis]), *_known(cx, np.take, indices))
        indices = places if np.ndim(places) else int(places)
    taken = indexing.get(cx, array, (*[slice(None)] * axis, indices))
    return arrays.cast(cx, taken, array.type)


def _repeat(cx: Context, a: Value, repeats: Value, axis: Value = None) -> Value:
    (array, axis), (repeats,) = along(cx, a, axis), _known(cx, np.repeat, repeats)
    shape = attempt(np.repeat, _stand_in(array.shape), repeats, axis).shape
    if np.size(repeats) != 1:
        return _take(cx, array, np.repeat(np.arange(array.shape[axis]), repeats), axis)
    times = int(np.ravel(repeats)[0])

    def source(number: int, at: Value) -> Value:
        return scalars.binary(cx, "floor_divide", at, times) if number == axis else at

    return _resample(cx, array, shape, source)


def _pad(cx: Context, array: Value, pad_width: Value, mode: Value = "constant") -> Value:
    inner, (pad_width, mode) = as_array(cx, array), _known(cx, np.pad, pad_width, mode)
    if mode not in ("constant", "edge", "wrap", "reflect"):
        raise Refusal("np.pad can only add zeros, or pad by edge, wrap or reflect")
    # One padded element shows how much goes before it, and how much in all.
    marked = attempt(np.pad, np.ones((1,) * len(inner.shape), dtype=bool), pad_width)
    before = tuple(np.argwhere(marked)[0].tolist())
    shape = tuple(own + size - 1 for own, size in zip(inner.shape, marked.shape, strict=True))
    if mode == "constant":
        return arrays.allocate(cx, tensors.pad(cx, arrays.contents(cx, inner), before, shape))
    if inner.size == 0 and 0 not in shape:
        raise Refusal(f"an empty array cannot be padded by {mode}")

    def source(axis: int, at: Value) -> Value:
        last = inner.shape[axis] - 1
        if mode == "wrap":
            return _cyclic(cx, at, -before[axis], last + 1)
        if mode == "edge" or last == 0:
            at = scalars.extreme(cx, "maximum", scalars.affine(cx, -before[axis], 1, at), 0)
            return scalars.extreme(cx, "minimum", at, last)
        at = _cyclic(cx, at, -before[axis], 2 * last)
        return scalars.extreme(cx, "minimum", at, scalars.affine(cx, 2 * last, -1, at))

    return _resample(cx, inner, shape, source)


def _diagonal(
    cx: Context, a: Value, offset: Value = 0, axis1: Value = 0, axis2: Value = 1
) -> Value:
    array, (offset, *pair) = as_array(cx, a), _known(cx, np.diagonal, offset, axis1, axis2)
    shape = attempt(np.diagonal, _stand_in(array.shape), offset, *pair).shape
    pair = list(normalize_axis_tuple(pair, len(array.shape)))
    moved = transpose(cx, array, (*(n for n in range(len(array.shape)) if n not in pair), *pair))

    def element(at: Index) -> Value:
        row, column = (
            scalars.affine(cx, max(0, x), 1, at[-1]) for x in (-int(offset), int(offset))
        )
        return arrays.read(cx, moved, (*at[:-1], row, column))

    block = arrays.contents(cx, arrays.generate(cx, shape, array.type, element))
    return arrays.allocate(cx, block, array.buffer.roots)


def _windows(cx: Context, x: Value, window_shape: Value, axis: Value = None) -> Value:
    array, (window_shape, axis) = (
        as_array(cx, x),
        _known(cx, sliding_window_view, window_shape, axis),
    )
    rank = len(array.shape)
    shape = attempt(sliding_window_view, np.broadcast_to(0, array.shape), window_shape, axis).shape
    slid = range(rank) if axis is None else normalize_axis_tuple(axis, rank, allow_duplicate=True)
    loops = [[n, *(rank + k for k, own in enumerate(slid) if own == n)] for n in range(rank)]
    source = Access(arrays.contents(cx, array), [" + ".join(tensors.along(x)) for x in loops])
    block = tensors.compute(cx, shape, array.type, [source], operator.itemgetter(0))
    windows = arrays.allocate(cx, block, array.buffer.roots)
    # The axes along the windows and within them have the strides of those that they slide along.
    order, slides = layouts.of_view(array), [*range(rank), *slid]
    layouts.arrange(windows, sorted(range(len(shape)), key=lambda n: order.index(slides[n])))
    return windows


def _banded(cx: Context, array: Array, shape: Shape, comparison: str, diagonal: int) -> Value:
    """An array where column - row compares so with a diagonal's number, and zeros elsewhere."""

    def element(value: Value) -> Value:
        row, column = (tensors.counter(cx, n, shape[n]) for n in range(len(shape))[-2:])
        inside = scalars.compare(cx, comparison, scalars.affine(cx, column, -1, row), diagonal)
        return scalars.select(cx, inside, value, array.type(0))

    return arrays.mapped(cx, [array], array.type, element, shape)


def _diag(cx: Context, v: Value, k: Value = 0) -> Value:
    array, (k,) = as_array(cx, v), _known(cx, np.diag, k)
    shape = attempt(np.diag, _stand_in(array.shape), k).shape
    if len(array.shape) == 2:
        return _diagonal(cx, array, k)
    row = tensors.pad(cx, arrays.contents(cx, array), (max(0, int(k)),), shape[1:])
    return _banded(cx, arrays.read_only(row), shape, "equal", int(k))


def _triangle(comparison: str) -> _Handler:
    def keep(cx: Context, m: Value, k: Value = 0) -> Value:
        array = as_array(cx, m)
        shape = array.shape * 2 if len(array.shape) == 1 else array.shape
        return _banded(cx, array, shape, comparison, constants.require(cx, k, "a diagonal"))

    return keep


def _parts(cx: Context, function: Callable[..., Any], parts: Value) -> list[Array]:
    if not isinstance(parts, List | list | tuple):
        raise Refusal(f"np.{function.__name__} takes a list or a tuple of arrays")
    return [as_array(cx, part) for part in packing.items(cx, parts)]


def _join(cx: Context, parts: Sequence[Array], axis: int) -> Value:
    attempt(np.concatenate, [_stand_in(part.shape) for part in parts], axis)
    type = functools.reduce(
        lambda a, b: kinds.common_type(Kind.of(a), Kind.of(b)), [part.type for part in parts]
    )
    blocks = [tensors.convert(cx, arrays.contents(cx, part), type) for part in parts]
    joined = arrays.allocate(cx, tensors.concatenate(cx, blocks, int(axis) % len(parts[0].shape)))
    return layouts.follow(joined, parts)


def _is_packed(cx: Context, given: Value) -> bool:
    """Whether these parts are the rows of one array already."""
    found = packing.contents(cx, given)
    return isinstance(found, Packed) and not found.has_scalars


def _concatenate(cx: Context, given: Value, /, axis: Value = 0) -> Value:
    axis = constants.require(cx, axis, "an axis")
    if _is_packed(cx, given) and axis is not None:
        axis = attempt(normalize_axis_index, axis, len(arrays.survey(cx, given)[0]) - 1)
        stacked = _stack(cx, given, axis)
        return reshape(cx, stacked, (*stacked.shape[:axis], -1, *stacked.shape[axis + 2 :]))
    parts = _parts(cx, np.concatenate, given)
    if axis is None:
        return _join(cx, [arrays.flattened(cx, part) for part in parts], 0)
    return _join(cx, parts, axis)


def _stack(cx: Context, given: Value, /, axis: Value = 0) -> Value:
    axis = constants.require(cx, axis, "an axis")
    if _is_packed(cx, given):
        rows = cx.load(given)
        stacked = arrays.from_nested(cx, given, rows.values.type if rows.depth == 1 else None)
        return _viewer(np.moveaxis)(cx, stacked, 0, axis)
    parts = _parts(cx, np.stack, given)
    attempt(np.stack, [_stand_in(part.shape) for part in parts], axis)
    shape = np.expand_dims(_stand_in(parts[0].shape), axis).shape
    return _join(cx, [reshape(cx, part, shape) for part in parts], axis)


def _hstack(cx: Context, given: Value, /) -> Value:
    if _is_packed(cx, given):
        return _concatenate(cx, given, 0 if len(cx.load(given).values.shape) == 2 else 1)
    parts = _parts(cx, np.hstack, given)
    return _join(cx, parts, 0 if parts and len(parts[0].shape) == 1 else 1)


def _vstack(cx: Context, given: Value, /) -> Value:
    if _is_packed(cx, given):
        return (_stack if len(cx.load(given).values.shape) == 2 else _concatenate)(cx, given)
    return _join(cx, [_with_rank(cx, part, 2) for part in _parts(cx, np.vstack, given)], 0)


_VIEWERS = (np.swapaxes, np.moveaxis, np.squeeze, np.expand_dims)
_REVERSERS = (np.flip, np.fliplr, np.flipud, np.rot90)

FUNCTIONS: dict[Any, _Handler] = {
    **{function: _viewer(function) for function in (*_VIEWERS, *_REVERSERS)},
    np.reshape: reshape,
    np.ravel: lambda cx, a: reshape(cx, a, -1),
    np.transpose: transpose,
    np.broadcast_to: _broadcast_to,
    np.roll: _roll,
    np.tile: _tile,
    np.take: _take,
    np.repeat: _repeat,
    np.pad: _pad,
    np.diagonal: _diagonal,
    np.diag: _diag,
    sliding_window_view: _windows,
    np.tril: _triangle("less_equal"),
    np.triu: _triangle("greater_equal"),
    np.concatenate: _concatenate,
    np.stack: _stack,
    np.hstack: _hstack,
    np.vstack: _vstack,
}
