"""Compares a server's throughput under many users, on loopback, with the executor's alone.

Each user has a key of their own, and sends another call whenever one returns. The executor gets the
same calls in two ways: in batches as large as the users', under a key for each thread, and in full
batches under one key. Its keys are already expanded. Every result is checked, and so is the peak
memory against the budget.
"""

import argparse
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
from dataclasses import astuple, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import urllib3

import scytale
from benchmarks.applications import APPLICATIONS
from benchmarks.benchmark import Benchmark
from benchmarks.harness.results import BenchError, processor_name
from benchmarks.operations import OPERATIONS
from devtools.process import core_count, say
from scytale import Ciphertexts, ClientKey, Evaluator, Program
from scytale.server.batches import rows_per_batch
from scytale.server.program import Call
from scytale.serving.settings import MEGABYTE

_BENCHMARKS = {each.name: each for each in (*OPERATIONS, *APPLICATIONS)}
# On the default set, these hold the keys of all 20 users, and of a quarter of them.
_BUDGETS_MB = (5800, 1700)
# The part of a run's time for which the users call before the clock starts.
_WARM_UP = 0.1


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

    def describe_share(self, whole: "Rate") -> str:
        by_clock = self.calls / self.seconds * whole.seconds / whole.calls
        by_cpu = self.calls / self.cpu_seconds * whole.cpu_seconds / whole.calls
        return f"{by_clock:.0%} ({by_cpu:.0%})"


@dataclass(frozen=True)
class Load:
    rate: Rate
    latencies: list[float]
    peak_bytes: int
    loaded_keys: int


def time_executor(
    program: Program, users: Sequence[User], threads: int, calls: int, seconds: float
) -> Rate:
    """Each user has so many threads, and evaluates so many calls at a time."""

    def keep_evaluating(user: User, evaluator: Evaluator) -> tuple[int, float]:
        batch: list[Call] = [([user.arguments], [])] * calls
        done = 0
        while evaluator.native.evaluate_seconds < seconds:
            for results in program.evaluate_calls(evaluator, batch):
                user.check(results)
                done += 1
        return done, evaluator.native.evaluate_seconds

    evaluators = [Evaluator(user.key.server_key(), threads=threads) for user in users]
    for evaluator in evaluators:
        evaluator.report()  # expands its key
    start = time.process_time()
    with ThreadPoolExecutor(len(users)) as pool:
        counts, times = zip(*pool.map(keep_evaluating, users, evaluators), strict=True)
    return Rate(sum(counts), statistics.mean(times), time.process_time() - start)


@contextmanager
def _server(file: Path, threads: int, budget_mb: int) -> Iterator[tuple[str, int]]:
    """Yields its URL and its process's id."""
    command = [sys.executable, "-m", "scytale", "serve", str(file), "--port=0"]
    command += [f"--key-dir={file.with_name('keys')}", f"--memory-mb={budget_mb}"]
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
    """The clock runs in the steady state: after all keys are stored, and before any user stops."""
    with _server(file, given.threads, budget_mb) as (url, pid):
        connections = [scytale.connect(url, user.key, progress=lambda *_: None) for user in users]
        for user, connection in zip(users, connections, strict=True):
            user.check(connection.evaluate(file.stem, user.arguments))

        latencies: list[float] = []
        start = time.monotonic() + given.seconds * _WARM_UP
        end = start + given.seconds

        def keep_calling(user: User, connection: scytale.Connection) -> None:
            while (sent := time.monotonic()) < end:
                user.check(connection.evaluate(file.stem, user.arguments))
                latencies.append(time.monotonic() - sent)

        def totals_at(moment: float) -> Rate:
            time.sleep(max(0, moment - time.monotonic()))
            return Rate(len(latencies), time.monotonic(), _cpu_seconds(pid))

        with ThreadPoolExecutor(len(users) * at_once) as pool:
            calling = pool.map(keep_calling, [*users] * at_once, connections * at_once)
            first, last = totals_at(start), totals_at(end)
            list(calling)
        rate = Rate(*map(operator.sub, astuple(last), astuple(first)))
        if not rate.calls:
            raise BenchError("no call finished in the time; raise --seconds")
        (peak_kib,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        metrics = urllib3.request("GET", f"{url}/metrics").data
        (keys,) = re.findall(rb"(?m)^scytale_loaded_keys (\d+)", metrics)
    return Load(rate, latencies, int(peak_kib) << 10, int(keys))


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _compare(given: argparse.Namespace, folder: Path) -> None:
    benchmark, file = _BENCHMARKS[given.program], folder / "program.scy"
    program = scytale.compile_file(benchmark.source, benchmark.options)
    program.save(file)
    users = [User(benchmark, program) for _ in range(given.users)]
    threads, seconds = given.threads, given.seconds / 6

    def time_alone(at_once: int) -> tuple[Rate, Rate]:
        apart = min(threads, len(users))
        return (
            time_executor(program, users[:apart], threads // apart, at_once, seconds),
            time_executor(program, users[:1], threads, rows_per_batch(program, threads), seconds),
        )

    processor = processor_name(Path("/proc/cpuinfo").read_text())
    print(f"{given.users} users of {given.program}, on {threads} threads of {processor}.")
    print("Shares are by the clock, and in brackets by CPU time.\n")
    print(
        "| Calls at once, a user | Budget, MB | Peak, MB | Keys in memory | Calls a second "
        "| Of the executor's on such batches | On full batches | Median call | Slowest |\n"
        + "|--:" * 9
        + "|"
    )
    for at_once in given.at_once or (8, 1):
        # The executor is timed on either side of each run, since a core's speed drifts.
        after = time_alone(at_once)
        for budget_mb in given.memory_mb or _BUDGETS_MB:
            load = time_server(file, users, given, budget_mb, at_once)
            before, after = after, time_alone(at_once)
            alike, full = map(load.rate.describe_share, map(operator.add, before, after))
            print(
                f"| {at_once} | {budget_mb:,} | {load.peak_bytes / MEGABYTE:,.0f} "
                f"| {load.loaded_keys} | {load.rate.calls / load.rate.seconds:.1f} | {alike} "
                f"| {full} | {statistics.median(load.latencies):.1f} s "
                f"| {max(load.latencies):.1f} s |",
                flush=True,
            )
            if load.peak_bytes > budget_mb * MEGABYTE:
                raise BenchError("the server took more memory than its budget")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("./dev load", description=__doc__)
    add = parser.add_argument
    add("--program", metavar="NAME", choices=_BENCHMARKS, default="multiply_32", help="of `bench`")
    add("--users", metavar="N", type=int, default=20, help="default: %(default)s")
    add("--threads", metavar="N", type=int, default=core_count(), help="default: %(default)s")
    add("--seconds", type=float, default=60, help="of each run (%(default)s)")
    add(
        "--memory-mb",
        metavar="N",
        type=int,
        action="append",
        help=f"runs with this budget; by default {' and '.join(map(str, _BUDGETS_MB))}",
    )
    add(
        "--at-once",
        metavar="N",
        type=int,
        action="append",
        help="runs in which each user keeps so many calls at the server; by default 8, and 1",
    )
    given = parser.parse_args(arguments)
    numbers = [given.users, given.threads, given.seconds, *(given.memory_mb or ())]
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
