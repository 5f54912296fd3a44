"""The queue of calls, and the threads that evaluate them.

Calls of one program under one key form a lane. A lane evaluates one batch at a time, and calls
that arrive meanwhile make its next batch. Lanes take turns, and the batches that are running share
the cores. All state here belongs to the event loop's thread.
"""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from scytale import _runtime
from scytale.client.keys import ServerKey
from scytale.server.batches import rows_per_batch
from scytale.serving.key_cache import LEASE_FACTOR, LINGER, Entry, KeyCache
from scytale.serving.key_store import KeyStore, StoredKey
from scytale.serving.metrics import Metrics
from scytale.serving.programs import Arguments, ServedProgram
from scytale.serving.refusals import Cause, RefusalError, blaming_client, contained
from scytale.serving.settings import Limits

# Batches beyond one for each core. They let a short call in among long ones, and cost memory.
_SPARE_BATCHES = 2
# A batch that is estimated to take longer gets a thread for every core, in case they fall idle.
_SHORT_SECONDS = 30

_Result = TypeVar("_Result")
_Loading = asyncio.Future[ServerKey]


class Lane(NamedTuple):
    key: StoredKey
    program: ServedProgram


@dataclass(eq=False)
class Call:
    arguments: Arguments
    reply: asyncio.Future[bytes] = field(default_factory=asyncio.Future)
    """It is cancelled when its client leaves or its deadline passes."""
    arrived: float = field(default_factory=time.monotonic)
    waited: float = 0.0
    batch_size: int = 0


class _AbandonedError(Exception):
    """Nobody waits for any call of a batch."""


