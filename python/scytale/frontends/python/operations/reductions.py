"""NumPy's sums and extremes."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import integers
from scytale.frontends.python.model.integers import BOOL, INT64, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Block, Scalar, Value
from scytale.frontends.python.operations import arrays, constants, scalars, tensors, wrapping
from scytale.frontends.python.operations.arrays import as_array
from scytale.frontends.python.operations.tensors import Access, Index, Shape

_T = TypeVar("_T")
# A tree is shallower than the chain that a short reduction unrolls to, and maps a little better.
_MAX_TOURNAMENT = 256


def tournament(items: Sequence[_T], match: Callable[[_T, _T], _T]) -> _T:
    """Combines neighbours in a tree, which is as small as a chain and far shallower."""
    if len(items) == 1:
        return items[0]
    half = (len(items) + 1) // 2
    return match(tournament(items[:half], match), tournament(items[half:], match))


def as_dtype(dtype: Value, like: Value = None) -> IntegerType:
    """NumPy holds a width that it lacks in its next wider type. An array `like` that does not."""
    if isinstance(dtype, IntegerType) and isinstance(like, IntegerType) and not like.is_native:
        return dtype
    if isinstance(dtype, IntegerType) and dtype.storage.hasobject:
        raise Refusal(f"NumPy has no dtype for {dtype}; cast the array with {dtype}(...)")
    type = integers.from_dtype(attempt(np.dtype, dtype))
    if type is None:
        raise Refusal(f"an integer dtype is needed here, not {np.dtype(dtype)}")
    return type


class _Reduction:
    """Reduces some axes of an array, once for each place on the others."""

    def __init__(self, cx: Context, array: Array, axis: Value, keepdims: Value) -> None:
        every = range(len(array.shape))
        axis, keepdims = constants.require(cx, (axis, keepdims), "axis and keepdims")
        self.cx, self.array = cx, array
        self.axes = sorted(
            attempt(normalize_axis_tuple, every if axis is None else axis, len(every))
        )
        self.kept = [number for number in every if number not in self.axes]
        self.count = math.prod(array.shape[number] for number in self.axes)
        sizes = [1 if number in self.axes else array.shape[number] for number in every]
        self.shape = tuple(sizes[number] for number in (every if keepdims else self.kept))

    def run(
        self,
        starts: Sequence[tuple[int, IntegerType]],
        step: Callable[[list[Scalar], list[str]], Sequence[str]],
    ) -> list[Block]:
        sizes = self.array.shape
        whole = Access(arrays.contents(self.cx, self.array), tensors.along(range(len(sizes))))
        return tensors.reduce(self.cx, sizes, self.kept, [whole], starts, step)

    def fold(self, op: str, start: int, type: IntegerType) -> Block:
        def step(elements: list[Scalar], totals: list[str]) -> list[str]:
            return [
                scalars.op(self.cx, op, type, totals[0], scalars.raw(self.cx, elements[0], type))
            ]

        return self.run([(start, type)], step)[0]

    def result(self, totals: Block, type: IntegerType, span: Interval | None = None) -> Value:
        return finish(self.cx, totals, self.shape, Kind.of(type, span))


def finish(cx: Context, totals: Block, shape: Shape, kind: Kind) -> Value:
    """Gives totals, which may be narrower, their shape and their kind."""
    (type,) = kind.tags
    assert isinstance(type, IntegerType)
    if 0 in shape:
        return arrays.allocate(cx, tensors.empty(type, shape))
    if not totals.shape:
        total = scalars.scalar(cx, tensors.extract(cx, totals, ()).name, totals.type, kind)
        return arrays.allocate(cx, tensors.splat(cx, total, type, shape)) if shape else total
    converted = replace(tensors.convert(cx, totals, type), limits=kind)
    return arrays.allocate(cx, tensors.reshape(cx, converted, shape))


def narrowed(type: IntegerType, reach: Interval) -> tuple[IntegerType, Interval | None]:
    """Sums take no more bits than their range needs. Gives those, and the range if it holds."""
    return (reach.narrowest, reach) if reach.fits(type) else (type, None)


def _times(span: Interval, count: int) -> Interval:
    return span * Interval(count, count)


def _accumulator(cx: Context, array: Array, dtype: Value) -> IntegerType:
    type = integers.accumulator(array.type) if dtype is None else as_dtype(dtype, array.type)
    if type.boolean:
        raise Refusal("use np.any or np.all for a result of Bool")
    wrapping.convert(cx, arrays.held_kind(cx, array), type)
    return type


def sum_(
    cx: Context, a: Value, axis: Value = None, *, dtype: Value = None, keepdims: Value = False
) -> Value:
    array = as_array(cx, a)
    type, span = _accumulator(cx, array, dtype), arrays.held_kind(cx, array).span
    reduction = _Reduction(cx, array, axis, keepdims)
    narrow, reach = narrowed(type, _times(span, reduction.count))
    return reduction.result(reduction.fold("addi", 0, narrow), type, reach)


def prod(
    cx: Context, a: Value, axis: Value = None, *, dtype: Value = None, keepdims: Value = False
) -> Value:
    array = as_array(cx, a)
    type, reduction = _accumulator(cx, array, dtype), _Reduction(cx, array, axis, keepdims)
    return reduction.result(reduction.fold("muli", 1, type), type)


def cumsum(cx: Context, a: Value, axis: Value = None, *, dtype: Value = None) -> Value:
    array = as_array(cx, a)
    if axis is None:
        array, axis = arrays.flattened(cx, array), 0
    axis = constants.require(cx, axis, "an axis")
    axis = attempt(normalize_axis_index, axis, len(array.shape))
    type, shape = _accumulator(cx, array, dtype), array.shape
    narrow, reach = narrowed(type, arrays.held_kind(cx, array).span * Interval(1, shape[axis]))
    types = [spell(narrow, shape), spell(narrow)]

    def scan(line: Index, sums: Block) -> Block:
        def step(at: Index, carried: Sequence[str]) -> list[str]:
            place = (*line[:axis], *at, *line[axis:])
            term = scalars.raw(cx, arrays.read(cx, array, place), narrow)
            total = Scalar(scalars.op(cx, "addi", narrow, carried[1], term), Kind.of(narrow))
            written = tensors.insert(cx, replace(sums, name=carried[0]), place, total)
            return [tensors.name_of(cx, written), total.name]

        starts = [tensors.name_of(cx, sums), cx.builder.constant(0, narrow)]
        return replace(sums, name=tensors.fold(cx, (shape[axis],), starts, types, step)[0])

    sums = tensors.splat(cx, 0, narrow, shape)
    if array.size:
        sums = tensors.update(cx, sums, shape[:axis] + shape[axis + 1 :], scan)
    return finish(cx, replace(sums, limits=None), shape, Kind.of(type, reach))


def count_nonzero(cx: Context, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
    if axis is None and keepdims is False and isinstance(np.count_nonzero([]), int):
        return scalars.to_int(cx, sum_(cx, arrays.cast(cx, a, BOOL)))
    return sum_(cx, arrays.cast(cx, a, BOOL), axis, keepdims=keepdims)


def _quantifier(op: str, start: int) -> Callable[..., Value]:
    def quantify(cx: Context, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
        truths = arrays.cast(cx, a, BOOL)
        if not isinstance(truths, Array):
            return truths
        reduction = _Reduction(cx, truths, axis, keepdims)
        return reduction.result(reduction.fold(op, start, BOOL), BOOL)

    return quantify


any_, all_ = _quantifier("ori", 0), _quantifier("andi", 1)


def _play(cx: Context, reduction: _Reduction, comparison: str, *, place: bool) -> Value:
    """Finds an extreme of a few elements, or its place, by a tournament."""
    array, axes = reduction.array, reduction.axes

    def match(old: tuple[Value, Value], new: tuple[Value, Value]) -> tuple[Value, Value]:
        wins = scalars.compare(cx, comparison, new[0], old[0])
        return scalars.select(cx, wins, new[0], old[0]), scalars.select(cx, wins, new[1], old[1])

    def element(outer: Index) -> Value:
        def read(inner: Index) -> Value:
            named = range(len(array.shape)) if len(outer) == len(array.shape) else reduction.kept
            at = dict(zip([*named, *axes], outer + inner, strict=True))
            return arrays.read(cx, array, tuple(at[number] for number in sorted(at)))

        places = np.ndindex(*(array.shape[number] for number in axes))
        return tournament([(read(at), number) for number, at in enumerate(places)], match)[place]

    return arrays.generate(cx, reduction.shape, INT64 if place else array.type, element)


def extreme(operation: str, *, place: bool) -> Callable[..., Value]:
    """Finds the "minimum" or the "maximum", or the first place that holds it."""
    comparison = "less" if operation == "minimum" else "greater"

    def find(cx: Context, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
        array = as_array(cx, a)
        reduction, type = _Reduction(cx, array, axis, keepdims), array.type
        if reduction.count == 0:
            raise Refusal("an empty array has no least or greatest element")
        if reduction.count <= _MAX_TOURNAMENT:
            return _play(cx, reduction, comparison, place=place)
        kind, places = arrays.held_kind(cx, array), Interval(0, reduction.count - 1)
        worst = kind.span.high if operation == "minimum" else kind.span.low
        if not place:
            best = reduction.fold(scalars.op_name(operation, type), worst, type)
            return finish(cx, best, reduction.shape, kind)

        def step(elements: list[Scalar], best: list[str]) -> list[str]:
            here: int | Scalar = 0
            for number in reduction.axes:
                size = array.shape[number]
                here = scalars.affine(cx, tensors.counter(cx, number, size), size, here)
            wins = scalars.compare(cx, comparison, elements[0], Scalar(best[0], kind))
            select = functools.partial(scalars.op, cx, "select")
            test, narrow = scalars.condition(cx, wins), places.narrowest
            return [
                select(type, test, elements[0].name, best[0]),
                select(narrow, test, scalars.raw(cx, here, narrow), best[1]),
            ]

        found = reduction.run([(worst, type), (0, places.narrowest)], step)[1]
        return reduction.result(found, INT64, places)

    return find
