"""The queue of calls, and the threads that evaluate them.

Calls of one program under one key form a lane. A lane evaluates one batch at a time, and calls
that arrive meanwhile make its next batch. Lanes take turns, and the batches that are running share
the cores and the memory. All state here belongs to the event loop's thread.
"""

import asyncio
import itertools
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
from scytale.serving.key_cache import Entry, KeyCache
from scytale.serving.key_store import KeyStore, StoredKey
from scytale.serving.memory import LEAST_WORK, Budget, release_free_memory
from scytale.serving.metrics import Metrics
from scytale.serving.programs import ServedProgram
from scytale.serving.refusals import Cause, RefusalError, contained
from scytale.serving.settings import Limits

# Batches beyond one for each core. They let a short call in among long ones, and cost memory.
_SPARE_BATCHES = 2
# The part of the cores' time that may go to swapping busy keys. Less makes clients wait longer.
_SWAPPING_SHARE = 0.04
_TICK_SECONDS = 0.05

_Result = TypeVar("_Result")
_Loading = asyncio.Future[ServerKey]


class Lane(NamedTuple):
    key: StoredKey
    program: ServedProgram


@dataclass(eq=False)
class Call:
    file: bytes
    """Its arguments. They are read only when it runs, since they then take far more memory."""
    reply: asyncio.Future[bytes] = field(default_factory=asyncio.Future)
    """It is cancelled when its client leaves or its deadline passes."""
    arrived: float = field(default_factory=time.monotonic)
    waited: float = 0.0
    batch_size: int = 0


@dataclass
class _Batch:
    threads: int
    memory: int
    """What is set aside for it."""
    calls: Sequence[Call] = ()
    """Empty while its key loads."""

    def is_abandoned(self) -> bool:
        return bool(self.calls) and all(call.reply.done() for call in self.calls)


class _AbandonedError(Exception):
    """Nobody waits for any call of a batch."""


