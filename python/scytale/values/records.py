"""Structs. A program has a port for each field, and users give and get a list of the fields.

Port names say how they go together: `p{x}` is a field of `p`, and `items[]{price}` holds the price
of every one of `items`.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scytale.support.errors import ScytaleError, abridge, count
from scytale.values.literals import Value

if TYPE_CHECKING:
    from scytale.values.signature import Port

_FIELD = re.compile(r"((?:\[\])*)\{([^{}]+)\}")


@dataclass(frozen=True)
class Record:
    """A struct, or an array of them. Each shape includes those of the arrays around it."""

    name: str
    shape: tuple[int, ...]
    fields: tuple[tuple[str, "Port | Record"], ...]

    @property
    def ports(self) -> list["Port"]:
        return [port for _, field in self.fields for port in field.ports]

    @property
    def secret(self) -> bool:
        return any(port.secret for port in self.ports)

    def describe_type(self) -> str:
        return f"{'secret ' if self.secret else ''}{_describe(self, 0)}"

    def split(
        self, index: Sequence[int], value: Value, spelling: str | None = None
    ) -> list[tuple["Port", Value]]:
        """Checks what is given for the piece at `index`, and returns each port's share."""
        name = self.name + "".join(f"[{position}]" for position in index)
        return list(zip(self.ports, _split(self, len(index), value, name), strict=True))


def group(ports: Sequence["Port"], start: int = 0) -> list["Port | Record"]:
    """Joins the neighbours that are fields of one struct, by their names from `start` on."""

    def owner(port: "Port") -> str | None:
        found = _FIELD.search(port.name, start)
        return found and port.name[: found.end(1)]

    grouped: list[Port | Record] = []
    for prefix, neighbours in itertools.groupby(ports, owner):
        members = list(neighbours)
        rank = prefix.count("[]") if prefix else 0
        shape = members[0].shape[:rank]
        if not prefix or len(shape) < rank or any(port.shape[:rank] != shape for port in members):
            grouped += members
            continue
        fields = _group_fields(members, len(prefix))
        grouped.append(Record(re.sub(r"(\[\])+$", "", prefix), shape, tuple(fields)))
    return grouped


def _group_fields(ports: Sequence["Port"], start: int) -> Iterator[tuple[str, "Port | Record"]]:
    """Each port's name has `{field}` at `start`."""
    for name, same in itertools.groupby(ports, lambda port: port.name[start + 1 :].split("}")[0]):
        for field in group(list(same), start + len(name) + 2):
            yield name, field


def join(groups: Sequence["Port | Record"], values: Sequence[Value]) -> list[Value]:
    """A value for each group, from one for each port."""
    rest = iter(values)
    return [_join(each, 0, [next(rest) for _ in each.ports]) for each in groups]


def name_piece(name: str, index: Sequence[int]) -> str:
    """Makes `items[3]{price}` of `items[]{price}`, so that only one piece's fields are joined."""
    for position in index:
        name = name.replace("[]", f"[{position}]", 1)
    return name


def _describe(item: "Port | Record", depth: int) -> str:
    dimensions = "".join(f"[{size}]" for size in item.shape[depth:])
    if not isinstance(item, Record):
        return item.element_type + dimensions
    fields = (f"{name}: {_describe(field, len(item.shape))}" for name, field in item.fields)
    return f"{{{', '.join(fields)}}}{dimensions}"


def _split(item: "Port | Record", depth: int, value: Value, name: str) -> Iterator[Value]:
    if not isinstance(item, Record):
        item.check(value, depth, name)
        yield value
    elif depth < len(item.shape):
        rows = enumerate(_as_list(value, item.shape[depth], "struct", name))
        shares = (_split(item, depth + 1, row, f"{name}[{at}]") for at, row in rows)
        yield from map(list, zip(*shares, strict=True))
    else:
        names = abridge(", ".join(field_name for field_name, _ in item.fields))
        given = _as_list(value, len(item.fields), "field", name, f" ({names})")
        for (field_name, field), each in zip(item.fields, given, strict=True):
            yield from _split(field, depth, each, f"{name}.{field_name}")


def _as_list(value: Value, length: int, noun: str, name: str, detail: str = "") -> list[Value]:
    if isinstance(value, list) and len(value) == length:
        return value
    given = f"a list of {len(value)}" if isinstance(value, list) else abridge(str(value))
    raise ScytaleError(
        f"argument {name} must be a list of {count(length, noun)}{detail}, not {given}"
    )


def _join(item: "Port | Record", depth: int, shares: Sequence[Value]) -> Value:
    if not isinstance(item, Record):
        return shares[0]
    if depth < len(item.shape):
        columns = [share for share in shares if isinstance(share, list)]
        return [_join(item, depth + 1, row) for row in zip(*columns, strict=True)]
    rest = iter(shares)
    return [_join(field, depth, [next(rest) for _ in field.ports]) for _, field in item.fields]
