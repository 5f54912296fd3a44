"""Sums and products of floats, in NumPy's order.

NumPy walks an array as it lies in memory. It adds each run of neighbours pairwise, and then adds
up the runs in turn. Where it cuts the runs depends on its version, so each way is tried against
NumPy itself, on random arrays that are laid out alike.
"""

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.formats import FloatType
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Value
from scytale.frontends.python.operations import (
    arrays,
    constants,
    floats,
    layouts,
    real_values,
    reals,
    scalars,
)

# NumPy's `pairwise_sum` keeps so many partial sums, for runs of up to `_BLOCK` values.
_LANES, _BLOCK = 8, 128
# Two orders round alike on one random array with a chance of about a half.
_TRIALS = 40
# Those of a larger array take long, and seldom round alike.
_LARGE, _TRIALS_IF_LARGE = 100_000, 12


class _Adder:
    """Adds along the last axis, whether `call` runs NumPy or compiles it."""

    def __init__(self, call: Callable[..., Any], fold: Callable[[Any], Any]) -> None:
        self.call, self.fold = call, fold

    def part(self, a: Any, key: Any) -> Any:
        return self.call(operator.getitem, a, (..., key))

    def grouped(self, a: Any, size: int) -> Any:
        return self.call(np.reshape, a, (*real_values.shape_of(a)[:-1], -1, size))

    def joined(self, parts: Sequence[Any]) -> Any:
        return parts[0] if len(parts) == 1 else self.call(np.concatenate, tuple(parts), -1)

    def _block(self, a: Any, length: int) -> Any:
        if length < _LANES:
            return self.fold(a)
        whole = length - length % _LANES
        rows = self.grouped(self.part(a, slice(whole)), _LANES)
        lanes = self.fold(self.call(np.swapaxes, rows, -1, -2))
        for _ in range(_LANES.bit_length() - 1):
            lanes = self.call(np.add, *(self.part(lanes, slice(n, None, 2)) for n in (0, 1)))
        return self.fold(self.joined([lanes, self.part(a, slice(whole, None))]))

    def pairwise(self, a: Any) -> Any:
        """Keeps the axis. All parts of one length are added at once, so the code stays short."""
        starts: dict[int, list[int]] = defaultdict(list, {real_values.shape_of(a)[-1]: [0]})
        halves: dict[int, list[tuple[int, slice]]] = defaultdict(list)
        while length := max((n for n in starts if n > _BLOCK and n not in halves), default=0):
            first = length // 2 - length // 2 % _LANES
            for offset, size in ((0, first), (first, length - first)):
                taken = len(starts[size])
                starts[size] += [start + offset for start in starts[length]]
                halves[length].append((size, slice(taken, len(starts[size]))))
        sums: dict[int, Any] = {}
        for length in sorted(starts):
            if length in halves:
                sums[length] = self.call(
                    np.add, *(self.part(sums[n], x) for n, x in halves[length])
                )
            elif len(starts) == 1:
                sums[length] = self._block(self.grouped(a, length), length)
            else:
                places = np.add.outer(starts[length], np.arange(length))
                sums[length] = self._block(self.part(a, places), length)
        return sums[max(starts)]

    def runs(self, a: Any, period: int, run: int) -> Any:
        """The sums of runs, which start anew with each period."""
        if run == 1:
            return a
        *outer, length = real_values.shape_of(a)
        periods, whole, sums = self.grouped(a, period), period - period % run, []
        for key, size in ((slice(whole), run), (slice(whole, None), period % run)):
            if size:
                each = self.pairwise(self.grouped(self.part(periods, key), size))
                sums.append(self.call(np.reshape, each, (*outer, length // period, -1)))
        return self.call(np.reshape, self.joined(sums), (*outer, -1))


def _cuts(sizes: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The periods and the runs that NumPy might use, for the summed axes in their memory order."""
    spans, buffer = [math.prod(sizes[n:]) for n in range(len(sizes))], np.getbufsize()
    for number, period in enumerate(spans):
        yield period, period
        yield from (
            (period, buffer // x * x) for x in (*spans[number + 1 :], 1) if x < buffer < period
        )
    yield 1, 1


def _stand_in(cx: Context, array: Array, dtype: Any) -> NDArray[Any]:
    """A view of some memory, as an Array is of its buffer."""
    memory = layouts.blank(array.buffer.shape, layouts.of_buffer(array), dtype)
    origin = tuple(scalars.kind_of(at).span.low for at in array.origin)
    return arrays.known_view(memory, Array(array.buffer, origin, array.axes))


def _in_turn(ufunc: np.ufunc, a: Any, type: FloatType) -> Any:
    return ufunc.accumulate(a, -1, dtype=type)[..., -1]


def _find_cut(
    sample: NDArray[Any], order: Sequence[int], kept: int, type: FloatType
) -> tuple[int, int] | None:
    wide = np.promote_types(type, np.float32).type
    adder = _Adder(lambda function, *x: function(*x), lambda a: _in_turn(np.add, a, wide))
    cuts = list(dict.fromkeys(_cuts([sample.shape[axis] for axis in order[kept:]])))
    scale = 1 if sample.dtype.kind == "f" else np.iinfo(sample.dtype).max >> 3
    rng = np.random.default_rng(0)
    for _ in range(_TRIALS if sample.size < _LARGE else _TRIALS_IF_LARGE):
        sample[...] = scale * rng.normal(size=sample.shape)
        expected = np.sum(sample, tuple(order[kept:]), dtype=type)
        line = sample.transpose(order).reshape(*expected.shape, -1).astype(type).astype(wide)
        cuts = [
            cut
            for cut in cuts
            if _is_plain(cut, line.shape[-1], type)
            and np.array_equal(
                _in_turn(np.add, adder.runs(line, *cut).astype(type), type),
                expected,
                equal_nan=True,
            )
        ]
    return cuts[0] if cuts else None


def _is_plain(cut: tuple[int, int], length: int, type: FloatType) -> bool:
    """NumPy adds a run of F16 in F32, and rounds only once that is added to the total."""
    return type is not np.float16 or cut[1] in (1, length)


def reduce(
    cx: Context, name: str, a: Value, axis: Value, type: FloatType, keepdims: Value
) -> Value:
    """`np.sum` for "add", and `np.prod` for "multiply", of floats or integers."""
    own = real_values.type_of(a)
    array = real_values.bits_of(cx, a) if own else arrays.as_array(cx, a)
    axis, keepdims = constants.require(cx, (axis, keepdims), "axis and keepdims")
    every = range(len(array.shape))
    summed = attempt(normalize_axis_tuple, every if axis is None else axis, len(every))
    kept = [n for n in every if n not in summed]
    order = [*kept, *(n for n in layouts.of_view(array) if n in summed)]
    outer = tuple(array.shape[n] for n in kept)
    shape = tuple(1 if n in summed else array.shape[n] for n in every) if keepdims else outer

    def call(function: Callable[..., Any], *given: Value) -> Value:
        return cx.call(function, given, {})

    if array.size == 0:
        return constants.compute(cx, lambda: np.full(shape, name == "multiply", type)[()])
    line = call(
        np.reshape, call(np.transpose, reals.convert(cx, a, type), tuple(order)), (*outer, -1)
    )
    if name == "add":
        sample = _stand_in(cx, array, own or np.promote_types(array.type.storage, np.int8))
        cut = _find_cut(sample, order, len(kept), type)
        if cut is None:
            raise Refusal(
                "NumPy's order for this sum is not known; take a .copy() first, "
                "or for F16 give dtype=F32"
            )
        if cut[1] > 1:
            adder = _Adder(call, functools.partial(floats.fold, cx, "add"))
            wide = reals.convert(cx, line, np.promote_types(type, np.float32).type)
            line = reals.convert(cx, adder.runs(wide, *cut), type)
    elif type is np.float16:
        raise Refusal("NumPy multiplies F16 in a type that depends on the axis; give dtype=F32")
    total = floats.fold(cx, name, line)
    if name == "add":
        total = floats.without_negative_zero(cx, total)
    if not shape or shape == outer:
        return total
    return call(np.reshape, total, shape) if outer else call(np.full, shape, total)
