"""Follows the order in which NumPy would lay an array out in memory.

Only sums of floats depend on it: NumPy adds in that order, and each addition rounds.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scytale.frontends.python.model.symbols import Array, Record, Value


def _array(value: Value) -> Value:
    return value.fields.get("bits") if isinstance(value, Record) else value


def blank(shape: Sequence[int], order: Sequence[int], dtype: Any) -> NDArray[Any]:
    """An array whose axes lie in memory in an order, the outermost first."""
    return np.empty([shape[axis] for axis in order], dtype).transpose(np.argsort(order))


def of_strides(array: NDArray[Any]) -> tuple[int, ...]:
    return tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))


def of_buffer(array: Array) -> tuple[int, ...]:
    known = array.buffer.constant.values if array.buffer.constant else None
    if known is not None:
        return of_strides(known)
    return array.buffer.order or tuple(range(len(array.buffer.shape)))


def of_view(array: Array) -> tuple[int, ...]:
    order = of_buffer(array)
    places = [-1 if axis.source is None else order.index(axis.source) for axis in array.axes]
    return tuple(sorted(range(len(places)), key=places.__getitem__))


def arrange(array: Array, order: Sequence[int]) -> None:
    """Gives a new array its order."""
    sources = [array.axes[axis].source for axis in order]
    if (
        not array.buffer.constant
        and len(sources) == len(array.buffer.shape)
        and None not in sources
    ):
        array.buffer.order = tuple(x for x in sources if x is not None)


def follow(result: Value, operands: Sequence[Value]) -> Value:
    """Gives a new array the order that a ufunc keeps from its operands. Returns it."""
    array = _array(result)
    if not isinstance(array, Array) or len(array.axes) < 2:
        return result
    shaped = [x for x in map(_array, operands) if isinstance(x, Array | np.ndarray) and x.size > 1]
    orders = [of_view(x) if isinstance(x, Array) else of_strides(x) for x in shaped]
    if all(order == tuple(sorted(order)) for order in orders):
        return result
    small = [
        blank([min(n, 2) for n in x.shape], order, bool)
        for x, order in zip(shaped, orders, strict=True)
    ]
    if np.broadcast(*small).ndim == len(array.axes):
        arrange(array, of_strides(np.nditer([*small, None]).operands[-1]))
    return result
