"""measure a program's noise under a throw-away key, against the compiler's predictions"""

import argparse
import dataclasses
import json
from collections.abc import Iterator

from scytale.audit import DEFAULT_CALLS, MIN_CALLS, Finding, Report, audit
from scytale.cli.compile_flags import add_compile_options, load_or_compile
from scytale.cli.parser import MAX_THREADS, Parser, named_values
from scytale.cli.progress import ProgressBar
from scytale.server.program import Program
from scytale.support.errors import ScytaleError, count

_MAX_CALLS = 100_000
_MAX_LISTED = 10


def add_arguments(parser: Parser) -> None:
    parser.add_path("file", "a source or a program file")
    parser.add_path("more_sources", "a design's others", "SOURCE", nargs="*", default=[])
    meaning = f"how many on random inputs, and again on worst-case ones (default {DEFAULT_CALLS})"
    parser.add_count("--calls", meaning, MIN_CALLS, _MAX_CALLS, default=DEFAULT_CALLS)
    parser.add_repeated("--arg", "ARG=VALUE", "give an argument this value in every call")
    parser.add_count("--threads", "default: one for each core", 1, MAX_THREADS)
    parser.add_switch("--json", "print every bootstrap too, as JSON")
    add_compile_options(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    program = load_or_compile(parser, given, given.more_sources)
    fixed = named_values(parser, program.signature, given.arg)
    with ProgressBar(program, 2 * given.calls, wanted=True) as bar:
        bar.start_evaluating()
        report = audit(
            program, calls=given.calls, fixed=fixed, threads=given.threads, progress=bar.show
        )
    if given.json:
        print(json.dumps(dataclasses.asdict(report)))
    else:
        print("\n".join(_describe(program, report)))
    if not report.passed:
        what = "wrong results" if report.too_many_wrong else "noise"
        raise ScytaleError(
            f"the audit found more {what} than the compiler predicted, by more than chance allows"
        )


def _describe(program: Program, report: Report) -> Iterator[str]:
    yield f"{report.program} on {report.params}: {report.calls:,} calls under a throw-away key"
    for inputs in dict.fromkeys(finding.inputs for finding in report.summary):
        title = f"log2 variance on {inputs} inputs"
        yield f"\n{title:42}{'samples':>10}{'predicted':>11}{'measured':>10}"
        for finding in report.summary:
            if finding.inputs == inputs:
                yield _row(_place(program, finding), finding)
        loud = [each for each in report.bootstraps if each.inputs == inputs and each.exceeded]
        for finding in loud[:_MAX_LISTED]:
            yield _row(f"digit at bootstrap number {finding.sites[0]}", finding)
        if len(loud) > _MAX_LISTED:
            yield f"  and {count(len(loud) - _MAX_LISTED, 'more bootstrap')}; --json lists them all"

    yield f"\n{count(report.wrong_calls, 'call')} gave a wrong result."
    if report.passed:
        checked = len({finding.sites[0] for finding in report.bootstraps})
        yield f"No prediction is exceeded beyond chance, at {count(checked, 'bootstrap')}."


def _place(program: Program, finding: Finding) -> str:
    if finding.stage == "result":
        results, site = program.signature.results, finding.sites[0]
        return f"result {results[site].name}" if site < len(results) else "status"
    if finding.stage == "sum":
        return "digits of wide sums"
    bootstraps = count(len(finding.sites), "bootstrap")
    return f"digits at {bootstraps}" if finding.stage == "digit" else f"switched at {bootstraps}"


def _row(place: str, finding: Finding) -> str:
    def figure(log2: float) -> str:
        return f"{log2:.2f}" if log2 > -1000 else "none"

    return (
        f"  {place:40}{finding.samples:10,}{figure(finding.predicted_log2_variance):>11}"
        f"{figure(finding.measured_log2_variance):>10}{'  EXCEEDED' * finding.exceeded}"
    )
