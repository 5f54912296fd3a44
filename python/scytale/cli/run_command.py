"""make keys, encrypt the values, evaluate a program, and decrypt its results"""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path

from scytale import files
from scytale.cli.parser import Parser, add_compile_options, integer_between, load_or_compile
from scytale.cli.progress import ProgressBar
from scytale.errors import reporting
from scytale.runner import Runner
from scytale.signature import Signature
from scytale.values import Value, parse_value, read_rows

_MAX_THREADS = 1024


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a source or a program file")
    parser.add_argument(
        "values",
        metavar="VALUE",
        nargs="*",
        default=[],
        help="one for each argument: an integer or a nested JSON list",
    )
    parser.add_argument(
        "--inputs",
        metavar="FILE",
        type=Path,
        help="JSON Lines, one array of arguments for each call; - is stdin",
    )
    parser.add_argument(
        "--simulate", action="store_true", help="run the compiled circuit without encryption"
    )
    parser.add_argument(
        "--threads",
        metavar="N",
        type=integer_between(1, _MAX_THREADS),
        help="default: one for each core",
    )
    parser.add_argument("--json", action="store_true", help="print one array of results a call")
    parser.add_argument("--unsigned", action="store_true", help="print results as bit patterns")
    parser.add_argument(
        "--report", metavar="FILE", type=Path, help="write the evaluation's time and counts as JSON"
    )
    add_compile_options(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    if given.inputs and given.values:
        parser.error("give either values or --inputs, not both")
    if given.report:
        if given.json and given.report == files.STANDARD_STREAM:
            parser.error("--json keeps stdout for results, so --report needs a file")
        parser.refuse_overwrite(given.report, given.file, given.inputs, given.params)

    with files.output(given.report) if given.report else nullcontext() as write_report:
        program = load_or_compile(parser, given)
        calls = _read_calls(program.signature, given)
        with ProgressBar(program, len(calls), wanted=not given.simulate) as bar:
            runner = Runner(program.parameters, simulate=given.simulate, threads=given.threads)
            bar.start_evaluating()
            for results in runner.map(program, calls, unsigned=given.unsigned, progress=bar.show):
                bar.print(json.dumps(results) if given.json else " ".join(map(str, results)))
        if write_report:
            write_report(json.dumps(runner.report(), indent=2).encode() + b"\n")


def _read_calls(signature: Signature, given: argparse.Namespace) -> list[list[Value]]:
    """Checks every value, so that a bad one is reported before any slow work."""
    if given.inputs:
        calls = []
        for where, call in read_rows(given.inputs):
            with reporting(where):
                signature.flatten(call)
            calls.append(call)
        return calls

    signature.check_count(len(given.values))
    call = []
    for port, text in zip(signature.arguments, given.values, strict=True):
        with reporting(f"argument {port.name}"):
            call.append(parse_value(text))
        port.flatten(call[-1], spelling=text.strip())
    return [call]
