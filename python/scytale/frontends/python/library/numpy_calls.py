"""NumPy's functions, and the attributes and methods of arrays."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import moving
from scytale.frontends.python.model import kinds
from scytale.frontends.python.model.integers import METHODS, IntegerType, accumulator
from scytale.frontends.python.model.intrinsics import written
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Array, Block, Scalar, Value
from scytale.frontends.python.operations import (
    arrays,
    constants,
    contraction,
    derivations,
    indexing,
    layouts,
    operators,
    packing,
    ranking,
    reductions,
    scalars,
    sorting,
    storing,
    wrapping,
)
from scytale.frontends.python.operations.arrays import as_array
from scytale.frontends.python.operations.reductions import as_dtype
from scytale.frontends.python.prelude import averages, ndarrays, numbers
from scytale.values import movers

Handler = Callable[..., Value]


def _always_array(handler: Handler) -> Handler:
    """For the functions that give even a scalar as an array."""

    @functools.wraps(handler)
    def handle(cx: Context, /, *arguments: Value, **options: Value) -> Value:
        result = handler(cx, *arguments, **options)
        if isinstance(result, Array):
            return result
        kind = dataclasses.replace(scalars.kind_of(result), is_array=frozenset([True]))
        return Scalar(scalars.raw(cx, result, kind.carrier), kind)

    return handle


def _where(cx: Context, condition: Value, /, *choices: Value) -> Value:
    if len(choices) == 1:
        raise Refusal("np.where takes both choices or neither")
    return _choose(cx, condition, *choices) if choices else cx.call(np.nonzero, [condition], {})


@_always_array
def _choose(cx: Context, condition: Value, x: Value, y: Value, /) -> Value:
    operands = [arrays.operand(cx, value) for value in (condition, x, y)]
    type = kinds.common_type(*map(arrays.element_kind, operands[1:]))

    def element(test: Value, *choices: Value) -> Value:
        return scalars.select(cx, test, *(scalars.cast(cx, choice, type) for choice in choices))

    return derivations.note_exact(
        cx, arrays.mapped(cx, operands, type, element), "where", *operands
    )


def _clip(
    cx: Context,
    a: Value,
    a_min: Value = None,
    a_max: Value = None,
    *,
    min: Value = None,
    max: Value = None,
) -> Value:
    # Unlike a ufunc, it makes an array of its first argument even if that is a Python int.
    a = arrays.operand(cx, a)
    a = arrays.cast(cx, a, a.type if isinstance(a, Array) else _scalar_type(a))
    for limit, name in ((a_min, "maximum"), (min, "maximum"), (a_max, "minimum"), (max, "minimum")):
        a = a if limit is None else operators.elementwise(cx, name, a, limit)
    return a


def _scalar_type(value: Value) -> IntegerType:
    match scalars.kind_of(value).tags:
        case [IntegerType() as type]:
            return type
    return arrays.inferred_type({scalars.kind_of(value)})


@_always_array
def _array(cx: Context, object: Value, dtype: Value = None) -> Value:
    if dtype is not None:
        storing.check_conversion(cx, object, as_dtype(dtype))
        return _convert(cx, object, dtype)
    if arrays.is_sequence(object):
        return arrays.from_nested(cx, object, None)
    operand = arrays.operand(cx, object)
    return arrays.cast(cx, operand, arrays.inferred_type({arrays.element_kind(operand)}))


def _asarray(cx: Context, a: Value, dtype: Value = None) -> Value:
    if isinstance(a, Array) and a.type.is_native and (dtype is None or as_dtype(dtype) == a.type):
        return a
    return _array(cx, a, dtype)


def _copy(cx: Context, a: Value) -> Value:
    array = as_array(cx, a)
    return arrays.cast(cx, array, array.type)


def _copy_in_rows(cx: Context, a: Value) -> Value:
    """The method lays its copy out row by row, where the function keeps the order."""
    return arrays.allocate(cx, arrays.contents(cx, as_array(cx, a)))


def _astype(cx: Context, a: Value, dtype: Value, *, copy: Value = True) -> Value:
    """For `x.astype(dtype)`, in which an array of a width that NumPy lacks has its own say."""
    own = arrays.element_kind(arrays.operand(cx, a)).tags[0]
    if copy is not True and isinstance(a, Array) and as_dtype(dtype, own) == a.type:
        return a
    return _convert(cx, a, dtype, own)


def _convert(cx: Context, a: Value, dtype: Value, like: Value = None) -> Value:
    type = as_dtype(dtype, like)
    result = wrapping.accept(cx, arrays.cast(cx, a, type))
    if isinstance(dtype, IntegerType) and not arrays.held_kind(cx, result).span.fits(dtype):
        wrapping.warn_of_dtype(cx, dtype, type)
    return result


def _full(cx: Context, shape: Value, fill_value: Value, dtype: Value = None) -> Value:
    type = arrays.inferred_type({scalars.kind_of(fill_value)}) if dtype is None else as_dtype(dtype)
    return moving.filled(cx, shape, fill_value, type)


def _full_like(cx: Context, a: Value, fill_value: Value, dtype: Value = None) -> Value:
    array = as_array(cx, a)
    type = array.type if dtype is None else as_dtype(dtype, array.type)
    return layouts.follow(moving.filled(cx, array.shape, fill_value, type), [array])


def _spread(handler: Handler) -> Handler:
    """The method form, which takes a tuple as one argument or as several."""

    def method(cx: Context, a: Value, /, *sizes: Value) -> Value:
        return handler(cx, a, sizes[0] if len(sizes) == 1 else sizes or None)

    return method


def _dot_method(cx: Context, a: Value, b: Value) -> Value:
    """NumPy's own method never asks an array of another width, and takes it as `np.array` does."""
    return contraction.dot(cx, a, _asarray(cx, b) if as_array(cx, a).type.is_native else b)


