"""Scytale and its peers, each with the programs that it enters and how it gets ready for one."""

import dataclasses
import sys
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.benchmark import Benchmark
from benchmarks.harness import heir
from benchmarks.harness.server import Command
from devtools import peers
from scytale import Program, compile_file
from scytale.parameters import is_set_name

_PAPER = {"multiply", "sort2", "sort5"}
_ARITHMETIC = {"add", "compare_and_swap", "greater_than", "multiply", "sort2"}


@dataclass(frozen=True)
class Entry:
    """A server's command, and what else is known before it runs."""

    command: Command
    compile_seconds: float | None = None
    program: Program | None = None
    """Is asked to predict its time."""
    job: Mapping[str, object] = field(default_factory=dict)
    """Goes into each job."""
    flips: tuple[int, int] = (0, 0)
    """XORed into every argument, and into every result."""


@dataclass(frozen=True)
class Contestant:
    name: str
    prepare: Callable[[Benchmark, Path], Entry]
    """Is given an empty folder."""
    families: Collection[str] | None = None

    def enters(self, benchmark: Benchmark) -> bool:
        return self.families is None or benchmark.family in self.families


def _scytale(benchmark: Benchmark, folder: Path, selectors: bool = False, **options: Any) -> Entry:
    start = time.perf_counter()
    program = compile_file(benchmark.source, dataclasses.replace(benchmark.options, **options))
    seconds = time.perf_counter() - start
    program.save(path := folder / "program.scy")
    chosen = options.get("params", "auto")
    parameters = program.parameters.name if is_set_name(chosen) else chosen
    command = (sys.executable, "-m", "benchmarks.harness.scytale_server", parameters)
    job = {"program": str(path), "selectors": selectors}
    return Entry(command, seconds, None if selectors else program, job)


def _heir(parameter_set: str, benchmark: Benchmark, _folder: Path) -> Entry:
    executable, seconds = heir.build(benchmark)
    return Entry((str(executable), parameter_set), seconds, flips=heir.sign_flips(benchmark))


def _library(binary: str, *arguments: str) -> Callable[[Benchmark, Path], Entry]:
    return lambda _benchmark, _folder: Entry((str(peers.built() / binary), *arguments))


def contestants(**options: Any) -> list[Contestant]:
    """`options` change how the contestant `scytale` compiles."""
    return [
        Contestant("scytale", partial(_scytale, **options)),
        Contestant("selectors", partial(_scytale, selectors=True, **options), _ARITHMETIC),
        Contestant("lut-1", partial(_scytale, mapper="lut", params="paper-1"), _PAPER),
        Contestant("lut-2", partial(_scytale, mapper="lut", params="paper-2"), _PAPER),
        Contestant(
            "tfhe-rs",
            _library("tfhe-rs"),
            {*_ARITHMETIC, "aes", "auction", "divide", "member", "population_count", "sort5"},
        ),
        Contestant("heir-1", partial(_heir, "1"), {*_ARITHMETIC, "sort5"}),
        Contestant("heir-2", partial(_heir, "2"), {*_ARITHMETIC, "sort5"}),
        Contestant("parasol", _library("parasol", "default"), _ARITHMETIC),
        Contestant("parasol-turbo", _library("parasol", "turbo"), _ARITHMETIC),
    ]
