"""NumPy's statistics, with its own steps and types, so that floats round where its do."""

import math
from typing import Any

import numpy as np

from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.prelude.core import is_known
from scytale.frontends.python.prelude.ndarrays import (
    atleast_1d,
    family,
    has_exact_sums,
    native,
    reach,
)
from scytale.values import fixed


def _share(total: Any, count: int) -> Any:
    """NumPy divides in F64, which rounds as a narrower type would if that holds the count."""
    if count == 1 and family(total) == "float":
        return total
    if family(total) == "float" and count > 2 << np.finfo(total.dtype).nmant:
        return (total / np.float64(count)).astype(total.dtype)
    return total / count


def _count(a: Any, total: Any) -> int:
    return int(a.size // max(1, np.size(total)))


def _total(a: Any, axis: Any, dtype: Any, keepdims: bool) -> Any:
    if dtype is None and family(a) == "integer" and not has_exact_sums(a):
        dtype = np.float64
    return np.sum(a, axis, dtype=dtype, keepdims=keepdims)


def mean(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    a = atleast_1d(a)
    if family(a) == "fixed":
        return fixed.mean(a, axis, keepdims=keepdims)
    if dtype is not None and np.dtype(dtype).kind != "f":
        raise Refusal("np.mean takes only a float as its dtype here; for an integer, use '//'")
    if dtype is None and family(a) == "float" and a.dtype == np.float16:
        total = np.sum(a, axis, dtype=np.float32, keepdims=keepdims)
        count = _count(a, total)
        return (_share(total, count) if np.ndim(total) else total / np.float64(count)).astype(
            a.dtype
        )
    total = _total(a, axis, dtype, keepdims)
    return _share(total, _count(a, total))


def var(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    a = atleast_1d(a)
    if family(a) == "fixed":
        return fixed.variance(a, axis, ddof=ddof, keepdims=keepdims)
    total = _total(a, axis, None, keepdims=True)
    count = _count(a, total)
    squares = np.square(a - _share(total, count))
    return _share(np.sum(squares, axis, keepdims=keepdims), max(0, count - ddof))


def std(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


def average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return mean(a, axis)
    a, weights = atleast_1d(a), atleast_1d(weights)
    if "fixed" in (family(a), family(weights)):
        raise Refusal("np.average takes no Fixed with weights; write (a @ w) / w.sum()")
    if weights.shape != a.shape:
        weights = np.moveaxis(weights.reshape(-1, *[1] * (a.ndim - 1)), 0, axis)
    is_exact = has_exact_sums(a) and has_exact_sums(weights)
    if is_exact and max(map(abs, reach(a))) * max(map(abs, reach(weights))) * a.size <= 1 << 53:
        type = np.dtype(np.int64)
    else:
        type = np.result_type(a.dtype, weights.dtype, "f8" if family(a) == "integer" else "f2")
    scale = np.sum(weights, axis, dtype=type)
    if np.any(scale == 0):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    return np.sum(a.astype(type) * weights.astype(type), axis) / scale


def _ordered(a: Any, axis: int | None) -> Any:
    """Sorted along the last axis."""
    return np.sort(np.ravel(a) if axis is None else np.moveaxis(a, axis, -1))


def median(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    a = atleast_1d(a)
    ordered = _ordered(a, axis)
    length = ordered.shape[-1]
    result = mean(ordered[..., (length - 1) // 2 : length // 2 + 1], -1)
    if family(a) == "float":
        result = np.where(np.any(a != a, axis), math.nan, result)[()]
    if keepdims:
        return (
            np.full((1,) * a.ndim, result) if np.ndim(result) == 0 else np.expand_dims(result, axis)
        )
    return result


def quantile(a: Any, q: Any, axis: int | None = None) -> Any:
    """By linear interpolation, which is NumPy's default."""
    if not is_known(q) or family(atleast_1d(a)) != "integer":
        raise Refusal("quantiles must be known when compiling, and of an array of integers")
    # NumPy says what is wrong with them.
    np.quantile([0], q)
    ordered = _ordered(native(a), axis)
    if np.ndim(q):
        return np.stack([atleast_1d(_between(ordered, x)) for x in q]).reshape(
            -1, *ordered.shape[:-1]
        )
    return _between(ordered, q)


def _between(ordered: Any, q: Any) -> Any:
    last = ordered.shape[-1] - 1
    place = math.floor(last * q)
    low, high = (np.take(ordered, n, -1) for n in (place, min(place + 1, last)))
    if isinstance(q, int):
        return low
    part = np.float64(last * q - place)
    return low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part)


def norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    """`np.linalg.norm`, of vectors."""
    x = atleast_1d(x)
    if family(x) == "fixed" or (ord is not None and x.ndim > 1 and not isinstance(axis, int)):
        raise Refusal("np.linalg.norm takes only vectors of integers or floats here")
    if ord in (None, 2) and has_exact_sums(x) and max(map(abs, reach(x))) ** 2 * x.size <= 1 << 53:
        return np.sqrt(np.sum(np.square(x.astype(np.int64)), axis))
    x = x if family(x) == "float" else x.astype(np.float64)
    if ord in (None, 2):
        return np.sqrt(np.vdot(x, x) if axis is None else np.sum(x * x, axis))
    if ord not in (1, math.inf):
        raise Refusal("the order of np.linalg.norm must be 1, 2 or np.inf here")
    return (np.sum if ord == 1 else np.max)(abs(x), axis)


FUNCTIONS: dict[Any, Any] = {
    np.mean: mean,
    np.var: var,
    np.std: std,
    np.average: average,
    np.median: median,
    np.quantile: quantile,
    np.percentile: lambda a, q, axis=None: quantile(a, np.true_divide(q, 100), axis),
    np.linalg.norm: norm,
}
