"""Keeps each worker of a cluster supplied and busy, whichever join or leave.

A worker gets one job at a time, and runs it on all its threads. Jobs take and give plain bytes,
and Dask keeps no result for a later job, so a lost worker takes only its current job with it.

One coroutine tends each worker, on the Dask client's event loop. The caller's thread only puts
jobs in one queue and takes replies from another.
"""

import asyncio
import hashlib
import math
import pkgutil
import queue
import time
import uuid
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from distributed import Client

import scytale
from scytale import _runtime, cluster
from scytale.cluster import worker
from scytale.support.errors import ScytaleError, abridge

_POLL_SECONDS = 0.25
_MAX_LOSSES = 3
_MAX_UPLOADS = 4
# A task's arguments go through the scheduler, which copies them several times.
_MAX_INLINE_BYTES = 250_000


@dataclass
class Tally:
    """What the workers have finished. The work of a job that was lost is unknown."""

    rotations_by_worker: dict[str, int] = field(default_factory=dict)
    external_products: int = 0
    threads: int = 0
    key_bytes: int = 0
    bytes_moved: int = 0
    """Jobs and their replies."""

    @property
    def blind_rotations(self) -> int:
        return sum(list(self.rotations_by_worker.values()))


@dataclass(order=True)
class _Job:
    ticket: int
    data: bytes
    is_piece: bool
    losses: int = 0


