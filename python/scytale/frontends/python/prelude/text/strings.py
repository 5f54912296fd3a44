"""How a text is held, and its length, items, slices, order and concatenation."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Any

import numpy as np

from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.intrinsics import StandIn, intrinsic
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Record, Rounds, Scalar, Value
from scytale.frontends.python.operations import (
    arrays,
    columns,
    distances,
    indexing,
    scalars,
    sequences,
)
from scytale.frontends.python.prelude import byte_arrays
from scytale.frontends.python.prelude.byte_arrays import fit, masked, shifted_down, shifted_up
from scytale.frontends.python.prelude.core import assume, describe, is_known, least, lift, most

MAX_CHARACTER_BYTES = 4
# How many bytes a character has, by the top four bits of its first.
_CHARACTER_BYTES = (1,) * 12 + (2, 2, 3, 4)


def make(data: Value, size: Value, kind: type, is_character: Value = False) -> Record:
    return Record(
        Text, {"_data": data, "_size": size, "_type": kind, "_is_character": is_character}
    )


@intrinsic
def new_text(
    cx: Context, data: Value, size: Value, kind: type, is_character: bool = False
) -> Value:
    """The data are zeros past the size."""
    array = arrays.view(cx, data)
    size = sequences.clamped(cx, size, 0, array.size)
    capacity = scalars.kind_of(size).span.high
    if capacity == 0:
        return kind()
    block = arrays.contents(cx, indexing.select_view(cx, array, slice(capacity)))
    if block.values is not None and isinstance(size, int):
        known = bytes(block.values.tolist())
        return known if kind is bytes else known.decode()
    return make(arrays.read_only(block), size, kind, is_character)


@intrinsic
def _rounds(
    cx: Context, count: int, item: Value, length: Value, present: Value, dense: Value
) -> Rounds:
    """The others but `length` are functions, and any may be None."""
    if isinstance(length, int):
        count, length = length, None
    return Rounds(
        count,
        lambda at: cx.call(item, [at], {}),
        length=length,
        present=present and (lambda at: sequences.as_truth(cx, cx.call(present, [at], {}))),
        dense=dense and (lambda: cx.call(dense, [], {})),
    )


@intrinsic
def _stacked(cx: Context, items: Value, kind: type) -> Value:
    """The data and the sizes of each place of a list of texts, and whether each is taken."""
    found = iteration.gather(cx, items)
    if not sequences.capacity(found):
        return None
    places = sequences.places(found)
    tree = columns.tree_of(cx, columns.pack(cx, sequences.as_segments(places)))
    if not isinstance(tree, Record) or tree.cls is not Text or tree.fields["_type"] is not kind:
        raise Refusal(f"each item to join must be of type {kind.__name__}")
    is_varying = isinstance(found, sequences.Varying)
    taken = sequences.taken(cx, found) if is_varying else np.ones(len(places), bool)  # type: ignore[arg-type]
    sizes = tree.fields["_size"]
    return (
        tree.fields["_data"].values,
        sizes.values,
        sizes.kind.span.low,
        taken,
        sequences.has_gaps(found),
    )


@dataclass(frozen=True, eq=False)
class Text(StandIn):
    _data: Any
    """An array that never changes, and is zero past the size."""
    _size: Any
    """In bytes."""
    _type: Any
    _is_character: Any
    """Whether it is sure to be one character of a str."""

    padded = ("_data",)

    @classmethod
    def lift(cls, value: Any, like: Record | None) -> Record | None:
        if not isinstance(value, str | bytes | bytearray) or isinstance(value, enum.Enum):
            return None
        data = attempt(value.encode) if isinstance(value, str) else bytes(value)
        array = arrays.read_only(arrays.known_block(np.frombuffer(data or b"\0", np.uint8)))
        kind = str if isinstance(value, str) else bytes
        return make(array, len(data), kind, kind is str and len(value) == 1)

    @classmethod
    def python_type(cls, record: Record) -> type:
        found = record.fields["_type"]
        return found if isinstance(found, type) else str

    def _operand(self, other: Any) -> Text:
        if isinstance(other, enum.Enum) and isinstance(other, self._type):
            other = other.value
        if not isinstance(other, str if self._type is str else (bytes, bytearray)):
            raise Refusal(f"expected {self._type.__name__} here, not {describe(other)}")
        text: Text = lift(other)
        return text

    def _is_alike(self, other: Any) -> bool:
        return isinstance(other, str if self._type is str else (bytes, bytearray))

    def _keys(self, other: Any) -> tuple[Any, Any]:
        """Past the bytes that both can have, the longer is the greater."""
        other = self._operand(other)
        shared = min(len(self._data), len(other._data))
        return self._key(shared), other._key(shared)

    def _key(self, size: int) -> tuple[Any, ...]:
        return (*byte_arrays.words(self._data[:size]), self._size)

    def __sort_key__(self) -> tuple[Any, ...]:
        return self._key(len(self._data))

    def __eq__(self, other: Any) -> Any:
        if not self._is_alike(other):
            return NotImplemented
        other = self._operand(other)
        if is_known(self._size == other._size) and self._size != other._size:
            return False
        return (self._size == other._size) & agree(self._data, other._data)

    def __lt__(self, other: Any) -> bool:
        own, theirs = self._keys(other)
        return bool(own < theirs)

    def __gt__(self, other: Any) -> bool:
        return self._operand(other) < self

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __bool__(self) -> bool:
        return bool(self._size)

    def _is_bytewise(self) -> bool:
        """Whether each item is sure to be one byte."""
        return self._type is bytes or len(self._data) == 1 or byte_limit(self._data) < 0x80

    def _continues(self) -> Any:
        """Which bytes are not the first of their characters."""
        return self._data >> 6 == 2

    def __len__(self) -> Any:
        if self._is_bytewise():
            return _length(self._size)
        if is_known(self._is_character) and self._is_character:
            return 1
        length = self._size - int(np.count_nonzero(self._continues()))
        return _length(assume(length, min(1, least(self._size)), most(self._size)))

    def _numbers(self, count: int) -> Any:
        """For each of so many bytes, how many items start before it."""
        if self._is_bytewise():
            return np.arange(count)
        return np.cumsum(np.pad(~fit(self._continues(), count), (1, 0))[:count])

    def _offset(self, number: Any) -> Any:
        """The byte at which an item starts, if there is such an item."""
        if self._is_bytewise() or most(number) == 0:
            return number
        reach = min(len(self._data), MAX_CHARACTER_BYTES * most(number))
        return int(np.count_nonzero(np.cumsum(~self._continues()[:reach]) <= number))

    def _character(self, window: Any) -> Any:
        size = min(_CHARACTER_BYTES[window[0] >> 4], len(window))
        return new_text(masked(window, size), size, str, True)

    def _windows(self) -> Any:
        return byte_arrays.windows(
            self._data, len(self._data), min(MAX_CHARACTER_BYTES, len(self._data))
        )

    def _items(self) -> Any:
        """A function that gives an item by its number, and checks nothing."""
        if self._type is bytes:
            return lambda at: int(self._data[at])
        if self._is_bytewise():
            return lambda at: new_text(self._data[at : at + 1], 1, str, True)
        rows = byte_arrays.compacted(self._windows(), ~self._continues())
        return lambda at: self._character(rows[at])

    def __iter__(self) -> Any:
        count = len(self._data)
        if self._is_bytewise():
            return _rounds(count, self._items(), self._size, None, None)
        # A loop can pass over the other bytes, which is cheaper than to move the characters.
        rows, continues = self._windows(), self._continues()
        return _rounds(
            count,
            lambda at: self._character(rows[at]),
            self._size,
            lambda at: not continues[at],
            self._dense,
        )

    def _dense(self) -> Any:
        return _rounds(len(self._data), self._items(), len(self), None, None)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return (
                self._stepped(key)
                if key.step not in (None, 1)
                else self._slice(key.start, key.stop)
            )
        at = int(key)
        if is_known(at) and at == 0 and not self._is_bytewise():
            if not self:
                raise IndexError("index out of range")
            return self._character(self._data[:MAX_CHARACTER_BYTES])
        at = at + len(self) if at < 0 else at
        if not 0 <= at < len(self):
            raise IndexError("index out of range")
        return self._items()(assume(at, 0, len(self._data) - 1))

    def _bound(self, bound: Any) -> Any:
        """A slice's bound, counted from the start. It may lie past the end."""
        bound = int(bound)
        return min(max(bound + len(self) if bound < 0 else bound, 0), len(self._data) + 1)

    def _slice(self, start: Any, stop: Any) -> Any:
        first = 0 if start is None else self._offset(self._bound(start))
        last = self._size if stop is None else min(self._offset(self._bound(stop)), self._size)
        size = max(last - first, 0)
        if (count := _most_items(start, stop)) is not None:
            size = assume(size, 0, count * (1 if self._is_bytewise() else MAX_CHARACTER_BYTES))
        return self._bytes(first, size, stop is None)

    def _bytes(self, first: Any, size: Any, is_tail: bool = False) -> Any:
        data = shifted_down(self._data, first, max(1, min(most(size), len(self._data))))
        return new_text(data if is_tail else masked(data, size), size, self._type)

    def _stepped(self, key: slice) -> Any:
        if (
            not is_known(key.step)
            or key.step == 0
            or (key.step < 0 and (key.start, key.stop) != (None, None))
        ):
            raise Refusal(
                "the step of this slice must be known, and if it is negative, stand alone"
            )
        self._check_ascii("a slice with a step")
        if key.step > 0:
            part, step = lift(self._slice(key.start, key.stop)), key.step
        else:
            count, step = len(self._data), -key.step
            part = Text(
                shifted_down(self._data[::-1], count - self._size, count),
                self._size,
                self._type,
                False,
            )
        return new_text(part._data[::step], (part._size + step - 1) // step, self._type)

    def __add__(self, other: Any) -> Any:
        if not self._is_alike(other):
            return NotImplemented
        other = self._operand(other)
        size, base = self._size + other._size, least(self._size)
        room = max(1, most(size))
        tail = shifted_up(
            shifted_up(other._data, self._size - base, max(1, room - base)), base, room
        )
        return new_text(fit(self._data, room) | tail, size, self._type)

    def __mul__(self, times: Any) -> Any:
        return self._type().join([self] * times) if is_known(times) else self._repeated(int(times))

    def _repeated(self, times: Any) -> Any:
        return self._type().join([self for at in range(most(times)) if at < times])

    __rmul__ = __mul__

    def join(self, items: Any, /) -> Any:
        if (stacked := _stacked(items, self._type)) is None:
            return self._type()
        data, sizes, least_size, is_taken, has_gaps = stacked
        is_kept = (np.arange(data.shape[1]) < sizes[:, None]) & is_taken[:, None]
        is_full = least_size == data.shape[1] and is_known(self._size)
        if most(self._size):
            follows = is_taken & (np.cumsum(is_taken) > 1)
            is_between = (np.arange(len(self._data)) < self._size) & follows[:, None]
            data = np.hstack([np.tile(self._data, (len(data), 1)), data])
            is_kept, is_full = np.hstack([is_between, is_kept]), False
        data, is_kept = data.ravel(), is_kept.ravel()
        data = (
            np.where(is_kept, data, 0)
            if is_full and not has_gaps
            else byte_arrays.compacted(data, is_kept)
        )
        return new_text(data, int(np.count_nonzero(is_kept)), self._type)

    def _is_used(self) -> Any:
        return np.arange(len(self._data)) < self._size

    def isascii(self) -> bool:
        return byte_limit(self._data) < 0x80 or not np.any(self._data >> 7)

    def _check_ascii(self, subject: str) -> None:
        if not self._is_bytewise() and not self.isascii():
            raise ValueError(f"{subject} takes only ASCII text under encryption")


def add_methods(part: type[Text]) -> None:
    """Gives `Text` the methods of a class, so that each kind of them can have its own module."""
    for name, function in vars(part).items():
        if callable(function):
            setattr(Text, name, function)


@intrinsic
def _length(cx: Context, value: Value) -> Value:
    if isinstance(value, Scalar):
        cx.lengths.add(value.name)
    return value


@intrinsic
def byte_limit(cx: Context, data: Array) -> int:
    return arrays.held_kind(cx, arrays.view(cx, data)).span.high


@intrinsic
def _most_items(cx: Context, start: Value, stop: Value) -> int | None:
    """How many items a slice can have, if its bounds tell."""
    if stop is None:
        is_tail = start is not None and scalars.kind_of(start).span.high < 0
        return -scalars.kind_of(start).span.low if is_tail else None
    first, last = (scalars.to_int(cx, x) for x in (0 if start is None else start, stop))
    spans = [scalars.kind_of(x).span for x in (first, last)]
    if not all(x.low >= 0 for x in spans) and not all(x.high < 0 for x in spans):
        return None
    distance = distances.between(first, last)
    return max(0, spans[1].high - spans[0].low if distance is None else distance)


def agree(first: Any, second: Any) -> bool:
    """In the bytes that both have."""
    shared = min(len(first), len(second))
    return np.array_equal(first[:shared], second[:shared])
