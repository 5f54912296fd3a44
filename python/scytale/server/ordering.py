"""Yields rows in their input order, however they finish, and skips those already saved."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

Call = TypeVar("Call")
Result = TypeVar("Result")


class Results(Generic[Call, Result]):
    """Holds finished rows in memory until their turn."""

    def __init__(self) -> None:
        self._held: dict[int, Result] = {}

    def has(self, number: int, call: Call) -> bool:
        """Whether the row needs no evaluation. Every row is asked about once, first of all."""
        return False

    def put(self, finished: list[tuple[int, Result]]) -> None:
        self._held.update(finished)

    def take(self, number: int) -> Result:
        return self._held.pop(number)


def in_order(
    evaluate: Callable[[Iterable[tuple[int, Call]]], Iterable[list[tuple[int, Result]]]],
    calls: Iterable[Call],
    results: Results[Call, Result],
) -> Iterator[Result]:
    """Yields each call's result. It reads only as many calls ahead as `evaluate` asks for."""
    unfinished: set[int] = set()
    read = yielded = 0

    def needed() -> Iterator[tuple[int, Call]]:
        nonlocal read
        for number, call in enumerate(calls):
            read += 1
            if not results.has(number, call):
                unfinished.add(number)
                yield number, call

    for finished in evaluate(needed()):
        results.put(finished)
        unfinished.difference_update(number for number, _ in finished)
        while yielded < read and yielded not in unfinished:
            yield results.take(yielded)
            yielded += 1
    yield from map(results.take, range(yielded, read))