class Crew:
    """The workers of one evaluation. Entering waits until they have the key and the program."""

    def __init__(
        self,
        client: Client,
        key: _runtime.ServerKey,
        program: bytes,
        threads: int | None,
        tally: Tally,
        *,
        sanitize: bool = False,
    ) -> None:
        self._client = client
        self._key = key
        self._program = program
        self._threads = threads
        self._tally = tally
        self._sanitize = sanitize
        key_name = key.identity.id + key.identity.parameters.content_hash
        self._names = (key_name.hex(), hashlib.sha256(program).hexdigest())
        self._timeout = cluster.timeout()
        self._lost = ScytaleError(f"lost the connection to the scheduler at {_address(client)}")

        self._jobs: asyncio.PriorityQueue[_Job] = asyncio.PriorityQueue()
        self._replies: queue.Queue[tuple[int, bytes] | None] = queue.Queue()
        self._uploads = asyncio.Semaphore(_MAX_UPLOADS)
        self._tenders: dict[str, asyncio.Task[None]] = {}
        self._ready: dict[str, int] = {}
        """The threads of each worker that can take jobs."""
        self._failure: ScytaleError | None = None
        self._running = 0
        self._busy_since = 0.0
        self.busy_seconds = 0.0
        """How long any job has been running."""

    def __enter__(self) -> "Crew":
        self._check()
        self._loop = self._client.loop.asyncio_loop
        self._watcher = asyncio.run_coroutine_threadsafe(self._guard(self._watch()), self._loop)
        try:
            while not self._ready or len(self._ready) < len(self._tenders):
                self.receive(_POLL_SECONDS)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if not self._loop.is_closed():
            self._watcher.cancel()

    def size(self) -> tuple[int, int]:
        """How many workers can take jobs, and their mean number of threads."""
        threads = list(self._ready.values())
        return len(threads), round(sum(threads) / len(threads)) if threads else 1

    def send(self, ticket: int, data: bytes, *, is_piece: bool = True) -> None:
        """Queues a piece of a circuit, or else whole rows, for the first idle worker."""
        self._check()
        self._loop.call_soon_threadsafe(self._jobs.put_nowait, _Job(ticket, data, is_piece))

    def receive(self, patience: float) -> tuple[int, bytes] | None:
        """A job's ticket and reply, if one comes within so many seconds."""
        try:
            if reply := self._replies.get(timeout=patience):
                return reply
        except queue.Empty:
            pass
        self._check()
        return None

    def _check(self) -> None:
        if self._client.status != "running":
            raise self._lost
        if self._failure:
            raise self._failure

    async def _guard(self, coroutine: Coroutine[Any, Any, None]) -> None:
        """Hands any failure to the caller's thread, which would otherwise wait for ever."""
        try:
            await coroutine
        except Exception as error:
            failure = error if isinstance(error, ScytaleError) else ScytaleError(repr(error))
            self._failure = self._failure or failure
            self._replies.put(None)

    async def _watch(self) -> None:
        """Starts and stops tending workers as they come and go."""
        heartbeats: dict[str, tuple[float, float]] = {}
        # Only pauses count as time, so that a process that was suspended blames no worker.
        clock = last_staffed = 0.0
        try:
            while True:
                present = await self._present_workers(heartbeats, clock)
                for address, tender in list(self._tenders.items()):
                    if address not in present or tender.cancelled():
                        self._tenders.pop(address).cancel()
                        self._ready.pop(address, None)
                        self._replies.put(None)
                for address in present.keys() - self._tenders.keys():
                    tending = self._guard(self._tend(address, self._threads or present[address]))
                    self._tenders[address] = asyncio.create_task(tending)
                if present:
                    last_staffed = clock
                elif clock - last_staffed > self._timeout:
                    raise ScytaleError(
                        f"the scheduler at {_address(self._client)} has had no workers "
                        f"for {self._timeout:g} seconds"
                    )
                pause = _POLL_SECONDS * (1 + len(present) / 100)
                await asyncio.sleep(pause)
                clock += pause
        finally:
            for tender in self._tenders.values():
                tender.cancel()

    async def _present_workers(
        self, heartbeats: dict[str, tuple[float, float]], now: float
    ) -> dict[str, int]:
        """Their threads, by address. Dask itself would wait minutes for one that is silent."""
        workers = await self._list_workers()
        for address, facts in workers.items():
            # The scheduler's clock is not ours, so only a change in its times says anything.
            if address not in heartbeats or heartbeats[address][0] != facts["last_seen"]:
                heartbeats[address] = facts["last_seen"], now
        return {
            address: facts["nthreads"]
            for address, facts in workers.items()
            if facts["status"] == "running" and now - heartbeats[address][1] < self._timeout
        }

    async def _list_workers(self) -> Any:
        asking = asyncio.ensure_future(self._client.scheduler.identity(n_workers=-1))
        try:
            for _ in range(math.ceil(self._timeout / _POLL_SECONDS)):
                await asyncio.wait([asking], timeout=_POLL_SECONDS)
                if asking.done():
                    break
            if asking.done() and not asking.exception():
                return asking.result()["workers"]
            raise self._lost
        finally:
            asking.cancel()

    async def _tend(self, address: str, threads: int) -> None:
        try:
            await self._check_version(address)
            await self._supply(address)
            self._ready[address] = threads
            self._tally.rotations_by_worker.setdefault(address, 0)
            self._tally.threads = max(self._tally.threads, sum(self._ready.values()))
            self._replies.put(None)
            while True:
                await self._run(address, threads, await self._jobs.get())
        except ScytaleError:
            raise
        except Exception as error:
            # If the worker or the scheduler is gone, the watcher soon ends this coroutine.
            self._ready.pop(address, None)
            await asyncio.sleep(2 * self._timeout)
            cause = abridge(str(error) or repr(error), 600)
            raise ScytaleError(f"the worker at {address} failed: {cause}") from None

    async def _check_version(self, address: str) -> None:
        try:
            # A function of the standard library, which any version can be asked to call.
            version = await self._ask(address, pkgutil.resolve_name, "scytale:__version__")
        except (ImportError, AttributeError) as error:
            raise ScytaleError(f"the worker at {address} cannot import Scytale: {error}") from None
        if version != scytale.__version__:
            raise ScytaleError(
                f"the worker at {address} has Scytale version {version}, "
                f"but this is version {scytale.__version__}; install the same on both"
            )

    async def _supply(self, address: str) -> None:
        has_key, has_program = await self._ask(address, worker.holds, *self._names)
        if not has_key:
            await self._call(address, worker.keep_key, self._packed_key, self._names[0])
            self._tally.key_bytes += len(self._packed_key)
        if not has_program:
            await self._call(address, worker.keep_program, self._program, self._names[1])

    @cached_property
    def _packed_key(self) -> bytes:
        return self._key.pack()

    async def _run(self, address: str, threads: int, job: _Job) -> None:
        if job.losses == _MAX_LOSSES:
            raise ScytaleError(
                f"{_MAX_LOSSES} workers were lost on the same job; they may be short of memory"
            )
        arguments = (job.data, self._names, threads, job.is_piece, self._sanitize)
        self._count_running(+1)
        try:
            while not (reply := await self._call(address, worker.run, *arguments)):
                await self._supply(address)
        except BaseException:
            job.losses += 1
            self._jobs.put_nowait(job)
            raise
        finally:
            self._count_running(-1)
        self._tally.rotations_by_worker[address] += reply.blind_rotations
        self._tally.external_products += reply.external_products
        self._tally.bytes_moved += len(job.data) + len(reply.data)
        self._replies.put((job.ticket, reply.data))

    def _count_running(self, change: int) -> None:
        now = time.monotonic()
        if self._running:
            self.busy_seconds += now - self._busy_since
        self._running += change
        self._busy_since = now

    async def _ask(self, address: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a quick function on a worker, ahead of any tasks."""
        return (await self._client.run(function, *arguments, workers=[address]))[address]

    async def _call(
        self, address: str, function: Callable[..., Any], data: bytes, *arguments: Any
    ) -> Any:
        """Runs a task on one worker, and fetches its result."""
        futures = []
        try:
            if len(data) > _MAX_INLINE_BYTES:
                async with self._uploads:
                    futures.append(await self._client.scatter(data, workers=[address], hash=False))
            name = f"scytale-{function.__name__}-{uuid.uuid4().hex}"
            first = futures[0] if futures else data
            futures.append(
                self._client.submit(function, first, *arguments, key=name, workers=[address])
            )
            result = await futures[-1]
        finally:
            for future in futures:
                future.release()
        if isinstance(result, worker.Refusal):
            raise ScytaleError(result.message)
        return result


def _address(client: Client) -> str:
    return str(client.scheduler.address) if client.scheduler else "a closed client's address"
