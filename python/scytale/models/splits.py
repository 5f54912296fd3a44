"""Puts back what the converters lose of a tree's splits."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx

from scytale.support.errors import CompileError


def list_double_thresholds(estimator: Any) -> set[tuple[int, float]]:
    """Of trees that compare 64-bit floats: each column, with each threshold of its splits."""
    if hasattr(estimator, "_predictors"):
        nodes = [tree.nodes for each in estimator._predictors for tree in each]
        inner = [each[~each["is_leaf"].astype(bool)] for each in nodes]
        return {(int(n["feature_idx"]), float(n["num_threshold"])) for each in inner for n in each}
    if not type(estimator).__module__.startswith("lightgbm"):
        return set()
    found = set()
    pending = [
        each["tree_structure"]
        for each in getattr(estimator, "booster_", estimator).dump_model()["tree_info"]
    ]
    while pending:
        if "split_feature" in (node := pending.pop()):
            if node["missing_type"] == "Zero":
                raise CompileError("LightGBM's converter cannot follow `zero_as_missing`")
            if node["decision_type"] == "<=":
                found.add((node["split_feature"], float(node["threshold"])))
            pending += [node["left_child"], node["right_child"]]
    return found


def restore_thresholds(model: onnx.ModelProto, thresholds: set[tuple[int, float]]) -> None:
    """The converters round them to 32 bits, which moves the splits."""
    exact: dict[tuple[int, float], float] = {}
    with np.errstate(over="ignore"):
        for column, value in thresholds:
            if exact.setdefault((column, float(np.float32(value))), value) != value:
                raise CompileError(
                    f"two splits of feature {column} are too close for ONNX to tell apart; "
                    "subtract its mean, or train on 32-bit floats"
                )
    for node in model.graph.node:
        attributes = {each.name: each for each in node.attribute}
        if "nodes_values" in attributes:
            rounded = zip(
                attributes["nodes_featureids"].ints, attributes["nodes_values"].floats, strict=True
            )
            values = np.array([exact.get(each, each[1]) for each in rounded])
            node.attribute.remove(attributes["nodes_values"])
            node.attribute.append(
                onnx.helper.make_attribute(
                    "nodes_values_as_tensor", onnx.numpy_helper.from_array(values)
                )
            )


def _list_trees(estimator: Any) -> Iterator[Any]:
    """Those of scikit-learn, also within ensembles and pipelines."""
    if hasattr(estimator, "steps"):
        yield from _list_trees(estimator.steps[-1][1])
    elif hasattr(estimator, "tree_"):
        yield estimator.tree_
    members = (
        estimator if isinstance(estimator, np.ndarray) else vars(estimator).get("estimators_", ())
    )
    for member in members:
        yield from _list_trees(member)


def restore_missing_sides(model: onnx.ModelProto, estimator: Any) -> None:
    """The converter sends a missing value right at every split of scikit-learn's trees."""
    # It keeps their order and the numbers of their nodes, by which they are found again.
    sides = defaultdict(list)
    for tree in _list_trees(estimator):
        layout = np.maximum([tree.feature, tree.children_left], 0)
        sides[tuple(layout.flat)].append(tree.missing_go_to_left)
    for node in model.graph.node:
        attributes = {each.name.removeprefix("nodes_"): each.ints for each in node.attribute}
        if "missing_value_tracks_true" not in attributes:
            continue
        layouts = np.array([attributes["featureids"], attributes["truenodeids"]])
        starts = np.flatnonzero(np.diff(attributes["treeids"], prepend=-1))
        for start, layout in zip(starts, np.split(layouts, starts[1:], axis=1), strict=True):
            if waiting := sides.get(tuple(layout.flat)):
                own = waiting.pop(0).tolist()
                attributes["missing_value_tracks_true"][start : start + len(own)] = own
