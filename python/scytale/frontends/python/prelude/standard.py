"""Some of `bisect`, `heapq`, `itertools` and `collections`."""

from __future__ import annotations

import bisect
import collections
import heapq
import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scytale.frontends.mlir_writer import Region
from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.intrinsics import StandIn, written
from scytale.frontends.python.model.symbols import Record, Rounds, Value
from scytale.frontends.python.prelude.core import assume, is_known, most


def _bisect(items: Sequence[Any], is_before: Callable[[Any], Any]) -> Any:
    """The first place whose item a value goes before."""
    if is_known(items) and list(items) == sorted(items):
        return sum(int(not is_before(item)) for item in items)
    low, high, size = 0, len(items), most(len(items))
    for _ in range(size.bit_length()):
        if low < high:
            middle = assume((low + high) >> 1, 0, size - 1)
            low, high = (low, middle) if is_before(items[middle]) else (middle + 1, high)
    return low


def _bisect_left(items: Sequence[Any], value: Any, /) -> Any:
    return _bisect(items, lambda item: not item < value)


def _bisect_right(items: Sequence[Any], value: Any, /) -> Any:
    return _bisect(items, lambda item: value < item)


def _largest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


def _smallest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key)[: max(n, 0)]


def _accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    items = list(iterable) if initial is None else [initial, *iterable]
    totals = items[:1]
    for item in items[1:]:
        totals.append((func or operator.add)(totals[-1], item))
    return totals


def _islice(iterable: Any, /, *bounds: Any) -> Any:
    if any(bound is not None and bound < 0 for bound in bounds):
        raise ValueError("the bounds of islice cannot be negative")
    start, stop, step = (None, *bounds, None) if len(bounds) == 1 else (*bounds, None)[:3]
    return list(iterable)[start:stop:step]


def _starmap(function: Any, iterable: Any, /) -> Any:
    return [function(*item) for item in iterable]


def _takewhile(test: Any, iterable: Any, /) -> Any:
    taken, goes_on = [], True
    for item in iterable:
        goes_on = goes_on and bool(test(item))
        if goes_on:
            taken.append(item)
    return taken


@dataclass(frozen=True, eq=False)
class Deque(StandIn):
    _items: list[Any]
    maxlen: int | None

    @classmethod
    def python_type(cls, record: Record) -> type:
        return collections.deque

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Any:
        return self._items

    def __getitem__(self, at: Any) -> Any:
        return self._items[int(at)]

    def __setitem__(self, at: Any, value: Any) -> None:
        self._items[int(at)] = value

    def __eq__(self, other: Any) -> Any:
        return (
            self._items == list(other) if isinstance(other, collections.deque) else NotImplemented
        )

    def _is_over(self) -> bool:
        return self.maxlen is not None and len(self) > self.maxlen

    def append(self, item: Any, /) -> None:
        self._items.append(item)
        if self._is_over():
            self.popleft()

    def appendleft(self, item: Any, /) -> None:
        self._items.insert(0, item)
        if self._is_over():
            self.pop()

    def extend(self, items: Any, /) -> None:
        for item in list(items):
            self.append(item)

    def pop(self) -> Any:
        return self._items.pop()

    def popleft(self) -> Any:
        return self._items.pop(0)

    def clear(self) -> None:
        self._items.clear()


def _deque(iterable: Any = (), maxlen: int | None = None) -> Deque:
    made = Deque([], maxlen)
    made.extend(iterable)
    return made


def _eager(function: Callable[..., Any], *, stops: bool) -> Callable[..., Value]:
    """For an iterator that Python runs only as far as it is read, and that makes all items here."""

    def handle(cx: Context, /, *given: Value, **options: Value) -> Rounds:
        lines = Region()
        try:
            with cx.builder.region(lines):
                items = iteration.rounds(cx, cx.call(function, given, options))
        finally:
            cx.builder.inline(lines)
        can_fail = lines.can_fail or any(getattr(x, "checks_ahead", False) for x in given)
        items = replace(items, checks_ahead=can_fail)
        if stops:
            iteration.check_may_stop(items)
        return items

    return handle


FUNCTIONS: dict[Any, Callable[..., Value]] = {
    bisect.bisect_left: written(_bisect_left),
    bisect.bisect_right: written(_bisect_right),
    heapq.nlargest: written(_largest),
    heapq.nsmallest: written(_smallest),
    itertools.accumulate: _eager(_accumulate, stops=False),
    itertools.islice: _eager(_islice, stops=True),
    itertools.starmap: _eager(_starmap, stops=False),
    itertools.takewhile: _eager(_takewhile, stops=True),
    collections.deque: written(_deque),
}