class Scheduler:
    def __init__(self, store: KeyStore, limits: Limits, metrics: Metrics, sanitize: bool) -> None:
        self._store = store
        self._limits = limits
        self._metrics = metrics
        self._sanitize = sanitize
        self._cores = _runtime.Cores(limits.threads)
        self._most_batches = limits.threads + _SPARE_BATCHES
        self._threads = ThreadPoolExecutor(self._most_batches, "scytale-batch")
        self.cache = KeyCache[StoredKey, _Loading](limits.key_memory)
        self._waiting: dict[Lane, list[Call]] = {}
        """In the order of their turns."""
        self._running: dict[Lane, asyncio.Task[None]] = {}
        self._places: Counter[StoredKey] = Counter()
        self._bytes: Counter[StoredKey] = Counter()
        self._wake_up: asyncio.TimerHandle | None = None

    @property
    def calls(self) -> int:
        return self._places.total()

    @property
    def batches(self) -> int:
        return len(self._running)

    @contextmanager
    def place(self, key: StoredKey, size: int) -> Iterator[None]:
        """Holds a call's place in the queue, from before its body is read until its reply."""
        most, most_bytes = self._limits.queue, self._limits.queue_bytes
        if self.calls >= most or self._bytes.total() + size > most_bytes:
            raise RefusalError(Cause.QUEUE_FULL, "the server's queue is full; try again")
        if self._places[key] >= math.ceil(most / 2) or self._bytes[key] + size > most_bytes / 2:
            message = "the queue is full for this key, which may take half of it; try again"
            raise RefusalError(Cause.TOO_MANY_CALLS, message)
        self._places[key] += 1
        self._bytes[key] += size
        try:
            yield
        finally:
            self._places -= Counter({key: 1})
            self._bytes -= Counter({key: size})

    async def evaluate(self, lane: Lane, call: Call) -> bytes:
        """The file of results. Cancelling this stops the work, unless other calls share it."""
        self._waiting.setdefault(lane, []).append(call)
        self._dispatch()
        try:
            return await call.reply
        finally:
            if call in self._waiting.get(lane, ()):
                self._waiting[lane].remove(call)
                if not self._waiting[lane]:
                    del self._waiting[lane]
                    self._dispatch()

    async def close(self) -> None:
        await asyncio.gather(*self._running.values())
        self._threads.shutdown()

    def _dispatch(self) -> None:
        """Starts every batch that may start."""
        wanted = {lane.key for lane in self._waiting}
        is_memory_short = False
        for lane in [lane for lane in self._waiting if lane not in self._running]:
            if len(self._running) == self._most_batches:
                break
            entry = self.cache.entries.get(lane.key)
            if entry is None and not is_memory_short:
                entry = self._admit_key(lane, wanted)
                is_memory_short = entry is None
            # Only a lease lets a lane pass one that waits for memory.
            if entry and (entry.lease > 0 or not is_memory_short):
                entry.users += 1
                self._running[lane] = asyncio.create_task(self._run(lane, entry))
        if self._wake_up:
            self._wake_up.cancel()
        if is_memory_short:
            self._wake_up = asyncio.get_running_loop().call_later(LINGER / 4, self._dispatch)

    def _admit_key(self, lane: Lane, wanted: set[StoredKey]) -> Entry[_Loading] | None:
        size = lane.program.key_memory
        if not self.cache.make_room(size, wanted, time.monotonic()):
            return None
        loading = asyncio.create_task(self._load(lane.key))
        return self.cache.entries.setdefault(lane.key, Entry(size, loading))

    async def _load(self, stored: StoredKey) -> ServerKey:
        def load() -> tuple[ServerKey, float]:
            start = time.monotonic()
            key = self._store.load(stored)
            _runtime.Evaluator(key.native)  # expands it
            return key, time.monotonic() - start

        key, seconds = await self._on_thread(partial(self._cores.run, load))
        self.cache.entries[stored].lease = LEASE_FACTOR * seconds
        self._metrics.key_load_seconds.observe(seconds)
        return key

    async def _run(self, lane: Lane, entry: Entry[_Loading]) -> None:
        # Calls that arrive while the key loads join this batch.
        await asyncio.wait([entry.key])
        calls, start = self._take_batch(lane), time.monotonic()
        replies: Sequence[bytes | Exception]
        try:
            work = partial(self._evaluate, lane.program, entry.key.result(), calls)
            replies = await self._on_thread(partial(work, self._threads_for(lane, len(calls))))
        except Exception as error:
            # A traceback would keep the key in memory.
            replies = [error.with_traceback(None)] * len(calls)
        for call, reply in zip(calls, replies, strict=True):
            if call.reply.done():
                continue
            if isinstance(reply, Exception):
                call.reply.set_exception(reply)
            else:
                call.reply.set_result(reply)

        entry.users -= 1
        entry.last_used = time.monotonic()
        entry.lease -= entry.last_used - start
        if entry.key.exception():
            self.cache.forget(lane.key)
        del self._running[lane]
        # Not at once, since this frame still holds a key that may be evicted.
        asyncio.get_running_loop().call_soon(self._dispatch)

    def _take_batch(self, lane: Lane) -> list[Call]:
        size = rows_per_batch(lane.program.program, self._limits.threads)
        calls = self._waiting.pop(lane, [])
        if calls[size:]:
            self._waiting[lane] = calls[size:]
        batch = calls[:size]
        for call in batch:
            call.waited, call.batch_size = time.monotonic() - call.arrived, len(batch)
        return batch

    def _threads_for(self, lane: Lane, calls: int) -> int:
        """Fewer threads make fuller batches of bootstraps, so a short run takes only its share."""
        report = lane.program.program.report["fed_back"]
        if report["run_time_loops"] or report["estimated_seconds"] * calls > _SHORT_SECONDS:
            return self._limits.threads
        return math.ceil(self._limits.threads / len(self._running))

    def _evaluate(
        self, program: ServedProgram, key: ServerKey, calls: Sequence[Call], threads: int
    ) -> list[bytes | Exception]:
        """Runs on a thread of its own, and raises if all calls are abandoned."""
        replies: dict[Call, bytes | Exception] = {}
        for call in calls:
            try:
                with blaming_client():
                    key.native.identity.check_owns(call.arguments.identity)
            except RefusalError as refusal:
                replies[call] = RefusalError(refusal.cause, str(refusal))
        sound = [call for call in calls if call not in replies]
        if not sound:
            return list(replies.values())

        def watch(_digits: int) -> None:
            if all(call.reply.done() for call in sound):
                raise _AbandonedError

        evaluator = _runtime.Evaluator(
            key.native, threads, sanitize=self._sanitize, cores=self._cores
        )
        try:
            outcomes = program.evaluate(evaluator, [call.arguments.row for call in sound], watch)
        finally:
            self._metrics.count_batch(evaluator, len(sound))
        for call, outcome in zip(sound, outcomes, strict=True):
            if isinstance(outcome, RefusalError):
                replies[call] = outcome
            else:
                replies[call] = self._cores.run(partial(program.write_results, key, outcome))
        return [replies[call] for call in calls]

    async def _on_thread(self, work: Callable[[], _Result]) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, contained, work)
