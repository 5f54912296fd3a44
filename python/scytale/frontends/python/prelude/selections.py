"""What can be learnt of `xs[mask]`. The rows that it drops get a value that changes nothing."""

import math
import operator
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import formats
from scytale.frontends.python.model.intrinsics import intrinsic
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Value
from scytale.frontends.python.operations import arrays, masks, real_values
from scytale.frontends.python.prelude.core import is_known
from scytale.frontends.python.prelude.ndarrays import family, has_exact_sums, selection
from scytale.values.fixed import FixedType

# NumPy adds more floats than this in an order that depends on how many there are.
_MAX_ADDED_IN_TURN = 7


@intrinsic
def _limit(cx: Context, rows: Value, is_high: bool) -> Value:
    """A value that no row passes."""
    real = real_values.type_of(rows)
    if real and not isinstance(real, FixedType):
        return math.inf if is_high else -math.inf
    held = real_values.bits_of(cx, rows) if real else arrays.operand(cx, rows)
    end = arrays.held_kind(cx, held).span.ends[is_high]
    return formats.from_bits(end, real) if real else held.type(end)


@intrinsic
def _is_selection(cx: Context, value: Value) -> bool:
    return masks.is_selection(value)


@intrinsic
def _require_same(cx: Context, first: Value, second: Value) -> None:
    masks.require_same(cx, first.fields["mask"], second.fields["mask"])


def filled(s: Any, fill: Any) -> Any:
    return np.where(s.mask.reshape(-1, *[1] * (s.rows.ndim - 1)), s.rows, fill)


def length(s: Any) -> int:
    return int(np.count_nonzero(s.mask))


def size(s: Any) -> int:
    return length(s) * math.prod(s.rows.shape[1:])


def _reduce(function: Any, s: Any, axis: int | None, fill: Any) -> Any:
    if axis is not None and axis % s.rows.ndim:
        return selection(function(s.rows, axis), s.mask)
    return function(filled(s, fill), axis)


def total(s: Any, axis: int | None = None, dtype: Any = None) -> Any:
    rows = s.rows
    is_in_turn = rows.size <= _MAX_ADDED_IN_TURN or (axis is not None and rows.size > len(rows))
    is_float = family(rows) == "float" or (dtype is not None and np.dtype(dtype).kind == "f")
    if is_float and not is_in_turn:
        raise Refusal(
            "NumPy adds these floats in an order that depends on the mask; "
            "write np.where(mask, xs, 0).sum()"
        )
    return _reduce(lambda a, axis: np.sum(a, axis, dtype=dtype), s, axis, 0)


def mean(s: Any, axis: int | None = None) -> Any:
    rows = s.rows
    if axis is not None and axis % rows.ndim:
        return selection(np.mean(rows, axis), s.mask)
    count = np.int64(size(s) if axis is None else length(s))
    if family(rows) == "integer":
        return total(s, axis, None if has_exact_sums(rows) else np.float64) / count
    if family(rows) == "fixed":
        return rows.dtype(total(s, axis) / int(count))
    if rows.dtype == np.float16:
        raise Refusal("convert these F16 values to F32 before the mask")
    return total(s, axis) / rows.dtype.type(count)


def _extreme(function: Any, s: Any, axis: int | None) -> Any:
    if (axis is None or axis % s.rows.ndim == 0) and not np.any(s.mask):
        raise ValueError("an empty array has no least or greatest element")
    return _reduce(function, s, axis, _limit(s.rows, function == np.min))


def _line(s: Any) -> Any:
    if s.rows.ndim != 1:
        raise Refusal("with a mask that depends on an argument, this takes only one axis")
    return s.rows


def _place_of(function: Any, s: Any) -> Any:
    rows, best = _line(s), _extreme(function, s, None)
    first = np.argmax(
        s.mask & ((rows == best) | (rows != rows) if family(rows) == "float" else rows == best)
    )
    return np.sum(s.mask & (np.arange(len(rows)) < first))


def sort(s: Any) -> Any:
    rows = _line(s)
    last = math.nan if family(rows) == "float" else _limit(rows, True)
    return selection(np.sort(filled(s, last)), np.arange(len(rows)) < length(s))


def median(s: Any) -> Any:
    ordered, count = sort(s).rows, length(s)
    last = len(ordered) - 1
    middle = np.mean(ordered[np.array([max(0, count - 1) // 2, min(count // 2, last)])])
    if family(ordered) == "fixed":
        return middle
    if family(ordered) == "float":
        # The mean of a number with itself could overflow.
        middle = ordered[min(count // 2, last)] + 0 if count & 1 else middle
    return np.where((count == 0) | np.any(s != s), math.nan, middle)[()]


def item(s: Any, key: Any) -> Any:
    if _is_selection(key):
        _require_same(s, key)
        if key.rows.dtype != bool or key.rows.ndim != 1:
            raise Refusal("a masked array takes only a mask of one axis as an array of indices")
        return selection(s.rows, s.mask & key.rows)
    if isinstance(key, tuple) and is_known(key[0]) and key[0] == slice(None):
        return selection(s.rows[key], s.mask)
    counts = np.cumsum(s.mask)
    if isinstance(key, slice):
        if key.step is not None or not is_known(key):
            raise Refusal("a slice of a masked array needs known bounds, and no step")
        mask = s.mask
        if key.start is not None:
            mask = mask & (counts > (key.start if key.start >= 0 else counts[-1] + key.start))
        if key.stop is not None:
            mask = mask & (counts <= (key.stop if key.stop >= 0 else counts[-1] + key.stop))
        return selection(s.rows, mask)
    if np.ndim(key):
        raise Refusal("a masked array takes an integer, a slice or a mask as its index")
    place = int(key) + length(s) if key < 0 else int(key)
    if not 0 <= place < length(s):
        raise IndexError("index out of range")
    return s.rows[np.argmax(counts > place)]


def items(s: Any) -> list[Any]:
    return [row for row, is_kept in zip(s.rows, s.mask, strict=True) if is_kept]


FUNCTIONS: dict[Any, Any] = {
    len: length,
    list: items,
    operator.getitem: item,
    np.size: size,
    np.shape: lambda s: (length(s), *s.rows.shape[1:]),
    np.ndim: lambda s: s.rows.ndim,
    np.copy: lambda s: s,
    np.sum: total,
    np.mean: mean,
    np.median: median,
    np.sort: sort,
    np.prod: lambda s, axis=None: _reduce(np.prod, s, axis, 1),
    np.any: lambda s, axis=None: _reduce(np.any, s != 0, axis, False),
    np.all: lambda s, axis=None: _reduce(np.all, s != 0, axis, True),
    np.count_nonzero: lambda s, axis=None: _reduce(np.count_nonzero, s != 0, axis, False),
    np.min: lambda s, axis=None: _extreme(np.min, s, axis),
    np.max: lambda s, axis=None: _extreme(np.max, s, axis),
    np.argmin: lambda s: _place_of(np.min, s),
    np.argmax: lambda s: _place_of(np.max, s),
    np.ptp: lambda s: np.max(s) - np.min(s),
    np.cumsum: lambda s: selection(np.cumsum(filled(selection(_line(s), s.mask), 0)), s.mask),
}
