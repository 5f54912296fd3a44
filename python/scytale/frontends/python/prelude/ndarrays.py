"""The functions of NumPy that are made of simpler ones, for integers and real numbers alike."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.intrinsics import intrinsic
from scytale.frontends.python.model.kinds import Interval
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Value
from scytale.frontends.python.operations import arrays, constants, masks, real_values, reals
from scytale.frontends.python.prelude.core import is_known
from scytale.values.fixed import FixedType

_MAX_BINS = 1 << 16


@intrinsic
def as_operand(cx: Context, value: Value) -> Value:
    """Makes an array of nested lists. Unlike `np.asarray`, it leaves any other value as it is."""
    return reals.operand(cx, value) if arrays.is_sequence(value) else value


@intrinsic
def native(cx: Context, value: Value) -> Value:
    """An operand in one of NumPy's own types, as the functions that know no others take it."""
    value = reals.operand(cx, value)
    if real_values.type_of(value):
        return value
    kind = arrays.element_kind(value)
    if kind.python_span or kind.carrier.storage.hasobject:
        return value
    return arrays.cast(cx, value, arrays.inferred_type({kind}))


@intrinsic
def family(cx: Context, value: Value) -> str:
    type = real_values.type_of(value)
    return "integer" if type is None else "fixed" if isinstance(type, FixedType) else "float"


@intrinsic
def reach(cx: Context, value: Value) -> tuple[int, int]:
    """The least and the greatest that an integer, or an element of an array of them, can be."""
    span: Interval = arrays.held_kind(cx, arrays.operand(cx, value)).span
    return span.ends


@intrinsic
def selection(cx: Context, rows: Value, mask: Value) -> Value:
    return masks.make(rows, arrays.operand(cx, mask))


def atleast_1d(a: Any) -> Any:
    a = as_operand(a)
    return a if np.ndim(a) else np.full(1, a)


def atleast_2d(a: Any) -> Any:
    a = atleast_1d(a)
    return a if a.ndim > 1 else a[None]


def append(arr: Any, values: Any, axis: int | None = None) -> Any:
    return np.concatenate([atleast_1d(arr), atleast_1d(values)], axis=axis)


def column_stack(tup: Any) -> Any:
    return np.concatenate([a if np.ndim(a) > 1 else atleast_2d(a).T for a in tup], axis=1)


def delete(arr: Any, obj: Any, axis: int | None = None) -> Any:
    a = np.ravel(arr) if axis is None else as_operand(arr)
    length = a.shape[axis or 0]
    if is_known(obj):
        return np.take(a, np.delete(np.arange(length), obj), axis or 0)
    if np.ndim(obj):
        raise Refusal("np.delete takes known indices, or a single one")
    places = np.arange(length - 1)
    return np.take(a, places + (places >= np.arange(length)[obj]), axis or 0)


@intrinsic
def _along(cx: Context, axis: int, a: Value, part: slice) -> tuple[slice, ...]:
    """The key that takes a part of one axis."""
    axis = constants.require(cx, axis, "an axis")
    before = attempt(normalize_axis_index, axis, len(real_values.shape_of(a)))
    return (slice(None),) * before + (part,)


@intrinsic
def _cuts(cx: Context, function: Any, length: int, sections: Value) -> tuple[slice, ...]:
    parts = attempt(function, np.arange(length), constants.require(cx, sections, "the sections"))
    return tuple(slice(int(x[0]), int(x[-1]) + 1) if len(x) else slice(0) for x in parts)


def _split(function: Any, ary: Any, sections: Any, axis: int) -> list[Any]:
    a = as_operand(ary)
    return [a[_along(axis, a, part)] for part in _cuts(function, a.shape[axis], sections)]


def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    return _split(np.split, ary, indices_or_sections, axis)


def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    return _split(np.array_split, ary, indices_or_sections, axis)


def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Any:
    if axis is None:
        return np.ravel(arr)[indices]
    key = list(np.indices(arr.shape, sparse=True))
    key[axis] = indices
    return arr[tuple(key)]


def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    return np.sum(np.diagonal(a, offset, axis1, axis2), axis=-1)


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    result = default
    for condition, choice in list(zip(condlist, choicelist, strict=True))[::-1]:
        result = np.where(condition, native(choice), result)
    return result


def polyval(p: Any, x: Any) -> Any:
    p, x = native(p), native(x)
    y = x - x if family(x) == "fixed" else np.zeros_like(atleast_1d(x))
    for coefficient in atleast_1d(p):
        y = y * x + coefficient
    return y if np.ndim(x) or not np.ndim(y) else y[0]


