"""The integer program. Each layer runs in NumPy, for calibration, and writes itself as MLIR."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scytale.frontends.onnx.graph.affine import (
    Integers,
    Matrix,
    Reals,
    UnsupportedError,
    check_size,
)
from scytale.frontends.onnx.integer.emitter import Emitter, Tensor

_MOST = 2.0**62


@dataclass(eq=False)
class Layer:
    least: Integers = field(init=False)
    most: Integers = field(init=False)
    """These bound each element, on any input."""

    @property
    def size(self) -> int:
        return len(self.least)

    def _bound(self, least: Any, most: Any, size: int) -> None:
        self.least, self.most = (np.broadcast_to(x, size).astype(np.int64) for x in (least, most))

    def run(self, samples: "Samples") -> Integers:
        raise NotImplementedError

    def emit(self, emitter: Emitter, tensors: "Tensors") -> Tensor:
        raise NotImplementedError


class Samples(dict[Layer, Integers]):
    """Each layer's values on rows of features."""

    def __init__(self, features: Reals) -> None:
        self.features = features

    def __missing__(self, layer: Layer) -> Integers:
        self[layer] = layer.run(self)
        return self[layer]


class Tensors(dict[Layer, Tensor]):
    """Each layer's value in MLIR. `features` has the arguments: one array, or a scalar each."""

    def __init__(self, emitter: Emitter, features: Tensor | list[Tensor]) -> None:
        self.emitter, self.features = emitter, features

    def __missing__(self, layer: Layer) -> Tensor:
        self[layer] = layer.emit(self.emitter, self)
        return self[layer]

    def feature(self, position: int) -> Tensor:
        """As a scalar of its port's type."""
        if isinstance(self.features, list):
            return self.features[position]
        return self.features._replace(name=self.emitter.extract(self.features, position), shape=())


@dataclass(eq=False)
class Linear(Layer):
    terms: list[tuple[Layer, Matrix]]
    bias: Integers

    def __post_init__(self) -> None:
        least, most, reach = self.bias.copy(), self.bias.copy(), np.abs(self.bias).astype(float)
        for layer, matrix in self.terms:
            gains, losses = matrix.maximum(0), matrix.minimum(0)
            least += gains @ layer.least + losses @ layer.most
            most += gains @ layer.most + losses @ layer.least
            reach += abs(matrix) @ np.maximum(-layer.least, layer.most).astype(float)
        if reach.max() > _MOST:
            raise UnsupportedError("a sum would need more than 63 bits; rescale its weights")
        self._bound(least, most, len(self.bias))

    def run(self, samples: Samples) -> Integers:
        total = np.tile(self.bias, (len(samples.features), 1))
        for layer, matrix in self.terms:
            total += (matrix @ samples[layer].T).T
        return total

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        total = emitter.filled(self.bias)
        for layer, matrix in self.terms:
            total = _add_product(emitter, total, matrix, tensors[layer])
        return total


def _add_product(emitter: Emitter, total: Tensor, matrix: Matrix, vector: Tensor) -> Tensor:
    def add(x: str, weight: str, so_far: str) -> list[str]:
        return [emitter.op("addi", so_far, emitter.op("muli", x, weight))]

    counts = np.diff(matrix.indptr)
    count = counts.max()
    if 2 * count > matrix.shape[1] > 2:
        check_size(matrix.shape[0] * matrix.shape[1], "weights")
        weights = emitter.constant(matrix.toarray())
        return emitter.loop(
            [(vector, ["d1"]), (weights, ["d0", "d1"])], [total], add, reduces=True
        )[0]

    # Each row lists the few elements that it reads, as a convolution's does.
    check_size(matrix.shape[0] * count, "weights")
    is_used = np.arange(count) < counts[:, None]
    positions, listed = np.zeros((2, *is_used.shape), np.int64)
    positions[is_used], listed[is_used] = matrix.indices, matrix.data
    if np.array_equal(positions.ravel(), np.arange(matrix.shape[1])) and count == 1:
        inputs = [(vector, ["d0"]), (emitter.constant(listed.ravel()), ["d0"])]
        return emitter.loop(inputs, [total], add)[0]
    inputs = [(emitter.constant(each), ["d0", "d1"]) for each in (positions, listed)]
    return emitter.loop(
        inputs, [total], lambda at, *rest: add(emitter.read(vector, at), *rest), reduces=True
    )[0]