def _outer(cx: Context, a: Value, b: Value) -> Value:
    column = moving.reshape(cx, a, (-1, 1))
    return operators.elementwise(cx, "multiply", column, moving.reshape(cx, b, -1))


def _array_equal(cx: Context, a1: Value, a2: Value) -> Value:
    a1, a2 = arrays.operand(cx, a1), arrays.operand(cx, a2)
    if arrays.shape_of(a1) != arrays.shape_of(a2):
        return False
    return operators.truth(cx, reductions.all_(cx, operators.elementwise(cx, "equal", a1, a2)))


def _along_last(cx: Context, a: Value, axis: Value, sort: Callable[[Array], Block]) -> Array:
    array, axis = moving.along(cx, a, axis)
    order = [*range(len(array.shape))]
    order[axis], order[-1] = order[-1], axis
    block = sort(moving.transpose(cx, array, tuple(order)))
    result = moving.transpose(cx, arrays.allocate(cx, block), tuple(order))
    layouts.arrange(result, layouts.of_view(array))
    return result


def _sort(
    cx: Context, a: Value, axis: Value = -1, kind: Value = None, *, stable: Value = None
) -> Value:
    return _along_last(cx, a, axis, functools.partial(sorting.sort, cx))


def _argsort(
    cx: Context, a: Value, axis: Value = -1, kind: Value = None, *, stable: Value = None
) -> Value:
    """Always stable, which is one of the orders that any kind may give."""
    return _along_last(cx, a, axis, lambda array: ranking.order(cx, [array]))


def _partition(sort: Handler) -> Handler:
    """A sorted array is partitioned at every place, and only the places that are read cost."""

    def partition(cx: Context, a: Value, kth: Value, axis: Value = -1) -> Value:
        array, number = moving.along(cx, a, axis)
        for place in np.ravel(constants.require(cx, kth, "")) if cx.is_known(kth) else [kth]:
            indexing.position(cx, place, array.shape[number])
        return sort(cx, array, number)

    return partition


