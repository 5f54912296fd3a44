"""Holds a model's ONNX form to its library, since a converter may drop an option without a word."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scytale.frontends.onnx.graph.affine import Reals
from scytale.frontends.onnx.source import Lowered
from scytale.models.estimator import Estimator
from scytale.support.errors import CompileError

_ROWS = 300
"""Of the samples, and as many that are made from the splits."""
_LEAST_AGREEMENT = 0.95
"""Of a model that is quantized anyway. ONNX rounds its weights, which may cost a few rows."""
_SCORE_ERROR = 1e-3
_FAR = 1e30
"""scikit-learn refuses features that are much larger."""
_SHARE_MISSING = 0.1


def check(estimator: Estimator, lowered: Lowered) -> None:
    numbers = np.empty((0, len(lowered.features))) if lowered.samples is None else lowered.samples
    if lowered.is_quantized:
        batches = [numbers[np.isfinite(numbers).all(axis=1)][:_ROWS]]
    else:
        made = _make_rows(lowered)
        is_real = np.array([not feature.categories for feature in lowered.features])
        holes = is_real & (np.random.default_rng(0).random(made.shape) < _SHARE_MISSING)
        batches = [numbers[:_ROWS], made, np.where(holes, np.nan, made)]

    verdicts: list[bool] = []
    for batch in filter(len, batches):
        try:
            wanted = estimator.predict(
                lowered.features, batch, as_class=lowered.prediction == "class"
            )
        except ValueError:
            # Not every estimator takes missing values.
            if np.isnan(batch).any():
                continue
            raise
        if wanted is not None:
            verdicts += _compare(lowered, batch, wanted).tolist()
    if sum(verdicts) < len(verdicts) * (_LEAST_AGREEMENT if lowered.is_quantized else 1):
        raise CompileError(
            f"the ONNX form of this {lowered.source.path} differs from it on "
            f"{verdicts.count(False)} of {len(verdicts)} test rows, so its converter does not "
            "follow one of its options, such as its objective or its loss"
        )


def _make_rows(lowered: Lowered) -> Reals:
    """Each feature lies just at a threshold of its own, or just below one."""
    edges = defaultdict[int, set[float]](set)
    for condition in lowered.conditions:
        edges[condition.column].update(edge for edge in condition.edges if abs(edge) < _FAR)
    random, columns = np.random.default_rng(0), []
    for position, feature in enumerate(lowered.features):
        at = np.array(sorted(edges[position]) or [0], lowered.dtype)
        columns.append(random.choice(feature.codes or [*at, *np.nextafter(at, -np.inf)], _ROWS))
    return np.stack(columns, axis=1).astype(np.float64)


def _compare(lowered: Lowered, numbers: Reals, wanted: Any) -> NDArray[np.bool_]:
    """Whether each row agrees."""
    found, is_tied = lowered.evaluate(numbers)
    if isinstance(wanted, list):
        width = max(each.shape[1] for each in wanted)
        wanted = np.hstack([np.pad(each, [(0, 0), (0, width - each.shape[1])]) for each in wanted])
    wanted = np.asarray(wanted).reshape(len(numbers), -1)
    if lowered.prediction == "class" and found.shape != wanted.shape:
        return np.zeros(len(numbers), bool)
    if lowered.classes:
        agrees = np.array(lowered.classes)[found.astype(np.int64)] == wanted.astype(str)
    elif lowered.prediction == "class":
        agrees = np.rint(found) == wanted
    else:
        # A bare booster gives only the second of two probabilities.
        found, wanted = found[:, -wanted.shape[1] :], wanted.astype(np.float64)
        agrees = np.isclose(found, wanted, rtol=1e-4, atol=_SCORE_ERROR * np.ptp(wanted) + 1e-9)
    verdicts: NDArray[np.bool_] = agrees.all(axis=1) | is_tied
    return verdicts
