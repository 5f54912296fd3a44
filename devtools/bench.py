"""`./dev bench`: runs the benchmarks encrypted, through the `scytale` command."""

import argparse
import json
import os
import random
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import Benchmark, all_benchmarks
from devtools import build, toolchain
from devtools.process import DevError, core_count, output_of

_ROW = "{:22}{:>10}{:>11}{:>10}{:>12}{:>13}{:>10}{:>9}"


@dataclass(frozen=True)
class Measurement:
    seconds: float
    blind_rotations: int
    external_products: int
    peak_megabytes: int


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument(
        "names", metavar="NAME", nargs="*", help="a program or a family; by default, all"
    )
    parser.add_argument("--mapper", choices=("auto", "lut"), default="auto")
    parser.add_argument("--params", default="default", metavar="NAME|FILE")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="keep the best of N")
    given = parser.parse_args(arguments)
    if given.repeat < 1:
        parser.error("--repeat must be at least 1")
    known = all_benchmarks()
    for name in given.names:
        if not any(name in (b.name, b.family) for b in known):
            parser.error(f"unknown benchmark {name!r}; see {', '.join(b.name for b in known)}")
    chosen = [b for b in known if not given.names or {b.name, b.family} & set(given.names)]
    params = Path(given.params).resolve() if os.path.isfile(given.params) else given.params

    build.refresh_all()
    cores = core_count()
    print(f"{_processor()}, {cores} cores; mapper {given.mapper}, parameters {given.params}")
    print("Times are in seconds; evaluation leaves out keys, encryption and decryption.")
    headings = ("compile", "rotations", "products", "1 thread", f"{cores} threads", "speed-up")
    print(_ROW.format("program", *headings, "peak MB"), flush=True)
    for benchmark in chosen:
        options = ["--mapper", given.mapper, f"--params={params}"]
        with TemporaryDirectory() as folder:
            print(_row(benchmark, options, given.repeat, Path(folder)), flush=True)
    return 0


def _row(benchmark: Benchmark, options: list[str], repeat: int, folder: Path) -> str:
    program = folder / "program.scy"
    start = time.perf_counter()
    command = [*toolchain.SCYTALE, "compile", str(benchmark.source), "-o", str(program), *options]
    output_of(command, f"compiling {benchmark.name}", toolchain.environment())
    compile_seconds = time.perf_counter() - start

    def best(threads: int) -> Measurement:
        runs = (_measure(benchmark, program, threads) for _ in range(repeat))
        return min(runs, key=lambda run: run.seconds)

    serial, parallel = best(1), best(core_count())
    return _ROW.format(
        benchmark.name,
        f"{compile_seconds:.1f}",
        f"{parallel.blind_rotations:,}",
        f"{parallel.external_products:,}",
        f"{serial.seconds:.2f}",
        f"{parallel.seconds:.2f}",
        f"{serial.seconds / parallel.seconds:.2f}",
        max(serial.peak_megabytes, parallel.peak_megabytes),
    )


def _measure(benchmark: Benchmark, program: Path, threads: int) -> Measurement:
    call = benchmark.draw(random.Random())
    report = program.with_name("report.json")
    options = ["--json", "--unsigned", f"--threads={threads}", f"--report={report}"]
    command = [*toolchain.SCYTALE, "run", str(program), *map(json.dumps, call), *options]
    with subprocess.Popen(command, env=toolchain.environment(), stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise DevError(f"running {benchmark.name} failed")
    if (results := json.loads(printed)) != (expected := benchmark.expected(call)):
        raise DevError(f"{benchmark.name} of {call} gave {results}, not {expected}")
    figures = json.loads(report.read_text())
    return Measurement(
        figures["evaluate_seconds"],
        figures["blind_rotations"],
        figures["external_products"],
        usage.ru_maxrss // 1024,
    )


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, "unknown processor")
