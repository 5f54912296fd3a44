"""NumPy's functions that make and move real numbers, by way of the integers that hold them."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import moving
from scytale.frontends.python.model import formats
from scytale.frontends.python.model.formats import RealType
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Columns, List, Packed, Value, describe
from scytale.frontends.python.operations import (
    arrays,
    columns,
    constants,
    domains,
    fixed_point,
    floats,
    indexing,
    layouts,
    masks,
    packing,
    reals,
    reductions,
    scalars,
    tabulation,
)
from scytale.frontends.python.operations.real_values import (
    bits_of,
    is_real,
    make,
    origins,
    shape_of,
    type_of,
)
from scytale.frontends.python.prelude import numbers
from scytale.values import movers
from scytale.values.fixed import FixedType

Handler = Callable[..., Value]


def call(cx: Context, function: Any, *given: Value, **options: Value) -> Value:
    return cx.call(function, given, options)


def as_real_dtype(dtype: Value) -> RealType | None:
    is_name = isinstance(dtype, str) and dtype in np.sctypeDict
    return formats.as_real_type(np.dtype(dtype) if is_name else dtype)


def _holding(cx: Context, type: RealType, bits: Value) -> Value:
    """The real numbers that a result of some function on their bits stands for."""
    if masks.is_selection(bits):
        return masks.make(make(type, bits.fields["rows"]), bits.fields["mask"])
    is_constant = scalars.is_scalar(bits) and cx.is_known(bits)
    return formats.from_bits(bits, type) if is_constant else make(type, bits)


def split(cx: Context, value: Value) -> tuple[RealType, Value]:
    value = reals.operand(cx, value)
    if (type := type_of(value)) is None:
        raise Refusal(f"a real number is not supported here, beside {describe(value)}")
    return type, bits_of(cx, value)


def _mover(function: Any) -> Handler:
    def move(cx: Context, a: Value, /, *given: Value, **options: Value) -> Value:
        type, bits = split(cx, a)
        return _holding(cx, type, cx.call(function, [bits, *given], options))

    return move


def _reshaper(function: Any) -> Handler:
    """A table's result stays one when it is reshaped, since its sources are reshaped alike."""

    def reshape(cx: Context, a: Value, /, *given: Value, **options: Value) -> Value:
        result = _mover(function)(cx, a, *given, **options)
        if is_real(a) and shape_of(a) and shape_of(result):
            domains.note_reshaped(cx, bits_of(cx, result), bits_of(cx, a))
        return result

    return reshape


def _get(cx: Context, a: Value, key: Value, /) -> Value:
    if not shape_of(a) and key == ():
        return a
    if not shape_of(a):
        raise Refusal(f"{describe(a)} cannot be indexed")
    type, bits = split(cx, a)
    return _holding(cx, type, indexing.get(cx, bits, key))


def _put(cx: Context, a: Value, key: Value, value: Value, /) -> None:
    if not is_real(a):
        indexing.check_changeable(a)
    type, bits = split(cx, a)
    if masks.is_selection(value):
        new = masks.make(_bits_as(cx, value.fields["rows"], type), value.fields["mask"])
    else:
        new = _bits_as(cx, value, type)
    indexing.put(cx, bits, key, new)


def _bits_as(cx: Context, value: Value, type: RealType) -> Value:
    is_ready = type_of(value) == type and not tabulation.has_several_types(value)
    return bits_of(cx, value if is_ready else reals.convert(cx, value, type))


def _length(cx: Context, a: Value, /) -> int:
    if not shape_of(a):
        raise Refusal(f"{describe(a)} has no length")
    return shape_of(a)[0]


def common_type(operands: Sequence[Value], *, are_weak: bool) -> RealType:
    """If Python's numbers `are_weak`, they take the type of the others."""
    if any(map(fixed_point.is_fixed, operands)):
        return fixed_point.common_type(operands)
    dtypes = [reals.dtype_of(x) for x in operands]
    type: RealType = np.result_type(
        *(
            x() if are_weak and x in (int, float) and not isinstance(x, np.dtype) else x
            for x in dtypes
        )
    ).type
    return type


def _shallow(cx: Context, value: Value) -> Value:
    """A long list as an array, and any other as a tuple of such."""
    if not arrays.is_sequence(value):
        return reals.operand(cx, value)
    held = cx.held(value) if isinstance(value, List) else value
    if isinstance(held, Packed):
        return arrays.from_nested(cx, value, None)
    if isinstance(held, Columns) and is_real(tree := columns.tree_of(cx, held)):
        return make(
            tree.fields["type"],
            arrays.cast(cx, tree.fields["bits"].values, formats.bits_type(tree.fields["type"])),
        )
    return tuple(_shallow(cx, item) for item in packing.items(cx, value))


