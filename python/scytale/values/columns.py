"""The names at the head of a table, or in a JSON object, and the call that their values make."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from scytale.support.errors import InputError, abridge
from scytale.values.layout import Layout
from scytale.values.literals import Value
from scytale.values.signature import Port, Record, Signature, check_disjoint, label

Pieces = list[tuple[str, Value]]
"""Values, each after the name of an argument or of a piece of one, such as `bids[3]`."""
_Steps = tuple[int | str, ...]

_STEP = re.compile(r"\.([^.\[]+)|\[\s*([0-9]{1,18})\s*\]")


class Column(NamedTuple):
    argument: Port | Record
    indices: tuple[int, ...]
    fields: _Steps
    """The way on from there, which starts with a field's name."""
    layout: Layout

    @property
    def key(self) -> tuple[str, _Steps]:
        return self.argument.name, self.indices + self.fields

    @property
    def label(self) -> str:
        return label(*self.key)


class Columns:
    """The columns that name an argument or a piece of one, in any case. Others are skipped.

    A field is `sale.price`, or just `price` if only one argument has such a field.
    """

    def __init__(self, titles: Sequence[str], signature: Signature) -> None:
        self._signature = signature
        bare = {
            at: x for at, title in enumerate(titles) if (x := _find_bare_field(title, signature))
        }
        # A title is an argument's name first, unless it is that argument's own field.
        others = (
            (at, title)
            for at, title in enumerate(titles)
            if at not in bare or _head(title) != bare[at].argument.name.casefold()
        )
        named = {at: x for at, title in others if (x := _find_column(title, signature))}
        # A bare field's name counts only where the argument's own columns are missing.
        taken = {column.argument.name for column in named.values()}
        more = {at: x for at, x in bare.items() if at not in named and x.argument.name not in taken}
        self.by_position = dict(sorted((named | more).items(), key=lambda each: each[0]))
        self._keys = [column.key for column in self.by_position.values()]
        check_disjoint(self._keys)

    @cached_property
    def is_complete(self) -> bool:
        try:
            self.check_complete()
        except InputError:
            return False
        return True

    def check_complete(self) -> None:
        """This is also what catches a misspelt name."""
        named = {name for name, _ in self._keys}
        for argument in self._signature.parameters:
            if argument.name not in named:
                raise InputError(f"there is no column for {argument.name}")
        self.assemble([0] * len(self._keys))

    def assemble(self, values: Sequence[Value]) -> list[Value]:
        """Makes whole arguments of a value for each column."""
        pieces = dict(zip(self._keys, values, strict=True))
        return [_assemble(x.name, (), x.layout, pieces) for x in self._signature.parameters]

    def name(self, values: Sequence[Value]) -> Pieces:
        """Checks a value for each column, and gives the pieces that they make, with their names."""
        given, pieces = dict(zip(self._keys, values, strict=True)), {}
        for argument, indices, _, _ in self.by_position.values():
            if (name := label(argument.name, indices)) not in pieces:
                layout = argument.layout.piece(len(indices))
                pieces[name] = _assemble(argument.name, indices, layout, given)
                argument.split(indices, pieces[name])
        return list(pieces.items())


class PlainColumns(Columns):
    """Reals, or text where `texts` says so, each under a name that is taken as it is."""

    def __init__(self, names: Mapping[int, str], texts: Mapping[str, bool]) -> None:
        def column(name: str) -> Column:
            layout = Layout("text" if texts.get(name) else "float")
            return Column(Port(name, 64, "signless", (), secret=True), (), (), layout)

        self.by_position = {at: column(name) for at, name in names.items()}


def count_names(titles: Sequence[str], signature: Signature) -> int:
    return sum(bool(_split(x, signature) or _find_bare_field(x, signature)) for x in titles)


def _head(title: str) -> str:
    return re.split(r"[.\[]", title)[0].casefold()


def _split(title: str, signature: Signature) -> tuple[str, str] | None:
    """The name and indices of the piece that a title starts with, and the fields after those."""
    for head, dot, fields in ((title, "", ""), title.partition(".")):
        name, bracket, indices = head.partition("[")
        alike = [x for x in signature.parameters if x.name.casefold() == name.casefold()]
        if alike and "." not in indices and (not dot or alike[0].layout.leaf.fields):
            return (alike[0].name + bracket + indices if len(alike) == 1 else head), dot + fields
    return None


def _find_column(title: str, signature: Signature) -> Column | None:
    if (found := _split(title, signature)) is None:
        return None
    argument, indices = signature.find(found[0])
    column = _follow(argument, indices, found[1])
    if column is None:
        raise InputError(f"there is no {abridge(title)}: {argument.name} is {argument.type}")
    return column


def _find_bare_field(title: str, signature: Signature) -> Column | None:
    records = (each for each in signature.parameters if each.layout.fields)
    found = [column for each in records if (column := _follow(each, (), f".{title}"))]
    return found[0] if len(found) == 1 else None


def _follow(argument: Port | Record, indices: tuple[int, ...], way: str) -> Column | None:
    """The column that fields and indices such as `.scores[2]` lead to, if there is one."""
    layout, steps = argument.layout.piece(len(indices)), list[int | str]()
    # A field's name may itself have dots and brackets.
    is_one_field = any(way.lower() == f".{name}".lower() for name, _ in layout.fields)
    if not is_one_field and _STEP.sub("", way):
        return None
    for field, index in [(way[1:], "")] if is_one_field else _STEP.findall(way):
        fields = dict(layout.fields)
        alike = [x for x in fields if x == field] or [
            x for x in fields if x.lower() == field.lower()
        ]
        if len(alike) == 1:
            steps.append(alike[0])
            layout = fields[alike[0]]
        elif index and layout.element and int(index) < layout.size:
            steps.append(int(index))
            layout = layout.element
        else:
            return None
    return Column(argument, indices, tuple(steps), layout)


def _assemble(
    name: str, steps: _Steps, layout: Layout, pieces: dict[tuple[str, _Steps], Value]
) -> Value:
    if (name, steps) in pieces:
        return pieces[name, steps]
    if layout.fields:
        return [_assemble(name, (*steps, field), each, pieces) for field, each in layout.fields]
    if layout.element is None:
        raise InputError(f"there is no column for {label(name, steps)}")
    return [_assemble(name, (*steps, at), layout.element, pieces) for at in range(layout.size)]
