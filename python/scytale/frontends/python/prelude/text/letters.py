"""The methods that class or map each character. Of a str, most check that it is ASCII."""

from __future__ import annotations

import string
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.intrinsics import intrinsic
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Value
from scytale.frontends.python.prelude.byte_arrays import masked
from scytale.frontends.python.prelude.core import is_known
from scytale.frontends.python.prelude.text.strings import Text, add_methods, new_text

_CASE_BIT = 0x20


def _table(members: str) -> Any:
    return np.array([chr(byte) in members for byte in range(256)])


_UPPER, _LOWER, DIGITS = map(
    _table, (string.ascii_uppercase, string.ascii_lowercase, string.digits)
)
_LETTERS = _UPPER | _LOWER
SPACES = {bytes: string.whitespace, str: string.whitespace + "\x1c\x1d\x1e\x1f"}


@add_methods
class _Letters(Text):
    def translate(self, table: Any, /) -> Any:
        if self._type is not bytes or not is_known(table) or len(table) != 256:
            raise Refusal("'.translate' takes bytes here, and a known table of 256")
        return new_text(
            masked(np.frombuffer(table, np.uint8)[self._data], self._size), self._size, bytes
        )

    def _stripped(self, members: Any, left: bool, right: bool) -> Any:
        if members is None:
            self._check_ascii("'.strip'")
            members = SPACES[self._type]
        elif not is_known(members) or not members.isascii():
            raise Refusal("the characters to strip must be known when compiling, and be ASCII")
        is_kept = ~table_of(members)[self._data] & self._is_used()
        first = int(np.argmax(is_kept)) if left else 0
        last = len(is_kept) - int(np.argmax(is_kept[::-1])) if right else self._size
        return self._bytes(first, max(last - first, 0) if np.any(is_kept) else 0)

    def strip(self, members: Any = None, /) -> Any:
        return self._stripped(members, True, True)

    def lstrip(self, members: Any = None, /) -> Any:
        return self._stripped(members, True, False)

    def rstrip(self, members: Any = None, /) -> Any:
        return self._stripped(members, False, True)

    def _with_case_changed(self, subject: str, is_changed: Any) -> Any:
        self._check_ascii(subject)
        data = self._data ^ np.where(is_changed, np.uint8(_CASE_BIT), np.uint8(0))
        return new_text(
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
        return self._is_all("'.isalnum'", _LETTERS | DIGITS)

    def isdigit(self) -> bool:
        return self._is_all("'.isdigit'", DIGITS)

    isdecimal = isnumeric = isdigit

    def isspace(self) -> bool:
        return self._is_all("'.isspace'", table_of(SPACES[self._type]))

    def islower(self) -> bool:
        self._check_ascii("'.islower'")
        return bool(np.any(_LOWER[self._data]) & ~np.any(_UPPER[self._data]))

    def isupper(self) -> bool:
        self._check_ascii("'.isupper'")
        return bool(np.any(_UPPER[self._data]) & ~np.any(_LOWER[self._data]))


@intrinsic
def table_of(cx: Context, members: str | bytes) -> Value:
    return _table(members if isinstance(members, str) else members.decode())
