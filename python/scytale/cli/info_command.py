"""show a program's cost and failure probability, or what any other file is"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scytale import _runtime
from scytale.cli.compile_flags import add_compile_options, compile_options, load_or_compile
from scytale.cli.file_facts import READERS
from scytale.cli.parser import Parser, named_values
from scytale.cli.rows import one_line, power_of_two
from scytale.client.interface import Named
from scytale.frontends.languages import is_source
from scytale.frontends.options import CompileOptions
from scytale.server.prediction import UnpredictableError, predict
from scytale.server.program import Program
from scytale.support.errors import count

_MAX_LINES = 20


class _Column(NamedTuple):
    key: str
    heading: str
    width: int
    precision: str = ""


_COLUMNS = (
    _Column("rounds", "rounds", 10),
    _Column("blind_rotations", "rotations", 10),
    _Column("boundary_rotations", "at boundary", 13),
    _Column("expansions", "expansions", 12),
    _Column("external_products", "products", 12),
    _Column("estimated_seconds", "seconds", 10, ".2f"),
)


def add_arguments(parser: Parser) -> None:
    parser.add_path("file", "a source, or any Scytale file")
    parser.add_path("more_sources", "a design's others", "SOURCE", nargs="*", default=[])
    parser.add_switch("--json", "print the whole report as JSON")
    parser.add_repeated(
        "--arg", "ARG=VALUE", "with --cores, a public argument that steers the program"
    )
    add_compile_options(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    if given.arg and not given.cores:
        parser.error("--arg needs --cores")
    claim = _runtime.file_kind(given.file)
    if claim and claim[0] in READERS and not given.more_sources:
        if compile_options(parser, given) != CompileOptions():
            parser.error(f"{given.file} is a {claim[0]} file, so it takes no options for compiling")
        _show_file(given.file, *claim, as_json=given.json)
        return
    cores = given.cores
    if not is_source(given.file):
        given.cores = None  # a compiled program's time can be predicted for any number
    program = load_or_compile(parser, given, given.more_sources)
    report = program.report
    if cores:
        values = named_values(parser, program.signature, given.arg)
        report = report | _predict(program, cores, values)
    print(json.dumps(report) if given.json else "\n".join(_describe(program, report)))


def _predict(program: Program, cores: int, values: Named) -> dict[str, Any]:
    try:
        predicted = predict(program, cores, values)
    except UnpredictableError as error:
        return {"cores": cores, "predicted_seconds": None, "not_predicted": str(error)}
    return {
        "cores": cores,
        "predicted_seconds": predicted.seconds,
        "predicted_batches": predicted.batches,
    }


def _show_file(path: Path, kind: str, version: int, *, as_json: bool) -> None:
    facts, lines = READERS[kind](path)
    size = path.stat().st_size
    if as_json:
        print(json.dumps({"kind": kind, "version": version, "bytes": size, **facts}))
        return
    print(f"{kind} file, version {version}, {count(size, 'byte')}")
    for label, value in lines:
        # The names in a file come from whoever wrote it.
        print(one_line(f"  {label:12} {value}"))


def _describe(program: Program, report: Mapping[str, Any]) -> Iterator[str]:
    loops = report["run_time_loops"]
    failure = power_of_two(report["log2_failure"])
    if loops:
        worst = power_of_two(max(loop["log2_failure"] for loop in loops))
        failure += f" with one round of each loop; each further round adds up to {worst}"
    facts = {
        **_describe_names(program),
        "parameters": report["params"],
        **_describe_checks(program),
        "blind rotations": _work(report, "blind_rotations"),
        **_describe_expansions(report),
        "on the critical path": _work(report, "depth"),
        "external products": _work(report, "external_products"),
        "estimated time": _work(report, "estimated_seconds") + " on one core",
        **_describe_prediction(report),
        **_describe_feedback(program, report),
        "failure of a call": failure,
        "worst bootstrap": power_of_two(report["log2_failure_per_bootstrap"])
        + f" (target {power_of_two(report['log2_failure_target'])})",
    }
    yield str(program.signature)
    yield from (f"  {label:22}{value}" for label, value in facts.items())
    # An older program's report has no such list.
    yield from _table("Loops that stayed rolled:", report.get("rolled_loops", []))
    passes = [each for loop in loops for each in (loop, *loop.get("groups", ()))]
    # In an older program's report only a group says how many rounds it runs.
    passes = [{"rounds": 1, **each} for each in passes]
    yield from _table("Each pass through a loop with run-time bounds:", passes)
    if refreshes := sum(loop.get("refreshes", 0) for loop in loops):
        yield f"  {refreshes:,} of a round's rotations are refreshes, which seldom need to run"
    yield from _table(f"{'Besides, by' if loops else 'By'} source line:", report["by_line"])


def _work(report: Mapping[str, Any], key: str) -> str:
    """One count for a call. The totals leave out run-time loops, so those come first."""

    def figure(counts: Mapping[str, Any]) -> str:
        return f"{counts[key]:,.2f} s" if key == "estimated_seconds" else f"{counts[key]:,}"

    loops = [loop for loop in report["run_time_loops"] if loop[key]]
    if not loops:
        return ("" if report["exact"] or report["run_time_loops"] else "at most ") + figure(report)
    costliest = max(loops, key=lambda loop: loop[key])
    text = f"{figure(costliest)} a round"
    if len(loops) > 1:
        text = f"up to {text} of {len(loops)} loops"
    return f"{text}, plus {figure(report)}" if report[key] else text


def _describe_expansions(report: Mapping[str, Any]) -> dict[str, str]:
    if not any(counts.get("expansions") for counts in (report, *report["run_time_loops"])):
        return {}
    return {"expansions": _work(report, "expansions")}


def _describe_feedback(program: Program, report: Mapping[str, Any]) -> dict[str, str]:
    """What a call costs on digits, and on its own results, where that is more."""
    if "steady_state" not in report:
        return {}
    digits, steady = report["fed_back"], report["steady_state"]
    facts = {}
    if _work(digits, "blind_rotations") != _work(report, "blind_rotations"):
        facts["with digits"] = (
            f"blind rotations {_work(digits, 'blind_rotations')}; "
            f"time {_work(digits, 'estimated_seconds')}"
        )
    if steady["blind_rotations"] != digits["blind_rotations"]:
        names = ", ".join(program.signature.arguments[index].name for index in steady["arguments"])
        steady = digits | steady
        facts["in the steady state"] = one_line(
            f"blind rotations {_work(steady, 'blind_rotations')}; "
            f"time {_work(steady, 'estimated_seconds')}; with {names} fed back"
        )
    return facts


def _describe_names(program: Program) -> dict[str, str]:
    names = program.signature.result_names
    return {"results": one_line(", ".join(names))} if names else {}


def _describe_checks(program: Program) -> dict[str, str]:
    executable = program.executable
    kinds = {"encrypted": executable.secret_checks, "in the clear": executable.public_checks}
    counts = [f"{len(checks):,} {kind}" for kind, checks in kinds.items() if checks]
    return {"checks": ", ".join(counts)} if counts else {}


def _describe_prediction(report: Mapping[str, Any]) -> dict[str, str]:
    if "cores" not in report:
        return {}
    if report["predicted_seconds"] is None:
        return {"predicted time": f"unknown: {report['not_predicted']}"}
    cores = count(report["cores"], "core")
    return {"predicted time": f"{report['predicted_seconds']:,.2f} s on {cores} (not measured)"}


def _table(title: str, rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    if not rows:
        return
    columns = [
        column
        for column in _COLUMNS
        if column.key in rows[0]
        and (column.key != "expansions" or any(row[column.key] for row in rows))
    ]
    yield f"\n{title}"
    yield "  " + "".join(f"{column.heading:>{column.width}}" for column in columns) + "  where"
    for row in rows[:_MAX_LINES]:
        figures = "".join(f" {row[each.key]:{each.width - 1},{each.precision}}" for each in columns)
        yield f"  {figures}  " + (f"{row['file']}:{row['line']}" if row["file"] else "(unknown)")
    if len(rows) > _MAX_LINES:
        yield f"  and {count(len(rows) - _MAX_LINES, 'more line')}; --json lists them all"
