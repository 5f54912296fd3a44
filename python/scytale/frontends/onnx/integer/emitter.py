"""Writes vectors of integers as MLIR. The compiler narrows them to the bits that they need."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from scytale.frontends.mlir_writer import Operand, Writer, tensor_of
from scytale.frontends.onnx.graph.affine import Integers

WORD = "i64"


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    element: str = WORD
    is_signed: bool = True

    @property
    def type(self) -> str:
        return tensor_of(self.element, self.shape)


Access = tuple[Tensor, Sequence[str]]
"""A tensor, with an affine expression of the loops' counters for each axis."""


class Emitter:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer

    def number(self, value: int) -> str:
        return self.writer.hoist(f"arith.constant {value} : {WORD}")

    def truth(self, value: bool) -> str:
        return self.writer.hoist(f"arith.constant {str(value).lower()}")

    def constant(self, values: Integers) -> Tensor:
        fits = (size for size in (1, 2, 4) if np.abs(values).max() < 2 ** (8 * size - 1))
        size = next(fits, 8)
        tensor = Tensor("", values.shape, f"i{8 * size}")
        data = values.astype(f"<i{size}").tobytes().hex()
        return tensor._replace(
            name=self.writer.hoist(f'arith.constant dense<"0x{data}"> : {tensor.type}')
        )

    def filled(self, values: Integers) -> Tensor:
        """A constant that an op may start its results from."""
        data = np.asarray(values, "<i8").tobytes().hex()
        type_ = tensor_of(WORD, values.shape)
        return Tensor(
            self.writer.hoist(f'arith.constant dense<"0x{data}"> : {type_}'), values.shape
        )

    def op(self, name: str, left: str, right: str | int) -> str:
        right = self.number(right) if isinstance(right, int) else right
        comma = "," if name.startswith("cmpi") else ""
        return self.writer.emit(f"arith.{name}{comma} {left}, {right} : {WORD}")

    def select(self, condition: str, if_true: str, if_false: str) -> str:
        return self.writer.emit(f"arith.select {condition}, {if_true}, {if_false} : {WORD}")

    def widen(self, value: str, element: str, *, is_signed: bool) -> str:
        if element == WORD:
            return value
        return self.writer.emit(
            f"arith.ext{'s' if is_signed else 'u'}i {value} : {element} to {WORD}"
        )

    def extract(self, vector: Tensor, position: str | int) -> str:
        """An element, in its own type."""
        if isinstance(position, int):
            index = self.writer.hoist(f"arith.constant {position} : index")
        else:
            index = self.writer.emit(f"arith.index_cast {position} : {WORD} to index")
        return self.writer.emit(f"tensor.extract {vector.name}[{index}] : {vector.type}")

    def read(self, vector: Tensor, position: str | int) -> str:
        return self.widen(
            self.extract(vector, position), vector.element, is_signed=vector.is_signed
        )

    def gather(self, elements: Sequence[str]) -> Tensor:
        type_ = tensor_of(WORD, [len(elements)])
        name = self.writer.emit(f"tensor.from_elements {', '.join(elements)} : {type_}")
        return Tensor(name, (len(elements),))

    def loop(
        self,
        inputs: Sequence[Access],
        starts: Sequence[Tensor],
        body: Callable[..., Sequence[str]],
        *,
        reduces: bool = False,
    ) -> list[Tensor]:
        """Runs `body` on elements of the inputs and of the results so far. The counter `d0` runs
        along the results, and `d1`, if it `reduces`, along what each takes in."""

        def operand(tensor: Tensor, indices: Sequence[str]) -> Operand:
            return Operand(tensor.name, tensor.element, tensor.shape, indices, self.writer.fresh())

        read = [operand(*each) for each in inputs]
        written = [operand(each, ["d0"]) for each in starts]
        with self.writer.region() as lines:
            elements = [
                self.widen(each.argument, each.element, is_signed=tensor.is_signed)
                for each, (tensor, _) in zip(read, inputs, strict=True)
            ]
            results = body(*elements, *(each.argument for each in written))
            self.writer.terminate("linalg.yield", results, [WORD] * len(results))
        names = self.writer.generic(1 + reduces, [1], read, written, lines)
        return [Tensor(name, start.shape) for name, start in zip(names, starts, strict=True)]

    def map(self, function: Callable[..., str], *vectors: Tensor) -> Tensor:
        start = self.filled(np.zeros(vectors[0].shape, np.int64))
        inputs = [(vector, ["d0"]) for vector in vectors]
        return self.loop(inputs, [start], lambda *elements: [function(*elements[:-1])])[0]
