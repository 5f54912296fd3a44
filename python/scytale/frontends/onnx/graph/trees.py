"""Ensembles of decision trees."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scytale.frontends.onnx.graph.affine import Affine, Reals, Stage, UnsupportedError, Values
from scytale.frontends.onnx.graph.context import Node

MOST_DEPTH = 200
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "BRANCH_LEQ": operator.le,
    "BRANCH_LT": operator.lt,
    "BRANCH_GTE": operator.ge,
    "BRANCH_GT": operator.gt,
    "BRANCH_EQ": operator.eq,
    "BRANCH_NEQ": operator.ne,
}


@dataclass(frozen=True)
class Split:
    """A test of one column of the trees' input."""

    column: int
    mode: str
    threshold: float
    holds_if_missing: bool

    def holds(self, x: Reals) -> Any:
        compared = COMPARISONS[self.mode](x, self.threshold)
        return np.where(np.isnan(x), self.holds_if_missing, compared)


@dataclass(frozen=True)
class Condition:
    """The same test, of the feature that the column comes from."""

    feature: int
    ranges: tuple[tuple[float, float], ...]
    """The values for which it holds, with both ends."""
    holds_if_missing: bool

    def holds(self, x: Reals) -> Any:
        inside = [(x >= least) & (x <= most) for least, most in self.ranges]
        return np.logical_or.reduce([np.isnan(x) & self.holds_if_missing, *inside])


@dataclass(frozen=True, eq=False)
class Branch:
    split: Split
    if_true: "Tree"
    if_false: "Tree"


Tree = Branch | Reals
"""A leaf has a score for each output."""


def walk(tree: Tree) -> Iterator[Tree]:
    yield tree
    if isinstance(tree, Branch):
        yield from walk(tree.if_true)
        yield from walk(tree.if_false)


def list_leaves(tree: Tree) -> Reals:
    return np.array([each for each in walk(tree) if not isinstance(each, Branch)])


@dataclass(eq=False)
class Forest(Stage):
    """The sum of its trees' leaves."""

    inputs: Stage
    columns: Affine
    input_name: str
    """What the graph calls `columns`."""
    trees: list[Tree]
    size: int
    conditions: dict[Split, Condition] = field(default_factory=dict)

    @property
    def splits(self) -> list[Split]:
        branches = (each for tree in self.trees for each in walk(tree) if isinstance(each, Branch))
        return list(dict.fromkeys(branch.split for branch in branches))

    def evaluate(self, values: Values) -> Reals:
        return self.add_up(values[self.inputs], lambda leaf: leaf)

    def add_up(self, features: Reals, score: Callable[[Reals], Reals]) -> Reals:
        totals = np.zeros((len(features), self.size))

        def descend(tree: Tree, rows: Any) -> None:
            if not isinstance(tree, Branch):
                totals[rows] += score(tree)
            elif rows.size:
                condition = self.conditions[tree.split]
                holds = condition.holds(features[rows, condition.feature])
                descend(tree.if_true, rows[holds])
                descend(tree.if_false, rows[~holds])

        for tree in self.trees:
            descend(tree, np.arange(len(features)))
        return totals


def read_forest(node: Node, prefix: str, size: int) -> Forest:
    """`prefix` starts the names of the attributes that give the leaves."""
    leaves: dict[tuple[int, int], Reals] = defaultdict(lambda: np.zeros(size))
    names = [f"{prefix}_{name}" for name in ("treeids", "nodeids", "ids")]
    weights = node.reals(f"{prefix}_weights")
    for tree, number, output, weight in zip(*map(node.get, names), weights, strict=True):
        leaves[tree, number][output] += weight
    names = ["treeids", "nodeids", "featureids", "modes", "values", "truenodeids", "falsenodeids"]
    trees, numbers, columns, modes, thresholds, trues, falses = (
        node.get(f"nodes_{name}") for name in names
    )
    missing = node.get("nodes_missing_value_tracks_true") or [0] * len(trees)
    places = {key: place for place, key in enumerate(zip(trees, numbers, strict=True))}
    built: dict[int, Tree] = {}
    sizes: dict[int, int] = {}

    def build(place: int, depth: int) -> Tree:
        if depth > MOST_DEPTH:
            raise UnsupportedError(f"a tree is more than {MOST_DEPTH} levels deep, or has a cycle")
        if place not in built and modes[place] == "LEAF":
            built[place], sizes[place] = leaves[trees[place], numbers[place]], 1
        elif place not in built:
            if not 0 <= columns[place] < node.secret().size or modes[place] not in COMPARISONS:
                raise UnsupportedError("a split has an unknown column or comparison")
            # With NaN, as in C, only an inequality holds.
            takes_nan = bool(missing[place]) or modes[place] == "BRANCH_NEQ"
            split = Split(columns[place], modes[place], float(thresholds[place]), takes_nan)
            sides = [places[trees[place], side[place]] for side in (trues, falses)]
            built[place] = Branch(split, *(build(side, depth + 1) for side in sides))
            sizes[place] = 1 + sum(sizes[side] for side in sides)
            # LightGBM's converter shares a subtree among the categories that lead to it.
            if sizes[place] > 100 * len(places):
                raise UnsupportedError("its trees share too many nodes")
        return built[place]

    roots: dict[int, int] = {}
    for place, tree in enumerate(trees):
        roots.setdefault(tree, place)
    forest = [build(place, 0) for place in roots.values()]
    return Forest(node.features, node.secret(), node.proto.input[0], forest, size)
