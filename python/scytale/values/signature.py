"""What a program takes and returns, and how users name its arguments.

The client crate defines the types, and checks and encodes values by them.
"""

import functools
import itertools
import json
import math
import operator
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from scytale import _runtime
from scytale.support.errors import InputError, RangeWarning, abridge, count, reporting
from scytale.values import arrays, classes, results
from scytale.values.encodings import Encoding, RowCount
from scytale.values.layout import Layout
from scytale.values.literals import Value

if TYPE_CHECKING:
    from scytale.values.hash_table import PreparedDict

_MADE_UP_NAME = re.compile(r"result[0-9]*\b")
_TABLE_NAME = re.compile(re.escape(classes.TABLE) + r"\[[0-9]{1,9}\]")
_PIECE = re.compile(r"\s*%?((?:[^\[\]]|\[\](?=[\[{]))*?)\s*((?:\[\s*[0-9]{1,18}\s*\]\s*)*)")


@dataclass(frozen=True)
class Port:
    """An argument or a result. A scalar's shape is empty, and text has an axis of bytes."""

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
        fields = json.loads(port.to_json())
        shape, path, records = (tuple(fields.get(key, ())) for key in ("shape", "path", "records"))
        encoding = Encoding.from_fields(**fields["encoding"]) if "encoding" in fields else None
        name, width, signedness = fields["name"], fields["width"], fields["signedness"]
        return cls(name, width, signedness, shape, fields["secret"], path, encoding, records)

    def to_runtime(self) -> _runtime.Port:
        fields = vars(self) | {"encoding": self.encoding.to_fields() if self.encoding else None}
        # A size may be one of NumPy's integers.
        return _runtime.Port.from_json(json.dumps(fields, default=operator.index))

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
        return is_named(self.name)

    @property
    def type(self) -> _runtime.Type:
        return _type_of(self)[0]

    @property
    def layout(self) -> Layout:
        return _type_of(self)[1]

    @property
    def is_public_count(self) -> bool:
        """Whether it says, in the clear, how many rows of a table are in use."""
        return isinstance(self.encoding, RowCount) and not self.secret

    @property
    def nameless(self) -> tuple[Any, ...]:
        """What it has in common with a port of the same type in another argument."""
        return self.width, self.signedness, self.shape, self.encoding, self.path[1:]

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
        if isinstance(value, Encoded):
            return value.elements
        return _encode(self, index, value)[0]

    def split(
        self, index: Sequence[int], value: Value, spelling: str | None = None
    ) -> list[tuple["Port", Value]]:
        """As `Record.split`."""
        _encode(self, index, value, spelling)
        return [(self, value)]

    def nest(self, patterns: Sequence[int], *, unsigned: bool = False) -> Value:
        """Turns row-major bit patterns into a value of this shape."""
        return nest([self], [patterns], unsigned=unsigned)[0]


@functools.lru_cache(maxsize=1024)
def _type_of(port: Port) -> tuple[_runtime.Type, Layout]:
    found = port.to_runtime().type
    return found, Layout.of(found)


@dataclass(frozen=True)
class Encoded:
    """A port's share of a value that has been checked and encoded."""

    elements: list[int]
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Record:
    """A value of several ports: a record, an array of them, or a table with its row count."""

    name: str
    type: _runtime.Type
    ports: Sequence[Port]

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.type)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.layout.shape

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
        return [(port, Encoded(elements, port.piece(index).shape)) for port, elements in shares]


class HashTable(Record):
    """A `Table`, whose value is a dict."""

    @property
    def capacity(self) -> int:
        return int(self.ports[0].records[0].removeprefix(classes.TABLE).strip("[]"))

    def describe_type(self) -> str:
        key, value = self._module().entry_types(self.ports)
        return f"Table[{key}, {value}, {self.capacity}]"

    def prepare(self, value: Any) -> "PreparedDict":
        kind: type[PreparedDict] = self._module().PreparedDict
        is_ready = isinstance(value, kind)
        return value if is_ready else kind(self.name, self.ports, self.capacity, value)

    def whole_arrays(self, value: Any) -> list[_runtime.PublicArray]:
        """Those of its ports."""
        return self.prepare(value).arrays_for(self.name, self.ports)

    @staticmethod
    def _module() -> Any:
        from scytale.values import hash_table  # imports NumPy, which is slow

        return hash_table


def _encode(
    argument: Port | Record, index: Sequence[int], value: Value, spelling: str | None = None
) -> list[list[int]]:
    if isinstance(argument, HashTable):
        return list(map(integers_of, argument.ports, argument.whole_arrays(value)))
    return encode_piece(argument, index, value, spelling)


