"""NumPy's functions on arrays of real numbers. Most do the same to the integers that hold them."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import float_sums, moving
from scytale.frontends.python.model import formats
from scytale.frontends.python.model.formats import RealType
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Columns, List, Packed, Value, describe
from scytale.frontends.python.operations import (
    arrays,
    columns,
    constants,
    fixed_point,
    floats,
    indexing,
    layouts,
    masks,
    packing,
    reals,
    reductions,
    scalars,
    sorting,
    tabulation,
)
from scytale.frontends.python.operations.real_values import (
    bits_of,
    is_real,
    make,
    shape_of,
    type_of,
)
from scytale.frontends.python.prelude import ndarrays, numbers
from scytale.values import movers
from scytale.values.fixed import FixedType

Handler = Callable[..., Value]


def _call(cx: Context, function: Any, *given: Value, **options: Value) -> Value:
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


def _split(cx: Context, value: Value) -> tuple[RealType, Value]:
    value = reals.operand(cx, value)
    if (type := type_of(value)) is None:
        raise Refusal(f"a real number is not supported here, beside {describe(value)}")
    return type, bits_of(cx, value)


def _mover(function: Any) -> Handler:
    def move(cx: Context, a: Value, /, *given: Value, **options: Value) -> Value:
        type, bits = _split(cx, a)
        return _holding(cx, type, cx.call(function, [bits, *given], options))

    return move


def _get(cx: Context, a: Value, key: Value, /) -> Value:
    if not shape_of(a) and key == ():
        return a
    if not shape_of(a):
        raise Refusal(f"{describe(a)} cannot be indexed")
    type, bits = _split(cx, a)
    return _holding(cx, type, indexing.get(cx, bits, key))


def _put(cx: Context, a: Value, key: Value, value: Value, /) -> None:
    if not is_real(a):
        indexing.check_changeable(a)
    type, bits = _split(cx, a)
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
        return _call(cx, np.full, shape, astype(cx, fill_value, dtype), dtype)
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
            x if shape_of(x) or function is np.stack else _call(cx, np.full, 1, x) for x in bits
        )
        if function is np.stack and not any(map(shape_of, bits)):
            return make(type, arrays.cast(cx, bits, formats.bits_type(type)))
        return make(type, cx.call(function, [lines, *given], options))

    return join


def _nonzero(cx: Context, value: Value) -> Value:
    value = reals.operand(cx, value)
    return _call(cx, np.not_equal, value, 0) if type_of(value) else value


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
        return _call(cx, np.where, test, *operands)
    type = common_type(operands, are_weak=True)
    # The choice is noted as one between integers, so it can still become part of a table.
    chosen = _call(cx, np.where, test, *(_bits_as(cx, x, type) for x in operands))
    bits = chosen if shape_of(chosen) else scalars.cast(cx, chosen, formats.bits_type(type))
    whole = not isinstance(type, FixedType) and not cx.is_known(bits)
    found = make(type, bits)
    return (whole and tabulation.of_elements(cx, np.positive, [found])) or found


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
        a = a if limit is None else _call(cx, ufunc, a, limit)
    return a


def _widened(cx: Context, a: Value, type: FixedType, totals: Value) -> Value:
    wide = type.for_sums(_call(cx, np.size, a))
    return make(wide, arrays.cast(cx, totals, formats.bits_type(wide)))


def _accumulated(cx: Context, a: Value) -> Value:
    """The bits of a Fixed, in a type in which their sums do not wrap."""
    wide = fixed_point.common_type([a]).for_sums(_call(cx, np.size, a))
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
                cx, a, type, _call(cx, np.sum, _accumulated(cx, a), axis, keepdims=keepdims)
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
            return _widened(cx, a, type, _call(cx, np.cumsum, _accumulated(cx, a), axis))
        return _call(cx, ndarrays.scan, ufunc, a if dtype is None else astype(cx, a, dtype), axis)

    return scan


def _ranker(function: Callable[..., Any]) -> Handler:
    def rank(cx: Context, a: Value, /, *given: Value, **options: Value) -> Value:
        key = reals.sort_key(cx, reals.operand(cx, a), nan_is_least=function is np.argmin)
        return cx.call(function, [key, *given], options)

    return rank


def _sorter(function: Callable[..., Any]) -> Handler:
    def pick(cx: Context, a: Value, /, *given: Value, **options: Value) -> Value:
        a, is_least = reals.operand(cx, a), function in (np.min, np.amin)
        type, bits = _split(cx, a)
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
        else packing.items(cx, _call(cx, list, keys))
    )
    return _call(
        cx, np.lexsort, tuple(reals.sort_key(cx, x) if type_of(x) else x for x in rows), axis
    )


def _contraction(function: Any, first: int, count: int | None) -> Handler:
    """The operands are `count` of the arguments, from the `first`."""

    def contract(cx: Context, /, *given: Value, **options: Value) -> Value:
        stop = len(given) if count is None else first + count
        operands = [reals.operand(cx, x) for x in given[first:stop]]
        if not any(map(fixed_point.is_fixed, operands)):
            raise Refusal(
                "NumPy leaves sums of products of floats to BLAS, whose order is not fixed, so no "
                "circuit can equal it; write (a * b).sum(axis=-1), or use a Fixed"
            )

        def on_integers(*ints: Value) -> Value:
            return cx.call(function, [*given[:first], *ints, *given[stop:]], options)

        return fixed_point.contract(cx, on_integers, operands)

    return contract


def _outer(cx: Context, a: Value, b: Value) -> Value:
    return _call(cx, np.multiply, _call(cx, np.reshape, a, (-1, 1)), _call(cx, np.ravel, b))


def _array_equal(cx: Context, a1: Value, a2: Value) -> Value:
    a1, a2 = reals.operand(cx, a1), reals.operand(cx, a2)
    if shape_of(a1) != shape_of(a2):
        return False
    return _call(cx, bool, _call(cx, np.all, _call(cx, np.equal, a1, a2)))


def _round(cx: Context, a: Value, decimals: Value = 0) -> Value:
    a, decimals = reals.operand(cx, a), constants.require(cx, decimals, "the number of decimals")
    if fixed_point.is_fixed(a) and decimals:
        raise Refusal("a Fixed has binary places, so it can only be rounded to a whole number")
    return _call(cx, numbers.round_to, astype(cx, a, type_of(a)), attempt(operator.index, decimals))


def _tolist(cx: Context, a: Value) -> Value:
    if not shape_of(a):
        return reals.to_python_float(cx, a)
    return cx.new_list(tuple(_tolist(cx, _get(cx, a, n)) for n in range(shape_of(a)[0])))


def _item(cx: Context, a: Value) -> Value:
    if _call(cx, np.size, a) != 1:
        raise Refusal("only an array of one element has an .item()")
    return _tolist(cx, _get(cx, a, (0,) * len(shape_of(a))))


def _divmod(functions: tuple[Any, Any]) -> Handler:
    return lambda cx, a, b, /: tuple(_call(cx, function, a, b) for function in functions)


def _to_int(function: Callable[[Any], int], rounding: str) -> Handler:
    return lambda cx, x, /: reals.to_python_int(cx, function, rounding, x)


def _truth(cx: Context, x: Value, /) -> Value:
    if _call(cx, np.size, x) != 1:
        raise Refusal("the truth of an array is ambiguous; use .any(), .all() or np.where")
    # Whatever its type in Python, it is zero just when its bits say so.
    plain = make(*_split(cx, x)) if is_real(x) else x
    return _call(cx, bool, _call(cx, np.not_equal, plain, 0))


FUNCTIONS: dict[Any, Handler] = {
    **{function: _mover(function) for function in (*movers.MOVERS, np.ascontiguousarray)},
    **{function: _joiner(function) for function in movers.JOINERS},
    **{function: _ranker(function) for function in movers.RANKERS},
    **{function: _sorter(function) for function in movers.SORTERS},
    **{x: _contraction(x, 0, 2) for x in (*movers.CONTRACTIONS, np.matmul, operator.matmul)},
    **{x: _of_truths(x) for x in (np.any, np.all, np.count_nonzero, np.logical_not)},
    **{x: _of_truths(x, 2) for x in (np.logical_and, np.logical_or, np.logical_xor)},
    **{x: _mover(x) for x in (np.ndarray.copy, np.ndarray.flatten)},
    np.einsum: _contraction(np.einsum, 1, None),
    np.outer: _outer,
    np.lexsort: _lexsort,
    np.array: _array,
    np.asarray: _asarray,
    np.astype: astype,
    np.full: _full,
    np.full_like: _full_like,
    np.zeros_like: lambda cx, a, dtype=None: _full_like(cx, a, 0, dtype),
    np.ones_like: lambda cx, a, dtype=None: _full_like(cx, a, 1, dtype),
    np.where: _where,
    np.clip: _clip,
    np.sum: _reduction("add"),
    np.prod: _reduction("multiply"),
    np.cumsum: _scan(np.add),
    np.cumprod: _scan(np.multiply),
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
