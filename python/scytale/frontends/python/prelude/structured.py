"""NumPy's structured arrays, and their columns of text and dates.

Each is held as the arrays that its ports have. So a column of numbers is a view, as in NumPy.
"""

from __future__ import annotations

import datetime
import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import formats, schema
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.intrinsics import StandIn, intrinsic
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.schema import Declared, RecordType
from scytale.frontends.python.model.symbols import Array, Record, Rounds, Value
from scytale.frontends.python.model.types import TensorType
from scytale.frontends.python.operations import arrays, indexing, masks, scalars, sequences
from scytale.frontends.python.prelude import encoding, text
from scytale.frontends.python.prelude.core import Compared, describe, is_integer, lift
from scytale.values.annotations import TextType, pack_date


def _count(type: Declared) -> int:
    return len(schema.carriers("", type, secret=False))


def make(
    type: Declared, held: tuple[Value, ...], mask: Value = None, count: Value = None
) -> Record:
    return Record(Rows, {"_type": type, "_held": held, "_mask": mask, "_count": count})


def single(cx: Context, type: RecordType, held: tuple[Value, ...]) -> Record:
    """A record that is in no array."""
    rows = (
        indexing.select_view(cx, x, None) if isinstance(x, Array) else cx.call(np.array, [(x,)], {})
        for x in held
    )
    return Record(Void, {"_rows": make(type, tuple(rows))})


def _known(type: Declared, array: Any) -> Iterator[Any]:
    """The arrays that hold a known one."""
    if isinstance(type, RecordType):
        for field in type.fields:
            yield from _known(field.type, array[field.name])
    elif isinstance(type, TensorType):
        yield from _known(type.element, array)
    elif isinstance(type, TextType):
        texts = [x.encode() if type.is_text else x for x in array.ravel().tolist()]
        data = b"".join(map(TextType(type.capacity, is_text=False).pack, texts))
        yield np.frombuffer(data, np.uint8).reshape(*array.shape, type.size)
    elif type is datetime.date:
        yield schema.storage(type)[0](np.vectorize(pack_date)(array.astype(object)))
    else:
        yield array if isinstance(type, IntegerType) else formats.to_bits(array, type)


@intrinsic
def _field(cx: Context, rows: Record, name: Value) -> Value:
    """The rows of one field, with the other axes that it has."""
    type, held, start = rows.fields["_type"], rows.fields["_held"], 0
    if not isinstance(name, str):
        raise Refusal("the name of a field must be known when compiling")
    for field in type.fields if isinstance(type, RecordType) else ():
        if field.name == name:
            own = held[start : start + _count(field.type)]
            return Record(Rows, {**rows.fields, "_type": field.type, "_held": own})
        start += _count(field.type)
    raise Refusal(f"there is no field of the name {name!r}")


@intrinsic
def _numbers(cx: Context, rows: Record) -> Value:
    """The array that some rows are, if they are numbers, or else None."""
    type = rows.fields["_type"]
    leaf = type.element if isinstance(type, TensorType) else type
    if isinstance(leaf, RecordType) or not encoding.is_number(leaf):
        return None
    array = encoding.decode(cx, leaf, arrays.view(cx, rows.fields["_held"][0]))
    mask, count = rows.fields["_mask"], rows.fields["_count"]
    return array if mask is None else masks.make(array, mask, count)


@intrinsic
def _row(cx: Context, rows: Record, at: Value) -> Value:
    """By its place among all rows, masked or not."""
    type, held = rows.fields["_type"], [arrays.view(cx, x) for x in rows.fields["_held"]]
    at = indexing.position(cx, scalars.to_int(cx, at), held[0].shape[0])
    if isinstance(type, RecordType):
        views = tuple(indexing.select_view(cx, x, (at, None)) for x in held)
        return Record(Void, {"_rows": make(type, views)})
    if not isinstance(type, TensorType):
        value = encoding.decode(cx, type, indexing.get(cx, held[0], at))
        return cx.call(text.without_zeros, [value], {}) if isinstance(type, TextType) else value
    inner = TensorType(type.shape[1:], type.element) if type.shape[1:] else type.element
    row = make(inner, tuple(indexing.select_view(cx, x, at) for x in held))
    return cx.call(_numbers, [row], {}) or row