def encode_piece(
    argument: Port | Record, index: Sequence[int], value: Value, spelling: str | None = None
) -> list[list[int]]:
    """Checks a value for the piece at `index`, and gives each port's elements."""
    with reporting():
        given, name = arrays.from_python(value), label(argument.name, index)
        elements, notes = argument.type.encode(name, len(index), given, spelling)
    for note in notes:
        # From this one place, so that Python shows each once, however many rows it is about.
        warnings.warn(note, RangeWarning, stacklevel=1)
    return elements


def group(ports: Sequence[Port]) -> list[Port | Record]:
    """Puts the fields of each struct together."""
    rest = iter(ports)
    return [
        _record(name, type_, list(itertools.islice(rest, size)))
        if size > 1 or Layout.of(type_).leaf.kind == "record"
        else next(rest)
        for name, type_, size in _runtime.Type.group([port.to_runtime() for port in ports])
    ]


def _record(name: str, type_: _runtime.Type, ports: Sequence[Port]) -> Record:
    is_table = _TABLE_NAME.fullmatch(Layout.of(type_).name or "")
    return (HashTable if is_table else Record)(name, type_, ports)


class Results(list[Value]):
    """A value for each result of a call. Arrays of integers, and C's structs, are lists."""

    def __init__(
        self, encoded: Sequence[tuple[Port | Record, list[Sequence[int]]]], unsigned: bool
    ) -> None:
        self._encoded, self._unsigned = encoded, unsigned
        with reporting():
            for each, ports in encoded:
                plain = each.type.decode(each.name, ports, unsigned)
                self.append(results.build(each.layout, plain, unsigned=unsigned))

    def to_json(self) -> list[str]:
        """The text of each."""
        return [x.type.decode_to_json(x.name, ports, self._unsigned) for x, ports in self._encoded]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def nest(
    groups: Iterable[Port | Record], elements: Iterable[Sequence[int]], *, unsigned: bool = False
) -> Results:
    """A value for each of `groups`, from the row-major bit patterns of each port."""
    rest = iter(elements)
    return Results([(each, [next(rest) for _ in each.ports]) for each in groups], unsigned)


def in_use(
    shares: Iterable[tuple[Port, Sequence[Any]]],
) -> Iterator[tuple[Port, Sequence[Any]]]:
    """Each port with its elements, but without a table's unused rows, if their count is public."""
    table: tuple[str | None, ...] = ()
    rows = 0
    for port, elements in shares:
        if port.is_public_count:
            table, rows = port.path, elements[0]
        elif table and port.path[:1] == table:
            used = replace(port, shape=(min(rows, port.shape[0]), *port.shape[1:]))
            yield used, elements[: math.prod(used.shape)]
            continue
        yield port, elements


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
        named = any(is_named(each.name) for each in self.outputs)
        return [each.name for each in self.outputs] if named else []

    def __str__(self) -> str:
        arguments = ", ".join(f"{each.name}: {each.describe_type()}" for each in self.parameters)
        results = ", ".join(each.describe_type() for each in self.outputs)
        return (
            f"{self.name}({arguments}) -> {results if len(self.outputs) == 1 else f'({results})'}"
        )

    def secrets(self) -> "Signature":
        """The same, with only what a client gives: secrets, and the row counts of their tables."""
        tables = {port.path[:1] for port in self.arguments if port.secret}
        own = (x for x in self.arguments if x.secret or (x.is_public_count and x.path in tables))
        return replace(self, arguments=tuple(own))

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
        if index and port.layout.kind == "rows":
            raise InputError(f"{port.name} is a table with a row count, so give it whole")
        shape = port.layout.shape
        if len(index) > len(shape) or any(map(int.__ge__, index, shape)):
            piece = abridge(label(port.name, index))
            raise InputError(f"there is no {piece}: {port.name} is {port.describe_type()}")
        return port, index

    def find_ports(self, text: str, value: Any) -> list[tuple[Port, tuple[int, ...], Any]]:
        """As `find`, with a struct's value taken apart among its fields."""
        found, index = self.find(text)
        if not isinstance(found, Record):
            return [(found, index, value)]
        shares = found.split(index, value)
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


def integers_of(port: Port, array: _runtime.PublicArray) -> list[int]:
    return arrays.from_bytes(port, array.read(0, len(array)))


def is_named(result: str) -> bool:
    return not _MADE_UP_NAME.match(result)


def label(name: str, index: Sequence[int | str]) -> str:
    """Spells a piece of an argument, such as `bids[3]` or `bids[3].price`."""
    return name + "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in index)


def check_disjoint(pieces: Iterable[tuple[str, tuple[int | str, ...]]]) -> None:
    """Refuses pieces that share an element. Each is a name, and leading indices or fields."""
    # In sorted order, a piece comes straight before those that it contains.
    for (name, index), (next_name, next_index) in itertools.pairwise(sorted(pieces)):
        if name == next_name and next_index[: len(index)] == index:
            raise InputError(f"{label(name, next_index)} is given twice")
