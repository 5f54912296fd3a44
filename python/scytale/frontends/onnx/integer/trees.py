"""A forest as comparisons of floats, and sums of whole scores."""

import functools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from scytale.frontends.onnx.graph.affine import Integers, Reals
from scytale.frontends.onnx.graph.trees import Branch, Forest, Split, Tree, list_leaves
from scytale.frontends.onnx.integer.comparisons import write_tests
from scytale.frontends.onnx.integer.emitter import Emitter, Tensor
from scytale.frontends.onnx.integer.layers import Layer, Samples, Tensors

_BITS_OF_A_DIGIT = 2
_LOGIT_ERROR = 2.0**-10
Path = tuple[tuple[Split, bool], ...]


def choose_step(forest: Forest) -> float:
    """The unit of its scores. In a forest that averages, a pure leaf is a whole number of them."""
    spreads = np.array([np.ptp(list_leaves(tree), axis=0) for tree in forest.trees])
    # The widest spread of a tree is reached on some input, and the sum of all perhaps on none.
    scores_range = max(spreads.max(), spreads.sum(axis=0).max() / 2)
    error = min(_LOGIT_ERROR if forest.is_logit else np.inf, scores_range * 2.0**-11) or 1.0
    step = 2 * error / max(np.count_nonzero(spreads, axis=0).max(), 1)
    return float(2.0 ** math.floor(math.log2(step * len(forest.trees))) / len(forest.trees))


@dataclass(eq=False)
class Trees(Layer):
    forest: Forest
    step: float

    def __post_init__(self) -> None:
        leaves = [self.score(list_leaves(tree)) for tree in self.forest.trees]
        least, most = (sum(end(each, axis=0) for each in leaves) for end in (np.min, np.max))
        self._bound(least, most, self.forest.size)

    def score(self, leaves: Reals) -> Integers:
        return np.rint(leaves / self.step).astype(np.int64)

    def run(self, samples: Samples) -> Integers:
        totals = self.forest.add_up(samples.features, lambda leaf: self.score(leaf).astype(float))
        return totals.astype(np.int64)

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        """What must be bootstrapped is either each comparison, or each tree's choice of a score."""
        scores = [np.unique(self.score(list_leaves(tree)), axis=0) for tree in self.forest.trees]
        digits = sum(-(-(len(each) - 1).bit_length() // _BITS_OF_A_DIGIT) for each in scores)
        adds_steps = len(set(self.forest.conditions.values())) < _BITS_OF_A_DIGIT * digits
        writer = _TreeWriter(self, emitter, tensors, bootstraps_tests=adds_steps)
        if adds_steps:
            terms = writer.add_steps()
        else:
            terms = [writer.look_up(*each) for each in zip(self.forest.trees, scores, strict=True)]
        add = functools.partial(emitter.op, "addi")
        return emitter.gather([functools.reduce(add, each) for each in zip(*terms, strict=True)])


class _TreeWriter:
    def __init__(
        self, layer: Trees, emitter: Emitter, tensors: Tensors, *, bootstraps_tests: bool
    ) -> None:
        self._layer, self._emitter, self._emit = layer, emitter, emitter.writer.emit
        by_feature = defaultdict[int, Counter[Split]](Counter)
        for condition in map(layer.forest.conditions.__getitem__, layer.forest.splits):
            by_feature[condition.column][condition] += 1
        self._tests: dict[Split, str] = {}
        for feature, counts in by_feature.items():
            # A rank has no more bits to bootstrap than its tests would have.
            uses = math.inf if bootstraps_tests else counts.total()
            self._tests |= write_tests(emitter, tensors.feature(feature), counts, uses)

    def look_up(self, tree: Tree, scores: Integers) -> list[str]:
        """Finds which of its distinct scores a tree gives, and reads that from a table."""
        numbers = {score.tobytes(): number for number, score in enumerate(scores)}

        def choose(node: Tree) -> str:
            if not isinstance(node, Branch):
                return self._emitter.number(numbers[self._layer.score(node).tobytes()])
            test = self._tests[self._layer.forest.conditions[node.split]]
            return self._emitter.select(test, choose(node.if_true), choose(node.if_false))

        choice = choose(tree)
        return [self._emitter.read(self._emitter.constant(column), choice) for column in scores.T]

    def add_steps(self) -> list[list[str]]:
        """A tree gives its first leaf, plus a step for each test on the way that fails.

        Boosting repeats its tests, and the steps of paths that are alike are added up beforehand.
        """
        steps: dict[Path, Integers] = defaultdict(lambda: np.zeros(self._layer.size, np.int64))

        def first_leaf(node: Tree) -> Integers:
            return first_leaf(node.if_true) if isinstance(node, Branch) else self._layer.score(node)

        def visit(node: Tree, path: Path) -> None:
            if isinstance(node, Branch):
                condition = self._layer.forest.conditions[node.split]
                other = (*path, (condition, False))
                steps[other] += first_leaf(node.if_false) - first_leaf(node.if_true)
                visit(node.if_true, (*path, (condition, True)))
                visit(node.if_false, other)

        for tree in self._layer.forest.trees:
            steps[()] += first_leaf(tree)
            visit(tree, ())
        terms = []
        for path, step in steps.items():
            reached = self._emitter.truth(True)
            for condition, holds in path:
                test = self._emit(
                    f"arith.xori {self._tests[condition]}, {self._emitter.truth(not holds)} : i1"
                )
                reached = self._emit(f"arith.andi {reached}, {test} : i1")
            bit = self._emitter.widen(reached, "i1", is_signed=False)
            terms.append([self._emitter.op("muli", bit, int(each)) for each in step])
        return terms
