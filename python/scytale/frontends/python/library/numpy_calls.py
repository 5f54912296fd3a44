"""NumPy's functions, and the attributes and methods of arrays."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import moving
from scytale.frontends.python.model import kinds
from scytale.frontends.python.model.integers import METHODS, IntegerType
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Scalar, Value
from scytale.frontends.python.operations import (
    arrays,
    constants,
    contraction,
    indexing,
    operators,
    packing,
    reductions,
    scalars,
    sorting,
    storing,
    tensors,
    wrapping,
)
from scytale.frontends.python.operations.arrays import as_array
from scytale.frontends.python.operations.reductions import as_dtype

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


@_always_array
def _where(cx: Context, condition: Value, x: Value, y: Value, /) -> Value:
    operands = [arrays.operand(cx, value) for value in (condition, x, y)]
    type = kinds.common_type(*map(arrays.element_kind, operands[1:]))

    def element(test: Value, *choices: Value) -> Value:
        return scalars.select(cx, test, *(scalars.cast(cx, choice, type) for choice in choices))

    return arrays.mapped(cx, operands, type, element)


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
        return _astype(cx, object, dtype)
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


def _astype(cx: Context, a: Value, dtype: Value) -> Value:
    return wrapping.accept(cx, arrays.cast(cx, a, as_dtype(dtype)))


def _filled(cx: Context, shape: Value, value: Value, type: IntegerType) -> Value:
    sizes = attempt(np.broadcast_to, 0, constants.require(cx, shape, "a shape")).shape
    if not sizes:
        raise Refusal("an array needs at least one axis")
    array = arrays.allocate(cx, tensors.splat(cx, 0, type, sizes))
    arrays.assign(cx, array, value)
    return array


def _full(cx: Context, shape: Value, fill_value: Value, dtype: Value = None) -> Value:
    type = arrays.inferred_type({scalars.kind_of(fill_value)}) if dtype is None else as_dtype(dtype)
    return _filled(cx, shape, fill_value, type)


def _full_like(cx: Context, a: Value, fill_value: Value, *, dtype: Value = None) -> Value:
    array = as_array(cx, a)
    return _filled(cx, array.shape, fill_value, array.type if dtype is None else as_dtype(dtype))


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


def _diff(cx: Context, a: Value, *, axis: Value = -1) -> Value:
    array = as_array(cx, a)
    number = attempt(normalize_axis_index, constants.require(cx, axis, "an axis"), len(array.axes))
    later, earlier = (
        indexing.select_view(cx, array, (*[slice(None)] * number, part))
        for part in (slice(1, None), slice(-1))
    )
    return operators.elementwise(cx, "subtract", later, earlier)


def _array_equal(cx: Context, a1: Value, a2: Value) -> Value:
    a1, a2 = arrays.operand(cx, a1), arrays.operand(cx, a2)
    if arrays.shape_of(a1) != arrays.shape_of(a2):
        return False
    return operators.truth(cx, reductions.all_(cx, operators.elementwise(cx, "equal", a1, a2)))


def _sort(cx: Context, a: Value, axis: Value = -1) -> Value:
    array, axis = moving.along(cx, a, axis)
    order = [*range(len(array.shape))]
    order[axis], order[-1] = order[-1], axis
    block = sorting.sort(cx, moving.transpose(cx, array, tuple(order)))
    return moving.transpose(cx, arrays.allocate(cx, block), tuple(order))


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


FUNCTIONS: dict[Any, Handler] = {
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
    np.zeros_like: lambda cx, a, *, dtype=None: _full_like(cx, a, 0, dtype=dtype),
    np.ones_like: lambda cx, a, *, dtype=None: _full_like(cx, a, 1, dtype=dtype),
    np.matmul: contraction.matmul,
    np.dot: contraction.dot,
    np.inner: lambda cx, a, b, /: contraction.tensordot(cx, a, b, (-1, -1)),
    np.tensordot: contraction.tensordot,
    np.einsum: contraction.einsum,
    np.convolve: contraction.convolve,
    np.correlate: contraction.correlate,
    np.outer: _outer,
    np.diff: _diff,
    np.sort: _sort,
    np.array_equal: _array_equal,
    np.shape: lambda cx, a: arrays.shape_of(arrays.operand(cx, a)),
    np.sum: reductions.sum_,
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

SHARE_MEMORY = (np.asarray, np.transpose)
"""These give a true view of an array, which copying a known one would lose."""

ARRAY_METHODS: dict[str, Handler] = {
    **{name: FUNCTIONS[getattr(np, name)] for name in METHODS if getattr(np, name) in FUNCTIONS},
    "reshape": _spread(moving.reshape),
    "transpose": _spread(moving.transpose),
    "dot": _dot_method,
    "flatten": arrays.flattened,
    "astype": _astype,
    "tolist": _tolist,
    "item": _item,
}
SCALAR_METHODS: dict[str, Handler] = {
    "astype": _astype,
    "clip": _clip,
    "item": _item,
    "bit_count": scalars.count_bits,
}
ARRAY_ATTRIBUTES: dict[str, Handler] = {
    "shape": lambda cx, a: a.shape,
    "size": lambda cx, a: a.size,
    "ndim": lambda cx, a: len(a.shape),
    "dtype": lambda cx, a: a.type.dtype if a.type.is_native else a.type,
    "T": moving.transpose,
}