@intrinsic
def _encoded(cx: Context, type: Declared, value: Value) -> Value:
    """One text or date. NumPy cuts a text that is too long, which here fails the call."""
    if isinstance(type, TensorType):
        raise Refusal("this field holds several values, which must be set one by one")
    return encoding.encode(cx, type, value)


@intrinsic
def _names(cx: Context, type: Declared) -> tuple[str, ...]:
    return tuple(field.name for field in type.fields) if isinstance(type, RecordType) else ()


@intrinsic
def _rounds(cx: Context, rows: Record) -> Rounds:
    mask, count = rows.fields["_mask"], rows.fields["_count"]

    def item(at: Value) -> Value:
        return cx.call(_row, [rows, at], {})

    if count is not None or mask is None:
        return Rounds(rows.fields["_held"][0].shape[0] if count is None else count, item)
    return Rounds(
        mask.size, item, present=lambda at: sequences.as_truth(cx, indexing.get(cx, mask, at))
    )


@intrinsic
def _selected(cx: Context, rows: Value, mask: Value, count: Value) -> Value:
    return rows if mask is None else masks.make(rows, mask, count)


@intrinsic
def _as_mask(cx: Context, rows: Record, key: Value) -> Value:
    """Which of all rows a key keeps, if it is a mask that depends on an argument."""
    if masks.is_selection(key) and rows.fields["_mask"] is not None:
        masks.require_same(cx, rows.fields["_mask"], key.fields["mask"])
        return cx.call(operator.and_, [key.fields["mask"], key.fields["rows"]], {})
    return (
        cx.call(np.copy, [key], {})
        if masks.is_mask(cx, key) and rows.fields["_mask"] is None
        else None
    )


def _sortable(field: Any) -> Any:
    parts: Any = field
    return tuple(map(_sortable, parts)) if isinstance(field, np.ndarray | np.void) else field


