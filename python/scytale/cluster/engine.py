"""Spreads calls over a cluster: whole rows if there are enough, or else pieces of the circuit."""

import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from distributed import Client

from scytale import _runtime
from scytale.cluster.crew import Crew, Tally
from scytale.server.engine import (
    NumberedOutcome,
    NumberedRow,
    Progress,
    Row,
    counting_from,
    rows_per_batch,
)
from scytale.server.program import Program
from scytale.support.errors import ScytaleError, reporting

# With fewer rows than this for each worker, their circuits are cut up.
_MIN_ROWS_PER_WORKER = 2
# One runs, and one waits for it while the caller deals with results.
_JOBS_PER_WORKER = 2
# Finished rows wait in memory for all earlier ones, so a slow job must hold up the rest.
_MAX_LEAD_PER_WORKER = 8
_PATIENCE_SECONDS = 0.1


class ClusterEngine:
    """Runs on the workers of a Dask client, each with `threads` threads or else Dask's number."""

    def __init__(
        self, key: _runtime.ServerKey, threads: int | None, client: Client, *, sanitize: bool
    ) -> None:
        if not isinstance(client, Client):
            raise ScytaleError(
                f"a cluster must be a Dask client, not a {type(client).__name__}; "
                "scytale.cluster.connect makes one"
            )
        if client.asynchronous:
            raise ScytaleError("a cluster's Dask client must not be asynchronous")
        self._key = key
        self._threads = threads
        self._client = client
        self._sanitize = sanitize
        self._tally = Tally()
        self._seconds = 0.0

    def stream(
        self, program: Program, rows: Iterable[NumberedRow], progress: Progress
    ) -> Iterator[list[NumberedOutcome]]:
        with reporting():
            self._key.identity.check_serves(program.parameters)
        remaining = iter(rows)
        first = list(itertools.islice(remaining, 1))
        if not first:
            return
        with Crew(
            self._client,
            self._key,
            program.data,
            self._threads,
            self._tally,
            sanitize=self._sanitize,
        ) as crew:
            enough = _MIN_ROWS_PER_WORKER * max(1, crew.size()[0])
            first += itertools.islice(remaining, enough - 1)
            # The bootstraps that a client's own selectors save are seldom worth spreading.
            if len(first) < enough and not any(_has_selectors(row) for _, row in first):
                yield self._spread_circuit(crew, program, dict(first), progress)
                return
            try:
                yield from self._spread_rows(
                    crew, program, itertools.chain(first, remaining), progress
                )
            finally:
                self._seconds += crew.busy_seconds

    def report(self) -> dict[str, Any]:
        tally = self._tally
        return {
            "evaluate_seconds": self._seconds,
            "blind_rotations": tally.blind_rotations,
            "external_products": tally.external_products,
            "threads": tally.threads,
            "blind_rotations_per_worker": list(tally.rotations_by_worker.values()),
            "bytes_moved": tally.bytes_moved,
            "key_bytes_sent": tally.key_bytes,
        }

    def _spread_circuit(
        self, crew: Crew, program: Program, rows: dict[int, Row], progress: Progress
    ) -> list[NumberedOutcome]:
        with reporting():
            evaluator = _runtime.Evaluator(self._key, 1, sanitize=self._sanitize)
            try:
                results = evaluator.spread(
                    program.executable,
                    list(rows.values()),
                    crew,
                    program.report["cost_model"],
                    counting_from(self._tally.blind_rotations, progress),
                )
            finally:
                self._seconds += evaluator.evaluate_seconds
        return list(zip(rows, results, strict=True))

    def _spread_rows(
        self, crew: Crew, program: Program, rows: Iterator[NumberedRow], progress: Progress
    ) -> Iterator[list[NumberedOutcome]]:
        identity = self._key.identity
        waiting: deque[NumberedRow] = deque()
        sent: dict[int, list[int]] = {}
        tickets = 0
        while True:
            workers, threads = crew.size()
            workers = max(1, workers)
            full = rows_per_batch(program, threads)
            while (
                len(sent) < _JOBS_PER_WORKER * workers
                and tickets - min(sent, default=tickets) < _MAX_LEAD_PER_WORKER * workers
            ):
                waiting.extend(itertools.islice(rows, max(0, workers * full - len(waiting))))
                if not waiting:
                    break
                # Jobs shrink as the rows run out, so that all workers end together.
                size = min(full, math.ceil(len(waiting) / workers))
                job = dict(waiting.popleft() for _ in range(size))
                with reporting():
                    data = identity.pack_rows(program.executable, list(job.values()))
                crew.send(tickets, data, is_piece=False)
                sent[tickets] = list(job)
                tickets += 1
            if not sent:
                return
            if reply := crew.receive(_PATIENCE_SECONDS):
                with reporting():
                    results = identity.unpack_rows(reply[1])
                yield list(zip(sent.pop(reply[0]), results, strict=True))
            if progress:
                progress(self._tally.blind_rotations)


def _has_selectors(row: Row) -> bool:
    elements = itertools.chain.from_iterable(row)
    return any(not isinstance(element, int) and element.has_selectors for element in elements)
