"""How a user writes the types of text and of a table's capacity, and the bits of constants."""

import datetime
import operator
from dataclasses import dataclass
from typing import Any

from scytale.support.errors import abridge, count

DATE_WIDTH = 24
MAX_TEXT_BYTES = 1 << 20
MAX_TABLE_KEYS = 1 << 22


@dataclass(frozen=True)
class TextType:
    """`Str[n]` or `Bytes[n]`. Its values are Python's own, and calling it checks one."""

    capacity: int
    is_text: bool

    def __repr__(self) -> str:
        return f"{'Str' if self.is_text else 'Bytes'}[{self.capacity}]"

    @property
    def length_bytes(self) -> int:
        return (self.capacity.bit_length() + 7) // 8

    @property
    def size(self) -> int:
        """The bytes that hold one value: its own, padded with zeros, and then its length."""
        return self.capacity + self.length_bytes

    def __call__(self, value: Any) -> Any:
        data = self._bytes_of(value)
        return data.decode() if self.is_text else data

    def pack(self, value: Any) -> bytes:
        """A constant, laid out as an argument is."""
        data = self._bytes_of(value)
        return data.ljust(self.capacity, b"\0") + len(data).to_bytes(self.length_bytes, "little")

    def _bytes_of(self, value: Any) -> bytes:
        if not isinstance(value, str if self.is_text else bytes | bytearray):
            expected = "a str" if self.is_text else "bytes"
            raise TypeError(f"{self} takes {expected}, not {type(value).__name__}")
        data = value.encode() if isinstance(value, str) else bytes(value)
        if len(data) > self.capacity:
            found = count(len(data), "byte")
            raise ValueError(f"{abridge(repr(value))} has {found}, which is too long for {self}")
        return data


@dataclass(frozen=True)
class Capacity:
    """`UpTo[n]`: a first size that each call chooses, and that is public."""

    rows: int

    def __repr__(self) -> str:
        return f"UpTo[{self.rows}]"


@dataclass(frozen=True)
class TableOf:
    """`Table[K, V, N]`, with the types as they are written."""

    key: Any
    value: Any
    capacity: int

    def __repr__(self) -> str:
        key, value = (getattr(each, "__name__", each) for each in (self.key, self.value))
        return f"Table[{key}, {value}, {self.capacity}]"


def pack_date(date: datetime.date) -> int:
    """A constant, laid out as an argument is. Each field is a whole number of digits."""
    return date.year << 10 | date.month << 6 | date.day


class _Texts:
    def __init__(self, *, is_text: bool) -> None:
        self._is_text = is_text

    def __getitem__(self, capacity: int) -> TextType:
        if not 1 <= operator.index(capacity) <= MAX_TEXT_BYTES:
            raise TypeError(f"text may hold from 1 to {MAX_TEXT_BYTES:,} bytes, not {capacity}")
        return TextType(int(capacity), self._is_text)


class _Capacities:
    def __getitem__(self, rows: int) -> Capacity:
        if operator.index(rows) < 1:
            raise TypeError(f"a capacity must be positive, not {rows}")
        return Capacity(int(rows))


class _Tables:
    def __getitem__(self, arguments: tuple[Any, Any, int]) -> TableOf:
        if not isinstance(arguments, tuple) or len(arguments) != 3:
            raise TypeError("a table's type is written Table[U32, U64, 1000]")
        key, value, capacity = arguments
        if not 1 <= operator.index(capacity) <= MAX_TABLE_KEYS:
            raise TypeError(f"a Table may hold from 1 to {MAX_TABLE_KEYS:,} keys, not {capacity}")
        return TableOf(key, value, int(capacity))


# A type checker takes a variable as an annotation only if it is Any.
Str: Any = _Texts(is_text=True)
"""`Str[16]` is a `str` of up to 16 bytes of UTF-8. Its length is as secret as its contents."""
Bytes: Any = _Texts(is_text=False)
"""`Bytes[16]` is a `bytes` of up to 16."""
UpTo: Any = _Capacities()
"""`Tensor[[UpTo[1000]], Sale]` has up to 1,000 rows. How many is public, and may differ by call."""
Table: Any = _Tables()
"""`Table[U32, U64, 1000]` is a public dict of up to 1,000 keys, for a secret key to be found in."""
