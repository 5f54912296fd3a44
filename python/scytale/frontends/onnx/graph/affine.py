"""Secret tensors as affine functions of a model's stages.

Every linear operator, from a reshape to a convolution, is a sparse matrix. So scalers, batch
normalization and residual sums fold into the weights beside them, and cost nothing.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Reals = NDArray[np.float64]
Integers = NDArray[np.int64]
Function = Callable[[Reals], Reals]
Matrix = Any
"""A `scipy.sparse.csr_array`."""

MOST_WEIGHTS = 1 << 22
"""In one layer, which is the compiler's limit on a constant."""


class UnsupportedError(Exception):
    """What a node asks for cannot be done. The reader adds the node's name."""


def check_size(count: float, what: str = "elements") -> None:
    if count > MOST_WEIGHTS:
        raise UnsupportedError(f"it has {count:,.0f} {what}, and the limit is {MOST_WEIGHTS:,}")


class Stage:
    """A vector that is no affine function of earlier ones."""

    size: int
    is_integer = False
    """Whether its values are whole numbers, which need no rounding."""

    @property
    def operands(self) -> Sequence["Affine"]:
        return ()

    def evaluate(self, values: "Values") -> Reals:
        """A row for each sample."""
        raise NotImplementedError


class Values(dict[Stage, Reals]):
    """The stages' values on some samples, each computed when first asked for."""

    def __missing__(self, stage: Stage) -> Reals:
        self[stage] = stage.evaluate(self)
        return self[stage]


@dataclass(frozen=True, eq=False)
class Affine:
    """A tensor, for a batch of one. Its elements are `bias`, plus each matrix times its stage."""

    shape: tuple[int, ...]
    terms: Mapping[Stage, Matrix]
    bias: Reals
    origin: "Origin | None" = field(default=None, repr=False)
    narrow: Callable[[float, float], "Affine"] | None = field(default=None, repr=False)
    """Set if it has just been quantized to integers. Quantizes it again, to fewer of them."""

    @staticmethod
    def of(stage: Stage, shape: Sequence[int]) -> "Affine":
        identity = sparse.eye_array(stage.size, format="csr")
        return Affine(tuple(shape), {stage: identity}, np.zeros(stage.size))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_integer(self) -> bool:
        numbers = [self.bias, *(matrix.data for matrix in self.terms.values())]
        are_whole = all(np.array_equal(each, np.rint(each)) for each in numbers)
        return are_whole and all(stage.is_integer for stage in self.terms)

    def evaluate(self, values: Values) -> Reals:
        rows = len(next(iter(values.values())))
        total = np.tile(self.bias, (rows, 1))
        for stage, matrix in self.terms.items():
            total += (matrix @ values[stage].T).T
        return total

    def transform(self, matrix: Matrix, shape: Sequence[int]) -> "Affine":
        """`matrix` times its elements."""
        terms = {}
        for stage, inner in self.terms.items():
            reach = np.diff(inner.indptr)[matrix.indices].sum()
            check_size(min(reach, matrix.shape[0] * stage.size), "weights")
            terms[stage] = matrix @ inner
        return Affine(tuple(shape), _without_zeros(terms), matrix @ self.bias)

    def take(self, positions: Integers) -> "Affine":
        """The elements at these positions, in their shape. Position -1 is a zero."""
        return self.combine(positions[..., None], np.ones(1))

    def combine(self, positions: Integers, weights: Reals) -> "Affine":
        """Weighted sums of the elements that the last axis of `positions` lists."""
        check_size(positions.size, "weights")
        shape, count = positions.shape[:-1], positions.shape[-1]
        rows = np.repeat(np.arange(math.prod(shape)), count)
        flat, data = positions.ravel(), np.broadcast_to(weights, positions.shape).ravel()
        kept = flat >= 0
        size = (math.prod(shape), self.size)
        return self.transform(sparse.csr_array((data[kept], (rows[kept], flat[kept])), size), shape)

    def positions(self) -> Integers:
        return np.arange(self.size).reshape(self.shape)

    def broadcast(self, shape: Sequence[int]) -> "Affine":
        shape = np.broadcast_shapes(self.shape, tuple(shape))
        return self if shape == self.shape else self.take(np.broadcast_to(self.positions(), shape))

    def __mul__(self, factor: Reals | float) -> "Affine":
        wide = self.broadcast(np.shape(factor))
        return wide.combine(wide.positions()[..., None], np.asarray(factor)[..., None])

    def __add__(self, other: "Affine | Reals | float") -> "Affine":
        if not isinstance(other, Affine):
            wide = self.broadcast(np.shape(other))
            bias = wide.bias + np.broadcast_to(other, wide.shape).ravel()
            return Affine(wide.shape, wide.terms, bias)
        left, right = self.broadcast(other.shape), other.broadcast(self.shape)
        terms = dict(left.terms)
        for stage, matrix in right.terms.items():
            terms[stage] = terms[stage] + matrix if stage in terms else matrix
        return Affine(left.shape, _without_zeros(terms), left.bias + right.bias)

    def selection(self) -> list[tuple[Stage, int]] | None:
        """For each element, the element of a stage that it is; or None, if any is more."""
        found: dict[int, tuple[Stage, int]] = {}
        for stage, matrix in self.terms.items():
            entries = matrix.tocoo()
            if np.any(entries.data != 1):
                return None
            found |= {r: (stage, c) for r, c in zip(entries.row, entries.col, strict=True)}
        count = sum(matrix.nnz for matrix in self.terms.values())
        if self.bias.any() or not count == len(found) == self.size:
            return None
        return [found[row] for row in range(self.size)]


@dataclass(frozen=True)
class Origin:
    """That a tensor is one function of each element of `base`, as x * sigmoid(x) is of x."""

    base: Affine
    function: Function
    is_linear: bool


def concatenate(parts: Sequence[Affine]) -> Affine:
    """All their elements, in one vector."""
    stages = {stage: None for part in parts for stage in part.terms}
    terms = {
        stage: sparse.vstack(
            [part.terms.get(stage, sparse.csr_array((part.size, stage.size))) for part in parts],
            format="csr",
        )
        for stage in stages
    }
    bias = np.concatenate([part.bias for part in parts])
    return Affine(bias.shape, terms, bias)


def _without_zeros(terms: Mapping[Stage, Matrix]) -> dict[Stage, Matrix]:
    for matrix in terms.values():
        matrix.eliminate_zeros()
    return {stage: matrix for stage, matrix in terms.items() if matrix.nnz}