class Scheduler:
    def __init__(
        self, store: KeyStore, limits: Limits, budget: Budget, metrics: Metrics, sanitize: bool
    ) -> None:
        self._store = store
        self._limits = limits
        self._budget = budget
        self._metrics = metrics
        self._sanitize = sanitize
        self._cores = _runtime.Cores(limits.threads)
        self._most_batches = limits.threads + _SPARE_BATCHES
        self._threads = ThreadPoolExecutor(self._most_batches, "scytale-batch")
        self.cache = KeyCache[StoredKey, _Loading]()
        self._waiting: dict[Lane, list[Call]] = {}
        """In the order of their turns."""
        self._running: dict[Lane, _Batch] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._places: Counter[StoredKey] = Counter()
        self._bytes: Counter[StoredKey] = Counter()
        self._next_tick: asyncio.TimerHandle | None = None

    @property
    def calls(self) -> int:
        return self._places.total()

    @property
    def batches(self) -> int:
        return len(self._running)

    @contextmanager
    def place(self, key: StoredKey, size: int) -> Iterator[None]:
        """Holds a call's place in the queue, from before its body is read until its reply."""
        most, most_bytes = self._limits.queue, self._budget.queue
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

    async def close(self) -> None:
        await asyncio.gather(*self._tasks)
        self._threads.shutdown()

    def _dispatch(self) -> None:
        """Starts every batch that may start."""
        wanted, now = {lane.key for lane in self._waiting}, time.monotonic()
        is_memory_short = False
        for lane in [lane for lane in self._waiting if lane not in self._running]:
            if len(self._running) == self._most_batches:
                break
            if is_memory_short and lane.key not in self.cache.entries:
                continue
            if not self._start(lane, wanted, now):
                # Lanes whose keys are in memory may pass it, but only until a swap is due.
                if now >= self.cache.next_swap:
                    break
                is_memory_short = True
        if not self._next_tick and (self._waiting or self._running):
            self._next_tick = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        self._next_tick = None
        while self._budget.excess() > 0:
            if not self.cache.evict_one():
                self._stop_oldest_batch()
                break
        self._dispatch()
        if not self._next_tick:
            release_free_memory()

    def _stop_oldest_batch(self) -> None:
        """A program's own variables can outgrow its batch's share. The oldest has had most time."""
        batches = [batch for batch in self._running.values() if batch.calls]
        if not batches or any(batch.is_abandoned() for batch in batches):
            return
        if sum(len(batch.calls) for batch in batches) == 1:
            cause, message = (
                Cause.OUT_OF_MEMORY,
                "the call needs more than the server's --memory-mb",
            )
        else:
            cause, message = Cause.QUEUE_FULL, "the server's memory is full; try again"
        _reply(batches[0].calls, [RefusalError(cause, message) for _ in batches[0].calls])

    def _start(self, lane: Lane, wanted: set[StoredKey], now: float) -> bool:
        """Starts a lane's next batch, if there is memory for it and for its key."""
        batch = self._plan_batch(lane)
        if not self._make_room(lane, batch, wanted, now):
            return False
        if lane.key not in self.cache.entries:
            loading = asyncio.create_task(self._load(lane.key))
            self.cache.entries[lane.key] = Entry(lane.program.key_memory, loading)
        entry = self.cache.entries[lane.key]
        entry.users += 1
        self._running[lane] = batch
        self._tasks.add(task := asyncio.create_task(self._run(lane, batch, entry)))
        task.add_done_callback(self._tasks.discard)
        return True

    def _plan_batch(self, lane: Lane) -> _Batch:
        """Fewer threads make fuller batches of bootstraps, so a short run takes only its share."""
        calls, program, threads = self._waiting[lane], lane.program, self._limits.threads
        if program.is_short(len(calls)):
            threads = math.ceil(threads / (len(self._running) + 1))
        # No batch takes more than half of what is left, so that the next need not wait.
        work = self._budget.work
        share = min(work * threads // self._most_batches, (work - self._reserved()) // 2)
        memory = program.call_memory(len(calls[0].file)) + max(share, LEAST_WORK)
        return _Batch(threads, min(memory, self._budget.room - program.key_memory))

    def _make_room(self, lane: Lane, batch: _Batch, wanted: set[StoredKey], now: float) -> bool:
        cache, budget = self.cache, self._budget
        key = 0 if lane.key in cache.entries else lane.program.key_memory
        limit = budget.room - max(budget.work, self._reserved() + batch.memory) - key
        if not cache.make_room(limit, lane.key, wanted, now):
            return False
        if not (key and self._running):
            return True
        # A running batch may hold more than its share, and a key loads too fast to be stopped.
        loaded = sum(entry.size for entry in cache.entries.values() if entry.key.done())
        return cache.make_room(loaded - budget.excess(key + budget.upload), lane.key, wanted, now)

    def _reserved(self) -> int:
        return sum(batch.memory for batch in self._running.values())

    async def _load(self, stored: StoredKey) -> ServerKey:
        def load() -> tuple[ServerKey, float]:
            start = time.monotonic()
            key = self._store.load(stored)
            _runtime.Evaluator(key.native)  # expands it
            return key, time.monotonic() - start

        key, seconds = await self._on_thread(partial(self._cores.run, load))
        self.cache.swap_interval = seconds / (_SWAPPING_SHARE * self._limits.threads)
        self._metrics.key_load_seconds.observe(seconds)
        return key

    async def _run(self, lane: Lane, batch: _Batch, entry: Entry[_Loading]) -> None:
        # Calls that arrive while the key loads join this batch.
        if not entry.key.done():
            await asyncio.wait([entry.key])
        spare_memory = self._fill_batch(lane, batch)
        replies: Sequence[bytes | Exception]
        try:
            work = partial(self._evaluate, lane.program, entry.key.result(), batch, spare_memory)
            replies = await self._on_thread(work)
        except Exception as error:
            # A traceback would keep the key in memory.
            replies = [error.with_traceback(None)] * len(batch.calls)
        _reply(batch.calls, replies)

        entry.users -= 1
        entry.last_used = time.monotonic()
        if entry.key.exception():
            self.cache.forget(lane.key)
        del self._running[lane]
        # Not at once, since this frame still holds a key that may be evicted.
        asyncio.get_running_loop().call_soon(self._dispatch)

    def _fill_batch(self, lane: Lane, batch: _Batch) -> int:
        """Takes the calls that fit, and gives the memory that they leave to the executor."""
        calls, program = self._waiting.pop(lane, []), lane.program
        totals = itertools.accumulate(program.call_memory(len(call.file)) for call in calls)
        # The first call's memory is set aside, and others may take up to half of the batch's.
        fitting = [
            total
            for count, total in enumerate(totals, start=1)
            if count <= program.most_calls(batch.threads)
            and total <= batch.memory - LEAST_WORK
            and (count == 1 or total <= batch.memory // 2)
        ]
        batch.calls = calls[: len(fitting)]
        if rest := calls[len(fitting) :]:
            self._waiting[lane] = rest
        for call in batch.calls:
            call.waited, call.batch_size = time.monotonic() - call.arrived, len(batch.calls)
        return batch.memory - max(fitting, default=0)

    def _evaluate(
        self, program: ServedProgram, key: ServerKey, batch: _Batch, memory: int
    ) -> list[bytes | Exception]:
        """Runs on a thread of its own, and raises if all calls are abandoned."""

        def watch(_digits: int) -> None:
            if all(call.reply.done() for call in rows):
                raise _AbandonedError

        replies: dict[Call, bytes | Exception] = {}
        rows = {}
        for call in batch.calls:
            try:
                rows[call] = program.read_arguments(key, call.file)
            except RefusalError as refusal:
                replies[call] = RefusalError(refusal.cause, str(refusal))
        if not rows:
            return list(replies.values())

        evaluator = _runtime.Evaluator(
            key.native,
            batch.threads,
            sanitize=self._sanitize,
            cores=self._cores,
            memory=program.divide_memory(memory),
        )
        try:
            outcomes = program.evaluate(evaluator, list(rows.values()), watch)
        finally:
            self._metrics.count_batch(evaluator, len(rows))
        for call, outcome in zip(rows, outcomes, strict=True):
            if isinstance(outcome, RefusalError):
                replies[call] = outcome
            else:
                replies[call] = self._cores.run(partial(program.write_results, key, outcome))
        return [replies[call] for call in batch.calls]

    async def _on_thread(self, work: Callable[[], _Result]) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, contained, work)


def _reply(calls: Sequence[Call], replies: Sequence[bytes | Exception]) -> None:
    for call, reply in zip(calls, replies, strict=True):
        if call.reply.done():
            continue
        if isinstance(reply, Exception):
            call.reply.set_exception(reply)
        else:
            call.reply.set_result(reply)