def _leaves(tree: Value) -> list[Value]:
    return [x for item in tree for x in _leaves(item)] if isinstance(tree, tuple) else [tree]


def _array(cx: Context, object: Value, dtype: Value = None) -> Value:
    if not arrays.is_sequence(object):
        return astype(cx, object, type_of(object) if dtype is None else dtype)
    tree, type = _shallow(cx, object), as_real_dtype(dtype)
    if type is None and dtype is not None:
        return astype(cx, _array(cx, object), dtype)
    if type is None:
        # To NumPy a Fixed is a float.
        leaves = [1.0 if fixed_point.is_fixed(x) else x for x in _leaves(tree)]
        type = common_type(leaves, are_weak=False)

    def bits(part: Value) -> Value:
        return tuple(map(bits, part)) if isinstance(part, tuple) else _bits_as(cx, part, type)

    return make(type, arrays.cast(cx, bits(tree), formats.bits_type(type)))


def _asarray(cx: Context, a: Value, dtype: Value = None) -> Value:
    if fixed_point.is_fixed(a) and dtype is None:
        return reals.convert(cx, a, np.float64)
    is_ready = is_real(a) and shape_of(a) and (dtype is None or as_real_dtype(dtype) == type_of(a))
    return a if is_ready else _array(cx, a, dtype)


def astype(cx: Context, a: Value, dtype: Value, /, *, copy: Value = True) -> Value:
    if type := as_real_dtype(dtype):
        if isinstance(type, FixedType) and not fixed_point.is_fixed(a) and type_of(a):
            raise Refusal(f"NumPy has no dtype for {type}; cast the array with {type}(...)")
        return reals.convert(cx, a, type)
    if isinstance(dtype, IntegerType) and fixed_point.is_fixed(a):
        return reals.to_integer(cx, a, dtype, by_numpy=False)
    return reals.to_integer(cx, a, reductions.as_dtype(dtype), by_numpy=True)


def _full(cx: Context, shape: Value, fill_value: Value, dtype: Value = None) -> Value:
    type = type_of(fill_value) if dtype is None else as_real_dtype(dtype)
    if type is None:
        return call(cx, np.full, shape, astype(cx, fill_value, dtype), dtype)
    bits = _bits_as(cx, fill_value, type)
    return make(type, moving.filled(cx, shape, bits, formats.bits_type(type)))


def _full_like(cx: Context, a: Value, fill_value: Value, dtype: Value = None) -> Value:
    a = reals.operand(cx, a)
    result = _full(cx, shape_of(a), fill_value, (type_of(a) or a.type) if dtype is None else dtype)
    return layouts.follow(result, [a])


def _joiner(function: Callable[..., Any]) -> Handler:
    def join(cx: Context, parts: Value, /, *given: Value, **options: Value) -> Value:
        operands = [reals.operand(cx, x) for x in packing.items(cx, parts)]
        type = common_type(operands, are_weak=False)
        bits = tuple(_bits_as(cx, x, type) for x in operands)
        lines = tuple(
            x if shape_of(x) or function is np.stack else call(cx, np.full, 1, x) for x in bits
        )
        if function is np.stack and not any(map(shape_of, bits)):
            return make(type, arrays.cast(cx, bits, formats.bits_type(type)))
        return make(type, cx.call(function, [lines, *given], options))

    return join


def _nonzero(cx: Context, value: Value) -> Value:
    value = reals.operand(cx, value)
    return call(cx, np.not_equal, value, 0) if type_of(value) else value


def _of_truths(function: Callable[..., Any], count: int = 1) -> Handler:
    def handle(cx: Context, /, *given: Value, **options: Value) -> Value:
        return cx.call(
            function, [*(_nonzero(cx, x) for x in given[:count]), *given[count:]], options
        )

    return handle


