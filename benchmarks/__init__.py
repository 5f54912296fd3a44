"""The benchmark programs, named `FAMILY_WIDTH.mlir`, and what each should compute."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Family:
    """`arguments` draws one call, given a source of words. `results` also takes a word's mask."""

    arguments: Callable[[Callable[[], int]], list[Any]]
    results: Callable[..., list[Any]]


def _two_words(word: Callable[[], int]) -> list[Any]:
    return [word(), word()]


def _sort(length: int) -> Family:
    return Family(lambda word: [[word() for _ in range(length)]], lambda _, xs: [sorted(xs)])


_FAMILIES = {
    "add": Family(_two_words, lambda mask, a, b: [(a + b) & mask]),
    "compare_and_swap": Family(_two_words, lambda _, a, b: sorted([a, b])),
    "divide": Family(
        lambda word: [word(), word() >> 12], lambda mask, a, b: [a // b if b else mask]
    ),
    "multiply": Family(_two_words, lambda mask, a, b: [a * b & mask]),
    "population_count": Family(lambda word: [word()], lambda _, x: [x.bit_count()]),
    "read500": Family(
        lambda word: [[word() for _ in range(500)], word() % 500], lambda _, words, i: [words[i]]
    ),
    "sort2": _sort(2),
    "sort5": _sort(5),
}


@dataclass(frozen=True, order=True)
class Benchmark:
    family: str
    width: int

    @property
    def name(self) -> str:
        return f"{self.family}_{self.width}"

    @property
    def source(self) -> Path:
        return FOLDER / f"{self.name}.mlir"

    def draw(self, rng: random.Random, *, corners: bool = False) -> list[Any]:
        """One call's arguments: uniform, or mostly from the ends and middle of the range."""
        half = 1 << (self.width - 1)

        def word() -> int:
            uniform = rng.getrandbits(self.width)
            return rng.choice([0, 1, half - 1, half, 2 * half - 1, uniform]) if corners else uniform

        return _FAMILIES[self.family].arguments(word)

    def expected(self, arguments: list[Any]) -> list[Any]:
        """The results, as unsigned bit patterns."""
        return _FAMILIES[self.family].results((1 << self.width) - 1, *arguments)


def all_benchmarks() -> list[Benchmark]:
    names = (source.stem.rpartition("_") for source in FOLDER.glob("*.mlir"))
    return sorted(Benchmark(family, int(width)) for family, _, width in names)
