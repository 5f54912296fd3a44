"""Finds for just which values of a feature a split holds.

Whatever comes before the trees is run in its own arithmetic, and searched. So a scaler's rounding
and an imputer are followed exactly, and take no work under encryption.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scytale.frontends.onnx.graph.affine import Integers, Reals, UnsupportedError
from scytale.frontends.onnx.graph.stages import Inputs, OneHot
from scytale.frontends.onnx.graph.trees import Condition, Forest, Split

Prefix = Callable[[Reals], Reals]
"""From rows of features to rows of the trees' columns. It may raise ValueError for a NaN."""

_FAR = 1e30
"""Larger features may overflow in a scaler, and go the way that this one does."""


def find_conditions(forest: Forest, inputs: Inputs, prefix: Prefix, dtype: type[Any]) -> None:
    """`dtype` is that of the features, as the client sends them."""
    splits = forest.splits
    sources = {
        column: _find_source(forest, inputs, column) for column in {s.column for s in splits}
    }
    categorical = {n for n, feature in enumerate(inputs.features) if feature.categories}
    filler = np.array([_codes(inputs, n)[0] if n in categorical else 0 for n in range(inputs.size)])

    def probe(tested: Sequence[Split], values: Reals) -> Reals:
        """Each split's column, if its feature has that value."""
        rows = np.tile(filler.astype(np.float64), (len(tested), 1))
        rows[np.arange(len(tested)), [sources[each.column] for each in tested]] = values
        columns: Reals = prefix(rows)[np.arange(len(tested)), [each.column for each in tested]]
        return columns

    for split in splits:
        if (feature := sources[split.column]) in categorical:
            codes = np.array(_codes(inputs, feature), np.float64)
            holding = codes[split.holds(probe([split] * len(codes), codes))]
            ranges = tuple((code, code) for code in holding.tolist())
            forest.conditions[split] = Condition(feature, ranges, holds_if_missing=False)

    reals = [split for split in splits if sources[split.column] not in categorical]
    # A probe has a row for each split, so many take several.
    chunk = max(1, 2**22 // inputs.size)
    for start in range(0, len(reals), chunk):
        some = reals[start : start + chunk]
        found = _search(some, lambda values, some=some: probe(some, values), dtype)  # type: ignore[misc]
        for split, (ranges, if_missing) in zip(some, found, strict=True):
            forest.conditions[split] = Condition(sources[split.column], ranges, if_missing)


def _codes(inputs: Inputs, number: int) -> list[int]:
    feature = inputs.features[number]
    categories = feature.categories or []
    return list(range(len(categories))) if feature.is_text else list(map(int, categories))


def _find_source(forest: Forest, inputs: Inputs, column: int) -> int:
    sources = set()
    for stage, matrix in forest.columns.terms.items():
        for position in matrix[[column]].indices:
            sources.add(
                position if stage is inputs else stage.feature if isinstance(stage, OneHot) else -1
            )
    if len(sources) > 1 or -1 in sources:
        raise UnsupportedError(
            "each column of a tree model must come from one feature, since only then can its "
            "splits be followed exactly"
        )
    return int(sources.pop()) if sources else 0


def _search(
    splits: Sequence[Split], probe: Callable[[Reals], Reals], dtype: type[Any]
) -> list[tuple[tuple[tuple[float, float], ...], bool]]:
    """Bisects among the floats, in their order, for where each column passes its threshold."""
    bits = np.dtype(dtype).itemsize * 8
    whole = np.dtype(f"int{bits}")

    def to_float(keys: Integers) -> Reals:
        magnitudes = np.abs(keys).astype(whole).view(dtype).astype(np.float64)
        return np.where(keys < 0, -magnitudes, magnitudes)

    far = int(np.array(_FAR, dtype).view(whole))
    thresholds = np.array([split.threshold for split in splits])
    ends = [probe(np.full(len(splits), end)) for end in (-_FAR, _FAR)]
    direction = np.where(ends[1] >= ends[0], 1, -1)

    def first_key(reaches: Callable[[Reals, Reals], Any]) -> Integers:
        low: Integers = np.full(len(splits), -far)
        high: Integers = np.full(len(splits), far + 1)
        for _ in range(bits + 1):
            middle = np.minimum((low >> 1) + (high >> 1) + (low & high & 1), far)
            is_past = reaches(direction * probe(to_float(middle)), direction * thresholds)
            is_open = low < high
            high = np.where(is_open & is_past, middle, high)
            low = np.where(is_open & ~is_past, middle + 1, low)
        return low

    # Below, at and above its threshold, a split's answer stays the same.
    at, above = first_key(np.greater_equal), first_key(np.greater)
    edges = np.stack([np.full(len(splits), -far), at, above, np.full(len(splits), far + 1)])
    starts, stops = edges[:-1], edges[1:] - 1
    columns = [probe(to_float(np.minimum(keys, far))) for keys in starts]
    leasts = np.where(starts <= -far, -np.inf, to_float(starts))
    mosts = np.where(stops >= far, np.inf, to_float(stops))
    try:
        missing = probe(np.full(len(splits), np.nan))
    except ValueError:
        missing = np.full(len(splits), np.nan)

    found = []
    for number, split in enumerate(splits):
        ranges: list[tuple[float, float]] = []
        follows = False
        for part in np.flatnonzero(starts[:, number] <= stops[:, number]):
            if holds := bool(split.holds(columns[part][number])):
                least = ranges.pop()[0] if follows else float(leasts[part, number])
                ranges.append((least, float(mosts[part, number])))
            follows = holds
        found.append((tuple(ranges), bool(split.holds(missing[number]))))
    return found
