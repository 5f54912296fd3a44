"""Finds for just which values of a feature a split holds.

Whatever comes before the trees is run in its own arithmetic, and searched. So a scaler's rounding
and an imputer are followed exactly, and take no work under encryption.
"""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from scytale.frontends.onnx.graph.affine import Affine, Integers, Reals, UnsupportedError
from scytale.frontends.onnx.graph.stages import Clip, Inputs, OneHot
from scytale.frontends.onnx.graph.trees import Forest, Split

Prefix = Callable[[Reals], Reals]
"""From rows of features to rows of the trees' columns. It may raise ValueError for a value."""
_Probe = Callable[[Any, Any, Any], Reals]
"""The columns of typical rows, in which some cells are set: their rows, features and values."""
_Edge = tuple[int, float]
"""A column, and a value at which a split of it changes."""

_FAR = 1e30
"""If a scaler cannot take infinity, larger features go the way that this one does."""


class _Crossing(NamedTuple):
    """How a column passes an edge as its feature rises."""

    starts_above: bool
    at: float | None


def find_conditions(forest: Forest, inputs: Inputs, prefix: Prefix, dtype: type[Any]) -> None:
    """`dtype` is that of the features, as the client sends them."""
    typical = np.array([(feature.codes or [0])[0] for feature in inputs.features], np.float64)

    def probe(at: Any, features: Any, values: Any) -> Reals:
        rows = np.tile(typical, (np.max(at) + 1, 1))
        rows[at, features] = values
        return prefix(rows)

    splits = dict.fromkeys(forest.splits)
    sources = {n: _find_source(forest, inputs, n) for n in {split.column for split in splits}}
    reals = [split for split in splits if not inputs.features[sources[split.column]].codes]
    edges = sorted({(split.column, edge) for split in reals for edge in split.edges})
    crossings = _find_crossings(edges, sources, probe, dtype) if edges else {}

    by_feature = defaultdict(list)
    for split in splits:
        by_feature[sources[split.column]].append(split)
    for feature, own in by_feature.items():
        codes = inputs.features[feature].codes
        listed = probe(np.arange(len(codes)), feature, codes) if codes else None
        # The columns if the feature is missing, or of no known category.
        other = np.full(forest.columns.size, np.nan)
        if not inputs.features[feature].is_text:
            with contextlib.suppress(ValueError):
                (other,) = probe(0, feature, max(codes) + 1 if codes else np.nan)
        for split in own:
            otherwise = bool(split.holds(other[split.column]))
            forest.conditions[split] = (
                _test_real(split, feature, crossings, otherwise)
                if listed is None
                else _test_category(feature, codes, split.holds(listed[:, split.column]), otherwise)
            )


def _test_real(
    split: Split, feature: int, crossings: Mapping[_Edge, _Crossing], if_missing: bool
) -> Split:
    first, edges = split.holds_at_first, set[float]()
    for edge in split.edges:
        starts_above, at = crossings[split.column, edge]
        first ^= starts_above
        edges ^= set() if at is None else {at}
    return Split(feature, first, tuple(sorted(edges)), if_missing)


def _test_category(feature: int, codes: Sequence[int], answers: Any, otherwise: bool) -> Split:
    known: dict[float, bool] = dict(zip(codes, answers.tolist(), strict=True))
    return Split.of(feature, lambda x: known.get(x, otherwise), codes)


def _list_sources(x: Affine, element: int, inputs: Inputs) -> Iterator[int]:
    """The features behind it, and -1 for a stage that need not keep their order."""
    terms = [(stage, n) for stage, matrix in x.terms.items() for n in matrix[[element]].indices]
    for stage, position in terms:
        if stage is inputs:
            yield position
        elif isinstance(stage, Clip) and len(terms) == 1:
            yield from _list_sources(stage.operand, position, inputs)
        else:
            yield stage.feature if isinstance(stage, OneHot) else -1


def _find_source(forest: Forest, inputs: Inputs, column: int) -> int:
    sources = set(_list_sources(forest.columns, column, inputs))
    if len(sources) > 1 or -1 in sources:
        raise UnsupportedError(
            "each column of a tree model must come from one feature, since only then can its "
            "splits be followed exactly"
        )
    return int(sources.pop()) if sources else 0


def _find_crossings(
    edges: Sequence[_Edge], sources: Mapping[int, int], probe: _Probe, dtype: type[Any]
) -> dict[_Edge, _Crossing]:
    """Bisects among the floats, in their order. One row serves an edge of each feature."""
    columns, thresholds = map(np.array, zip(*edges, strict=True))
    features = np.array([sources[column] for column, _ in edges])
    counters = defaultdict[int, Iterator[int]](itertools.count)
    rows = np.array([next(counters[feature]) for feature in features])
    bits = np.dtype(dtype).itemsize * 8
    whole = np.dtype(f"int{bits}")

    def to_float(keys: Integers) -> Reals:
        magnitudes = np.abs(keys).astype(whole).view(dtype).astype(np.float64)
        return np.where(keys < 0, -magnitudes, magnitudes)

    def read(values: Reals | float) -> Reals:
        found: Reals = probe(rows, features, values)[rows, columns]
        return found

    end = _FAR
    with contextlib.suppress(ValueError):
        if not np.isnan([read(-np.inf), read(np.inf)]).any():
            end = np.inf
    far = int(np.array(end, dtype).view(whole))
    starts_above = read(-end) >= thresholds
    low: Integers = np.full(len(edges), -far)
    high: Integers = np.full(len(edges), far + 1)
    while (is_open := low < high).any():
        middle = np.minimum((low >> 1) + (high >> 1) + (low & high & 1), far)
        is_past = (read(to_float(middle)) >= thresholds) != starts_above
        high = np.where(is_open & is_past, middle, high)
        low = np.where(is_open & ~is_past, middle + 1, low)
    found = zip(edges, starts_above.tolist(), to_float(low).tolist(), low <= far, strict=True)
    return {edge: _Crossing(above, at if crosses else None) for edge, above, at, crosses in found}