def _where(cx: Context, condition: Value, /, *choices: Value) -> Value:
    test = arrays.cast(cx, _nonzero(cx, condition), BOOL)
    operands = [reals.operand(cx, x) for x in choices]
    if not any(map(type_of, operands)):
        return call(cx, np.where, test, *operands)
    type = common_type(operands, are_weak=True)
    same = [reals.convert(cx, x, type) for x in operands]
    if not isinstance(type, FixedType) and (
        found := tabulation.of_elements(cx, np.where, [test, *same])
    ):
        return found
    chosen = call(cx, np.where, test, *(bits_of(cx, x) for x in same))
    return make(
        type, chosen if shape_of(chosen) else scalars.cast(cx, chosen, formats.bits_type(type))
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
    low, high = (x if y is None else y for x, y in ((a_min, min), (a_max, max)))
    a = reals.operand(cx, a)
    operands = [a, *(reals.operand(cx, x) for x in (low, high) if x is not None)]
    has_scalar_limits = len(operands) == 3 and not any(map(shape_of, operands[1:]))
    if has_scalar_limits and not any(map(fixed_point.is_fixed, operands)):
        # Unlike a ufunc, it makes an array of its first argument.
        if reals.dtype_of(a) in (int, float) and not isinstance(reals.dtype_of(a), np.dtype):
            operands[0] = reals.convert(cx, a, np.float64)
        type = common_type(operands, are_weak=True)
        assert not isinstance(type, FixedType)
        same = [reals.convert(cx, x, type) for x in operands]
        found = tabulation.of_elements(cx, np.clip, same) or floats.apply(cx, "clip", same, type)
        return layouts.follow(found, [a])
    for limit, ufunc in ((low, np.maximum), (high, np.minimum)):
        a = a if limit is None else call(cx, ufunc, a, limit)
    return a


def _outer(cx: Context, a: Value, b: Value) -> Value:
    return call(cx, np.multiply, call(cx, np.reshape, a, (-1, 1)), call(cx, np.ravel, b))


def _array_equal(cx: Context, a1: Value, a2: Value) -> Value:
    a1, a2 = reals.operand(cx, a1), reals.operand(cx, a2)
    if shape_of(a1) != shape_of(a2):
        return False
    return call(cx, bool, call(cx, np.all, call(cx, np.equal, a1, a2)))


def _round(cx: Context, a: Value, decimals: Value = 0) -> Value:
    a, decimals = reals.operand(cx, a), constants.require(cx, decimals, "the number of decimals")
    if fixed_point.is_fixed(a) and decimals:
        raise Refusal("a Fixed has binary places, so it can only be rounded to a whole number")
    return call(cx, numbers.round_to, astype(cx, a, type_of(a)), attempt(operator.index, decimals))


def _tolist(cx: Context, a: Value) -> Value:
    if not shape_of(a):
        return reals.to_python_float(cx, a)
    return cx.new_list(tuple(_tolist(cx, _get(cx, a, n)) for n in range(shape_of(a)[0])))


def _item(cx: Context, a: Value) -> Value:
    if call(cx, np.size, a) != 1:
        raise Refusal("only an array of one element has an .item()")
    return _tolist(cx, _get(cx, a, (0,) * len(shape_of(a))))


def _divmod(functions: tuple[Any, Any]) -> Handler:
    return lambda cx, a, b, /: tuple(call(cx, function, a, b) for function in functions)


def _truth(cx: Context, x: Value, /) -> Value:
    if call(cx, np.size, x) != 1:
        raise Refusal("the truth of an array is ambiguous; use .any(), .all() or np.where")
    # Whatever its type in Python, its bits tell, unless a literal was rounded to zero.
    if is_real(x) and all(x.fields["type"](n) for n in origins(x) if isinstance(n, float) and n):
        x = make(*split(cx, x))
    return call(cx, bool, call(cx, np.not_equal, x, 0))


FUNCTIONS: dict[Any, Handler] = {
    **{function: _mover(function) for function in (*movers.MOVERS, np.ascontiguousarray)},
    **{function: _joiner(function) for function in movers.JOINERS},
    **{x: _of_truths(x) for x in (np.any, np.all, np.count_nonzero, np.logical_not)},
    **{x: _of_truths(x, 2) for x in (np.logical_and, np.logical_or, np.logical_xor)},
    **{x: _reshaper(x) for x in (np.reshape, np.ravel, np.ndarray.flatten)},
    np.ndarray.copy: _mover(np.ndarray.copy),
    np.outer: _outer,
    np.array: _array,
    np.asarray: _asarray,
    np.astype: astype,
    np.full: _full,
    np.full_like: _full_like,
    np.zeros_like: lambda cx, a, dtype=None: _full_like(cx, a, 0, dtype),
    np.ones_like: lambda cx, a, dtype=None: _full_like(cx, a, 1, dtype),
    np.where: _where,
    np.clip: _clip,
    np.array_equal: _array_equal,
    np.shape: lambda cx, a: shape_of(reals.operand(cx, a)),
    np.divmod: _divmod((np.floor_divide, np.remainder)),
    **dict.fromkeys((np.round, np.around), _round),
    np.ndarray.tolist: _tolist,
    np.ndarray.item: _item,
    operator.getitem: _get,
    operator.setitem: _put,
    len: _length,
    bool: _truth,
    divmod: _divmod((operator.floordiv, operator.mod)),
}
