"""Measures the kernel's noise, holds the model to it, and rewrites docs/reference/security.md.

  stages [SET...]   measure each stage on every shipped set, or on those named; a SET that is a
                    parameter file is measured and printed, but not recorded
  failures          count failures on weakened sets
  report            set what is recorded beside the model, and rewrite the tables and the plot

With no step it does all three.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from devtools.noise import failures, page, plot, stages, tables
from devtools.noise.predictions import CHAIN_LENGTH
from devtools.noise.record import Record
from devtools.noise.sampler import ParameterSet, default_set, shipped_sets
from devtools.paths import ROOT
from devtools.process import DevError, exiting_on_failure, say
from scytale import ScytaleError
from scytale.parameters import describe

_SEEDS = range(1, 9)
_ROUNDS = 3
_DEFAULT_SET_ROUNDS = 6
_PREDICTED_FAILURES = 256
# A chain fails less often than predicted, so these aim high for counts of 2^-6 to 2^-14.
_CHAIN_RATES = (-4, -6, -8, -10, -12)
_WEAKENED_CHAIN_RATES = _CHAIN_RATES[:-1]
# For each source of selectors: the chains under each key, and the one rate, of the other sets.
# The default set has twice the chains. Expansions are cheap, and far below the bound on some sets.
_SOURCES: dict[failures.Source, tuple[int, int]] = {"bootstrap": (128, -8), "expansion": (256, -6)}


def _read_set(choice: str) -> ParameterSet:
    describe(choice, allow_insecure_parameters=True)  # The compiler says what is wrong with it.
    path = Path(choice) if Path(choice).is_file() else ROOT / "params" / f"{choice}.json"
    fields: ParameterSet = json.loads(path.read_text())
    return fields


def _measure_stages(record: Record, choices: Sequence[str]) -> list[str]:
    shipped, faults = shipped_sets(), []
    for choice, fields in {each: _read_set(each) for each in choices or shipped}.items():
        say(f"measuring the stages of {choice}")
        rounds = _DEFAULT_SET_ROUNDS if fields == default_set() else _ROUNDS
        measurements = stages.measure(fields, _SEEDS, rounds)
        if shipped.get(choice) == fields:
            record.sets[choice], record.stages[choice] = fields, measurements
            for retired in record.sets.keys() - shipped:
                del record.sets[retired], record.stages[retired]
            record.save()
        compared = stages.compare(measurements, fields)
        print(f"{choice}\n{tables.one_set(compared)}\n", flush=True)
        faults += [f"{choice}: {it}" for each in compared for it in each.faults(allow_chance=False)]
    return faults


def _count_failures(record: Record) -> list[str]:
    default = default_set()
    say("counting wrong bootstraps")
    counts = [
        failures.count_bootstraps(default, uses, rate, _PREDICTED_FAILURES)
        for uses in (0, 1, CHAIN_LENGTH)
        for rate in (_WEAKENED_CHAIN_RATES if uses else failures.RATES)
    ]
    say("counting wrong decryptions")
    for fields in shipped_sets().values():
        for source, (chains, rate) in _SOURCES.items():
            uses, rates = [1, CHAIN_LENGTH], [rate]
            if fields == default:
                uses, rates, chains = [1, 4, CHAIN_LENGTH], [*_CHAIN_RATES], 2 * chains
            counts += failures.count_decryptions(fields, source, uses, rates, _SEEDS, chains)
    record.failures = counts
    record.save()
    print(tables.failures(counts), flush=True)
    return [fault for count in counts for fault in count.faults(allow_chance=False)]


def _report(record: Record, *, with_tables: bool) -> list[str]:
    if not record.failures:
        raise DevError("no failures have been counted: run ./dev noise failures")
    comparison = page.Comparison(record)
    if with_tables:
        for name, compared in comparison.sets.items():
            print(f"{name}\n{tables.one_set(compared)}\n")
        print(tables.failures(comparison.counts))
    page.PATH.write_text(comparison.page())
    plot.draw(comparison.counts, page.PLOT)
    return comparison.faults()


def main() -> int:
    parser = argparse.ArgumentParser(
        "./dev noise", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", nargs="?", choices=("stages", "failures", "report"))
    parser.add_argument("sets", metavar="SET", nargs="*")
    given = parser.parse_args()
    if given.sets and given.step != "stages":
        parser.error("only stages takes sets")

    record, faults = Record.load(), []
    if given.step in ("stages", None):
        faults = _measure_stages(record, given.sets)
    if given.step in ("failures", None):
        faults = _count_failures(record)
    if given.step in ("report", None):
        faults = _report(record, with_tables=given.step == "report")
    for fault in faults:
        say(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    with exiting_on_failure(ScytaleError):
        sys.exit(main())
