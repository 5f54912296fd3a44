"""What a program takes and returns, and the conversion of values to and from it."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from scytale import _runtime
from scytale.support.errors import ScytaleError, abridge, count
from scytale.values import arrays, records
from scytale.values.literals import Value
from scytale.values.records import Record

_TYPE_PREFIXES = {"signless": "i", "signed": "si", "unsigned": "ui"}
_MADE_UP_NAME = re.compile(r"result[0-9]*\b")
_PIECE = re.compile(r"\s*%?((?:[^\[\]]|\[\](?=[\[{]))*?)\s*((?:\[\s*[0-9]{1,18}\s*\]\s*)*)")


@dataclass(frozen=True)
class Port:
    """An argument or a result. A scalar's shape is empty."""

    name: str
    width: int
    signedness: Literal["signless", "signed", "unsigned"]
    shape: tuple[int, ...]
    secret: bool

    @classmethod
    def from_runtime(cls, port: _runtime.Port) -> "Port":
        return cls(port.name, port.width, port.signedness, tuple(port.shape), port.secret)

    def to_runtime(self) -> _runtime.Port:
        return _runtime.Port(self.name, self.width, self.signedness, self.shape, self.secret)

    def piece(self, index: Sequence[int]) -> "Port":
        """The type of what these leading indices select."""
        return replace(self, shape=self.shape[len(index) :])

    @property
    def ports(self) -> list["Port"]:
        """Itself, where a `Record` has its fields."""
        return [self]

    @property
    def is_named(self) -> bool:
        """False for a result whose name the compiler made up."""
        return not _MADE_UP_NAME.match(self.name)

    @property
    def reads_signed(self) -> bool:
        return self.signedness == "signed" or (self.signedness == "signless" and self.width > 1)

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

    def flatten_piece(
        self, index: Sequence[int], value: Value, spelling: str | None = None
    ) -> list[int]:
        """As `flatten`, for what these leading indices select."""
        shape = self.shape[len(index) :]
        return list(self._elements(value, shape, label(self.name, index), spelling))

    def check(self, value: Value, depth: int, name: str) -> None:
        """Checks a piece that `depth` indices select, and that errors call `name`."""
        list(self._elements(value, self.shape[depth:], name))

    def split(
        self, index: Sequence[int], value: Value, spelling: str | None = None
    ) -> list[tuple["Port", Value]]:
        """As `Record.split`."""
        self.flatten_piece(index, value, spelling)
        return [(self, value)]

    def nest(self, patterns: Sequence[int], *, unsigned: bool = False) -> Value:
        """Turns row-major bit patterns into a value of this shape."""
        sign_bit = 1 << (self.width - 1) if self.reads_signed and not unsigned else 0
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

    @cached_property
    def parameters(self) -> list[Port | Record]:
        """The arguments as a caller gives them, with the fields of a struct together."""
        return records.group(self.arguments)

    @cached_property
    def outputs(self) -> list[Port | Record]:
        """The results, likewise."""
        return records.group(self.results)

    @property
    def result_names(self) -> list[str]:
        """Empty unless the source names a result, as a netlist does its outputs."""
        named = any(port.is_named for port in self.results)
        return [each.name for each in self.outputs] if named else []

    def __str__(self) -> str:
        arguments = ", ".join(f"{each.name}: {each.describe_type()}" for each in self.parameters)
        results = ", ".join(each.describe_type() for each in self.outputs)
        return (
            f"{self.name}({arguments}) -> {results if len(self.outputs) == 1 else f'({results})'}"
        )

    def secrets(self) -> "Signature":
        """The same, with only the secret arguments."""
        return replace(self, arguments=tuple(port for port in self.arguments if port.secret))

    def find(self, text: str) -> tuple[Port | Record, tuple[int, ...]]:
        """The argument and the indices that `bids`, `bids[3]` or, by position, `0[3]` names."""
        ports = {str(position): port for position, port in enumerate(self.parameters)}
        ports |= {port.name: port for port in (*self.arguments, *self.parameters)}
        if text in ports:
            return ports[text], ()
        found = _PIECE.fullmatch(text)
        if not found or found[1] not in ports:
            names = abridge(", ".join(port.name for port in self.parameters), 400) or "none"
            raise ScytaleError(f"{self.name} has no argument {abridge(text)!r}; it has {names}")
        port, index = ports[found[1]], tuple(map(int, re.findall("[0-9]+", found[2])))
        if len(index) > len(port.shape) or any(map(int.__ge__, index, port.shape)):
            piece = abridge(label(port.name, index))
            raise ScytaleError(f"there is no {piece}: {port.name} is {port.describe_type()}")
        return port, index

    def find_ports(self, text: str, value: Any) -> list[tuple[Port, tuple[int, ...], Any]]:
        """As `find`, with a struct's value taken apart among its fields."""
        found, index = self.find(text)
        if not isinstance(found, Record):
            return [(found, index, value)]
        shares = found.split(index, arrays.from_python(value))
        return [(port, index, share) for port, share in shares]

    def name_values(self, values: Sequence[Any], named: Mapping[str, Any]) -> list[tuple[str, Any]]:
        """A Python call's values, each after its name. They need not be all."""
        if len(values) > len(self.parameters):
            self.check_count(len(values))
        names = (port.name for port in self.parameters)
        return [*zip(names, values, strict=False), *named.items()]

    def check_count(self, given: int) -> None:
        if given != len(self.parameters):
            expected = count(len(self.parameters), "value")
            raise ScytaleError(
                f"expected {expected}, but got {given}, for {abridge(str(self), 400)}"
            )

    def flatten(self, values: Sequence[Value]) -> list[list[int]]:
        """Checks one call's arguments, and returns each port's elements."""
        self.check_count(len(values))
        shares: list[tuple[Port, Value]] = []
        for each, value in zip(self.parameters, values, strict=True):
            shares += each.split((), value) if isinstance(each, Record) else [(each, value)]
        return [port.flatten(value) for port, value in shares]

    def join_results(self, values: Sequence[Value]) -> list[Value]:
        """Makes a list of the fields of each struct, given a value for each port."""
        return records.join(self.outputs, values)


def label(name: str, index: Sequence[int]) -> str:
    """Spells a piece of an argument, such as `bids[3]`."""
    return name + "".join(f"[{position}]" for position in index)


def check_disjoint(pieces: Iterable[tuple[str, tuple[int, ...]]]) -> None:
    """Refuses pieces that share an element. Each is a name and leading indices."""
    # In sorted order, a piece comes straight before those that it contains.
    for (name, index), (next_name, next_index) in itertools.pairwise(sorted(pieces)):
        if name == next_name and next_index[: len(index)] == index:
            raise ScytaleError(f"{label(name, next_index)} is given twice")


def _quote(value: object) -> str:
    return abridge(str(value))
