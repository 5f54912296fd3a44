"""Compares a server's throughput under many users, on loopback, with the executor's alone.

Each user has a key of their own, and sends another call whenever one returns. The executor gets
the same calls under one key that is already expanded, in full batches. Every result is checked.
"""

import argparse
import itertools
import math
import operator
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import scytale
from benchmarks.applications import APPLICATIONS
from benchmarks.benchmark import Benchmark
from benchmarks.harness.results import BenchError, processor_name
from benchmarks.operations import OPERATIONS
from devtools.process import core_count, say
from scytale import Ciphertexts, ClientKey, Evaluator, Program, _runtime
from scytale.server.batches import rows_per_batch
from scytale.server.program import Call
from scytale.serving.settings import MEGABYTE

_BENCHMARKS = {each.name: each for each in (*OPERATIONS, *APPLICATIONS)}


class User:
    def __init__(self, benchmark: Benchmark, program: Program) -> None:
        self.key = ClientKey.generate(program.parameters)
        values = benchmark.draw(random.Random())
        self.arguments = program.encrypt(self.key, *values)
        self._expected = benchmark.expected(values)

    def check(self, results: Ciphertexts | scytale.CheckError) -> None:
        if self.key.decrypt_to_lists(results, unsigned=True) != self._expected:
            raise BenchError("a call gave a wrong result")


@dataclass(frozen=True)
class Rate:
    calls: float
    seconds: float
    cpu_seconds: float

    def __add__(self, other: "Rate") -> "Rate":
        return Rate(*map(operator.add, astuple(self), astuple(other)))


@dataclass(frozen=True)
class Load:
    rate: Rate
    latencies: list[float]
    peak_bytes: int


def time_executor(program: Program, user: User, threads: int, seconds: float) -> Rate:
    evaluator = Evaluator(user.key.server_key(), threads=threads)
    batch: list[Call] = [([user.arguments], [])] * rows_per_batch(program, threads)
    rate = Rate(0, 0, 0)
    while evaluator.native.evaluate_seconds < seconds:
        start = time.process_time()
        outcomes = list(program.evaluate_calls(evaluator, batch))
        rate += Rate(len(batch), 0, time.process_time() - start)
        for results in outcomes:
            user.check(results)
    return replace(rate, seconds=evaluator.native.evaluate_seconds)


@contextmanager
def _server(file: Path, threads: int, budget_mb: int) -> Iterator[tuple[str, int]]:
    """Yields its URL and its process's id."""
    command = [sys.executable, "-m", "scytale", "serve", str(file), "--port=0"]
    command += [f"--key-dir={file.with_name('keys')}", f"--key-memory-mb={budget_mb}"]
    with (
        file.with_suffix(".log").open("w") as log,
        subprocess.Popen(
            [*command, f"--threads={threads}"], stdout=subprocess.PIPE, stderr=log, text=True
        ) as server,
    ):
        try:
            if not (server.stdout and (line := server.stdout.readline())):
                raise BenchError(file.with_suffix(".log").read_text())
            yield line.split()[-1], server.pid
        finally:
            server.kill()


def time_server(
    file: Path, users: Sequence[User], given: argparse.Namespace, budget_mb: int, at_once: int
) -> Load:
    """Each user's first call, which uploads their key, comes before the clock starts.

    It stops when the last call has returned, so that all work is counted.
    """
    with _server(file, given.threads, budget_mb) as (url, pid):
        connections = [scytale.connect(url, user.key, progress=lambda *_: None) for user in users]
        for user, connection in zip(users, connections, strict=True):
            user.check(connection.evaluate(file.stem, user.arguments))

        def keep_calling(user: User, connection: scytale.Connection) -> list[float]:
            latencies = []
            while (sent := time.monotonic()) < start + given.seconds:
                user.check(connection.evaluate(file.stem, user.arguments))
                latencies.append(time.monotonic() - sent)
            return latencies

        start, cpu_start = time.monotonic(), _cpu_seconds(pid)
        with ThreadPoolExecutor(len(users) * at_once) as pool:
            each = pool.map(keep_calling, [*users] * at_once, connections * at_once)
            latencies = list(itertools.chain(*each))
        rate = Rate(len(latencies), time.monotonic() - start, _cpu_seconds(pid) - cpu_start)
        (peak_kib,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return Load(rate, latencies, int(peak_kib) << 10)


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _compare(given: argparse.Namespace, folder: Path) -> None:
    benchmark, file = _BENCHMARKS[given.program], folder / "program.scy"
    program = scytale.compile_file(benchmark.source, benchmark.options)
    program.save(file)
    users = [User(benchmark, program) for _ in range(given.users)]
    _, key_bytes = _runtime.server_key_bytes(program.parameters)
    time_alone = partial(time_executor, program, users[0], given.threads, given.seconds / 4)

    processor = processor_name(Path("/proc/cpuinfo").read_text())
    print(f"{given.users} users of {given.program}, on {given.threads} threads of {processor}\n")
    print(
        "| Calls at once, a user | Keys that fit | Budget | Peak memory | Calls a second "
        "| The executor's | Share | By CPU time | Median call | Slowest |\n" + "|---" * 10 + "|"
    )
    # The executor is timed on either side of each run, since a core's speed drifts.
    after = time_alone()
    budgets = given.keys or (given.users, math.ceil(given.users / 4))
    for at_once, keys in itertools.product(given.at_once or (8, 1), budgets):
        budget_mb = math.ceil(keys * key_bytes / MEGABYTE)
        load = time_server(file, users, given, budget_mb, at_once)
        before, after = after, time_alone()
        served, alone = load.rate, before + after
        ours, theirs = served.calls / served.seconds, alone.calls / alone.seconds
        by_cpu = served.calls / served.cpu_seconds * alone.cpu_seconds / alone.calls
        print(
            f"| {at_once} | {keys} | {budget_mb:,} MB | {load.peak_bytes / MEGABYTE:,.0f} MB "
            f"| {ours:.2f} | {theirs:.2f} | {ours / theirs:.0%} | {by_cpu:.0%} "
            f"| {statistics.median(load.latencies):.1f} s | {max(load.latencies):.1f} s |",
            flush=True,
        )


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("./dev load", description=__doc__)
    add = parser.add_argument
    add("--program", metavar="NAME", choices=_BENCHMARKS, default="multiply_32", help="of `bench`")
    add("--users", metavar="N", type=int, default=20, help="default: %(default)s")
    add("--threads", metavar="N", type=int, default=core_count(), help="default: %(default)s")
    add("--seconds", type=float, default=60, help="of each run (%(default)s)")
    add(
        "--keys",
        metavar="N",
        type=int,
        action="append",
        help="a run whose budget holds so many keys; by default one for all, one for a quarter",
    )
    add(
        "--at-once",
        metavar="N",
        type=int,
        action="append",
        help="runs in which each user keeps so many calls at the server; by default 8, and 1",
    )
    given = parser.parse_args(arguments)
    numbers = [given.users, given.threads, given.seconds, *(given.keys or ())]
    if min(*numbers, *(given.at_once or ())) <= 0:
        parser.error("every number must be positive")
    try:
        with TemporaryDirectory() as folder:
            _compare(given, Path(folder))
    except (BenchError, scytale.ScytaleError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
