"""What a program takes and returns, and how users name its arguments.

The client crate defines the types, and checks and encodes values by them.
"""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from scytale import _runtime
from scytale.support.errors import InputError, abridge, count, reporting
from scytale.values import arrays
from scytale.values.encodings import Encoding
from scytale.values.literals import Value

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
    path: tuple[str | None, ...] = ()
    """For a field of a struct: the whole's name, then each field's, with None for each array."""
    encoding: Encoding | None = None
    """What its integers stand for, if they are not just integers."""
    records: tuple[str, ...] = ()
    """The name of the type of each record on its path, if the source names them."""

    @classmethod
    def from_runtime(cls, port: _runtime.Port) -> "Port":
        shape, path = tuple(port.shape), tuple(port.path)
        return cls(port.name, port.width, port.signedness, shape, port.secret, path)

    def to_runtime(self) -> _runtime.Port:
        return _runtime.Port(
            self.name, self.width, self.signedness, self.shape, self.secret, self.path
        )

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
    def type(self) -> _runtime.Type:
        return self.to_runtime().type

    @property
    def reads_signed(self) -> bool:
        return self.to_runtime().reads_signed

    @property
    def bits(self) -> int:
        return self.width * math.prod(self.shape)

    @property
    def bounds(self) -> tuple[int, int]:
        """The least and the greatest value accepted. A signless integer has both ranges."""
        return self.to_runtime().bounds

    def describe_type(self) -> str:
        return f"{'secret ' * self.secret}{self.type}"

    def flatten(self, value: Value) -> list[int]:
        """Checks a value's shape and range, and returns its elements in row-major order."""
        return self.flatten_piece((), value)

    def flatten_piece(self, index: Sequence[int], value: Value) -> list[int]:
        """As `flatten`, for what these leading indices select."""
        return _encode(self, index, value)[0]

    def split(
        self, index: Sequence[int], value: Value, spelling: str | None = None
    ) -> list[tuple["Port", Value]]:
        """As `Record.split`."""
        _encode(self, index, value, spelling)
        return [(self, value)]

    def nest(self, patterns: Sequence[int], *, unsigned: bool = False) -> Value:
        """Turns row-major bit patterns into a value of this shape."""
        return self.type.decode([patterns], unsigned)


@dataclass(frozen=True)
class Record:
    """A struct, or an array of them, with a port for each of its integer fields."""

    name: str
    type: _runtime.Type
    ports: Sequence[Port]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.type.shape)

    @property
    def secret(self) -> bool:
        return any(port.secret for port in self.ports)

    def describe_type(self) -> str:
        return f"{'secret ' * self.secret}{self.type}"

    def split(
        self, index: Sequence[int], value: Value, spelling: str | None = None
    ) -> list[tuple[Port, Value]]:
        """Checks what is given for the piece at `index`, and returns each port's share.

        An error quotes an integer by its `spelling`, if that is given.
        """
        shares = zip(self.ports, _encode(self, index, value, spelling), strict=True)
        return [(port, port.piece(index).nest(elements)) for port, elements in shares]


def _encode(
    argument: Port | Record, index: Sequence[int], value: Value, spelling: str | None = None
) -> list[list[int]]:
    with reporting():
        return argument.type.encode(label(argument.name, index), len(index), value, spelling)


def group(ports: Sequence[Port]) -> list[Port | Record]:
    """Puts the fields of each struct together."""
    rest = iter(ports)
    return [
        Record(name, type_, list(itertools.islice(rest, size))) if type_.has_fields else next(rest)
        for name, type_, size in _runtime.Type.group([port.to_runtime() for port in ports])
    ]


def nest(
    groups: Iterable[Port | Record], elements: Iterable[Sequence[int]], *, unsigned: bool = False
) -> list[Value]:
    """A value for each of `groups`, from the row-major bit patterns of each port."""
    rest = iter(elements)
    return [each.type.decode([next(rest) for _ in each.ports], unsigned) for each in groups]


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: tuple[Port, ...]
    results: tuple[Port, ...]

    @cached_property
    def parameters(self) -> list[Port | Record]:
        """The arguments as a caller gives them, with the fields of a struct together."""
        return group(self.arguments)

    @cached_property
    def outputs(self) -> list[Port | Record]:
        """The results, likewise."""
        return group(self.results)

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
            raise InputError(f"{self.name} has no argument {abridge(text)!r}; it has {names}")
        port, index = ports[found[1]], tuple(map(int, re.findall("[0-9]+", found[2])))
        if len(index) > len(port.shape) or any(map(int.__ge__, index, port.shape)):
            piece = abridge(label(port.name, index))
            raise InputError(f"there is no {piece}: {port.name} is {port.describe_type()}")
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
            raise InputError(f"expected {expected}, but got {given}, for {abridge(str(self), 400)}")

    def flatten(self, values: Sequence[Value]) -> list[list[int]]:
        """Checks one call's arguments, and returns each port's elements."""
        self.check_count(len(values))
        pairs = zip(self.parameters, values, strict=True)
        return [elements for each, value in pairs for elements in _encode(each, (), value)]


def label(name: str, index: Sequence[int]) -> str:
    """Spells a piece of an argument, such as `bids[3]`."""
    return name + "".join(f"[{position}]" for position in index)


def check_disjoint(pieces: Iterable[tuple[str, tuple[int, ...]]]) -> None:
    """Refuses pieces that share an element. Each is a name and leading indices."""
    # In sorted order, a piece comes straight before those that it contains.
    for (name, index), (next_name, next_index) in itertools.pairwise(sorted(pieces)):
        if name == next_name and next_index[: len(index)] == index:
            raise InputError(f"{label(name, next_index)} is given twice")
