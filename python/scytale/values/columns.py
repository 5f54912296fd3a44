"""The names at the head of a table, or in a JSON object, and the call that their values make."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from scytale.support.errors import InputError
from scytale.values.literals import Value
from scytale.values.signature import Port, Record, Signature, check_disjoint, label

Pieces = list[tuple[str, Value]]
"""Values, each after the name of an argument or of a piece of one, such as `bids[3]`."""


class Column(NamedTuple):
    argument: Port | Record
    indices: tuple[int, ...]

    @property
    def label(self) -> str:
        return label(self.argument.name, self.indices)


class Columns:
    """The columns that name an argument or a piece of one, in any case. Others are skipped."""

    def __init__(self, titles: Sequence[str], signature: Signature) -> None:
        self._signature = signature
        found = enumerate(_find_column(title, signature) for title in titles)
        self.by_position = {position: column for position, column in found if column}
        self._keys = [(each.argument.name, each.indices) for each in self.by_position.values()]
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
        return [_assemble(argument, (), pieces) for argument in self._signature.parameters]

    def name(self, values: Sequence[Value]) -> Pieces:
        """Checks a value for each column, and puts the column's name before it."""
        pairs = list(zip(self.by_position.values(), values, strict=True))
        for column, value in pairs:
            column.argument.split(column.indices, value)
        return [(column.label, value) for column, value in pairs]


def count_names(titles: Sequence[str], signature: Signature) -> int:
    names = {argument.name.casefold() for argument in signature.parameters}
    return sum(title.partition("[")[0].casefold() in names for title in titles)


def _find_column(title: str, signature: Signature) -> Column | None:
    name, bracket, indices = title.partition("[")
    alike = [each.name for each in signature.parameters if each.name.casefold() == name.casefold()]
    if not alike:
        return None
    return Column(*signature.find(alike[0] + bracket + indices if len(alike) == 1 else title))


def _assemble(
    argument: Port | Record,
    indices: tuple[int, ...],
    pieces: dict[tuple[str, tuple[int, ...]], Value],
) -> Value:
    if (argument.name, indices) in pieces:
        return pieces[argument.name, indices]
    if len(indices) == len(argument.shape):
        raise InputError(f"there is no column for {label(argument.name, indices)}")
    size = argument.shape[len(indices)]
    return [_assemble(argument, (*indices, at), pieces) for at in range(size)]
