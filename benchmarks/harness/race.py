"""Runs the contestants on one program, in turn, and checks every result."""

import random
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.benchmark import Benchmark
from benchmarks.harness.contestants import Contestant, Entry
from benchmarks.harness.results import BenchError, Outcome, Race
from benchmarks.harness.server import Server, Servers, flatten


@dataclass(frozen=True)
class Effort:
    threads: Sequence[int]
    repeat: int
    patience: float
    """Seconds after which a contestant's runs on one thread count stop, once there are enough."""
    least_runs: int = 3

    def wants_more(self, outcome: Outcome, threads: int) -> bool:
        times = outcome.seconds.get(threads, [])
        is_too_few = len(times) < self.least_runs or sum(times) < self.patience
        return len(times) < self.repeat and is_too_few


def race(
    benchmark: Benchmark, contestants: Sequence[Contestant], servers: Servers, effort: Effort
) -> Race:
    with ExitStack() as stack:
        # Everything is built, and every key made, before anything is timed.
        entries = {
            contestant.name: contestant.prepare(
                benchmark, Path(stack.enter_context(TemporaryDirectory()))
            )
            for contestant in contestants
            if contestant.enters(benchmark)
        }
        running = servers.start({entry.command for entry in entries.values()})
        outcomes = {
            name: Outcome(
                parameters=entry.parameters,
                key_bytes=running[entry.command].key_bytes,
                compile_seconds=entry.compile_seconds,
            )
            for name, entry in entries.items()
        }
        for _ in range(effort.repeat):
            for name, outcome in outcomes.items():
                for threads in effort.threads:
                    if effort.wants_more(outcome, threads):
                        entry = entries[name]
                        _run(benchmark, name, entry, running[entry.command], threads, outcome)
        return outcomes


def _run(
    benchmark: Benchmark, name: str, entry: Entry, server: Server, threads: int, outcome: Outcome
) -> None:
    call = benchmark.draw(random.Random())
    argument_flip, result_flip = entry.flips
    answer = server.ask(
        {
            "family": benchmark.family,
            "width": benchmark.width,
            "arguments": call,
            "words": [word ^ argument_flip for word in flatten(call)],
            "threads": threads,
            **entry.job,
        }
    )
    results = [word ^ result_flip for word in answer["words"]]
    if results != (expected := flatten(benchmark.expected(call))):
        raise BenchError(f"{name} gave {results}, not {expected}, for {benchmark.name} of {call}")
    outcome.record(threads, answer, entry.program)
