"""make keys, encrypt the values, evaluate a program, and decrypt its results"""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path

from scytale import files
from scytale.cli.compile_flags import add_compile_options, load_or_compile, split_sources
from scytale.cli.parser import (
    Parser,
    add_evaluation_options,
    add_printing_options,
    format_results,
    positional_values,
)
from scytale.cli.progress import ProgressBar
from scytale.inputs import read_calls
from scytale.runner import Runner


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a source or a program file")
    parser.add_argument(
        "values",
        metavar="VALUE",
        nargs="*",
        default=[],
        help="after any more sources, one for each argument: an integer or a nested JSON list",
    )
    parser.add_argument(
        "--inputs",
        metavar="FILE",
        type=Path,
        help="a call a row, as JSON Lines or as CSV with a header; - is stdin",
    )
    parser.add_argument(
        "--simulate", action="store_true", help="run the compiled circuit without encryption"
    )
    add_evaluation_options(parser)
    add_printing_options(parser)
    add_compile_options(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    more_sources, values = split_sources(given.values)
    if given.inputs and values:
        parser.error("give either values or --inputs, not both")
    if given.report:
        if given.json and given.report == files.STANDARD_STREAM:
            parser.error("--json keeps stdout for results, so --report needs a file")
        parser.refuse_overwrite(given.report, given.file, *more_sources, given.inputs, given.params)

    with files.output(given.report) if given.report else nullcontext() as write_report:
        program = load_or_compile(parser, given, more_sources)
        if given.inputs:
            calls = read_calls(given.inputs, program.signature)
        else:
            calls = [positional_values(program.signature, values)]
        with ProgressBar(program, len(calls), wanted=not given.simulate) as bar:
            runner = Runner(
                program.parameters,
                simulate=given.simulate,
                threads=given.threads,
                allow_insecure_parameters=given.allow_insecure_parameters,
            )
            bar.start_evaluating()
            for results in runner.map(program, calls, unsigned=given.unsigned, progress=bar.show):
                bar.print(format_results(results, as_json=given.json))
        if write_report:
            write_report(json.dumps(runner.report(), indent=2).encode() + b"\n")