def scan(ufunc: Any, a: Any, axis: int | None) -> Any:
    """`ufunc.accumulate`, for an array that has the result's type."""
    result = np.copy(np.ravel(a) if axis is None else a)
    line = np.moveaxis(result, axis or 0, 0)
    for place in range(1, len(line)):
        line[place] = ufunc(line[place - 1], line[place])
    return result


def fold(ufunc: Any, a: Any, axis: int | None) -> Any:
    """`ufunc.reduce`"""
    rows = np.ravel(a) if axis is None else np.moveaxis(a, axis, 0)
    total = rows[0]
    for row in rows[1:]:
        total = ufunc(total, row)
    return total


def at(ufunc: Any, a: Any, indices: Any, b: Any) -> None:
    """`ufunc.at`, in which a place that is named twice is changed twice."""
    keys = [atleast_1d(key) for key in (indices if isinstance(indices, tuple) else (indices,))]
    shape = np.broadcast_shapes(*[key.shape for key in keys])
    keys = [np.ravel(np.broadcast_to(key, shape)) for key in keys]
    if np.ndim(b):
        rest = a.shape[len(keys) :]
        b = np.broadcast_to(b, shape + rest).reshape(-1, *rest)
    for number in range(len(keys[0])):
        place = tuple(key[number] for key in keys)
        a[place] = ufunc(a[place], b[number] if np.ndim(b) else b)


def _precedes(a: Any, b: Any) -> Any:
    """The order of `np.sort`, in which a NaN is last."""
    if "float" in (family(a), family(b)):
        return (a < b) | (b != b) & (a == a)
    return a < b


def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    """A binary search, which finds the place a bit at a time."""
    if side not in ("left", "right"):
        raise Refusal(f"the side must be 'left' or 'right', not {side!r}")
    line, keys = as_operand(a), as_operand(v)
    if line.ndim != 1:
        raise Refusal("np.searchsorted searches an array of one axis")
    length = len(line)
    place = np.zeros(np.shape(keys), np.int64)[()]
    for step in [1 << n for n in range(length.bit_length())][::-1]:
        item = line[np.minimum(place | (step - 1), length - 1)]
        is_past = _precedes(item, keys) if side == "left" else ~_precedes(keys, item)
        place = place | np.left_shift(is_past, np.int64(step.bit_length() - 1))
    return np.minimum(place, length)


def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    edges, side = as_operand(bins), "left" if right else "right"
    if np.all(edges[:-1] <= edges[1:]):
        return searchsorted(edges, x, side)
    if not np.all(edges[:-1] >= edges[1:]):
        raise ValueError("bins must be monotonically increasing or decreasing")
    return len(edges) - searchsorted(edges[::-1], x, side)


def isin(
    element: Any, test_elements: Any, assume_unique: bool = False, invert: bool = False
) -> Any:
    if isinstance(test_elements, set | frozenset):
        raise Refusal("np.isin takes a set as one object, and finds nothing; give it a list")
    candidates, keys = np.ravel(atleast_1d(test_elements)), as_operand(element)
    found = np.any((keys[..., None] if np.ndim(keys) else keys) == candidates, axis=-1)
    return ~found if invert else found


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    values = as_operand(x)
    if values.ndim != 1 or family(values) != "integer":
        raise Refusal("np.bincount takes integers in an array of one axis")
    least, most = reach(values)
    if least < 0 and np.any(values < 0):
        raise ValueError("'list' argument must have no negative elements")
    if 0 < minlength <= most and np.any(values >= minlength):
        raise ValueError("np.bincount has only minlength bins here, and a value is beyond them")
    bins = np.arange(minlength or min(most + 1, _MAX_BINS + 1))
    if len(bins) > _MAX_BINS:
        raise Refusal(
            f"these values can need over {_MAX_BINS:,} bins; give np.bincount a minlength"
        )
    hits = values[:, None] == bins
    counts = np.sum(hits, axis=0) if weights is None else _weigh(hits, as_operand(weights))
    return counts if minlength else selection(counts, bins <= np.max(values))


def _weigh(hits: Any, weights: Any) -> Any:
    if has_exact_sums(weights):
        return np.sum(np.where(hits, weights[:, None], 0), axis=0).astype(np.float64)
    totals = np.zeros(hits.shape[1])
    for row, weight in zip(hits, weights.astype(np.float64), strict=True):
        totals = np.where(row, totals + weight, totals)
    return totals