@dataclass(frozen=True, eq=False)
class Rows(Compared):
    _type: Any
    """That of one row."""
    _held: tuple[Any, ...]
    _mask: Any
    """If it is not None, the rows that there are."""
    _count: Any
    """If it is not None, the mask keeps the first so many, and is public."""

    @classmethod
    def lift(cls, value: Any, like: Record | None) -> Record | None:
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "VSUM" or not value.size:
            return None
        if not value.shape or (element := schema.of_dtype(value.dtype)) is None:
            return None
        held: tuple[Any, ...] = tuple(attempt(list, _known(element, value)))
        return make(TensorType(value.shape[1:], element) if value.shape[1:] else element, held)

    @classmethod
    def python_type(cls, record: Record) -> type:
        return np.ndarray

    @classmethod
    def describe(cls, record: Record) -> str:
        return f"an array of {schema.name_of(record.fields['_type'])}"

    def __len__(self) -> Any:
        if self._count is not None or self._mask is None:
            return len(self._held[0]) if self._count is None else self._count
        return int(np.count_nonzero(self._mask))

    def __bool__(self) -> bool:
        raise Refusal("the truth of an array is ambiguous; test its len()")

    def __iter__(self) -> Any:
        return _rounds(self)

    @property
    def shape(self) -> tuple[Any, ...]:
        return (
            (len(self), *self._type.shape) if isinstance(self._type, TensorType) else (len(self),)
        )

    @property
    def size(self) -> Any:
        return math.prod(self.shape)

    @property
    def dtype(self) -> Any:
        return self._type.cls

    def copy(self) -> Rows:
        return Rows(self._type, tuple(x.copy() for x in self._held), self._mask, self._count)

    def _place(self, index: Any) -> Any:
        if self._mask is None:
            return index
        return _selected(np.arange(len(self._mask)), self._mask, self._count)[index]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            numbers = _numbers(field := _field(self, key))
            return field if numbers is None else numbers
        if is_integer(key):
            return _row(self, self._place(key))
        if (mask := _as_mask(self, key)) is not None:
            return Rows(self._type, self.copy()._held, mask, None)
        if isinstance(key, tuple):
            raise Refusal("index this array one axis at a time")
        if self._mask is None:
            return Rows(self._type, tuple(x[key] for x in self._held), None, None)
        return Rows(self._type, self._held, self._place(key).mask, None)

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, str):
            _field(self, key)._put(slice(None), value)
        else:
            self._put(self._place(key) if is_integer(key) else key, value)

    def _put(self, key: Any, value: Any) -> None:
        if self._mask is not None and not is_integer(key):
            raise Refusal("the rows of this array are set one at a time, since their number varies")
        if (numbers := _numbers(Rows(self._type, self._held, None, None))) is not None:
            numbers[key] = value
        elif names := _names(self._type):
            value = lift(value)
            if isinstance(value, Void):
                value = list(value.copy())
            elif isinstance(value, Rows):
                copy = value.copy()
                value = [copy[name] for name in _names(value._type)]
            for name, part in zip(names, value, strict=True):
                _field(self, name)._put(key, part)
        elif isinstance(lift(value), Rows):
            self._held[0][key] = lift(value)._held[0]
        else:
            self._held[0][key] = _encoded(self._type, value)

    def _compare(self, test: Callable[[Any, Any], Any], other: Any) -> Any:
        rows, other = Rows(self._type, self._held, None, None), lift(other)
        if isinstance(other, Rows):
            if self._mask is not None or other._mask is not None:
                raise Refusal("compare these columns before they are masked, or row by row")
            truths = [bool(test(a, b)) for a, b in zip(rows, other, strict=True)]
        else:
            truths = [bool(test(row, other)) for row in rows]
        return _selected(np.array(truths), self._mask, self._count)

    def __ne__(self, other: Any) -> Any:
        return self._compare(operator.ne, other)

    def __contains__(self, value: Any) -> bool:
        return any(row == value for row in self)

    def _order(self, order: Any) -> Any:
        """NumPy breaks ties by the fields that are not named."""
        if self._mask is not None:
            raise Refusal("sort rows whose number varies with sorted(..., key=...)")
        first = [] if order is None else [order] if isinstance(order, str) else list(order)
        names = first + [name for name in _names(self._type) if name not in first]
        keys = [tuple(_sortable(row[name]) for name in names) if names else row for row in self]
        return np.array(sorted(range(len(self)), key=lambda at: keys[at]))

    def __array_function__(self, function: Any, given: Any, options: Any) -> Any:
        if function in (np.sort, np.argsort) and len(given) == 1:
            order = self._order(options.get("order"))
            return self[order] if function == np.sort else order
        if function == np.copy:
            return self.copy()
        raise Refusal(f"np.{function.__name__} is not supported on {describe(self)}")


@dataclass(frozen=True, eq=False)
class Void(StandIn):
    """One row of a structured array, which it changes if it is changed."""

    _rows: Rows
    """Just that row."""

    @classmethod
    def lift(cls, value: Any, like: Record | None) -> Record | None:
        rows = Rows.lift(np.array([value]), None) if isinstance(value, np.void) else None
        return rows and Record(cls, {"_rows": rows})

    @classmethod
    def python_type(cls, record: Record) -> type:
        return np.void

    def _name(self, key: Any) -> Any:
        return key if isinstance(key, str) else _names(self._rows._type)[key]

    def __getitem__(self, key: Any) -> Any:
        return _row(_field(self._rows, self._name(key)), 0)

    def __setitem__(self, key: Any, value: Any) -> None:
        _field(self._rows, self._name(key))._put(0, value)

    def __len__(self) -> int:
        return len(_names(self._rows._type))

    def __iter__(self) -> Any:
        return [self[name] for name in _names(self._rows._type)]

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, Void):
            raise Refusal(f"a row of a structured array is not compared with {describe(other)}")
        return tuple(self) == tuple(other)

    def copy(self) -> Void:
        return Void(self._rows.copy())
