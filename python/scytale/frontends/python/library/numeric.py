"""Routes the calls that take or give real numbers or masked arrays, or that become tables."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import numpy_calls, real_calls, real_reductions, tabulating
from scytale.frontends.python.model import formats, kinds, types
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.intrinsics import written
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Array, Method, Scalar, Value, describe
from scytale.frontends.python.operations import (
    arrays,
    constants,
    fixed_point,
    masks,
    reals,
    scalars,
    tabulation,
)
from scytale.frontends.python.operations.real_values import is_number, is_real, shape_of, type_of
from scytale.frontends.python.prelude import ndarrays, numbers, selections
from scytale.values import fixed

Handler = Callable[..., Value]

_ON_REALS = real_calls.FUNCTIONS | real_reductions.FUNCTIONS
_TO_INT: dict[Any, str] = {
    int: "trunc",
    math.trunc: "trunc",
    math.floor: "floor",
    math.ceil: "ceil",
}
# These change their array, or give a view of it, so it stays in the state even if it is known.
_ON_MEMORY = (operator.getitem, operator.setitem, *numpy_calls.SHARE_MEMORY)
# What an empty array holds is left open, so it may be zeros.
_BLANKS: dict[Any, Any] = {np.empty: np.zeros, np.empty_like: np.zeros_like}
_ELEMENTWISE = (*masks.OPERATORS, abs, np.clip, np.round, np.astype, fixed.sigmoid, np.isin)


def may_take(callee: Any) -> bool:
    """Whether a function ever needs a handler from here."""
    tables = (_SCALAR_FUNCTIONS, _ON_REALS, selections.FUNCTIONS, _ELEMENTWISE)
    is_cast = types.as_integer_type(callee) or formats.as_real_type(callee)
    return bool(is_cast) or _is_elementwise(callee) or any(callee in table for table in tables)


def find(
    cx: Context, callee: Any, given: Sequence[Value], options: dict[str, Value]
) -> Handler | None:
    """The handler for a call, unless it is an ordinary one on integers."""
    values = (*given, *options.values())
    if given and is_real(given[0]) and callee in _ON_MEMORY:
        return _ON_REALS.get(callee) or numpy_calls.FUNCTIONS[callee]
    if callee in _BLANKS:
        return written(_BLANKS[callee])
    if not may_take(callee):
        return None
    if any(map(masks.is_selection, values)):
        return _for_selections(callee, given)
    if callee is fixed.sigmoid or formats.as_real_type(callee):
        return _for_conversion(cx, callee, values)
    if cx.is_known(values):
        return None
    if callee in _SCALAR_FUNCTIONS:
        is_taken = all(map(is_number, values)) and (callee is not int or any(map(type_of, given)))
        return _SCALAR_FUNCTIONS[callee] if is_taken else None
    if callee in (len, bool, operator.getitem, operator.setitem):
        return _ON_REALS[callee] if type_of(given[0]) else None
    has_reals = any(reals.holds_reals(cx, x) for x in values)
    if callee in _ON_REALS and callee not in numpy_calls.GENERIC:
        wants_reals = any(map(real_calls.as_real_dtype, values[1:]))
        return _ON_REALS[callee] if has_reals or wants_reals else None
    if types.as_integer_type(callee):
        return functools.partial(_to_integer, callee) if has_reals else None
    if not _is_elementwise(callee) or not all(is_number(x) or arrays.is_sequence(x) for x in given):
        return None
    is_foreign = isinstance(callee, np.ufunc) and callee not in numpy_calls.FUNCTIONS
    if is_foreign or reals.is_involved(cx, callee, given):
        return lambda cx, /, *operands: _elementwise(cx, callee, operands)
    return None


def _for_conversion(cx: Context, callee: Any, values: Sequence[Value]) -> Handler | None:
    if cx.is_known(tuple(values)):
        return lambda cx, /, *given: constants.compute(cx, callee, *given)
    if not all(is_number(x) or arrays.is_sequence(x) for x in values):
        return None
    if callee is fixed.sigmoid:
        return _sigmoid
    if callee is float:
        return lambda cx, x, /: reals.to_python_float(cx, x)
    return lambda cx, x, /: reals.convert(cx, x, callee)


def _is_elementwise(callee: Any) -> bool:
    return callee in reals.OPERATORS or (isinstance(callee, np.ufunc) and not callee.signature)


def _elementwise(cx: Context, function: Any, operands: Sequence[Value]) -> Value:
    if len(operands) != reals.OPERATORS.get(function, function).nin:
        raise Refusal(f"{function.__name__} is not supported with these arguments")
    ints = (
        []
        if any(reals.holds_reals(cx, x) for x in operands)
        else [arrays.operand(cx, x) for x in operands]
    )
    if ints and function in (np.floor, np.ceil, np.trunc):
        return cx.call(np.positive, ints, {})
    if ints and function in (np.gcd, np.lcm) and tabulation.find_domain(cx, ints) is None:
        ints = [cx.call(ndarrays.native, [x], {}) for x in ints]
        type = kinds.common_type(*map(arrays.element_kind, ints))
        each = functools.partial(written(getattr(numbers, function.__name__)), cx)
        return arrays.mapped(cx, ints, type, each)
    return reals.apply(cx, function, operands)


def _to_integer(callee: Any, cx: Context, value: Value, /) -> Value:
    type = types.as_integer_type(callee)
    assert type is not None
    if callee is type or not is_real(value) or not reals.is_pythons(value):
        return reals.to_integer(cx, value, type, by_numpy=callee is not type)
    return reals.for_element(cx, value, type)


def _sigmoid(cx: Context, x: Value, /) -> Value:
    if fixed_point.is_fixed(x):
        return fixed_point.apply(cx, "expit", [x])
    return cx.call(numbers.sigmoid, [x], {})


def _plain(cx: Context, value: Value) -> Value:
    """The number that a function of `math` sees, which has one type."""
    if not tabulation.has_several_types(value):
        return value
    return reals.to_python_float(cx, value) if is_real(value) else scalars.to_int(cx, value)


def _table_or(function: Callable[..., Any], otherwise: Callable[..., Any]) -> Handler:
    def handle(cx: Context, /, *given: Value) -> Value:
        if any(map(shape_of, given)):
            raise Refusal(f"{function.__name__} takes scalars; for arrays, use NumPy's functions")
        given = tuple(_plain(cx, x) for x in given)
        found = tabulation.of_scalars(cx, function, given)
        return cx.call(otherwise, given, {}) if found is None else found

    return handle


def _pow(cx: Context, base: Value, exp: Value, mod: Value = None) -> Value:
    if mod is None:
        return cx.call(operator.pow, [base, exp], {})
    return _table_or(pow, numbers.power_modulo)(
        cx, *(scalars.to_int(cx, x) for x in (base, exp, mod))
    )


def _round(cx: Context, number: Value, ndigits: Value = None) -> Value:
    if ndigits is None:
        return reals.to_python_int(cx, round, "nearest", number)
    if (
        is_real(number)
        and not reals.is_pythons(number)
        and not tabulation.has_several_types(number)
    ):
        return cx.call(np.round, [number, ndigits], {})
    return tabulating.call_library(cx, round, "round", [number, ndigits], {})


def _isclose(cx: Context, a: Value, b: Value, **tolerances: Value) -> Value:
    if any(map(shape_of, (a, b))):
        raise Refusal("isclose takes scalars; for arrays, use np.isclose")
    try:
        return tabulating.call_library(cx, math.isclose, "isclose", [a, b], tolerances)
    except tabulation.NeedsTable:
        return cx.call(numbers.are_close, [a, b], tolerances)


def bit_length(cx: Context, number: Value, /) -> Value:
    return _table_or(int.bit_length, numbers.bit_length)(cx, scalars.to_int(cx, number))


def _rounder(function: Callable[[Any], int]) -> Handler:
    return lambda cx, x, /: reals.to_python_int(cx, function, _TO_INT[function], x)


_SCALAR_FUNCTIONS: dict[Any, Handler] = {
    **{function: _table_or(function, own) for function, own in numbers.FUNCTIONS.items()},
    **{function: _rounder(function) for function in _TO_INT},
    int.bit_length: bit_length,
    math.isclose: _isclose,
    pow: _pow,
    round: _round,
}


def _counted_copy(cx: Context, selection: Value) -> Value:
    return masks.make(
        **{**selection.fields, "rows": cx.call(np.copy, [selection.fields["rows"]], {})}
    )


def _counted_item(cx: Context, selection: Value, key: Value) -> Value:
    if (place := masks.row_key(cx, selection, key)) is not None:
        return cx.call(operator.getitem, [selection.fields["rows"], place], {})
    # A mask makes a copy, which later changes to these rows must not reach.
    source = _counted_copy(cx, selection) if masks.is_selection(key) else selection
    found = cx.call(selections.item, [source, key], {})
    has_all_rows = masks.is_selection(found) and found.fields["mask"] == selection.fields["mask"]
    return (
        masks.make(**{**found.fields, "count": selection.fields["count"]})
        if has_all_rows
        else found
    )


def _for_selections(callee: Any, given: Sequence[Value]) -> Handler | None:
    is_cast = callee is not float and (
        types.as_integer_type(callee) or formats.as_real_type(callee)
    )
    is_ufunc = _is_elementwise(callee) and getattr(callee, "nout", 1) == 1
    is_choice = callee is np.where and len(given) == 3
    is_searched = callee is np.isin and any(map(masks.is_selection, given[1:]))
    if (callee in _ELEMENTWISE and not is_searched) or is_ufunc or is_choice or is_cast:
        return functools.partial(_on_rows, callee)
    if given and masks.is_selection(given[0]) and given[0].fields["count"] is not None:
        if callee is len:
            return lambda cx, rows: rows.fields["count"]
        if callee is list:
            return None
        if callee is operator.getitem:
            return _counted_item
        if callee is np.copy:
            return _counted_copy
    if given and masks.is_selection(given[0]) and callee in selections.FUNCTIONS:
        return written(selections.FUNCTIONS[callee])
    if callee in (operator.getitem, operator.setitem):
        return _ON_REALS[callee] if type_of(given[0]) else None
    if callee in numpy_calls.FUNCTIONS:
        raise Refusal(
            f"np.{callee.__name__} needs an array of a fixed length; use np.where for the mask"
        )
    return None


def _on_rows(function: Any, cx: Context, /, *given: Value, **options: Value) -> Value:
    """A function of each element is applied to every row, kept or not."""
    if any(map(masks.is_selection, options.values())):
        raise Refusal("pass a masked array by position, and not by keyword")
    first, *others = (x for x in given if masks.is_selection(x))
    mask, rank = first.fields["mask"], len(shape_of(first.fields["rows"]))
    for other in others:
        masks.require_same(cx, mask, other.fields["mask"])
    whole = [x for x in given if not masks.is_selection(x) and function is not np.isin]
    if any(len(shape_of(x)) >= rank or (rank == 1 and arrays.is_sequence(x)) for x in whole):
        raise Refusal(f"this is {describe(first)}, and cannot be paired with a whole one")
    rows = [x.fields["rows"] if masks.is_selection(x) else x for x in given]
    if type_of(rows[0]) and (
        isinstance(function, IntegerType | fixed.FixedType) or function is np.astype
    ):
        # A row that is dropped must not make the conversion fail.
        rows[0] = cx.call(selections.filled, [first, 0], {})
    return masks.make(cx.call(function, rows, options), mask, first.fields["count"])


def attribute(cx: Context, owner: Value, name: str) -> Value:
    """Of a real number, an array of them, or a masked array."""
    if name in owner.fields:
        return owner.fields[name]
    if name in ("shape", "size", "ndim"):
        return cx.call(getattr(np, name), [owner], {})
    if name == "dtype" and masks.is_selection(owner):
        return cx.call(getattr, [owner.fields["rows"], name], {})
    if name == "dtype":
        type = owner.fields["type"]
        return type if isinstance(type, fixed.FixedType) else np.dtype(type)
    if name == "T":
        return cx.call(np.transpose, [owner], {})
    if name not in numpy_calls.METHOD_FUNCTIONS and not cx.is_known(owner):
        raise Refusal(f"'.{name}' is not supported on {describe(owner)}")
    return Method(owner, name)


def call_method(
    cx: Context, receiver: Value, name: str, given: Sequence[Value], options: dict[str, Value]
) -> Value:
    """NotImplemented for a call on integers alone, or on values that are all known."""
    function, values = numpy_calls.METHOD_FUNCTIONS.get(name), (receiver, *given, *options.values())
    if name == "bit_length" and isinstance(receiver, Scalar):
        return cx.call(int.bit_length, values, {})
    if function is None or not (is_number(receiver) or masks.is_selection(receiver)):
        return NotImplemented
    if name in numpy_calls.CHANGING_METHODS and (isinstance(receiver, Array) or is_real(receiver)):
        return cx.call(function, [receiver, *given], options)
    if name in ("reshape", "transpose") and given:
        given = [given[0] if len(given) == 1 else tuple(given)]
    if masks.is_selection(receiver):
        function = {"tolist": list, "copy": np.copy}.get(name, function)
    elif find(cx, function, [receiver, *given], options) is None:
        is_generic = function in numpy_calls.GENERIC and not cx.is_known(values)
        if not is_generic:
            return NotImplemented
    return cx.call(function, [receiver, *given], options)
