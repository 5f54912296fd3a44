"""The benchmarks in this folder, which are named `FAMILY_WIDTH.mlir`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.benchmark import Benchmark, DrawWord

_Family = tuple[Callable[[DrawWord], list[Any]], Callable[..., list[Any]]]


def _two_words(word: DrawWord) -> list[Any]:
    return [word(), word()]


def _sort(length: int) -> _Family:
    return lambda word: [[word() for _ in range(length)]], lambda words: [sorted(words)]


def _families(mask: int) -> dict[str, _Family]:
    return {
        "add": (_two_words, lambda a, b: [(a + b) & mask]),
        "compare_and_swap": (_two_words, lambda a, b: sorted([a, b])),
        "divide": (lambda word: [word(), word() >> 12], lambda a, b: [a // b if b else mask]),
        "greater_than": (_two_words, lambda a, b: [int(a > b)]),
        "multiply": (_two_words, lambda a, b: [a * b & mask]),
        "population_count": (lambda word: [word()], lambda x: [x.bit_count()]),
        "read500": (
            lambda word: [[word() for _ in range(500)], word() % 500],
            lambda words, index: [words[index]],
        ),
        "sort2": _sort(2),
        "sort5": _sort(5),
    }


def _operation(source: Path) -> Benchmark:
    family, _, digits = source.stem.rpartition("_")
    width = int(digits)
    return Benchmark(source.stem, family, width, source, *_families((1 << width) - 1)[family])


OPERATIONS = sorted(
    map(_operation, Path(__file__).parent.glob("*.mlir")),
    key=lambda benchmark: (benchmark.family, benchmark.width),
)