def _lexsort(cx: Context, keys: Value, axis: Value = -1) -> Value:
    rows = [as_array(cx, key) for key in packing.items(cx, cx.call(list, [keys], {}))]
    if len({row.shape for row in rows}) != 1 or axis not in (-1, len(rows[0].shape) - 1):
        raise Refusal("np.lexsort takes keys of one shape, and sorts along their last axis here")
    return arrays.allocate(cx, ranking.order(cx, rows[::-1]))


def _sum(
    cx: Context,
    a: Value,
    axis: Value = None,
    dtype: Value = None,
    *,
    keepdims: Value = False,
    where: Value = True,
) -> Value:
    if where is not True:
        a = _choose(cx, where, a, as_array(cx, a).type(0))
    return reductions.sum_(cx, a, axis, dtype=dtype, keepdims=keepdims)


def _cumprod(cx: Context, a: Value, axis: Value = None, dtype: Value = None) -> Value:
    array = as_array(cx, a)
    type = accumulator(array.type) if dtype is None else as_dtype(dtype, array.type)
    return cx.call(ndarrays.scan, [np.multiply, arrays.cast(cx, array, type), axis], {})


def _ufunc_methods(ufunc: np.ufunc, reduce: Any, accumulate: Any) -> dict[Any, Handler]:
    def with_ufunc(function: Callable[..., Any]) -> Handler:
        return lambda cx, /, *given: cx.call(function, [ufunc, *given], {})

    def along(function: Any) -> Handler:
        if function is None:
            return lambda cx, a, axis=0: cx.call(ndarrays.scan, [ufunc, a, axis], {})
        return lambda cx, a, axis=0: cx.call(function, [a, axis], {})

    return {
        ufunc.at: with_ufunc(ndarrays.at),
        ufunc.outer: with_ufunc(ndarrays.ufunc_outer),
        ufunc.accumulate: along(accumulate),
        ufunc.reduce: along(reduce or functools.partial(ndarrays.fold, ufunc)),
    }


_UFUNC_METHODS = {
    **_ufunc_methods(np.add, np.sum, np.cumsum),
    **_ufunc_methods(np.multiply, np.prod, np.cumprod),
    **_ufunc_methods(np.minimum, np.min, None),
    **_ufunc_methods(np.maximum, np.max, None),
    **_ufunc_methods(np.subtract, None, None),
    **_ufunc_methods(np.bitwise_and, None, None),
    **_ufunc_methods(np.bitwise_or, None, None),
    **_ufunc_methods(np.bitwise_xor, None, None),
}


def _tolist(cx: Context, a: Value) -> Value:
    if isinstance(a, Array) and packing.is_long(cx, a.size):
        block = arrays.contents(cx, a)
        kind = Kind.of(bool if a.type.boolean else int, block.kind.span)
        plain = arrays.contents(cx, wrapping.accept(cx, arrays.allocate(cx, block)))
        return packing.new_list(cx, packing.of_blocks(plain, kind, depth=len(a.shape)))
    if isinstance(a, Array):
        rows = [indexing.get(cx, a, number) for number in range(a.shape[0])]
        return cx.new_list(tuple(_tolist(cx, row) for row in rows))
    return operators.truth(cx, a) if scalars.kind_of(a).is_truth else scalars.to_int(cx, a)


def _item(cx: Context, a: Value) -> Value:
    operand = arrays.operand(cx, a)
    if isinstance(operand, Array) and operand.size != 1:
        raise Refusal("only an array of one element has an .item()")
    return _tolist(cx, arrays.read(cx, operand, ()))


def _ufunc(name: str) -> Handler:
    if getattr(np, name).nin == 1:
        return lambda cx, x, /: operators.elementwise(cx, name, x)
    return lambda cx, x1, x2, /: operators.elementwise(cx, name, x1, x2)


GENERIC: dict[Any, Handler] = {
    **{x: written(own) for x, own in (ndarrays.FUNCTIONS | averages.FUNCTIONS).items()},
    **_UFUNC_METHODS,
    np.isclose: written(numbers.isclose),
    np.allclose: written(numbers.allclose),
}
"""These take real numbers as they do integers."""

