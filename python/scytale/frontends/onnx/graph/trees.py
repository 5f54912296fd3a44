"""Ensembles of decision trees."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx

from scytale.frontends.onnx.graph.affine import Affine, Reals, Stage, UnsupportedError, Values
from scytale.frontends.onnx.graph.context import Node

MOST_DEPTH = 200
_MOST_COPIES = 10
"""Of the average node, where branches share their sides."""
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "BRANCH_LEQ": operator.le,
    "BRANCH_LT": operator.lt,
    "BRANCH_GTE": operator.ge,
    "BRANCH_GT": operator.gt,
    "BRANCH_EQ": operator.eq,
    "BRANCH_NEQ": operator.ne,
}


@dataclass(frozen=True)
class Split:
    """A test of one column, as a step function of its value."""

    column: int
    holds_at_first: bool
    edges: tuple[float, ...]
    """In rising order, each value at which the answer changes."""
    holds_if_missing: bool

    @staticmethod
    def of(column: int, holds: Callable[[float], bool], near: Iterable[float]) -> "Split":
        """`holds` must change only at the values `near`, or just above them."""
        first, edges = holds(-math.inf), list[float]()
        for x in sorted({x for each in near for x in (each, math.nextafter(each, math.inf))}):
            if holds(x) != first ^ (len(edges) % 2):
                edges.append(x)
        return Split(column, first, tuple(edges), holds(math.nan))

    def holds(self, x: Reals) -> Any:
        passed = np.searchsorted(self.edges, x, side="right")
        return np.where(np.isnan(x), self.holds_if_missing, passed % 2 != self.holds_at_first)


@dataclass(frozen=True, eq=False)
class Branch:
    split: Split
    if_true: "Tree"
    if_false: "Tree"


Tree = Branch | Reals
"""A leaf has a score for each output."""


def walk(tree: Tree) -> Iterator[Tree]:
    """Each node comes before its true side, and that before its false side."""
    yield tree
    if isinstance(tree, Branch):
        yield from walk(tree.if_true)
        yield from walk(tree.if_false)


def list_leaves(tree: Tree) -> Reals:
    return np.array([each for each in walk(tree) if not isinstance(each, Branch)])


def replace_splits(tree: Tree, splits: Iterator[Split]) -> Tree:
    """Takes them in the order of `walk`."""
    if not isinstance(tree, Branch):
        return tree
    split = next(splits)
    return Branch(split, *(replace_splits(side, splits) for side in (tree.if_true, tree.if_false)))


@dataclass(eq=False)
class Forest(Stage):
    """The sum of its trees' leaves."""

    inputs: Stage
    columns: Affine
    node: onnx.NodeProto
    trees: list[Tree]
    size: int
    is_logit: bool
    conditions: dict[Split, Split] = field(default_factory=dict)
    """Each split as a test of the feature that its column comes from."""

    @property
    def splits(self) -> list[Split]:
        branches = (each for tree in self.trees for each in walk(tree) if isinstance(each, Branch))
        return [branch.split for branch in branches]

    def evaluate(self, values: Values) -> Reals:
        return self.add_up(values[self.inputs], lambda leaf: leaf)

    def add_up(self, features: Reals, score: Callable[[Reals], Reals]) -> Reals:
        totals = np.zeros((len(features), self.size))

        def descend(tree: Tree, rows: Any) -> None:
            if not isinstance(tree, Branch):
                totals[rows] += score(tree)
            elif rows.size:
                condition = self.conditions[tree.split]
                holds = condition.holds(features[rows, condition.column])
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
    width, branches = node.secret().size, itertools.count()

    def read_split(place: int) -> tuple[Split, int]:
        """Also gives its false side. A test for several categories is a chain of nodes."""
        chain, other = {place}, places[trees[place], falses[place]]
        while modes[place] == "BRANCH_EQ" and other not in chain:
            if any(each[other] != each[place] for each in (modes, columns, trues)):
                break
            chain.add(other)
            other = places[trees[place], falses[other]]
        values = {float(thresholds[each]) for each in chain}
        if any(map(math.isnan, values)):
            raise UnsupportedError("a split's threshold is NaN")
        compare, takes_nan = _COMPARISONS[modes[place]], any(missing[each] for each in chain)

        def holds(x: float) -> bool:
            compared = x in values if len(chain) > 1 else compare(x, float(thresholds[place]))
            return (takes_nan and math.isnan(x)) or bool(compared)

        return Split.of(columns[place], holds, values), other

    def build(place: int, depth: int) -> Tree:
        if depth > MOST_DEPTH:
            raise UnsupportedError(f"a tree is more than {MOST_DEPTH} levels deep, or has a cycle")
        if modes[place] == "LEAF":
            return leaves[trees[place], numbers[place]]
        if not 0 <= columns[place] < width or modes[place] not in _COMPARISONS:
            raise UnsupportedError("a split has an unknown column or comparison")
        if next(branches) > _MOST_COPIES * len(places):
            raise UnsupportedError("its trees share too many nodes")
        split, if_false = read_split(place)
        sides = (places[trees[place], trues[place]], if_false)
        return Branch(split, *(build(side, depth + 1) for side in sides))

    roots: dict[int, int] = {}
    for place, tree in enumerate(trees):
        roots.setdefault(tree, place)
    forest = [build(place, 0) for place in roots.values()]
    is_logit = node.get("post_transform", "NONE") != "NONE"
    return Forest(node.features, node.secret(), node.proto, forest, size, is_logit)
