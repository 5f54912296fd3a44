"""`str` and `bytes`.

A str is held as UTF-8. Its bytes then order and match as its characters do, and only lengths and
positions need to count characters. What would need Unicode's tables checks that the text is ASCII.
"""

from __future__ import annotations

import enum
import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.intrinsics import StandIn, intrinsic, written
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
from scytale.frontends.python.operations.tabulation import NeedsTable
from scytale.frontends.python.prelude import byte_arrays
from scytale.frontends.python.prelude.byte_arrays import fit, masked, shifted_down, shifted_up
from scytale.frontends.python.prelude.core import (
    assume,
    describe,
    is_integer,
    is_known,
    least,
    lift,
    most,
)

_MAX_CHARACTER_BYTES = 4
_CASE_BIT = 0x20


def _table(members: str) -> Any:
    return np.array([chr(byte) in members for byte in range(256)])


_UPPER, _LOWER, _DIGITS = map(
    _table, (string.ascii_uppercase, string.ascii_lowercase, string.digits)
)
_LETTERS = _UPPER | _LOWER
_SPACES = {bytes: string.whitespace, str: string.whitespace + "\x1c\x1d\x1e\x1f"}
# How many bytes a character has, by the top four bits of its first.
_CHARACTER_BYTES = (1,) * 12 + (2, 2, 3, 4)


def make(data: Value, size: Value, kind: type, is_character: Value = False) -> Record:
    return Record(
        Text, {"_data": data, "_size": size, "_type": kind, "_is_character": is_character}
    )