FUNCTIONS: dict[Any, Handler] = {
    **GENERIC,
    **{getattr(np, name): _ufunc(name) for name in operators.ELEMENTWISE},
    **moving.FUNCTIONS,
    np.divmod: lambda cx, x1, x2, /: tuple(
        operators.elementwise(cx, name, x1, x2) for name in ("floor_divide", "remainder")
    ),
    np.where: _where,
    np.clip: _clip,
    np.array: _array,
    np.asarray: _asarray,
    np.copy: _copy,
    np.full: _full,
    np.full_like: _full_like,
    np.zeros_like: lambda cx, a, dtype=None: _full_like(cx, a, 0, dtype=dtype),
    np.ones_like: lambda cx, a, dtype=None: _full_like(cx, a, 1, dtype=dtype),
    np.matmul: contraction.matmul,
    np.dot: contraction.dot,
    np.inner: lambda cx, a, b, /: contraction.tensordot(cx, a, b, (-1, -1)),
    np.tensordot: contraction.tensordot,
    np.einsum: contraction.einsum,
    np.convolve: contraction.convolve,
    np.correlate: contraction.correlate,
    np.outer: _outer,
    np.sort: _sort,
    np.argsort: _argsort,
    np.partition: _partition(_sort),
    np.argpartition: _partition(_argsort),
    np.lexsort: _lexsort,
    np.astype: _astype,
    np.ascontiguousarray: _copy_in_rows,
    np.ndarray.copy: _copy_in_rows,
    np.ndarray.flatten: arrays.flattened,
    np.cumprod: _cumprod,
    np.array_equal: _array_equal,
    np.shape: lambda cx, a: arrays.shape_of(arrays.operand(cx, a)),
    np.sum: _sum,
    np.prod: reductions.prod,
    np.cumsum: reductions.cumsum,
    np.count_nonzero: reductions.count_nonzero,
    np.any: reductions.any_,
    np.all: reductions.all_,
    np.argmin: reductions.extreme("minimum", place=True),
    np.argmax: reductions.extreme("maximum", place=True),
    **dict.fromkeys((np.min, np.amin), reductions.extreme("minimum", place=False)),
    **dict.fromkeys((np.max, np.amax), reductions.extreme("maximum", place=False)),
}

SHARE_MEMORY = (
    *(np.asarray, np.transpose, np.put, *movers.SPLITTERS),
    *(method for method in _UFUNC_METHODS if method.__name__ == "at"),
)
"""These give a true view of an array, or change it, which copying a known one would lose."""

CHANGING_METHODS = {
    "sort": ndarrays.sort_in_place,
    "partition": ndarrays.partition_in_place,
    "fill": ndarrays.fill,
}
METHOD_FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in (*METHODS, "reshape", "transpose", "astype", "cumprod")},
    **{name: getattr(np.ndarray, name) for name in ("copy", "flatten", "tolist", "item")},
    **CHANGING_METHODS,
}
"""What does the work of each method of an array."""

ARRAY_METHODS: dict[str, Handler] = {
    **{name: FUNCTIONS.get(x) or written(x) for name, x in METHOD_FUNCTIONS.items()},
    "reshape": _spread(moving.reshape),
    "transpose": _spread(moving.transpose),
    "dot": _dot_method,
    "tolist": _tolist,
    "item": _item,
}
SCALAR_METHODS: dict[str, Handler] = {
    "astype": _astype,
    "clip": _clip,
    "item": _item,
    "bit_count": scalars.count_bits,
    "bit_length": written(int.bit_length),
    "round": written(np.round),
}
ARRAY_ATTRIBUTES: dict[str, Handler] = {
    "shape": lambda cx, a: a.shape,
    "size": lambda cx, a: a.size,
    "ndim": lambda cx, a: len(a.shape),
    "dtype": lambda cx, a: a.type.dtype if a.type.is_native else a.type,
    "T": moving.transpose,
}
