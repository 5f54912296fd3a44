"""Sums of products: `@`, `einsum`, `tensordot` and convolutions.

Each is one `linalg.generic` that multiplies and adds, which is the form that the compiler knows.
"""

import functools
import math
import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import integers, kinds
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Scalar, Value
from scytale.frontends.python.operations import (
    arrays,
    constants,
    indexing,
    reductions,
    scalars,
    tensors,
    wrapping,
)
from scytale.frontends.python.operations.arrays import as_array
from scytale.frontends.python.operations.tensors import Access, Shape


class Factor(NamedTuple):
    array: Array
    loops: Sequence[Sequence[int]]
    """For each axis, the loops whose counters add up to the place along it."""


def _following(array: Array, loops: Sequence[int], sizes: Shape) -> Factor:
    """Along the last of some loops. An axis shorter than its loop follows none."""
    pairs = zip(loops[len(loops) - len(array.shape) :], array.shape, strict=True)
    return Factor(array, [[loop] if size == sizes[loop] else [] for loop, size in pairs])


def _reach(cx: Context, factors: Sequence[Factor], sizes: Shape, rank: int) -> Interval:
    """The range of the exact sums. Known weights count one by one."""
    spans = [arrays.held_kind(cx, factor.array).span for factor in factors]
    one = Interval(1, 1)
    for number, (weights, loops) in enumerate(factors):
        used = [loop for axis in loops for loop in axis]
        is_plain = len(set(used)) == len(used) == sum(map(bool, loops))
        if is_plain and weights.size and cx.is_known(weights):
            span = functools.reduce(Interval.__mul__, spans[:number] + spans[number + 1 :], one)
            values = integers.exact(arrays.known_elements(cx, weights))
            ends = values * span.low, values * span.high
            axes = tuple(n for n, axis in enumerate(loops) if axis and axis[0] >= rank)
            low, high = (pick(*ends).sum(axes, keepdims=True) for pick in (np.minimum, np.maximum))
            count = math.prod(sizes[n] for n in range(rank, len(sizes)) if n not in used)
            return Interval(low.min() * count, high.max() * count)
    count = math.prod(sizes[rank:])
    return functools.reduce(Interval.__mul__, spans, Interval(count, count))


def _sum_products(cx: Context, factors: Sequence[Factor], sizes: Shape, rank: int) -> Value:
    """The first `rank` loops run along the result, and the others along each sum."""
    types = [factor.array.type for factor in factors]
    type = functools.reduce(lambda a, b: kinds.common_type(Kind.of(a), Kind.of(b)), types)
    if type.boolean:
        raise Refusal("cast one of these arrays of Bool to an integer type")
    reach = _reach(cx, factors, sizes, rank)
    narrow, span = reductions.narrowed(type, reach)
    held = [arrays.held_kind(cx, factor.array) for factor in factors]
    kind = wrapping.follow(cx, "matmul", Kind.of(type, span), *held)
    kind = wrapping.mark(cx, "matmul", kind, type, reach)
    inputs = [
        Access(arrays.contents(cx, array), [" + ".join(tensors.along(x)) or "0" for x in loops])
        for array, loops in factors
    ]

    def step(elements: Sequence[Value], totals: list[str]) -> list[str]:
        product, *others = elements
        for other in others:
            first: Scalar = scalars.cast(cx, product, type) if len(others) > 1 else product
            product = scalars.binary(cx, "multiply", first, other)
        return [scalars.op(cx, "addi", narrow, totals[0], scalars.raw(cx, product, narrow))]

    (totals,) = tensors.reduce(cx, sizes, range(rank), inputs, [(0, narrow)], step)
    return reductions.finish(cx, totals, sizes[:rank], kind)


def _misfit(left: Array, right: Array) -> Refusal:
    return Refusal(f"the shapes {list(left.shape)} and {list(right.shape)} cannot be multiplied")


def matmul(cx: Context, a: Value, b: Value, /) -> Value:
    left, right = as_array(cx, a), as_array(cx, b)
    # A vector has no rows, or no columns.
    rows, columns = left.shape[-2:-1], right.shape[-1:] if len(right.shape) > 1 else ()
    length = left.shape[-1]
    if length != right.shape[-1 - len(columns)]:
        raise _misfit(left, right)
    batch = arrays.broadcast(left.shape[:-2], right.shape[:-2])
    shape = batch + rows + columns
    sizes, loops, split = (*shape, length), range(len(shape) + 1), len(batch) + len(rows)
    orders = [*loops[:split], loops[-1]], [*loops[: len(batch)], loops[-1], *loops[split:-1]]
    factors = [_following(*pair, sizes) for pair in zip((left, right), orders, strict=True)]
    return _sum_products(cx, factors, sizes, len(shape))


