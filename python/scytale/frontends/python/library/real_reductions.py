"""Sums, extremes, sorts and sums of products of real numbers."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import float_sums
from scytale.frontends.python.library.real_calls import (
    Handler,
    as_real_dtype,
    astype,
    call,
    common_type,
    split,
)
from scytale.frontends.python.model import formats
from scytale.frontends.python.model.integers import INT64
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Array, Value, describe
from scytale.frontends.python.operations import (
    arrays,
    constants,
    fixed_point,
    floats,
    layouts,
    packing,
    reals,
    scalars,
    sorting,
)
from scytale.frontends.python.operations.real_values import (
    bits_of,
    make,
    shape_of,
    type_of,
)
from scytale.frontends.python.prelude import ndarrays
from scytale.values import fixed, movers
from scytale.values.fixed import FixedType


def _widened(cx: Context, a: Value, type: FixedType, totals: Value) -> Value:
    wide = type.for_sums(call(cx, np.size, a))
    return make(wide, arrays.cast(cx, totals, formats.bits_type(wide)))


def _accumulated(cx: Context, a: Value) -> Value:
    """The bits of a Fixed, in a type in which their sums do not wrap."""
    wide = fixed_point.common_type([a]).for_sums(call(cx, np.size, a))
    return (
        bits_of(cx, a)
        if wide.width <= 64
        else arrays.cast(cx, bits_of(cx, a), formats.bits_type(wide))
    )


def _reduction(name: str) -> Handler:
    def reduce(
        cx: Context, a: Value, axis: Value = None, dtype: Value = None, *, keepdims: Value = False
    ) -> Value:
        a = reals.operand(cx, a)
        type = type_of(a) if dtype is None else as_real_dtype(dtype)
        if isinstance(type, FixedType) and name == "add" and dtype is None:
            return _widened(
                cx, a, type, call(cx, np.sum, _accumulated(cx, a), axis, keepdims=keepdims)
            )
        if type is None or isinstance(type, FixedType) or fixed_point.is_fixed(a):
            raise Refusal(f"{describe(a)} cannot be reduced so; convert it first, or use a loop")
        if not shape_of(a):
            return reals.convert(cx, a, type)
        return float_sums.reduce(cx, name, a, axis, type, keepdims)

    return reduce


def _scan(ufunc: np.ufunc) -> Handler:
    def scan(cx: Context, a: Value, axis: Value = None, dtype: Value = None) -> Value:
        a = reals.operand(cx, a)
        if isinstance(type := type_of(a), FixedType) and ufunc is np.add and dtype is None:
            return _widened(cx, a, type, call(cx, np.cumsum, _accumulated(cx, a), axis))
        return call(cx, ndarrays.scan, ufunc, a if dtype is None else astype(cx, a, dtype), axis)

    return scan


def _ranker(function: Callable[..., Any]) -> Handler:
    def rank(cx: Context, a: Value, /, *given: Value, **options: Value) -> Value:
        key = reals.sort_key(cx, reals.operand(cx, a), nan_is_least=function is np.argmin)
        return cx.call(function, [key, *given], options)

    return rank


def _sorter(function: Callable[..., Any]) -> Handler:
    def pick(cx: Context, a: Value, /, *given: Value, **options: Value) -> Value:
        a, is_least = reals.operand(cx, a), function in (np.min, np.amin)
        type, bits = split(cx, a)
        key = reals.sort_key(cx, a, nan_is_least=is_least, zeros_tie=False)
        picked = cx.call(
            function, [layouts.follow(key, [bits]) if key is not bits else key, *given], options
        )
        if isinstance(type, FixedType):
            return make(type, picked)
        flip = functools.partial(floats.flip_negative, cx)
        if not isinstance(picked, Array):
            return make(type, scalars.cast(cx, flip(picked), formats.bits_type(type)))
        # The view stays, so that a sort still finds only the places that are read.
        block = sorting.map_sorted(cx, cx.load(picked.buffer), formats.bits_type(type), flip)
        buffer = arrays.allocate(cx, block).buffer
        buffer.order = picked.buffer.order
        return make(type, Array(buffer, picked.origin, picked.axes))

    return pick


def _lexsort(cx: Context, keys: Value, axis: Value = -1) -> Value:
    rows = (
        packing.items(cx, keys)
        if arrays.is_sequence(keys)
        else packing.items(cx, call(cx, list, keys))
    )
    return call(
        cx, np.lexsort, tuple(reals.sort_key(cx, x) if type_of(x) else x for x in rows), axis
    )


def _contraction(function: Any, first: int, count: int | None) -> Handler:
    """The operands are `count` of the arguments, from the `first`."""

    def contract(cx: Context, /, *given: Value, **options: Value) -> Value:
        stop = len(given) if count is None else first + count
        operands = [reals.operand(cx, x) for x in given[first:stop]]

        def on_integers(*ints: Value) -> Value:
            return cx.call(function, [*given[:first], *ints, *given[stop:]], options)

        if any(map(fixed_point.is_fixed, operands)):
            return fixed_point.contract(cx, on_integers, operands)
        return _contract_floats(cx, on_integers, operands)

    return contract


def _contract_floats(cx: Context, on_integers: Handler, operands: Sequence[Value]) -> Value:
    """Only where no order of the additions rounds, as with integers and weights such as 0.25."""
    type = common_type(operands, are_weak=False)
    if len(operands) == 2 and any(cx.is_known(x) and type_of(x) for x in operands):
        weights, other = sorted(operands, key=cx.is_known, reverse=True)
        known = constants.require(cx, weights, "")
        if not type_of(other) and np.isfinite(known).all():
            ints, places = fixed.exactly(known)
            most = abs(ints).sum() * max(map(abs, arrays.held_kind(cx, other).span.ends))
            limits = np.finfo(type)  # type: ignore[arg-type]
            if most <= 1 << limits.nmant and places < -limits.minexp:
                factors = [
                    INT64(ints) if x is weights else arrays.cast(cx, x, INT64) for x in operands
                ]
                return call(
                    cx, np.multiply, reals.convert(cx, on_integers(*factors), type), 2.0**-places
                )
    raise Refusal(
        "NumPy leaves sums of products of floats to BLAS, whose order is not fixed, so no "
        "circuit can equal it; write (a * b).sum(axis=-1), or use a Fixed"
    )


FUNCTIONS: dict[Any, Handler] = {
    **{function: _ranker(function) for function in movers.RANKERS},
    **{function: _sorter(function) for function in movers.SORTERS},
    **{x: _contraction(x, 0, 2) for x in (*movers.CONTRACTIONS, np.matmul, operator.matmul)},
    np.einsum: _contraction(np.einsum, 1, None),
    np.lexsort: _lexsort,
    np.sum: _reduction("add"),
    np.prod: _reduction("multiply"),
    np.cumsum: _scan(np.add),
    np.cumprod: _scan(np.multiply),
}