@intrinsic
def _text(cx: Context, data: Value, size: Value, kind: type, is_character: bool = False) -> Value:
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
        return (self._size == other._size) & _agree(self._data, other._data)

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
        reach = min(len(self._data), _MAX_CHARACTER_BYTES * most(number))
        return int(np.count_nonzero(np.cumsum(~self._continues()[:reach]) <= number))

    def _character(self, window: Any) -> Any:
        size = min(_CHARACTER_BYTES[window[0] >> 4], len(window))
        return _text(masked(window, size), size, str, True)

    def _windows(self) -> Any:
        return byte_arrays.windows(
            self._data, len(self._data), min(_MAX_CHARACTER_BYTES, len(self._data))
        )

    def _items(self) -> Any:
        """A function that gives an item by its number, and checks nothing."""
        if self._type is bytes:
            return lambda at: int(self._data[at])
        if self._is_bytewise():
            return lambda at: _text(self._data[at : at + 1], 1, str, True)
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
            return self._character(self._data[:_MAX_CHARACTER_BYTES])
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
            size = assume(size, 0, count * (1 if self._is_bytewise() else _MAX_CHARACTER_BYTES))
        return self._bytes(first, size, stop is None)

    def _bytes(self, first: Any, size: Any, is_tail: bool = False) -> Any:
        data = shifted_down(self._data, first, max(1, min(most(size), len(self._data))))
        return _text(data if is_tail else masked(data, size), size, self._type)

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
        return _text(part._data[::step], (part._size + step - 1) // step, self._type)

    def __add__(self, other: Any) -> Any:
        if not self._is_alike(other):
            return NotImplemented
        other = self._operand(other)
        size, base = self._size + other._size, least(self._size)
        room = max(1, most(size))
        tail = shifted_up(
            shifted_up(other._data, self._size - base, max(1, room - base)), base, room
        )
        return _text(fit(self._data, room) | tail, size, self._type)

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
        return _text(data, int(np.count_nonzero(is_kept)), self._type)

    def _needle(self, sub: Any) -> Text:
        return self._operand(
            from_integers([sub]) if self._type is bytes and is_integer(sub) else sub
        )

    def _matches(self, sub: Text, start: Any = None, end: Any = None) -> Any:
        """Whether a text lies at each byte."""
        count, width = max(1, len(self._data) + 1 - least(sub._size)), len(sub._data)
        agrees = byte_arrays.windows(self._data, count, width) == sub._data
        if least(sub._size) < width:
            agrees = agrees | (np.arange(width) >= sub._size)
        found = np.all(agrees, axis=1)
        # Only a last byte of 0 can match what lies past the end.
        if least(sub._size) < width or not is_known(sub._data[-1]) or not sub._data[-1]:
            found = found & (np.arange(count) <= self._size - sub._size)
        if least(sub._size) == 0 and not self._is_bytewise():
            found = found & ~fit(self._continues(), count)
        if start is not None:
            found = found & (self._numbers(count) >= self._bound(start))
        if end is not None:
            found = found & (self._numbers(count) <= self._bound(end) - len(sub))
        return found

    def __contains__(self, sub: Any) -> Any:
        sub = self._needle(sub)
        if is_known(self._data) and is_known(sub._is_character) and sub._is_character:
            return sub in set(_text(self._data, self._size, str))
        return np.any(self._matches(sub))

    def _find(self, sub: Any, start: Any, end: Any, is_last: bool) -> tuple[Any, Any]:
        """Whether a text is there, and at which byte."""
        found = self._matches(self._needle(sub), start, end)
        at = int(np.argmax(found[::-1] if is_last else found))
        return bool(np.any(found)), len(found) - 1 - at if is_last else at

    def _number_at(self, offset: Any) -> Any:
        if self._is_bytewise():
            return offset
        return int(np.count_nonzero(~self._continues() & (np.arange(len(self._data)) < offset)))

    def find(self, sub: Any, start: Any = None, end: Any = None, /) -> Any:
        is_found, offset = self._find(sub, start, end, False)
        return self._number_at(offset) if is_found else -1

    def rfind(self, sub: Any, start: Any = None, end: Any = None, /) -> Any:
        is_found, offset = self._find(sub, start, end, True)
        return self._number_at(offset) if is_found else -1

    def index(self, sub: Any, start: Any = None, end: Any = None, /) -> Any:
        return _found(self.find(sub, start, end))

    def rindex(self, sub: Any, start: Any = None, end: Any = None, /) -> Any:
        return _found(self.rfind(sub, start, end))

    def count(self, sub: Any, start: Any = None, end: Any = None, /) -> Any:
        sub = self._needle(sub)
        return int(np.count_nonzero(self._apart(self._matches(sub, start, end), sub)))

    def _apart(self, found: Any, sub: Text) -> Any:
        """Drops each match that starts inside an earlier one."""
        is_character = is_known(sub._is_character) and sub._is_character
        if len(sub._data) == 1 or is_character or _cannot_overlap(sub._data, sub._size):
            return found
        kept, rest = np.zeros(len(found), bool), 0
        for at in range(len(found)):
            kept[at] = is_kept = bool(found[at]) & (rest == 0)
            rest = assume(max((sub._size if is_kept else rest) - 1, 0), 0, most(sub._size) - 1)
        return kept

    def startswith(self, prefix: Any, /) -> Any:
        if isinstance(prefix, tuple):
            return any(self.startswith(each) for each in prefix)
        prefix = self._operand(prefix)
        head = masked(self._data[: len(prefix._data)], prefix._size)
        return (prefix._size <= self._size) & _agree(head, prefix._data)

    def endswith(self, suffix: Any, /) -> Any:
        if isinstance(suffix, tuple):
            return any(self.endswith(each) for each in suffix)
        suffix = self._operand(suffix)
        tail = shifted_down(self._data, max(self._size - suffix._size, 0), len(suffix._data))
        return (suffix._size <= self._size) & np.array_equal(tail, suffix._data)

    def _after(self, offset: Any) -> Any:
        return self._bytes(offset, max(self._size - offset, 0), True)

    def removeprefix(self, prefix: Any, /) -> Any:
        return self._after(self._operand(prefix)._size) if self.startswith(prefix) else self

    def removesuffix(self, suffix: Any, /) -> Any:
        rest = max(self._size - self._operand(suffix)._size, 0)
        return self._bytes(0, rest) if self.endswith(suffix) else self

    def _partition(self, separator: Any, is_last: bool) -> tuple[Any, Any, Any]:
        if not separator:
            raise ValueError("empty separator")
        is_found, offset = self._find(separator, None, None, is_last)
        empty = self._type()
        if is_found:
            return (
                self._bytes(0, offset),
                separator,
                self._after(offset + self._operand(separator)._size),
            )
        return (empty, empty, self) if is_last else (self, empty, empty)

    def partition(self, separator: Any, /) -> tuple[Any, Any, Any]:
        return self._partition(separator, False)

    def rpartition(self, separator: Any, /) -> tuple[Any, Any, Any]:
        return self._partition(separator, True)

    def split(self, sep: Any = None, maxsplit: int = -1) -> list[Any]:
        if not is_known((sep, maxsplit)) or (sep is None and maxsplit >= 0):
            raise Refusal("'.split' needs a known separator here, and a known limit")
        if sep is None:
            self._check_ascii("'.split'")
            is_inside = ~_table_of(_SPACES[self._type])[self._data] & self._is_used()
            starts = is_inside & ~np.pad(is_inside, (1, 0))[:-1]
            ends = ~fit(is_inside, len(is_inside) + 1)
        else:
            if not sep:
                raise ValueError("empty separator")
            sep, count = self._operand(sep), len(self._data) + 1
            cuts = fit(self._apart(self._matches(sep), sep), count)
            cuts = cuts if maxsplit < 0 else cuts & (np.cumsum(cuts) <= maxsplit)
            starts = np.pad(cuts, (sep._size, 0))[:count] | (np.arange(count) == 0)
            ends = cuts | (np.arange(count) == self._size)
        return [self._up_to(at, ends) for at in range(len(starts)) if starts[at]]

    def _up_to(self, start: int, ends: Any) -> Any:
        size = int(np.argmax(ends[start:]))
        return self._bytes(start, size)

    def replace(self, old: Any, new: Any, /) -> Any:
        old, new = self._operand(old), self._operand(new)
        if not is_known((old._size, new._size)) or not old._size:
            raise Refusal(
                "'.replace' needs texts whose lengths are known, of which the first is not 0"
            )
        count = len(self._data)
        starts = fit(self._apart(self._matches(old), old), count)
        if old._size == new._size == 1:
            return _text(np.where(starts, new._data[0], self._data), self._size, self._type)
        is_replaced = np.any(
            byte_arrays.windows(np.pad(starts, (old._size - 1, 0)), count, old._size), axis=1
        )
        data = np.hstack([np.tile(new._data[: new._size], (count, 1)), self._data[:, None]]).ravel()
        is_kept = np.hstack(
            [np.tile(starts[:, None], (1, new._size)), (self._is_used() & ~is_replaced)[:, None]]
        ).ravel()
        return _text(
            byte_arrays.compacted(data, is_kept), int(np.count_nonzero(is_kept)), self._type
        )

    def translate(self, table: Any, /) -> Any:
        if self._type is not bytes or not is_known(table) or len(table) != 256:
            raise Refusal("'.translate' takes bytes here, and a known table of 256")
        return _text(
            masked(np.frombuffer(table, np.uint8)[self._data], self._size), self._size, bytes
        )

    def _is_used(self) -> Any:
        return np.arange(len(self._data)) < self._size

    def _stripped(self, members: Any, left: bool, right: bool) -> Any:
        if members is None:
            self._check_ascii("'.strip'")
            members = _SPACES[self._type]
        elif not is_known(members) or not members.isascii():
            raise Refusal("the characters to strip must be known when compiling, and be ASCII")
        is_kept = ~_table_of(members)[self._data] & self._is_used()
        first = int(np.argmax(is_kept)) if left else 0
        last = len(is_kept) - int(np.argmax(is_kept[::-1])) if right else self._size
        return self._bytes(first, max(last - first, 0) if np.any(is_kept) else 0)

    def strip(self, members: Any = None, /) -> Any:
        return self._stripped(members, True, True)

    def lstrip(self, members: Any = None, /) -> Any:
        return self._stripped(members, True, False)

    def rstrip(self, members: Any = None, /) -> Any:
        return self._stripped(members, False, True)

    def isascii(self) -> bool:
        return byte_limit(self._data) < 0x80 or not np.any(self._data >> 7)

    def _check_ascii(self, subject: str) -> None:
        if not self._is_bytewise() and not self.isascii():
            raise ValueError(f"{subject} takes only ASCII text under encryption")

    def _with_case_changed(self, subject: str, is_changed: Any) -> Any:
        self._check_ascii(subject)
        data = self._data ^ np.where(is_changed, np.uint8(_CASE_BIT), np.uint8(0))
        return _text(
            data if self._type is bytes else data & 0x7F, self._size, self._type, self._is_character
        )

    def lower(self) -> Any:
        return self._with_case_changed("'.lower'", _UPPER[self._data])

    def upper(self) -> Any:
        return self._with_case_changed("'.upper'", _LOWER[self._data])

    def casefold(self) -> Any:
        return self._with_case_changed("'.casefold'", _UPPER[self._data])

    def swapcase(self) -> Any:
        return self._with_case_changed("'.swapcase'", _LETTERS[self._data])

    def _capitalized(self, subject: str, is_first: Any) -> Any:
        return self._with_case_changed(
            subject, np.where(is_first, _LOWER[self._data], _UPPER[self._data])
        )

    def capitalize(self) -> Any:
        return self._capitalized("'.capitalize'", np.arange(len(self._data)) == 0)

    def title(self) -> Any:
        return self._capitalized("'.title'", ~np.pad(_LETTERS[self._data], (1, 0))[:-1])

    def _is_all(self, subject: str, members: Any) -> bool:
        self._check_ascii(subject)
        return bool(self) & bool(np.all(members[self._data] | ~self._is_used()))

    def isalpha(self) -> bool:
        return self._is_all("'.isalpha'", _LETTERS)

    def isalnum(self) -> bool:
        return self._is_all("'.isalnum'", _LETTERS | _DIGITS)

    def isdigit(self) -> bool:
        return self._is_all("'.isdigit'", _DIGITS)

    isdecimal = isnumeric = isdigit

    def isspace(self) -> bool:
        return self._is_all("'.isspace'", _table_of(_SPACES[self._type]))

    def islower(self) -> bool:
        self._check_ascii("'.islower'")
        return bool(np.any(_LOWER[self._data]) & ~np.any(_UPPER[self._data]))

    def isupper(self) -> bool:
        self._check_ascii("'.isupper'")
        return bool(np.any(_UPPER[self._data]) & ~np.any(_LOWER[self._data]))

    def encode(self, encoding: str = "utf-8") -> Any:
        if encoding.lower() not in ("utf-8", "utf8"):
            self._check_encoding(encoding, "'.encode'")
        return _text(self._data, self._size, bytes)

    def decode(self, encoding: str = "utf-8") -> Any:
        self._check_encoding(encoding, "'.decode'")
        return _text(self._data & 0x7F, self._size, str)

    def _check_encoding(self, encoding: str, subject: str) -> None:
        if encoding.lower() not in ("utf-8", "utf8", "ascii"):
            raise Refusal(f"{subject} takes only UTF-8 and ASCII here")
        if not self.isascii():
            raise ValueError(f"{subject} takes only ASCII text under encryption")

    def __int__(self) -> int:
        if not bool(self) & bool(np.all(_DIGITS[self._data] | ~self._is_used())):
            raise ValueError("int() takes only the digits 0 to 9 under encryption")
        count = len(self._data)
        digits = shifted_up(self._data & 15, count - self._size, count)
        return sum(assume(digits[at], 0, 9) * 10 ** (count - 1 - at) for at in range(count))


@intrinsic
def _length(cx: Context, value: Value) -> Value:
    if isinstance(value, Scalar):
        cx.lengths.add(value.name)
    return value


@intrinsic
def byte_limit(cx: Context, data: Array) -> int:
    return arrays.held_kind(cx, arrays.view(cx, data)).span.high


@intrinsic
def _table_of(cx: Context, members: str | bytes) -> Value:
    return _table(members if isinstance(members, str) else members.decode())


@intrinsic
def _cannot_overlap(cx: Context, data: Value, size: Value) -> bool:
    """Whether a text is known, and none of its ends is also a start."""
    if not cx.is_known((data, size)):
        return False
    known = arrays.known_elements(cx, data).tolist()
    return not any(known[:n] == known[-n:] for n in range(1, size))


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


def _agree(first: Any, second: Any) -> bool:
    """In the bytes that both have."""
    shared = min(len(first), len(second))
    return np.array_equal(first[:shared], second[:shared])


def _found(number: Any) -> Any:
    if number < 0:
        raise ValueError("the text is not found")
    return assume(number, 0, most(number))


def _byte(value: Any) -> Any:
    if not 0 <= value <= 255:
        raise ValueError("a byte must be from 0 to 255")
    return _text(np.array([assume(value, 0, 255)], np.uint8), 1, bytes)


def from_integers(items: Any, encoding: str | None = None, /) -> Any:
    """`bytes(...)`"""
    if isinstance(items, bytes):
        return items
    if isinstance(items, str):
        return items.encode(encoding or "none")
    if isinstance(items, np.ndarray) and items.dtype == np.uint8:
        return _text(items.ravel(), items.size, bytes)
    if is_integer(items) or isinstance(items, np.ndarray):
        raise Refusal(f"bytes() takes a list of integers or an array of U8, not {describe(items)}")
    return b"".join([_byte(item) for item in items])


def _str(value: Any, encoding: str | None = None, /) -> Any:
    if type(value) is str:
        return value
    if not isinstance(value, bytes) or encoding is None:
        raise NeedsTable(
            f"str() is not supported on {describe(value)}; format it once it is decrypted"
        )
    return value.decode(encoding)


def _ord(text: Any, /) -> int:
    if len(text) != 1:
        raise ValueError("ord() takes one character")
    if text._is_bytewise():
        return int(text._data[0])
    first, *rest = (int(byte) for byte in fit(text._data, _MAX_CHARACTER_BYTES))
    code = first & (0x7F, 0x7F, 0x1F, 0x0F, 0x07)[assume(text._size, 1, 4)]
    for at in range(min(len(text._data), _MAX_CHARACTER_BYTES) - 1):
        code = code << 6 | rest[at] & 0x3F if at + 1 < text._size else code
    found: int = assume(code, 0, 0x10FFFF)
    return found


def _chr(number: Any, /) -> Any:
    code = int(number)
    if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise ValueError("chr() takes a character that UTF-8 can hold")
    code = assume(code, 0, 0x10FFFF)
    if code < 0x80:
        return _encoded([assume(code, 0, 0x7F)])
    if code < 0x800:
        return _encoded([0xC0 | code >> 6 & 31, 0x80 | code & 63])
    if code < 0x10000:
        return _encoded([0xE0 | code >> 12 & 15, 0x80 | code >> 6 & 63, 0x80 | code & 63])
    return _encoded([0xF0 | code >> 18, *(0x80 | code >> n & 63 for n in (12, 6, 0))])


def _encoded(parts: list[int]) -> Any:
    return _text(np.array(parts, np.uint8), len(parts), str, True)


def without_zeros(text: Text) -> Any:
    """As NumPy reads a text from an array, where the zeros at its end are only padding."""
    is_used = np.append(True, text._data != 0)
    return _text(text._data, len(text._data) - int(np.argmax(is_used[::-1])), text._type)


def checked(text: Any, capacity: int, kind: type, name: str) -> Any:
    """`Str[n](text)` and `Bytes[n](text)`"""
    text = lift(kind())._operand(text)
    if text._size > capacity:
        raise ValueError(f"the text is too long for {name}")
    return _text(text._data[:capacity], text._size, kind, text._is_character)


FUNCTIONS: dict[Any, Callable[..., Value]] = {
    bytes: written(from_integers),
    str: written(_str),
    ord: written(_ord),
    chr: written(_chr),
}
