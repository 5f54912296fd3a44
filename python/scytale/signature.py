"""What a program takes and returns, and the conversion of values to and from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scytale.errors import ScytaleError, abridge, count
from scytale.values import Value

_TYPE_PREFIXES = {"signless": "i", "signed": "si", "unsigned": "ui"}


@dataclass(frozen=True)
class Port:
    """An argument or a result. A scalar's shape is empty."""

    name: str
    width: int
    signedness: Literal["signless", "signed", "unsigned"]
    shape: tuple[int, ...]
    secret: bool

    @property
    def element_type(self) -> str:
        return f"{_TYPE_PREFIXES[self.signedness]}{self.width}"

    @property
    def bits(self) -> int:
        return self.width * math.prod(self.shape)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """The least and the greatest value accepted. A signless integer has both ranges."""
        half = 1 << (self.width - 1)
        return (
            0 if self.signedness == "unsigned" else -half,
            half - 1 if self.signedness == "signed" else 2 * half - 1,
        )

    def describe_type(self) -> str:
        dimensions = "".join(f"[{size}]" for size in self.shape)
        return f"{'secret ' if self.secret else ''}{self.element_type}{dimensions}"

    def flatten(self, value: Value, spelling: str | None = None) -> list[int]:
        """Checks a value's shape and range, and returns its elements in row-major order.

        An error quotes a scalar by its `spelling`, if that is given.
        """
        return list(self._elements(value, self.shape, self.name, spelling))

    def nest(self, patterns: Sequence[int], *, unsigned: bool = False) -> Value:
        """Turns row-major bit patterns into a value of this shape."""
        signed = self.signedness == "signed" or (self.signedness == "signless" and self.width > 1)
        sign_bit = 1 << (self.width - 1) if signed and not unsigned else 0
        elements = ((pattern ^ sign_bit) - sign_bit for pattern in patterns)

        def take(shape: tuple[int, ...]) -> Value:
            return [take(shape[1:]) for _ in range(shape[0])] if shape else next(elements)

        return take(self.shape)

    def _elements(
        self, value: Value, shape: tuple[int, ...], name: str, spelling: str | None = None
    ) -> Iterator[int]:
        if shape:
            if not isinstance(value, list) or len(value) != shape[0]:
                given = f"a list of {len(value)}" if isinstance(value, list) else _quote(value)
                raise ScytaleError(
                    f"argument {name} must be a list of {count(shape[0], 'value')}, not {given}"
                )
            for index, element in enumerate(value):
                yield from self._elements(element, shape[1:], f"{name}[{index}]")
        elif not isinstance(value, int):
            raise ScytaleError(f"argument {name} must be an integer, not {_quote(value)}")
        elif not self.bounds[0] <= value <= self.bounds[1]:
            low, high = map(_quote, self.bounds)
            raise ScytaleError(
                f"{_quote(spelling or value)} is out of range for argument {name}: "
                f"{self.element_type} takes {low} to {high}"
            )
        else:
            yield value


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: tuple[Port, ...]
    results: tuple[Port, ...]

    def __str__(self) -> str:
        arguments = ", ".join(f"{port.name}: {port.describe_type()}" for port in self.arguments)
        results = ", ".join(port.describe_type() for port in self.results)
        return (
            f"{self.name}({arguments}) -> {results if len(self.results) == 1 else f'({results})'}"
        )

    def check_count(self, given: int) -> None:
        if given != len(self.arguments):
            expected = count(len(self.arguments), "value")
            raise ScytaleError(
                f"expected {expected}, but got {given}, for {abridge(str(self), 400)}"
            )

    def flatten(self, values: Sequence[Value]) -> list[list[int]]:
        """Checks one call's arguments, and returns each one's elements."""
        self.check_count(len(values))
        return [port.flatten(value) for port, value in zip(self.arguments, values, strict=True)]


def _quote(value: object) -> str:
    return abridge(str(value))
