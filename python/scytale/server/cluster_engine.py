"""Spreads calls over a cluster: whole rows if there are enough, or else pieces of the circuit."""

import itertools
import math
from collections import deque
from collections.abc import Iterator

from distributed import Client

from scytale import _runtime
from scytale.client.keys import Evaluator
from scytale.cluster.pool import WorkerPool
from scytale.server.batches import (
    NumberedOutcome,
    NumberedRow,
    Progress,
    Row,
    counting_from,
    rows_per_batch,
)
from scytale.server.program_file import ProgramFile
from scytale.support.errors import InputError, reporting

# With fewer rows than this for each worker, their circuits are cut up.
_MIN_ROWS_PER_WORKER = 2
# One runs, and one waits for it while the caller deals with results.
_JOBS_PER_WORKER = 2
# Finished rows wait in memory for all earlier ones, so a slow job must hold up the rest.
_MAX_LEAD_PER_WORKER = 8
_PATIENCE_SECONDS = 0.1


def stream(
    evaluator: Evaluator, program: ProgramFile, rows: Iterator[NumberedRow], progress: Progress
) -> Iterator[list[NumberedOutcome]]:
    client = evaluator.cluster
    if not isinstance(client, Client):
        raise InputError(
            f"a cluster must be a Dask client, not a {type(client).__name__}; "
            "scytale.cluster.connect makes one"
        )
    if client.asynchronous:
        raise InputError("a cluster's Dask client must not be asynchronous")
    with reporting():
        evaluator.key.native.identity.check_serves(program.parameters)
    first = list(itertools.islice(rows, 1))
    if not first:
        return
    with WorkerPool(evaluator, program.data) as pool:
        enough = _MIN_ROWS_PER_WORKER * max(1, pool.size()[0])
        first += itertools.islice(rows, enough - 1)
        # The bootstraps that a client's own selectors save are seldom worth spreading.
        if len(first) < enough and not any(_has_selectors(row) for _, row in first):
            yield _cut_circuit(pool, evaluator, program, dict(first), progress)
            return
        try:
            yield from _share_rows(pool, evaluator, program, itertools.chain(first, rows), progress)
        finally:
            evaluator.cluster_counts.seconds += pool.busy_seconds


def _cut_circuit(
    pool: WorkerPool,
    evaluator: Evaluator,
    program: ProgramFile,
    rows: dict[int, Row],
    progress: Progress,
) -> list[NumberedOutcome]:
    counts, costs = evaluator.cluster_counts, program.report["cost_model"]
    with reporting():
        native = _runtime.Evaluator(evaluator.key.native, 1, sanitize=evaluator.sanitize)
        try:
            so_far = counting_from(counts.digits_read, progress)
            results = native.spread(program.executable, list(rows.values()), pool, costs, so_far)
        finally:
            counts.seconds += native.evaluate_seconds
    return list(zip(rows, results, strict=True))


def _share_rows(
    pool: WorkerPool,
    evaluator: Evaluator,
    program: ProgramFile,
    rows: Iterator[NumberedRow],
    progress: Progress,
) -> Iterator[list[NumberedOutcome]]:
    identity = evaluator.key.native.identity
    waiting: deque[NumberedRow] = deque()
    sent: dict[int, list[int]] = {}
    tickets = 0
    while True:
        workers, threads = pool.size()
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
                data = program.executable.pack_rows(identity, list(job.values()))
            pool.send(tickets, data, is_piece=False)
            sent[tickets] = list(job)
            tickets += 1
        if not sent:
            return
        if reply := pool.receive(_PATIENCE_SECONDS):
            with reporting():
                results = program.executable.unpack_rows(identity, reply[1])
            yield list(zip(sent.pop(reply[0]), results, strict=True))
        if progress:
            progress(evaluator.cluster_counts.digits_read)


def _has_selectors(row: Row) -> bool:
    elements = itertools.chain.from_iterable(row)
    return any(isinstance(x, _runtime.Ciphertext) and x.has_selectors for x in elements)
