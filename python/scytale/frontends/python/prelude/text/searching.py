"""The methods that look for one text in another, and that cut or replace where it is."""

from __future__ import annotations

from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.intrinsics import intrinsic
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Value
from scytale.frontends.python.operations import arrays
from scytale.frontends.python.prelude import byte_arrays
from scytale.frontends.python.prelude.byte_arrays import fit, masked, shifted_down
from scytale.frontends.python.prelude.core import assume, is_integer, is_known, least, most
from scytale.frontends.python.prelude.text.conversions import from_integers
from scytale.frontends.python.prelude.text.letters import SPACES, table_of
from scytale.frontends.python.prelude.text.strings import Text, add_methods, agree, new_text


@add_methods
class _Searching(Text):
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
            return sub in set(new_text(self._data, self._size, str))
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
        return (prefix._size <= self._size) & agree(head, prefix._data)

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
            is_inside = ~table_of(SPACES[self._type])[self._data] & self._is_used()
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
            return new_text(np.where(starts, new._data[0], self._data), self._size, self._type)
        is_replaced = np.any(
            byte_arrays.windows(np.pad(starts, (old._size - 1, 0)), count, old._size), axis=1
        )
        data = np.hstack([np.tile(new._data[: new._size], (count, 1)), self._data[:, None]]).ravel()
        is_kept = np.hstack(
            [np.tile(starts[:, None], (1, new._size)), (self._is_used() & ~is_replaced)[:, None]]
        ).ravel()
        return new_text(
            byte_arrays.compacted(data, is_kept), int(np.count_nonzero(is_kept)), self._type
        )


@intrinsic
def _cannot_overlap(cx: Context, data: Value, size: Value) -> bool:
    """Whether a text is known, and none of its ends is also a start."""
    if not cx.is_known((data, size)):
        return False
    known = arrays.known_elements(cx, data).tolist()
    return not any(known[:n] == known[-n:] for n in range(1, size))


def _found(number: Any) -> Any:
    if number < 0:
        raise ValueError("the text is not found")
    return assume(number, 0, most(number))
