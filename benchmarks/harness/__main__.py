"""Runs Scytale and its peers in turn, encrypted, and checks every result."""

import argparse
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import models
from benchmarks.applications import APPLICATIONS
from benchmarks.harness import chart, headline, tables, whole_arrays
from benchmarks.harness.cluster import race_workers
from benchmarks.harness.contestants import contestants
from benchmarks.harness.nominal import race_release
from benchmarks.harness.race import Effort, race
from benchmarks.harness.results import NOMINAL, BenchError, Race, Results, processor_name
from benchmarks.harness.rotation import race_rotations
from benchmarks.harness.server import Servers
from benchmarks.harness.trained_models import race_model
from benchmarks.operations import OPERATIONS
from benchmarks.workloads import FAMILY, WORKLOADS
from devtools.paths import ROOT
from devtools.process import core_count, exiting_on_failure, say
from scytale import ScytaleError

_ROWS = 32
_PATIENCE = 30


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument(
        "names", metavar="NAME", nargs="*", help="a program or a family; by default, all"
    )
    parser.add_argument(
        "--headline", action="store_true", help="run what the README shows, on one thread"
    )
    parser.add_argument(
        "--release",
        metavar="PYTHON",
        type=Path,
        help="also time the first release, which this interpreter has, for nominal seconds",
    )
    parser.add_argument(
        "--concrete",
        metavar="PYTHON",
        type=Path,
        help="also time Concrete ML on the models, which this interpreter has",
    )
    parser.add_argument(
        "--against",
        metavar="PEER",
        action="append",
        choices=["none", *(contestant.name for contestant in contestants()[1:])],
        help="run only this beside Scytale: %(choices)s; may be repeated",
    )
    parser.add_argument(
        "--threads", metavar="N", type=int, action="append", help="default: 1, and one a core"
    )
    parser.add_argument("--repeat", metavar="N", type=int, default=5, help="the most runs (5)")
    parser.add_argument(
        "--patience",
        metavar="SECONDS",
        type=float,
        help=f"stop after three runs or more that have taken so long ({_PATIENCE})",
    )
    parser.add_argument("--mapper", choices=("auto", "lut"), help="for Scytale")
    parser.add_argument("--params", metavar="NAME|FILE", help="for Scytale")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        type=Path,
        default=ROOT / "dist" / "bench",
        help="for results.json, results.md and chart.svg (dist/bench)",
    )
    parser.add_argument(
        "--update", action="store_true", help="keep the folder's results for other programs"
    )
    return parser


def _plan(
    parser: argparse.ArgumentParser, given: argparse.Namespace, servers: Servers
) -> dict[str, Callable[[], Race]]:
    """The races that were asked for, in that order."""
    if given.headline and (given.names or given.against):
        parser.error("--headline chooses the programs and the peers itself")
    threads = sorted(set(given.threads or ((1,) if given.headline else (1, core_count()))))
    patience = given.patience
    if patience is None:
        patience = headline.PATIENCE if given.headline else _PATIENCE
    if min(*threads, given.repeat, patience) <= 0:
        parser.error("--threads, --repeat and --patience must be positive")
    effort = Effort(threads, given.repeat, patience)
    options = {name: value for name in ("mapper", "params") if (value := getattr(given, name))}
    field = [
        contestant
        for contestant in contestants(**options)
        if given.against is None or contestant.name in ("scytale", *given.against)
    ]
    programs = {benchmark.name: benchmark for benchmark in (*OPERATIONS, *APPLICATIONS)}
    brief = replace(effort, patience=given.patience or whole_arrays.PATIENCE)
    races: dict[tuple[str, str], Callable[[], Race]] = {
        ("rotation", "rotation"): partial(race_rotations, given.params or "default"),
        **{
            (name, benchmark.family): partial(race, benchmark, field, servers, effort)
            for name, benchmark in programs.items()
        },
        **{
            (each.benchmark.name, FAMILY): partial(
                whole_arrays.race_workload, each, field, servers, brief
            )
            for each in WORKLOADS
        },
        **{
            (name, models.FAMILY): partial(
                race_model, name, servers, replace(brief, least_runs=1), given.concrete
            )
            for name in models.MODELS
        },
        ("cluster_rows", "cluster"): partial(race_workers, programs["multiply_16"], _ROWS, effort),
        ("cluster_aes", "cluster"): partial(race_workers, programs["aes"], 1, effort),
    }
    chosen: dict[str, Callable[[], Race]] = {}
    if given.release:
        chosen[NOMINAL] = partial(race_release, given.release)
    if given.headline:
        for name, names in headline.PROGRAMS.items():
            entrants = [contestant for contestant in field if contestant.name in names]
            chosen[name] = partial(race, programs[name], entrants, servers, effort)
        return chosen
    for wanted in given.names or [name for name, _ in races]:
        matches = {names[0]: run for names, run in races.items() if wanted in names}
        if not matches:
            parser.error(f"unknown benchmark {wanted!r}; see {', '.join(n for n, _ in races)}")
        chosen |= matches
    return chosen


def _earlier_results(given: argparse.Namespace) -> Results:
    fresh = Results(processor_name(Path("/proc/cpuinfo").read_text()), core_count())
    if not given.update:
        return fresh
    earlier = Results.load(given.output / "results.json")
    if (earlier.processor, earlier.cores) != (fresh.processor, fresh.cores):
        raise BenchError(f"{given.output} has another machine's results, so --update cannot add")
    # A core's speed on another day says little of these times.
    earlier.races.pop(NOMINAL, None)
    return earlier


def main(arguments: list[str]) -> None:
    parser = _parser()
    given = parser.parse_args(arguments)
    with closing(Servers()) as servers:
        plan = _plan(parser, given, servers)
        results = _earlier_results(given)
        given.output.mkdir(parents=True, exist_ok=True)
        for name, run in plan.items():
            results.races[name] = run()
            print(tables.race_table(results, name), end="\n\n", flush=True)
            # After each, so that an interrupted run keeps what it has.
            results.save(given.output / "results.json")
            (given.output / "results.md").write_text(tables.document(results))
    chart.draw(results, given.output / "chart.svg")
    say(f"the table, JSON and chart are in {given.output}")


if __name__ == "__main__":
    with exiting_on_failure(ScytaleError):
        main(sys.argv[1:])
