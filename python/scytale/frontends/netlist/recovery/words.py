"""What is recovered: words that take the place of gates."""

from dataclasses import dataclass, field
from typing import NamedTuple

from scytale.frontends.netlist.recovery.graph import Literal


def majority(a: int, b: int, c: int) -> int:
    return a & b | c & (a | b)


class Adder(NamedTuple):
    """The three inputs add up to `sum` + 2 `carry`. A half adder's last input is a constant."""

    inputs: tuple[Literal, ...]
    sum: Literal | None
    """None if the circuit has no use for it."""
    carry: Literal
    cut: tuple[int, ...] = ()
    """For a carry that is looked ahead, and so is no function of the inputs alone: the vertices
    that it and the inputs are all functions of."""

    def negated(self) -> "Adder":
        inputs = tuple(literal ^ 1 for literal in self.inputs)
        return Adder(inputs, None if self.sum is None else self.sum ^ 1, self.carry ^ 1, self.cut)


@dataclass(eq=False)
class Sum:
    """The outputs are the binary digits of the terms' total, as many as there are columns."""

    outputs: list[Literal | None]
    terms: list[list[Literal]]
    """By column, lowest first. TRUE may be among them."""
    adders: list[tuple[int, Adder]] = field(default_factory=list)
    """With their columns. These and the XORs are the evidence that `proofs` checks."""
    top_xors: list[int] = field(default_factory=list)
    """The vertices that add in the last column, which drops its carries."""

    @property
    def inputs(self) -> list[Literal]:
        return [literal for column in self.terms for literal in column]


class Multiplexer(NamedTuple):
    output: Literal
    condition: Literal
    if_set: Literal
    if_clear: Literal


@dataclass(eq=False)
class Select:
    bits: list[Multiplexer]
    """All have one condition."""

    @property
    def outputs(self) -> list[Literal | None]:
        return [bit.output for bit in self.bits]

    @property
    def inputs(self) -> list[Literal]:
        return [literal for bit in self.bits for literal in bit[1:]]


Word = Sum | Select
