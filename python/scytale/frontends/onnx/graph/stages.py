"""What a model computes between its linear parts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from scytale.frontends.onnx.graph.affine import Affine, Function, Integers, Reals, Stage, Values

MISSING = "nan"
"""The usual category of a text feature that has no value. An empty cell of CSV is this too."""
_TIE = 1e-5
"""Scores that are this near, for their size, may be ranked either way by 32-bit floats."""


@dataclass(frozen=True)
class Grid:
    """The reals `offset + scale * n`, for n from `least` to `most`. Each may be one an element."""

    scale: Reals | float
    offset: Reals | float
    least: int
    most: int

    def round(self, x: Reals) -> Reals:
        return np.clip(np.rint((x - self.offset) / self.scale), self.least, self.most)


@dataclass(eq=False)
class Feature:
    name: str
    is_text: bool = False
    categories: list[str] | list[int] | None = None
    """Set if a one-hot encoder reads it. Text then stands for its position in this list."""
    grid: Grid | None = None
    """Set if the model quantizes it itself."""
    missing: str = MISSING
    """The category that a missing text stands for."""
    unknown: str | None = None
    """The category that any other text stands for, if the model takes such text."""

    @property
    def codes(self) -> list[int]:
        """The number that stands for each of its categories."""
        categories = self.categories or []
        return list(range(len(categories))) if self.is_text else list(map(int, categories))


@dataclass(eq=False)
class Inputs(Stage):
    features: list[Feature]

    def __post_init__(self) -> None:
        self.size = len(self.features)


@dataclass(eq=False)
class Elementwise(Stage):
    operand: Affine

    def __post_init__(self) -> None:
        self.size = self.operand.size

    @property
    def operands(self) -> Sequence[Affine]:
        return [self.operand]


@dataclass(eq=False)
class Clip(Elementwise):
    """A ReLU and its kin. With no bounds, it only rounds its operand for what comes next."""

    least: float = -np.inf
    most: float = np.inf
    grid: Grid | None = None
    """Set if the result is to be rounded to just this grid."""

    def evaluate(self, values: Values) -> Reals:
        x = np.clip(self.operand.evaluate(values), self.least, self.most)
        return x if self.grid is None else self.grid.offset + self.grid.scale * self.grid.round(x)


@dataclass(eq=False)
class Activation(Elementwise):
    """Any function of one real, which becomes a table."""

    function: Function
    domain: tuple[float, float] = (-np.inf, np.inf)
    """Outside this it no longer changes to speak of."""
    order: str | None = None
    """The name of the function, if it rises strictly."""
    grid: Grid | None = None
    is_integer: bool = False

    def evaluate(self, values: Values) -> Reals:
        x = self.function(self.operand.evaluate(values))
        return x if self.grid is None else self.grid.offset + self.grid.scale * self.grid.round(x)


@dataclass(eq=False)
class Quotient(Elementwise):
    """Shares of a total, which lie from 0 to 1."""

    total: Affine

    @property
    def operands(self) -> Sequence[Affine]:
        return [self.operand, self.total]

    def evaluate(self, values: Values) -> Reals:
        return self.operand.evaluate(values) / self.total.evaluate(values)


@dataclass(eq=False)
class Maximum(Elementwise):
    windows: Integers
    """A row of positions for each result. They may repeat."""

    def __post_init__(self) -> None:
        self.size = len(self.windows)

    def evaluate(self, values: Values) -> Reals:
        result: Reals = self.operand.evaluate(values)[:, self.windows].max(axis=2)
        return result


@dataclass(eq=False)
class Ranking(Elementwise):
    """The positions of the `count` greatest in each row of a matrix. The first wins a tie."""

    count: int = 1
    is_integer: bool = field(default=True, init=False)

    def __post_init__(self) -> None:
        self.size = self.operand.shape[0] * self.count

    def evaluate(self, values: Values) -> Reals:
        scores = self.operand.evaluate(values).reshape(-1, *self.operand.shape)
        order = np.argsort(-scores, axis=2, kind="stable")[..., : self.count]
        return order.reshape(-1, self.size).astype(np.float64)

    def find_ties(self, values: Values) -> NDArray[np.bool_]:
        """For each sample, whether rounding could change which are the greatest."""
        scores = self.operand.evaluate(values).reshape(-1, *self.operand.shape)
        gaps = np.diff(np.sort(scores, axis=2))[..., -self.count :]
        is_tied: NDArray[np.bool_] = (gaps <= _TIE * np.abs(scores).max()).any(axis=(1, 2))
        return is_tied


@dataclass(eq=False)
class SquaredNorm(Elementwise):
    """The part of a distance that is the same for all points, and so changes no ranking."""

    def __post_init__(self) -> None:
        self.size = 1

    def evaluate(self, values: Values) -> Reals:
        result: Reals = (self.operand.evaluate(values) ** 2).sum(axis=1, keepdims=True)
        return result


@dataclass(eq=False)
class OneHot(Stage):
    inputs: Inputs
    feature: int
    codes: list[int]
    is_integer: bool = field(default=True, init=False)

    def __post_init__(self) -> None:
        self.size = len(self.codes)

    def evaluate(self, values: Values) -> Reals:
        result: Reals = (values[self.inputs][:, [self.feature]] == self.codes).astype(np.float64)
        return result


def list_stages(tensor: Affine) -> list[Stage]:
    """Those that it depends on, each after its own operands."""
    found: dict[Stage, None] = {}

    def visit(each: Affine) -> None:
        for stage in each.terms:
            if stage not in found:
                for operand in stage.operands:
                    visit(operand)
                found[stage] = None

    visit(tensor)
    return list(found)
