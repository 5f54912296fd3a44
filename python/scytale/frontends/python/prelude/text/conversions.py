"""Converts between `str`, `bytes` and integers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from scytale.frontends.python.model.intrinsics import written
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Value
from scytale.frontends.python.operations.tabulation import NeedsTable
from scytale.frontends.python.prelude.byte_arrays import fit, shifted_up
from scytale.frontends.python.prelude.core import assume, describe, is_integer, lift
from scytale.frontends.python.prelude.text.letters import DIGITS
from scytale.frontends.python.prelude.text.strings import (
    MAX_CHARACTER_BYTES,
    Text,
    add_methods,
    new_text,
)


@add_methods
class _Conversions(Text):
    def encode(self, encoding: str = "utf-8") -> Any:
        if encoding.lower() not in ("utf-8", "utf8"):
            self._check_encoding(encoding, "'.encode'")
        return new_text(self._data, self._size, bytes)

    def decode(self, encoding: str = "utf-8") -> Any:
        self._check_encoding(encoding, "'.decode'")
        return new_text(self._data & 0x7F, self._size, str)

    def _check_encoding(self, encoding: str, subject: str) -> None:
        if encoding.lower() not in ("utf-8", "utf8", "ascii"):
            raise Refusal(f"{subject} takes only UTF-8 and ASCII here")
        if not self.isascii():
            raise ValueError(f"{subject} takes only ASCII text under encryption")

    def __int__(self) -> int:
        if not bool(self) & bool(np.all(DIGITS[self._data] | ~self._is_used())):
            raise ValueError("int() takes only the digits 0 to 9 under encryption")
        count = len(self._data)
        digits = shifted_up(self._data & 15, count - self._size, count)
        return sum(assume(digits[at], 0, 9) * 10 ** (count - 1 - at) for at in range(count))


def _byte(value: Any) -> Any:
    if not 0 <= value <= 255:
        raise ValueError("a byte must be from 0 to 255")
    return new_text(np.array([assume(value, 0, 255)], np.uint8), 1, bytes)


def from_integers(items: Any, encoding: str | None = None, /) -> Any:
    """`bytes(...)`"""
    if isinstance(items, bytes):
        return items
    if isinstance(items, str):
        return items.encode(encoding or "none")
    if isinstance(items, np.ndarray) and items.dtype == np.uint8:
        return new_text(items.ravel(), items.size, bytes)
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
    first, *rest = (int(byte) for byte in fit(text._data, MAX_CHARACTER_BYTES))
    code = first & (0x7F, 0x7F, 0x1F, 0x0F, 0x07)[assume(text._size, 1, 4)]
    for at in range(min(len(text._data), MAX_CHARACTER_BYTES) - 1):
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
    return new_text(np.array(parts, np.uint8), len(parts), str, True)


def without_zeros(text: Text) -> Any:
    """As NumPy reads a text from an array, where the zeros at its end are only padding."""
    is_used = np.append(True, text._data != 0)
    return new_text(text._data, len(text._data) - int(np.argmax(is_used[::-1])), text._type)


def checked(text: Any, capacity: int, kind: type, name: str) -> Any:
    """`Str[n](text)` and `Bytes[n](text)`"""
    text = lift(kind())._operand(text)
    if text._size > capacity:
        raise ValueError(f"the text is too long for {name}")
    return new_text(text._data[:capacity], text._size, kind, text._is_character)


FUNCTIONS: dict[Any, Callable[..., Value]] = {
    bytes: written(from_integers),
    str: written(_str),
    ord: written(_ord),
    chr: written(_chr),
}
