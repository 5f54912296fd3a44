"""Each library's own rule for a split.

The converters round thresholds to 32 bits, and lose where missing values and categories go.
"""

import functools
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from scytale.frontends.onnx.graph.trees import Split
from scytale.models.categories import Categories, list_codes
from scytale.models.members import Member

_Rule = tuple[int, Callable[[float], bool], Iterable[float]]
"""A column, the test of its value, and the values at which that may change."""

_ZERO = float(np.float32(1e-35))
"""LightGBM takes any smaller magnitude for zero."""
_INFINITY = 1e300
"""How LightGBM prints that."""


def list_splits(member: Member, categories: Categories, *, is_sparse: bool) -> list[Split]:
    """Of all its trees, each before its true side, and that before its false side."""
    if member.library == "xgboost":
        rules = _read_xgboost(member, is_sparse)
    elif member.library == "lightgbm":
        rules = _read_lightgbm(member.booster)
    elif member.is_histogram_boosting:
        rules = _read_histogram_boosting(member.estimator)
    else:
        rules = _read_plain(member.estimator)

    def split_of(column: int, holds: Callable[[float], bool], near: Iterable[float]) -> Split:
        if column not in categories:
            return Split.of(column, holds, near)
        codes = list_codes(categories[column])
        return Split.of(column, lambda x: holds(codes.get(x, math.nan)), codes)

    return [split_of(*rule) for rule in rules]


def _walk(roots: Sequence[Any], sides: Callable[[Any], Sequence[Any]]) -> Iterator[Any]:
    """The nodes that have sides."""
    pending = list(reversed(roots))
    while pending:
        if children := sides(node := pending.pop()):
            yield node
            pending += reversed(children)


def _is_at_most(threshold: float, if_missing: bool, x: float) -> bool:
    return bool(if_missing if math.isnan(x) else x <= threshold)


def _read_plain(estimator: Any) -> Iterator[_Rule]:
    def read(tree: Any) -> Iterator[_Rule]:
        sides = np.stack([tree.children_left, tree.children_right], axis=1).tolist()
        columns, thresholds, lefts = tree.feature, tree.threshold, tree.missing_go_to_left
        for n in _walk([0], lambda n: sides[n] if sides[n][0] > 0 else ()):
            threshold = float(thresholds[n])
            yield int(columns[n]), functools.partial(_is_at_most, threshold, lefts[n]), [threshold]

    for each in np.ravel(getattr(estimator, "estimators_", [estimator])):
        yield from read(each.tree_)


def _read_histogram_boosting(estimator: Any) -> Iterator[_Rule]:
    columns = np.arange(estimator.n_features_in_)
    if estimator.is_categorical_ is not None:
        # It moves the categorical features to the front.
        columns = np.argsort(~estimator.is_categorical_, kind="stable")

    def read(node: Any, bitsets: Any) -> _Rule:
        column, left = int(columns[node["feature_idx"]]), bool(node["missing_go_to_left"])
        if not node["is_categorical"]:
            threshold = float(node["num_threshold"])
            return column, functools.partial(_is_at_most, threshold, left), [threshold]
        bits = np.unpackbits(bitsets[node["bitset_idx"]].view(np.uint8), bitorder="little")
        return column, lambda x: left if math.isnan(x) else bool(bits[int(x)]), ()

    # The nodes are stored in this order.
    for tree in (tree for each in estimator._predictors for tree in each):
        inner = tree.nodes[tree.nodes["is_leaf"] == 0]
        yield from (read(node, tree.raw_left_cat_bitsets) for node in inner)


def _read_lightgbm(booster: Any) -> Iterator[_Rule]:
    def read(node: Any) -> _Rule:
        column, threshold, kind = node["split_feature"], node["threshold"], node["missing_type"]
        if node["decision_type"] == "==":
            codes = set(map(int, str(threshold).split("||")))
            near = [-1, *codes, *(code + 1 for code in codes)]
            return column, lambda x: math.isfinite(x) and int(x) in codes, near

        def holds(x: float) -> bool:
            if abs(x) <= _ZERO or (math.isnan(x) and kind != "NaN"):
                x = math.nan if kind == "Zero" else 0
            return _is_at_most(
                math.inf if threshold >= _INFINITY else threshold, node["default_left"], x
            )

        return column, holds, [float(threshold), -_ZERO, _ZERO]

    def sides(node: Any) -> list[Any]:
        return [node[side] for side in ("left_child", "right_child") if side in node]

    roots = [each["tree_structure"] for each in booster.dump_model()["tree_info"]]
    return map(read, _walk(roots, sides))


def _read_xgboost(member: Member, is_sparse: bool) -> Iterator[_Rule]:
    missing = float(np.float32(getattr(member.estimator, "missing", np.nan)))
    stands_for_missing = [] if math.isnan(missing) else [missing]
    # So does the zero that a sparse matrix leaves out.
    stands_for_missing += [0] if is_sparse else []

    def read(node: Any) -> _Rule:
        codes = node["split_condition"]
        is_category = isinstance(codes, list)
        near = [*codes, *(n + 1 for n in codes)] if is_category else [float(np.float32(codes))]

        def holds(x: float) -> bool:
            if math.isnan(x) or x in stands_for_missing:
                return bool(node["missing"] == node["yes"])
            return 0 <= x < math.inf and int(x) in codes if is_category else bool(x < near[0])

        return int(node["split"].removeprefix("f")), holds, [*near, *stands_for_missing]

    def sides(node: Any) -> list[Any]:
        return sorted(node.get("children", ()), key=lambda child: child["nodeid"] != node["yes"])

    roots = list(map(json.loads, member.slice_xgboost().get_dump(dump_format="json")))
    return map(read, _walk(roots, sides))
