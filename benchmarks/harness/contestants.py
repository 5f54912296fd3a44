"""Scytale and its peers, each with the programs that it enters and how it gets ready for one."""

import dataclasses
import sys
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from benchmarks.benchmark import Benchmark
from benchmarks.harness import heir
from benchmarks.harness.server import Command
from devtools import peers
from scytale import Program, compile_file
from scytale.parameters import is_set_name

Form = Literal["fresh", "digits", "selectors"]
"""How the arguments are encrypted."""

_PAPER = {"multiply", "sort2", "sort5"}
_ARITHMETIC = {"add", "compare_and_swap", "greater_than", "multiply", "sort2"}
_SAMPLES = {"dot", "match", "read", "total"}


@dataclass(frozen=True)
class Entry:
    """A server's command, and what else is known before it runs."""

    command: Command
    parameters: str
    """The name of its parameter set."""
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


def _scytale(benchmark: Benchmark, folder: Path, form: Form = "fresh", **options: Any) -> Entry:
    start = time.perf_counter()
    program = compile_file(benchmark.source, dataclasses.replace(benchmark.options, **options))
    seconds = time.perf_counter() - start
    program.save(path := folder / "program.scy")
    chosen = options.get("params", "auto")
    parameters = program.parameters.name if is_set_name(chosen) else chosen
    command = (sys.executable, "-m", "benchmarks.harness.scytale_server", parameters)
    job = {"program": str(path), "form": form, "source": str(benchmark.source)}
    predictable = program if form == "fresh" else None
    return Entry(command, program.parameters.name, seconds, predictable, job)


def _heir(parameter_set: str, benchmark: Benchmark, _folder: Path) -> Entry:
    executable, seconds = heir.build(benchmark)
    command = (str(executable), parameter_set)
    return Entry(
        command, f"set {parameter_set} of the paper", seconds, flips=heir.sign_flips(benchmark)
    )


def _library(parameters: str, binary: str, *arguments: str) -> Callable[[Benchmark, Path], Entry]:
    return lambda _benchmark, _folder: Entry((str(peers.built() / binary), *arguments), parameters)


def contestants(**options: Any) -> list[Contestant]:
    """`options` change how the contestants `scytale`, `digits` and `selectors` compile."""
    return [
        Contestant("scytale", partial(_scytale, **options)),
        Contestant("digits", partial(_scytale, form="digits", **options)),
        Contestant("selectors", partial(_scytale, form="selectors", **options), _ARITHMETIC),
        Contestant(
            "lut-1", partial(_scytale, form="digits", mapper="lut", params="paper-1"), _PAPER
        ),
        Contestant(
            "lut-2", partial(_scytale, form="digits", mapper="lut", params="paper-2"), _PAPER
        ),
        Contestant(
            "tfhe-rs",
            _library("MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128", "tfhe-rs"),
            {
                *_ARITHMETIC,
                "aes",
                "auction",
                "divide",
                "member",
                "population_count",
                "sort5",
                *_SAMPLES,
            },
        ),
        Contestant("heir-1", partial(_heir, "1"), {*_ARITHMETIC, "sort5"}),
        Contestant("heir-2", partial(_heir, "2"), {*_ARITHMETIC, "sort5"}),
        Contestant("parasol", _library("DEFAULT_128", "parasol", "default"), _ARITHMETIC),
        Contestant("parasol-turbo", _library("TURBO_CHUNGUS_128", "parasol", "turbo"), _ARITHMETIC),
    ]
