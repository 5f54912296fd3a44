"""NumPy's sums, extremes and matrix products."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import integers, kinds
from scytale.frontends.python.model.integers import BOOL, INT64, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Scalar, Value, describe
from scytale.frontends.python.operations import arrays, constants, indexing, scalars, wrapping
from scytale.frontends.python.operations.arrays import Index, Shape

_T = TypeVar("_T")
_Element = Callable[[Index], Value]
_MAX_TOURNAMENT = 256


def tournament(items: Sequence[_T], match: Callable[[_T, _T], _T]) -> _T:
    """Combines neighbours in a tree, which is as small as a chain and far shallower."""
    if len(items) == 1:
        return items[0]
    half = (len(items) + 1) // 2
    return match(tournament(items[:half], match), tournament(items[half:], match))


def as_array(cx: Context, value: Value) -> Array:
    operand = arrays.operand(cx, value)
    if not isinstance(operand, Array):
        raise Refusal(f"expected an array here, not {describe(operand)}")
    return operand


def as_dtype(dtype: Value) -> IntegerType:
    if isinstance(dtype, IntegerType) and not dtype.is_native:
        raise Refusal(f"NumPy has no dtype for {dtype}; cast the array with {dtype}(...)")
    type = integers.from_dtype(attempt(np.dtype, dtype))
    if type is None:
        raise Refusal(f"circuits have only integers, and {np.dtype(dtype)} is no integer dtype")
    return type


def _along(
    cx: Context,
    array: Array,
    axis: Value,
    keepdims: Value,
    type: IntegerType,
    reduce: Callable[[Shape, _Element], Value],
) -> Value:
    """Reduces some axes, once for each place on the others."""
    every = range(len(array.shape))
    axis, keepdims = constants.require(cx, (axis, keepdims), "axis and keepdims")
    inner = sorted(attempt(normalize_axis_tuple, every if axis is None else axis, len(every)))
    outer = [number for number in every if keepdims or number not in inner]

    def element(kept: Index) -> Value:
        def read(reduced: Index) -> Value:
            at = dict(zip([*outer, *inner], kept + reduced, strict=True))
            return arrays.read(cx, array, tuple(at[number] for number in every))

        return reduce(tuple(array.shape[number] for number in inner), read)

    shape = tuple(1 if number in inner else array.shape[number] for number in outer)
    return arrays.generate(cx, shape, type, element)


def _accumulate(
    cx: Context, shape: Shape, op: str, start: int, type: IntegerType, element: _Element
) -> Scalar:
    def step(at: Index, names: Sequence[str]) -> list[str]:
        return [scalars.op(cx, op, type, names[0], scalars.raw(cx, element(at), type))]

    (name,) = arrays.fold(cx, shape, [cx.builder.constant(start, type)], [spell(type)], step)
    return Scalar(name, Kind.of(type))


def _total(cx: Context, shape: Shape, reach: Interval, type: IntegerType, term: _Element) -> Scalar:
    """Adds in no more bits than the range of the total needs."""
    if not reach.fits(type):
        return _accumulate(cx, shape, "addi", 0, type, term)
    total = _accumulate(cx, shape, "addi", 0, reach.narrowest, term)
    return scalars.scalar(cx, total.name, reach.narrowest, Kind.of(type, reach))


def _times(span: Interval, count: int) -> Interval:
    return span * Interval(count, count)


def _accumulator(cx: Context, array: Array, dtype: Value) -> IntegerType:
    type = integers.accumulator(array.type) if dtype is None else as_dtype(dtype)
    if type.boolean:
        raise Refusal("use np.any or np.all for a result of Bool")
    wrapping.convert(cx, arrays.held_kind(cx, array), type)
    return type


def sum_(
    cx: Context, a: Value, axis: Value = None, *, dtype: Value = None, keepdims: Value = False
) -> Value:
    array = as_array(cx, a)
    type, span = _accumulator(cx, array, dtype), arrays.held_kind(cx, array).span

    def add(shape: Shape, term: _Element) -> Value:
        return _total(cx, shape, _times(span, math.prod(shape)), type, term)

    return _along(cx, array, axis, keepdims, type, add)


def prod(
    cx: Context, a: Value, axis: Value = None, *, dtype: Value = None, keepdims: Value = False
) -> Value:
    array = as_array(cx, a)
    type = _accumulator(cx, array, dtype)
    return _along(
        cx, array, axis, keepdims, type, lambda n, x: _accumulate(cx, n, "muli", 1, type, x)
    )


def cumsum(cx: Context, a: Value, axis: Value = None, *, dtype: Value = None) -> Value:
    array = as_array(cx, a)
    if axis is None:
        array, axis = arrays.allocate(cx, indexing.reshaped(cx, array, (array.size,))), 0
    axis = constants.require(cx, axis, "an axis")
    axis = attempt(normalize_axis_index, axis, len(array.shape))
    result = arrays.cast(cx, array, _accumulator(cx, array, dtype))
    before = (slice(None),) * axis
    for number in range(1, array.shape[axis]):
        last, this = (indexing.select_view(cx, result, (*before, n)) for n in (number - 1, number))

        def add(at: Index, last: Array = last, this: Array = this) -> Value:
            return scalars.binary(cx, "add", arrays.read(cx, last, at), arrays.read(cx, this, at))

        arrays.fill(cx, this, add)
    return wrapping.accept(cx, result)


def count_nonzero(cx: Context, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
    if axis is None and keepdims is False and isinstance(np.count_nonzero([]), int):
        return scalars.to_int(cx, sum_(cx, arrays.cast(cx, a, BOOL)))
    return sum_(cx, arrays.cast(cx, a, BOOL), axis, keepdims=keepdims)


def _quantifier(op: str, start: int) -> Callable[..., Value]:
    def quantify(cx: Context, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
        truths = arrays.cast(cx, a, BOOL)
        if not isinstance(truths, Array):
            return truths
        return _along(
            cx, truths, axis, keepdims, BOOL, lambda n, x: _accumulate(cx, n, op, start, BOOL, x)
        )

    return quantify


any_, all_ = _quantifier("ori", 0), _quantifier("andi", 1)


def _best(cx: Context, shape: Shape, element: _Element, comparison: str) -> tuple[Value, Value]:
    """The first of the least or greatest elements, and its place."""

    def match(old: tuple[Value, Value], new: tuple[Value, Value]) -> tuple[Value, Value]:
        wins = scalars.compare(cx, comparison, new[0], old[0])
        return scalars.select(cx, wins, new[0], old[0]), scalars.select(cx, wins, new[1], old[1])

    size = math.prod(shape)
    if size == 0:
        raise Refusal("an empty array has no least or greatest element")
    if size <= _MAX_TOURNAMENT:
        return tournament([(element(at), n) for n, at in enumerate(np.ndindex(shape))], match)

    first = element((0,) * len(shape))
    parts = (scalars.kind_of(first).carrier, Interval(0, size - 1).narrowest)

    def unpack(names: Sequence[str]) -> tuple[Value, Value]:
        return Scalar(names[0], Kind.of(parts[0])), Scalar(names[1], Kind.of(parts[1]))

    def step(at: Index, names: Sequence[str]) -> list[str]:
        place: int | Scalar = 0
        for index, length in zip(at, shape, strict=True):
            place = scalars.affine(cx, index, length, place)
        best = match(unpack(names), (element(at), place))
        return [scalars.raw(cx, value, type) for value, type in zip(best, parts, strict=True)]

    starts = [scalars.raw(cx, first, parts[0]), cx.builder.constant(0, parts[1])]
    return unpack(arrays.fold(cx, shape, starts, list(map(spell, parts)), step))


def extreme(comparison: str, *, place: bool) -> Callable[..., Value]:
    def find(cx: Context, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
        array = as_array(cx, a)
        type = INT64 if place else array.type
        return _along(
            cx, array, axis, keepdims, type, lambda n, x: _best(cx, n, x, comparison)[place]
        )

    return find


def _reach_of_products(cx: Context, left: Array, right: Array) -> Interval:
    """The range of an exact matrix product. Known weights count one by one."""
    spans = [arrays.held_kind(cx, side).span for side in (left, right)]
    for weights, axis, span in ((left, -1, spans[1]), (right, -min(2, len(right.shape)), spans[0])):
        if weights.size and cx.is_known(weights):
            values = arrays.known_elements(cx, weights)
            ends = values * span.low, values * span.high
            low, high = (pick(*ends).sum(axis, keepdims=True) for pick in (np.minimum, np.maximum))
            return Interval(low.min(), high.max())
    return _times(spans[0] * spans[1], left.shape[-1])


def matmul(cx: Context, a: Value, b: Value, /) -> Value:
    left, right = as_array(cx, a), as_array(cx, b)
    type = kinds.common_type(Kind.of(left.type), Kind.of(right.type))
    if type.boolean:
        raise Refusal("cast one of these arrays of Bool to an integer type")
    # A vector has no rows, or no columns.
    rows, columns = left.shape[-2:-1], right.shape[-1:] if len(right.shape) > 1 else ()
    length = left.shape[-1]
    if length != right.shape[-1 - len(columns)]:
        raise Refusal(f"the shapes {list(left.shape)} and {list(right.shape)} cannot be multiplied")
    batch = arrays.broadcast(left.shape[:-2], right.shape[:-2])
    reach = _reach_of_products(cx, left, right)
    factors = [arrays.held_kind(cx, side) for side in (left, right)]
    kind = Kind.of(type, reach if reach.fits(type) else None)
    kind = wrapping.mark(cx, "matmul", wrapping.follow(cx, "matmul", kind, *factors), type, reach)

    def element(at: Index) -> Value:
        split = len(batch) + len(rows)

        def product(inner: Index) -> Value:
            x = arrays.read(cx, left, at[:split] + inner)
            y = arrays.read(cx, right, at[: len(batch)] + inner + at[split:])
            return scalars.binary(cx, "multiply", x, y)

        return Scalar(_total(cx, (length,), reach, type, product).name, kind)

    return arrays.generate(cx, batch + rows + columns, type, element)
