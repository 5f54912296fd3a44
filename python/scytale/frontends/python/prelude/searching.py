"""Searches and sorts that need only `==` and `<` of the items."""

from collections.abc import Iterable, Sequence
from typing import Any


def contains(items: Iterable[Any], value: Any) -> bool:
    return any(item == value for item in items)


def count(items: Iterable[Any], value: Any) -> int:
    return sum(int(bool(item == value)) for item in items)


def index(items: Sequence[Any], value: Any, start: int = 0, stop: int | None = None) -> int:
    size = len(items)
    start, stop = int(start), size if stop is None else int(stop)
    start, stop = start + size if start < 0 else start, stop + size if stop < 0 else stop
    for at, item in enumerate(items):
        if start <= at < stop and item == value:
            return at
    raise ValueError("the value is not in the list")


def ranks(keys: Sequence[Any], reverse: bool) -> list[int]:
    """Where a stable sort puts each key."""
    places = [0 for _ in keys]
    for later in range(len(keys)):
        for earlier in range(later):
            a, b = keys[earlier], keys[later]
            is_swapped = int(bool(a < b if reverse else b < a))
            places[earlier] += is_swapped
            places[later] += 1 - is_swapped
    return places
