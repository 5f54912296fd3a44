"""`local:N`: a scheduler in this process, and workers in processes of their own.

Whoever reaches a scheduler can run code on it, and other users reach loopback too. So these
connections use TLS, with a certificate that is made for the occasion.
"""

import asyncio
import logging
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import dask
from distributed import LocalCluster, Security, Worker

from scytale.support import leftovers
from scytale.support.errors import ScytaleError, abridge, reporting

# Given no host, Dask finds its own address by opening a socket towards a public one.
_HOST = "127.0.0.1"
_STARTING_SECONDS = 120
# Dask always starts an HTTP server. With no routes it serves nothing.
_CONFIGURATION: dict[str, object] = {
    "distributed.scheduler.http.routes": [],
    # After a long Ctrl-Z, the scheduler would take its own silence for that of the workers.
    "distributed.scheduler.worker-ttl": None,
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def local_cluster(workers: int, threads: int | None) -> Iterator[tuple[str, Security]]:
    """Yields the scheduler's address and the credentials for it, once all workers have joined."""
    threads = threads or max(1, len(os.sched_getaffinity(0)) // workers)
    security = Security.temporary()
    with ExitStack() as stack:
        folder = stack.enter_context(leftovers.temporary_folder())
        with reporting(folder.parent):
            # Dask and its workers would fail in less plain words.
            leftovers.check_room(folder)
        with dask.config.set({**_CONFIGURATION, "temporary-directory": str(folder)}):
            cluster = LocalCluster(
                n_workers=0,
                host=_HOST,
                protocol="tls://",
                security=security,
                scheduler_port=0,
                dashboard_address=f"{_HOST}:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
        stack.enter_context(cluster)
        log = folder / "workers.log"
        settings = pickle.dumps((cluster.scheduler_address, security, threads, str(folder)))
        processes = [stack.enter_context(_worker_process(settings, log)) for _ in range(workers)]
        _await_workers(cluster, processes, log)
        yield cluster.scheduler_address, security


@contextmanager
def _worker_process(settings: bytes, log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    # Not Dask's nannies, which run the user's main module again and share its Ctrl-C.
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    with log.open("ab") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=log.parent,
            env=os.environ | {"PYTHONPATH": path},
            start_new_session=True,
        )
    with process:
        try:
            assert process.stdin is not None
            with suppress(BrokenPipeError):
                process.stdin.write(settings)
            yield process
        finally:
            process.kill()


def _await_workers(
    cluster: LocalCluster, processes: Sequence["subprocess.Popen[bytes]"], log: Path
) -> None:
    deadline = time.monotonic() + _STARTING_SECONDS
    while len(cluster.scheduler.running) < len(processes):
        if any(process.poll() is not None for process in processes):
            last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise ScytaleError(f"a worker ended as it started: {abridge(last_line, 300)}")
        if time.monotonic() > deadline:
            raise ScytaleError(f"the workers did not start within {_STARTING_SECONDS} seconds")
        time.sleep(0.05)


def _end_with_parent(folder: str) -> None:
    """The pipe closes however the parent ends. One that was killed could not remove its folder."""
    os.read(sys.stdin.fileno(), 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


async def _serve() -> None:
    address, security, threads, folder = pickle.load(sys.stdin.buffer)
    watcher = threading.Thread(target=_end_with_parent, args=(folder,), daemon=True)
    watcher.start()
    dask.config.set({**_CONFIGURATION, "temporary-directory": folder})
    async with Worker(
        address,
        nthreads=threads,
        host=_HOST,
        protocol="tls",
        security=security,
        dashboard=False,
        dashboard_address=f"{_HOST}:0",
        memory_limit=0,
    ) as worker:
        await worker.finished()
    # The scheduler goes with the parent, and the folder must be removed before this process ends.
    watcher.join()


if __name__ == "__main__":
    asyncio.run(_serve())
