"""Subscripts by a mask that depends on an argument.

`xs[mask]` has a length that no circuit can have. So it keeps every row, beside the mask, until it
is reduced or assigned back.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.integers import BOOL
from scytale.frontends.python.model.intrinsics import StandIn, calling, intrinsic
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Array, Record, Rounds, Value
from scytale.frontends.python.operations import (
    arrays,
    derivations,
    real_values,
    scalars,
    sequences,
    tensors,
)

_BINARY = (
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod),
    *(operator.pow, operator.lshift, operator.rshift, operator.and_, operator.or_, operator.xor),
)
OPERATORS: tuple[Callable[..., Any], ...] = (
    *_BINARY,
    *(operator.neg, operator.pos, operator.invert),
    *(function for _, function in scalars.COMPARISONS.values()),
)


class Selection(StandIn):
    """The `rows` of an array for which a `mask` of one axis holds.

    If `count` is not None, it is public, and the mask keeps the first so many.
    """

    @classmethod
    def python_type(cls, record: Any) -> type:
        return np.ndarray

    @classmethod
    def describe(cls, record: Any) -> str:
        return "an array whose length depends on a mask (reduce it, or use np.where)"

    __len__ = calling(len)
    __iter__ = intrinsic(lambda cx, rows: _rounds(cx, rows))
    __setitem__ = intrinsic(lambda cx, rows, key, value: _put_row(cx, rows, key, value))
    __getitem__ = calling(operator.getitem)


def _reflected(function: Callable[..., Any]) -> Any:
    return intrinsic(lambda cx, b, a: cx.call(function, [a, b], {}))


def _in_place(function: Callable[..., Any]) -> Any:
    """Only an argument's rows can have another name, as they do in a helper."""

    def change(cx: Context, selection: Record, value: Value) -> Value:
        if selection.fields["count"] is None:
            return NotImplemented
        result = cx.call(function, [selection, value], {})
        rows = selection.fields["rows"]
        if cx.call(getattr, [result, "dtype"], {}) != cx.call(getattr, [rows, "dtype"], {}):
            raise Refusal("this would change the type of the array; cast the right side")
        cx.call(operator.setitem, [rows, slice(None), result.fields["rows"]], {})
        return selection

    return intrinsic(change)


for _function in OPERATORS:
    _name = _function.__name__.rstrip("_")
    setattr(Selection, f"__{_name}__", calling(_function))
    if _function in _BINARY:
        setattr(Selection, f"__r{_name}__", _reflected(_function))
        setattr(Selection, f"__i{_name}__", _in_place(_function))


def make(rows: Value, mask: Value, count: Value = None) -> Record:
    return Record(Selection, {"rows": rows, "mask": mask, "count": count})


def _rounds(cx: Context, selection: Record) -> Value:
    rows, count = selection.fields["rows"], selection.fields["count"]
    if count is None:
        return cx.call(list, [selection], {})
    return Rounds(count, lambda at: cx.call(operator.getitem, [rows, at], {}))


def row_key(cx: Context, selection: Record, key: Value) -> Value:
    """A key of all the rows, for one that starts with an integer. None if there is no `count`."""
    first, *rest = key if isinstance(key, tuple) and key else [key]
    if selection.fields["count"] is None or not scalars.is_scalar(first):
        return None
    return sequences.position(cx, first, selection.fields["count"]), *rest


def _put_row(cx: Context, selection: Record, key: Value, value: Value) -> None:
    if (place := row_key(cx, selection, key)) is None:
        raise Refusal("the items of an array whose length varies cannot be assigned so")
    cx.call(operator.setitem, [selection.fields["rows"], place, value], {})


def is_selection(value: Value) -> bool:
    return isinstance(value, Record) and value.cls is Selection


def is_mask(cx: Context, part: Value) -> bool:
    return isinstance(part, Array) and part.type == BOOL and not cx.is_known(part)


def _flattened(cx: Context, array: Array, mask: Array) -> tuple[Array, Array]:
    """Copies of both, in which the mask's axes are one."""
    rank = len(mask.shape)
    if array.shape[:rank] != mask.shape:
        shapes = f"{list(mask.shape)} does not fit an array of shape {list(array.shape)}"
        raise Refusal(f"a mask of shape {shapes}")
    rows = tensors.reshape(cx, arrays.contents(cx, array), (mask.size, *array.shape[rank:]))
    return arrays.allocate(cx, rows), arrays.flattened(cx, mask)


def select(cx: Context, array: Array, mask: Array) -> Record:
    return make(*_flattened(cx, array, mask))


def require_same(cx: Context, first: Value, second: Value) -> None:
    """Rows pair up only under equal masks."""
    if first.shape != second.shape:
        raise Refusal("these masks differ in length, so their rows cannot be paired")
    if derivations.key(cx, first) != derivations.key(cx, second):
        are_equal = cx.call(np.array_equal, [first, second], {})
        checks.require(cx, are_equal, "value", "masked arrays that meet must have the same mask")


def assign(cx: Context, array: Array, mask: Array, value: Value) -> None:
    """`array[mask] = value`, where the value has the array's type."""
    old, line = _flattened(cx, array, mask)
    if is_selection(value):
        require_same(cx, line, value.fields["mask"])
        value = value.fields["rows"]
    elif len(shape := real_values.shape_of(value)) == len(old.shape) and shape[0] > 1:
        counts = cx.call(np.cumsum, [line], {})
        is_even = scalars.compare(cx, "equal", arrays.read(cx, counts, (mask.size - 1,)), shape[0])
        checks.require(cx, is_even, "value", "the mask does not pick one place for each value")
        places = cx.call(np.clip, [cx.call(operator.sub, [counts, 1], {}), 0, shape[0] - 1], {})
        value = cx.call(np.take, [value, places, 0], {})
    arrays.check_broadcast(arrays.shape_of(value), old.shape)
    column = tensors.reshape(
        cx, arrays.contents(cx, line), (mask.size, *[1] * (len(old.shape) - 1))
    )
    operands = [arrays.read_only(column), value, old]
    new = arrays.mapped(cx, operands, array.type, functools.partial(scalars.select, cx))
    arrays.assign(
        cx, array, arrays.read_only(tensors.reshape(cx, arrays.contents(cx, new), array.shape))
    )