def _by_labels(cx: Context, operands: Sequence[Array], labels: Sequence[str], output: str) -> Value:
    """Each axis has a letter. Those that the output lacks are summed over."""
    lengths: dict[str, int] = dict.fromkeys(output, 1)
    for array, own in zip(operands, labels, strict=True):
        for label, size in zip(own, array.shape, strict=True):
            if 1 != size != lengths.setdefault(label, 1) != 1:
                raise Refusal(f"axes of {size} and {lengths[label]} elements cannot be paired")
            if size != 1:
                lengths[label] = size
    order, sizes = list(lengths), tuple(lengths.values())
    factors = [
        _following(array, [order.index(label) for label in own], sizes)
        for array, own in zip(operands, labels, strict=True)
    ]
    return _sum_products(cx, factors, sizes, len(output))


def einsum(cx: Context, subscripts: Value, /, *given: Value, optimize: Value = False) -> Value:
    text = constants.require(cx, subscripts, "the subscripts of np.einsum")
    if not isinstance(text, str):
        raise Refusal("np.einsum takes its subscripts as one string here")
    if len(given) > 2 and constants.require(cx, optimize, "'optimize'"):
        raise Refusal("'optimize' would choose where these products wrap; leave it out")
    operands = [as_array(cx, x) for x in given]
    # NumPy says what is wrong with them.
    attempt(np.einsum, text, *(np.zeros((1,) * len(x.shape)) for x in operands))
    inputs, arrow, output = text.replace(" ", "").partition("->")
    spare = "".join(x for x in string.ascii_letters if x not in text)
    labels, most = [], 0
    for array, own in zip(operands, inputs.split(","), strict=True):
        hidden = len(array.shape) - len(own.replace("...", ""))
        labels.append(own.replace("...", spare[:hidden][::-1]))
        most = max(most, hidden)
    if not arrow:
        output = "..." + "".join(sorted(x for x in inputs if x.isalpha() and inputs.count(x) == 1))
    output = output.replace("...", spare[:most][::-1])
    result = _by_labels(cx, operands, labels, output)
    if len(operands) == 1 and set(output) == set(labels[0]):
        # NumPy gives a view.
        return arrays.allocate(cx, arrays.contents(cx, result), operands[0].buffer.roots)
    return result


def tensordot(cx: Context, a: Value, b: Value, axes: Value = 2) -> Value:
    left, right, axes = as_array(cx, a), as_array(cx, b), constants.require(cx, axes, "the axes")
    ranks = len(left.shape), len(right.shape)
    pairs = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    first, second = (attempt(normalize_axis_tuple, *x) for x in zip(pairs, ranks, strict=False))
    if [left.shape[n] for n in first] != [right.shape[n] for n in second]:
        raise _misfit(left, right)
    own, other = string.ascii_lowercase[: ranks[0]], list(string.ascii_uppercase[: ranks[1]])
    for n, m in zip(first, second, strict=True):
        other[m] = own[n]
    output = "".join(x for x in (*own, *other) if (x in own) != (x in other))
    return _by_labels(cx, [left, right], [own, "".join(other)], output)


def dot(cx: Context, a: Value, b: Value) -> Value:
    left, right = as_array(cx, a), as_array(cx, b)
    return matmul(cx, left, right) if len(right.shape) < 3 else tensordot(cx, left, right, (-1, -2))


def _slide(cx: Context, signal: Array, kernel: Array, mode: Value, *, leans_left: bool) -> Value:
    """Correlates a line with one that is no longer."""
    (length,), (width,) = signal.shape, kernel.shape
    match constants.require(cx, mode, "the mode"):
        case "valid":
            before, count = 0, length - width + 1
        case "same":
            before, count = (width - leans_left) // 2, length
        case "full":
            before, count = width - 1, length + width - 1
        case other:
            raise Refusal(f"the mode must be 'valid', 'same' or 'full', not {other!r}")
    if count + width - 1 > length:
        padded = tensors.pad(cx, arrays.contents(cx, signal), (before,), (count + width - 1,))
        signal = arrays.read_only(padded)
    return _sum_products(cx, [Factor(signal, [[0, 1]]), Factor(kernel, [[1]])], (count, width), 1)


def _lines(cx: Context, a: Value, v: Value) -> list[Array]:
    lines = [as_array(cx, a), as_array(cx, v)]
    if any(len(line.shape) != 1 or not line.size for line in lines):
        raise Refusal("this takes two arrays of one axis, which are not empty")
    return lines


def _reversed(cx: Context, line: Array) -> Array:
    return indexing.select_view(cx, line, slice(None, None, -1))


def convolve(cx: Context, a: Value, v: Value, mode: Value = "full") -> Value:
    signal, kernel = sorted(_lines(cx, a, v), key=lambda line: -line.size)
    return _slide(cx, signal, _reversed(cx, kernel), mode, leans_left=False)


def correlate(cx: Context, a: Value, v: Value, mode: Value = "valid") -> Value:
    first, second = _lines(cx, a, v)
    if first.size >= second.size:
        return _slide(cx, first, second, mode, leans_left=False)
    return _slide(cx, _reversed(cx, second), _reversed(cx, first), mode, leans_left=True)
