"""The tests of one feature, as comparisons of integers.

A float is long, and a forest compares it often. So it may be read just once, into its rank among
all its thresholds. That takes fewer CMUXes, and they share selectors, which then stay in the cache.
"""

import itertools
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from scytale.frontends.onnx.graph.affine import Reals
from scytale.frontends.onnx.graph.trees import Split
from scytale.frontends.onnx.integer.emitter import WORD, Emitter, Tensor

_READS_FOR_A_BOOTSTRAP = 150
"""Comparing so many bits of floats takes as long as bootstrapping one bit of a rank."""


class _Key(NamedTuple):
    """An integer whose value, from each of the starts to the next, answers every test alike."""

    name: str
    type: str
    is_signed: bool
    starts: Sequence[int]
    values: Reals
    """A value of the feature for each start."""


def write_tests(
    emitter: Emitter, feature: Tensor, conditions: Collection[Split], uses: float
) -> dict[Split, str]:
    """The trees make these tests `uses` times in all."""
    edges = sorted({edge for condition in conditions for edge in condition.edges})
    if feature.element.startswith("f"):
        width = int(feature.element[1:])
        key = _read_bits(emitter, feature, width, edges)
        if uses * width > _READS_FOR_A_BOOTSTRAP * len(edges).bit_length():
            key = _rank(emitter, key, edges, conditions)
    else:
        code = emitter.widen(feature.name, feature.element, is_signed=feature.is_signed)
        starts = sorted({-(2**63), *map(math.ceil, edges)})
        key = _Key(code, WORD, True, starts, np.array(starts, np.float64))
    return {
        condition: _look_up(
            emitter, key, list(map(emitter.truth, condition.holds(key.values))), "i1"
        )
        for condition in conditions
    }


def _read_bits(emitter: Emitter, x: Tensor, width: int, edges: Sequence[float]) -> _Key:
    name = emitter.writer.emit(f"arith.bitcast {x.name} : {x.element} to i{width}")
    marks = np.array([0.0, -0.0, np.inf, -np.inf, *edges], f"float{width}").view(f"uint{width}")
    # The bits rise with the magnitude, so a step starts at a mark or just past one.
    starts = np.unique([marks, marks + 1])
    with np.errstate(invalid="ignore"):
        values = starts.view(f"float{width}").astype(np.float64)
    return _Key(name, f"i{width}", False, starts.tolist(), values)


def _rank(
    emitter: Emitter, key: _Key, edges: Sequence[float], conditions: Collection[Split]
) -> _Key:
    values = np.array([-np.inf, *edges])
    goes_as_missing = np.ones(len(values), bool)
    for condition in conditions:
        goes_as_missing &= condition.holds(values) == condition.holds_if_missing
    missing = int(goes_as_missing.argmax())
    if not goes_as_missing.any():
        # NaN needs a rank of its own, and the roundest that is free is the quickest to test for.
        missing = max(range(len(values), 2 ** len(values).bit_length()), key=lambda n: n & -n)
        values = np.append(np.pad(values, (0, missing - len(values)), "edge"), np.nan)
    ranks = np.where(np.isnan(key.values), missing, np.searchsorted(edges, key.values, "right"))
    name = _look_up(emitter, key, list(map(emitter.number, ranks.tolist())), WORD)
    return _Key(name, WORD, False, range(len(values)), values)


def _look_up(emitter: Emitter, key: _Key, results: Sequence[str], type_: str) -> str:
    """A binary search for the last start that the key reaches. There is a result for each."""
    writer = emitter.writer

    def search(steps: Sequence[tuple[int, str]]) -> str:
        if len(steps) == 1:
            return steps[0][1]
        middle = len(steps) // 2
        start = writer.hoist(f"arith.constant {steps[middle][0]} : {key.type}")
        order = "sge" if key.is_signed else "uge"
        is_reached = writer.emit(f"arith.cmpi {order}, {key.name}, {start} : {key.type}")
        above, below = search(steps[middle:]), search(steps[:middle])
        return writer.emit(f"arith.select {is_reached}, {above}, {below} : {type_}")

    runs = itertools.groupby(zip(key.starts, results, strict=True), key=lambda step: step[1])
    return search([next(run) for _, run in runs])
