"""Moves the bytes of text by distances that may be secret. Zeros fill the places they leave."""

from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.intrinsics import intrinsic
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.symbols import Scalar, Value
from scytale.frontends.python.operations import arrays, scalars, tensors
from scytale.frontends.python.prelude.core import is_known, least, most

# One wide comparison is cheaper than many narrow ones, but takes long to compile if it is too wide.
_WORD_BYTES = 64


def fit(data: Any, size: int) -> Any:
    """The first so many rows, or all of them and then zeros."""
    if size <= len(data):
        return data[:size]
    return np.pad(data, [(0, size - len(data))] + [(0, 0)] * (data.ndim - 1))


def masked(data: Any, size: Any) -> Any:
    if least(size) >= len(data):
        return data
    return np.where(np.arange(len(data)) < size, data, 0)


def _moved_down(data: Any, places: int) -> Any:
    return fit(data, len(data) + places)[places:]


def shifted_down(data: Any, places: Any, size: int) -> Any:
    """`data[places : places + size]`, by a barrel shifter. `places` is not negative."""
    if is_known(places):
        return fit(data, places + size)[places:]
    for step in _steps(most(places))[::-1]:
        # The later steps reach no further than this.
        kept = size + step - 1
        data = fit(data, kept + step)
        data = np.where(places & step, data[step:], data[:kept])
    return fit(data, size)


def shifted_up(data: Any, places: Any, size: int) -> Any:
    if is_known(places):
        return fit(np.pad(data, (places, 0)), size)
    for step in _steps(most(places)):
        data = np.where(places & step, np.pad(data, (step, 0)), np.pad(data, (0, step)))[:size]
    return fit(data, size)


def compacted(data: Any, is_kept: Any) -> Any:
    """The rows that are kept, in order. Each moves by the number dropped before it, bit by bit."""
    rows = (-1, *[1] * (data.ndim - 1))
    distance = np.where(is_kept, np.cumsum(~is_kept), 0)
    data = np.where(is_kept.reshape(rows), data, 0)
    for step in _steps(len(data) - 1):
        leaves = (distance & step) != 0
        arrives = _moved_down(leaves, step)
        staying = np.where(leaves.reshape(rows), 0, data)
        data = np.where(arrives.reshape(rows), _moved_down(data, step), staying)
        distance = np.where(arrives, _moved_down(distance, step), np.where(leaves, 0, distance))
    return data


@intrinsic
def _steps(cx: Context, furthest: int) -> tuple[int, ...]:
    return tuple(1 << bit for bit in range(furthest.bit_length()))


@intrinsic
def windows(cx: Context, data: Value, count: int, size: int) -> Value:
    """The `size` bytes from each of the first `count` places."""
    padded = arrays.view(cx, cx.call(fit, [data, count + size - 1], {}))

    def element(at: tensors.Index) -> Value:
        return arrays.read(cx, padded, (scalars.affine(cx, at[0], 1, at[1]),))

    return arrays.generate(cx, (count, size), padded.type, element)


@intrinsic
def words(cx: Context, data: Value) -> tuple[Value, ...]:
    """Wide integers that order as some bytes do."""
    array, found = arrays.view(cx, data), []
    for start in range(0, array.size, _WORD_BYTES):
        part = [arrays.read(cx, array, (at,)) for at in range(array.size)[start:][:_WORD_BYTES]]
        found.append(_joined(cx, part))
    return tuple(found)


def _joined(cx: Context, part: list[Value]) -> Value:
    """The first byte is the highest."""
    if len(part) == 1:
        return part[0]
    type, half = IntegerType(8 * len(part), signed=False), len(part) // 2
    high, low = _joined(cx, part[:-half]), _joined(cx, part[-half:])
    if not isinstance(high, Scalar) and not isinstance(low, Scalar):
        return int(high) << 8 * half | int(low)
    places = cx.builder.constant(8 * half, type)
    shifted = scalars.op(cx, "shli", type, scalars.raw(cx, high, type), places)
    return Scalar(scalars.op(cx, "ori", type, shifted, scalars.raw(cx, low, type)), Kind.of(type))
