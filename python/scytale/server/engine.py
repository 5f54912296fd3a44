"""Evaluates any number of calls, a batch at a time, on this machine or on a cluster."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from scytale import _runtime, cluster
from scytale.support.errors import reporting

if TYPE_CHECKING:
    from distributed import Client

    from scytale.server.program import Program

Row = Sequence[Sequence[int | _runtime.Ciphertext]]
"""The arguments or the results of one call: the elements of each."""
NumberedRow = tuple[int, Row]
Outcome = Row | _runtime.Check
"""The results of one call, or the check that it failed in the clear."""
NumberedOutcome = tuple[int, Outcome]
Progress = Callable[[int], object] | None
"""Is told the blind rotations done so far."""

# A batch's results are in memory at once, at up to 16 KB a bit.
_BITS_PER_THREAD = 4096
_MAX_BITS = 65536
_SECONDS_PER_BATCH = 4
_READY_ROTATIONS_PER_THREAD = 32


class Engine(Protocol):
    def stream(
        self, program: "Program", rows: Iterable[NumberedRow], progress: Progress
    ) -> Iterator[list[NumberedOutcome]]:
        """Yields the results of some rows as they finish, which may be out of order."""

    def report(self) -> dict[str, Any]:
        """What all calls so far took, as `--report` writes it."""


def make_engine(
    key: _runtime.ServerKey, threads: int | None, client: "Client | None", *, sanitize: bool
) -> Engine:
    if client is None:
        return LocalEngine(key, threads, sanitize=sanitize)
    cluster.require_dask()
    from scytale.cluster.engine import ClusterEngine

    return ClusterEngine(key, threads, client, sanitize=sanitize)


def rows_per_batch(program: "Program", threads: int) -> int:
    """Enough to keep the threads busy for seconds, unless they would take too much memory."""
    report, signature = program.report, program.signature
    width = max(1, report["blind_rotations"] / max(1, report["depth"]))
    to_fill = _READY_ROTATIONS_PER_THREAD * threads / width
    to_last = _SECONDS_PER_BATCH * threads / max(report["estimated_seconds"], 1e-3)
    bits = sum(port.bits for port in (*signature.arguments, *signature.results))
    to_fit = min(_BITS_PER_THREAD * threads, _MAX_BITS) // max(1, bits)
    return max(1, min(to_fit, math.ceil(max(to_fill, to_last))))


class LocalEngine:
    """Runs on this process's threads."""

    def __init__(self, key: _runtime.ServerKey, threads: int | None, *, sanitize: bool) -> None:
        with reporting():
            self._evaluator = _runtime.Evaluator(key, threads, sanitize=sanitize)

    def stream(
        self, program: "Program", rows: Iterable[NumberedRow], progress: Progress
    ) -> Iterator[list[NumberedOutcome]]:
        size = rows_per_batch(program, self._evaluator.threads)
        remaining = iter(rows)
        while batch := dict(itertools.islice(remaining, size)):
            with reporting():
                results = self._evaluator.evaluate(
                    program.executable,
                    list(batch.values()),
                    counting_from(self._evaluator.blind_rotations, progress),
                )
            yield list(zip(batch, results, strict=True))

    def report(self) -> dict[str, Any]:
        return {
            "evaluate_seconds": self._evaluator.evaluate_seconds,
            "blind_rotations": self._evaluator.blind_rotations,
            "external_products": self._evaluator.external_products,
            "threads": self._evaluator.threads,
        }


def counting_from(earlier: int, progress: Progress) -> Progress:
    return progress and (lambda done: progress(earlier + done))
