"""Programs on whole arrays, at the size that users bring, and what tfhe-rs has for each.

Their arguments are too large to send to a contestant, so a call's one argument is the seed that
they are drawn from. tfhe-rs would take minutes to days, so it runs a sample, whose time is scaled.
"""

import functools
import runpy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.benchmark import Benchmark, DrawWord
from benchmarks.operations import OPERATIONS

FAMILY = "workload"

_FOLDER = Path(__file__).parents[1] / "tests" / "python" / "workloads"


@dataclass(frozen=True)
class Workload:
    benchmark: Benchmark
    ceiling: float
    """In nominal seconds, on one thread."""
    sample: Benchmark | None = None
    """A part of the same work, for tfhe-rs."""
    scale: float = 1
    """How many times as much the whole has."""


@functools.cache
def _module(source: Path) -> dict[str, Any]:
    return runpy.run_path(str(source))


def draw(source: Path, seed: int) -> list[Any]:
    return list(_module(source)["_example"](np.random.default_rng(seed)))


def to_words(value: Any) -> list[int]:
    """The integers and bytes of some results, in order."""
    if isinstance(value, bytes | list | tuple | np.ndarray):
        return [word for item in value for word in to_words(item)]
    return [int(value)]


def _program(name: str) -> Benchmark:
    source = _FOLDER / f"{name}.py"

    def results(seed: int) -> list[Any]:
        return to_words(_module(source)["main"](*draw(source, seed)))

    return Benchmark(name, FAMILY, 32, source, lambda word: [word()], results)


def _sample(family: str, width: int, arguments: Any, results: Any) -> Benchmark:
    return Benchmark(f"a sample of {family}", family, width, Path(), arguments, results)


def _match(key_bits: int, value_bits: int, rows: int) -> Benchmark:
    """Each row is a key and a value of up to 128 bits, as 16-bit words."""

    def arguments(word: DrawWord) -> list[Any]:
        keys = {word() >> 64 - key_bits for _ in range(rows)}
        halves = [[word() >> 48 for _ in range(value_bits // 16)] for _ in keys]
        table = [[key, *value] for key, value in zip(keys, halves, strict=True)]
        return [key_bits, value_bits // 16, min(keys), table]

    def results(_bits: int, _words: int, key: int, table: list[list[int]]) -> list[Any]:
        return next(value for own, *value in table if own == key)

    return _sample("match", 64, arguments, results)


def _read(rows: int) -> Benchmark:
    return _sample(
        "read",
        32,
        lambda word: [[word() for _ in range(rows)], word() % rows],
        lambda words, index: [words[index]],
    )


def _total(rows: int) -> Benchmark:
    return _sample(
        "total", 16, lambda word: [[word() for _ in range(rows)]], lambda words: [sum(words)]
    )


def _dot(terms: int) -> Benchmark:
    """Of unsigned bytes, which saves tfhe-rs their extension."""
    return _sample(
        "dot",
        8,
        lambda word: [[word() for _ in range(terms)] for _ in range(2)],
        lambda values, weights: [sum(x * y for x, y in zip(values, weights, strict=True))],
    )


_READ = next(each for each in OPERATIONS if each.name == "read500_32")

WORKLOADS = [
    Workload(_READ, 0.04, _read(16), 500 / 16),
    Workload(_program("price_list"), 0.15, _match(17, 16, 64), 100_000 / 64),
    # tfhe-rs reads only half of a record, since its clear values have at most 128 bits.
    Workload(_program("lookup"), 3, _match(20, 128, 16), 1_000_000 / 16),
    Workload(_program("records"), 3, _match(64, 128, 16), 100_000 / 16),
    Workload(_program("scores"), 1, _dot(16), 1000 * 128 / 16),
    Workload(_program("payroll"), 3, _total(64), 10_000 / 64),
    Workload(_program("stencil"), 12),
    Workload(_program("dense"), 25),
    Workload(_program("period_total"), 25),
    Workload(_program("best_match"), 250),
]
