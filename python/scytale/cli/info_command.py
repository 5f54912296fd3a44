"""show a program's signature, cost and failure probability"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from scytale.cli.parser import Parser, add_compile_options, load_or_compile
from scytale.errors import count
from scytale.program import Program

_MAX_LINES = 20


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a program or a source file")
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
    add_compile_options(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    program = load_or_compile(parser, given)
    print(json.dumps(program.report) if given.json else "\n".join(_describe(program)))


def _describe(program: Program) -> Iterator[str]:
    report = program.report
    bound = "" if report["exact"] or report["run_time_loops"] else "at most "
    facts = {
        "parameters": report["params"],
        "blind rotations": f"{bound}{report['blind_rotations']:,}",
        "on the critical path": f"{bound}{report['depth']:,}",
        "external products": f"{bound}{report['external_products']:,}",
        "estimated time": f"{report['estimated_seconds']:,.2f} s on one core",
        "failure of a call": _probability(report["log2_failure"]),
        "worst bootstrap": _probability(report["log2_failure_per_bootstrap"])
        + f" (target {_probability(report['log2_failure_target'])})",
    }
    yield str(program.signature)
    yield from (f"  {label:22}{value}" for label, value in facts.items())
    yield from _table("By source line:", report["by_line"])
    yield from _table(
        "Besides, each round of a loop with run-time bounds:", report["run_time_loops"]
    )


def _probability(log2: float) -> str:
    return f"2^{round(log2, 1):g}"


def _table(title: str, rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    if not rows:
        return
    yield f"\n{title}"
    yield f"  {'rotations':>10}{'products':>12}{'seconds':>10}  where"
    for row in rows[:_MAX_LINES]:
        where = f"{row['file']}:{row['line']}" if row["file"] else "(unknown)"
        yield (
            f"  {row['blind_rotations']:10,}{row['external_products']:12,}"
            f"{row['estimated_seconds']:10,.2f}  {where}"
        )
    if len(rows) > _MAX_LINES:
        yield f"  and {count(len(rows) - _MAX_LINES, 'more line')}; --json lists them all"
