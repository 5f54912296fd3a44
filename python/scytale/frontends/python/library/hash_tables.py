"""A `Table[K, V, N]` argument: a public dict that a secret key is looked up in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import ports
from scytale.frontends.python.model import classes, schema
from scytale.frontends.python.model.intrinsics import StandIn, intrinsic
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.schema import Declared, RecordType, TableType
from scytale.frontends.python.model.symbols import Record, Value, describe
from scytale.frontends.python.model.types import TensorType
from scytale.frontends.python.operations import (
    arrays,
    hashing,
    indexing,
    lookups,
    merging,
    objects,
    operators,
    sequences,
    tensors,
)
from scytale.frontends.python.operations.sequences import Truth
from scytale.frontends.python.prelude import encoding
from scytale.values.annotations import TextType


def decode(cx: Context, declared: TableType, held: list[Value]) -> Record:
    """The value whose ports hold these."""
    size, *columns = held
    frozen = tuple(arrays.read_only(arrays.contents(cx, column)) for column in columns)
    size = sequences.clamped(cx, size, 0, declared.capacity)
    return Record(HashTable, {"_type": declared, "_size": size, "_columns": frozen})


def _leaves(cx: Context, declared: Declared, key: Value) -> Iterator[tuple[Declared, Value]]:
    """The type of each port of a key, and the part of the key that is for it."""
    key = objects.present(cx, key)
    if not isinstance(declared, RecordType):
        yield declared, key
        return
    for field, part in zip(declared.fields, ports.field_values(cx, declared, key), strict=True):
        yield from _leaves(cx, field.type, part)


def _bytes_of(cx: Context, leaf: Declared, part: Value) -> list[Value]:
    """A part that does not fit its type is cut short, and then matches no key."""
    if isinstance(leaf, TextType):
        text = classes.lift(part)
        if objects.python_type(text) is not (str if leaf.is_text else bytes):
            raise Refusal(f"a key of this table must be a {leaf}, not {describe(part)}")
        return hashing.bytes_of_text(cx, text, leaf.capacity)
    (held,) = ports.encode(cx, leaf, part)
    if not isinstance(leaf, TensorType):
        return hashing.bytes_of(cx, held, schema.storage(leaf)[0].width)
    width = schema.storage(leaf.element)[0].width
    elements = (arrays.read(cx, arrays.view(cx, held), at) for at in np.ndindex(leaf.shape))
    return [byte for element in elements for byte in hashing.bytes_of(cx, element, width)]


def _matches(cx: Context, leaf: Declared, stored: Value, part: Value) -> Truth:
    if not isinstance(leaf, TensorType):
        return lookups.equal(cx, encoding.decode(cx, leaf, stored), part)
    whole = encoding.decode(cx, leaf.element, stored)
    return operators.truth(cx, cx.call(np.array_equal, [whole, part], {}))


def _locate(cx: Context, table: Record, key: Value) -> tuple[Truth, Value]:
    """Whether a key is there, and the only slot that it can have."""
    weights, displacements, used, *fields = table.fields["_columns"]
    leaves = list(_leaves(cx, table.fields["_type"].key, key))
    data = [byte for leaf, part in leaves for byte in _bytes_of(cx, leaf, part)]
    slot = hashing.slot_of(cx, data, weights, displacements)
    is_found = operators.truth(cx, indexing.get(cx, used, slot))
    for (leaf, part), column in zip(leaves, fields, strict=False):
        matches = _matches(cx, leaf, indexing.get(cx, column, slot), part)
        is_found = sequences.both(cx, is_found, matches)
    return is_found, slot


@intrinsic
def _contains(cx: Context, table: Record, key: Value) -> Value:
    return _locate(cx, table, key)[0]


@intrinsic
def _find(cx: Context, table: Record, key: Value, hides: bool) -> tuple[Value, Value]:
    """Whether a key is there, and its value. Else that is another key's, unless it `hides` it."""
    is_found, slot = _locate(cx, table, key)
    declared = table.fields["_type"].value
    count = len(schema.carriers("", declared, secret=False))

    def read(column: Value) -> Value:
        held = indexing.get(cx, column, slot)
        zero = column.type(0)
        if arrays.is_array(held):
            held = arrays.allocate(cx, arrays.contents(cx, held))
            zero = arrays.allocate(cx, tensors.splat(cx, 0, column.type, column.shape[1:]))
        return merging.either(cx, is_found, held, zero, "this value") if hides else held

    return is_found, ports.decode(cx, declared, map(read, table.fields["_columns"][-count:]))


@dataclass(frozen=True, eq=False)
class HashTable(StandIn):
    _type: TableType
    _size: int
    _columns: tuple[Any, ...]

    @classmethod
    def python_type(cls, record: Record) -> type:
        return dict

    @classmethod
    def describe(cls, record: Record) -> str:
        return "a Table"

    def __len__(self) -> int:
        return self._size

    def __contains__(self, key: Any) -> Any:
        return _contains(self, key)

    def __getitem__(self, key: Any) -> Any:
        # A client can read the results of a call that has failed.
        is_found, value = _find(self, key, True)
        if not is_found:
            raise KeyError("the key is not in the table")
        return value

    def get(self, key: Any, default: Any = None, /) -> Any:
        is_found, value = _find(self, key, default is None)
        return value if is_found else default

    def __iter__(self) -> Any:
        raise Refusal("a Table can only be looked up in; to go over its rows, use a Tensor")

    def __setitem__(self, key: Any, value: Any) -> None:
        raise Refusal("a program cannot change a Table; its server can, once it is prepared")