def has_exact_sums(a: Any) -> Any:
    """Whether these are integers that an F64 adds up with no rounding."""
    return family(a) == "integer" and max(map(abs, reach(a))) * a.size <= 1 << 53


def histogram(a: Any, bins: Any = 10, range: Any = None) -> tuple[Any, Any]:
    if not is_known(bins) or not is_known(range) or (not np.ndim(bins) and range is None):
        raise Refusal("np.histogram needs the edges of its bins, or a range, when compiling")
    edges = np.histogram_bin_edges(np.zeros(0, np.ravel(a).dtype), bins, range)
    values = np.ravel(a)[:, None]
    below = np.append(np.sum(values < edges[:-1], axis=0), np.sum(values <= edges[-1]))
    return np.diff(below), edges


def flatnonzero(a: Any) -> Any:
    return selection(np.arange(np.size(a)), np.ravel(a) != 0)


def nonzero(a: Any) -> tuple[Any, ...]:
    mask = np.ravel(a) != 0
    return tuple(selection(np.ravel(places), mask) for places in np.indices(np.shape(a)))


def unique(ar: Any, *, return_counts: bool = False) -> Any:
    ordered = np.sort(native(ar) if return_counts else ar, axis=None)
    is_first = np.append(True, _precedes(ordered[:-1], ordered[1:]))
    if not return_counts:
        return selection(ordered, is_first)
    # Each run ends where the next one starts.
    places = np.arange(ordered.size)
    starts = np.append(np.where(is_first, places, ordered.size)[1:], ordered.size)
    ends = np.minimum.accumulate(starts[::-1])[::-1]
    return selection(ordered, is_first), selection(ends - places, is_first)


def put(a: Any, ind: Any, v: Any) -> None:
    places, flat = np.ravel(atleast_1d(ind)), a.flatten()
    values = np.ravel(v)[np.arange(places.size) % np.size(v)] if np.ndim(v) else v
    flat[places] = values
    a[...] = flat.reshape(a.shape)


def nan_to_num(x: Any, *, nan: float = 0.0) -> Any:
    x = as_operand(x)
    if family(x) != "float":
        return x
    most = np.finfo(x.dtype).max
    return np.where(x != x, x.dtype.type(nan), np.clip(x, -most, most))[()]


def diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    a = as_operand(a)
    for _ in range(n):
        later, earlier = a[_along(axis, a, slice(1, None))], a[_along(axis, a, slice(-1))]
        a = later != earlier if a.dtype == bool else later - earlier
    return a


def sort_in_place(a: Any, axis: int = -1, kind: Any = None) -> None:
    a[...] = np.sort(a, axis, kind)


def partition_in_place(a: Any, kth: Any, axis: int = -1) -> None:
    a[...] = np.partition(a, kth, axis)


def fill(a: Any, value: Any) -> None:
    a[...] = value


def ufunc_outer(ufunc: Any, a: Any, b: Any) -> Any:
    a, b = atleast_1d(a), atleast_1d(b)
    return ufunc(a.reshape(*a.shape, *[1] * b.ndim), b)


FUNCTIONS: dict[Any, Any] = {
    np.atleast_1d: atleast_1d,
    np.atleast_2d: atleast_2d,
    np.append: append,
    np.column_stack: column_stack,
    np.delete: delete,
    np.diff: diff,
    np.split: split,
    np.array_split: array_split,
    np.hsplit: lambda ary, sections: split(ary, sections, min(1, np.ndim(ary) - 1)),
    np.vsplit: split,
    np.take_along_axis: take_along_axis,
    np.trace: trace,
    np.select: select,
    np.polyval: polyval,
    np.searchsorted: searchsorted,
    np.digitize: digitize,
    np.isin: isin,
    np.bincount: bincount,
    np.histogram: histogram,
    np.flatnonzero: flatnonzero,
    np.nonzero: nonzero,
    np.unique: unique,
    np.put: put,
    np.nan_to_num: nan_to_num,
    np.ptp: lambda a, axis=None: np.max(native(a), axis) - np.min(native(a), axis),
    np.vdot: lambda a, b: np.dot(np.ravel(native(a)), np.ravel(native(b))),
    np.ndim: lambda a: len(np.shape(a)),
    np.size: lambda a, axis=None: int(np.prod(np.shape(a) if axis is None else np.shape(a)[axis])),
}