@dataclass(eq=False)
class Shift(Layer):
    """Drops low bits, and clips what is left to a range."""

    operand: Layer
    bits: int
    floor: int
    ceiling: int

    def __post_init__(self) -> None:
        ends = (self._apply(self.operand.least), self._apply(self.operand.most))
        self._bound(*ends, self.operand.size)

    def _apply(self, x: Integers) -> Integers:
        return np.clip(x >> self.bits, self.floor, self.ceiling)

    def run(self, samples: Samples) -> Integers:
        return self._apply(samples[self.operand])

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        # The clip also tells the compiler how few bits are left.
        floor, ceiling = int(self.least.min()), int(self.most.max())

        def shift(x: str) -> str:
            shifted = emitter.op("shrsi", x, self.bits)
            return emitter.op("minsi", emitter.op("maxsi", shifted, floor), ceiling)

        return emitter.map(shift, tensors[self.operand])


@dataclass(eq=False)
class Lookup(Layer):
    operand: Layer
    table: Integers

    def __post_init__(self) -> None:
        self._bound(self.table.min(), self.table.max(), self.operand.size)

    def run(self, samples: Samples) -> Integers:
        return self.table[samples[self.operand]]

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        table = emitter.constant(self.table)
        return emitter.map(lambda x: emitter.read(table, x), tensors[self.operand])


@dataclass(eq=False)
class Pool(Layer):
    operand: Layer
    windows: Integers

    def __post_init__(self) -> None:
        ends = (each[self.windows].max(axis=1) for each in (self.operand.least, self.operand.most))
        self._bound(*ends, size=len(self.windows))  # type: ignore[misc]

    def run(self, samples: Samples) -> Integers:
        result: Integers = samples[self.operand][:, self.windows].max(axis=2)
        return result

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        vector = tensors[self.operand]
        return emitter.loop(
            [(emitter.constant(self.windows), ["d0", "d1"])],
            [emitter.filled(np.full(self.size, self.operand.least.min()))],
            lambda at, best: [emitter.op("maxsi", best, emitter.read(vector, at))],
            reduces=True,
        )[0]


@dataclass(eq=False)
class Best(Layer):
    """The positions of the `count` greatest among each `length` elements."""

    operand: Layer
    length: int
    count: int

    def __post_init__(self) -> None:
        self._bound(0, self.length - 1, self.operand.size // self.length * self.count)

    def run(self, samples: Samples) -> Integers:
        scores = samples[self.operand].reshape(len(samples.features), -1, self.length)
        return np.argsort(-scores, kind="stable")[..., : self.count].reshape(-1, self.size)

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        groups = self.size // self.count

        def insert(score: str, position: str, *held: str) -> list[str]:
            """Into the best so far, which are in order: first their scores, then their places."""
            beats = [emitter.op("cmpi sgt", score, each) for each in held[: self.count]]
            results = []
            for new, old in ((score, held[: self.count]), (position, held[self.count :])):
                for place, beaten in enumerate(beats):
                    entering = (
                        emitter.select(beats[place - 1], old[place - 1], new) if place else new
                    )
                    results.append(emitter.select(beaten, entering, old[place]))
            return results

        # With one to find, a least score may tie: it leaves the first position in place.
        floor = self.operand.least.min() - (self.count > 1)
        starts = [emitter.filled(np.full(groups, x)) for x in (floor, 0) for _ in range(self.count)]
        inputs = [
            (tensors[self.operand], [f"d0 * {self.length} + d1"]),
            (emitter.constant(np.arange(self.length)), ["d1"]),
        ]
        places = emitter.loop(inputs, starts, insert, reduces=True)[self.count :]
        if self.count == 1:
            return places[0]
        return emitter.gather([emitter.read(each, n) for n in range(groups) for each in places])


@dataclass(eq=False)
class IsPositive(Layer):
    operand: Layer

    def __post_init__(self) -> None:
        self._bound(0, 1, self.operand.size)

    def run(self, samples: Samples) -> Integers:
        return (samples[self.operand] > 0).astype(np.int64)

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        return emitter.map(
            lambda x: emitter.widen(emitter.op("cmpi sgt", x, 0), "i1", is_signed=False),
            tensors[self.operand],
        )


@dataclass(eq=False)
class Share(Layer):
    """A part of a total, in units of 2^-`bits`."""

    part: Layer
    total: Layer
    bits: int

    def __post_init__(self) -> None:
        self._bound(0, 1 << self.bits, self.part.size)

    def run(self, samples: Samples) -> Integers:
        quotient = (np.maximum(samples[self.part], 0) << self.bits) // np.maximum(
            samples[self.total], 1
        )
        shares: Integers = np.minimum(quotient, 1 << self.bits)
        return shares

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        def divide(part: str, total: str) -> str:
            scaled = emitter.op("shli", emitter.op("maxsi", part, 0), self.bits)
            quotient = emitter.op("divui", scaled, emitter.op("maxsi", total, 1))
            return emitter.op("minui", quotient, 1 << self.bits)

        return emitter.map(divide, tensors[self.part], tensors[self.total])
