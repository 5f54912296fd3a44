"""make keys, encrypt the values, evaluate a program, and decrypt its results"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack, closing

from scytale.cli.compile_flags import add_compile_options, load_or_compile, split_sources
from scytale.cli.evaluation import open_cluster, open_report, refuse_shared_outputs
from scytale.cli.parser import (
    Parser,
    add_digits_option,
    add_evaluation_options,
    add_printing_options,
    positional_values,
)
from scytale.cli.progress import ProgressBar
from scytale.cli.rows import Failures, print_rows
from scytale.server.runner import Runner
from scytale.support import files
from scytale.values.inputs import Calls, read_calls
from scytale.values.literals import Value


def add_arguments(parser: Parser) -> None:
    parser.add_path("file", "a source or a program file")
    meaning = "after any more sources, one for each argument: a number, JSON, or @FILE"
    parser.add_text("values", "VALUE", meaning, nargs="*", default=[])
    parser.add_path("--inputs", "a call a row, as JSON Lines or as CSV with a header; - is stdin")
    parser.add_switch("--simulate", "run the compiled circuit without encryption")
    add_digits_option(parser)
    add_evaluation_options(parser)
    add_printing_options(parser)
    add_compile_options(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    more_sources, values = split_sources(given.values)
    if given.inputs and values:
        parser.error("give either values or --inputs, not both")
    if given.json and given.report == files.STANDARD_STREAM:
        parser.error("--json keeps stdout for results, so --report needs a file")
    refuse_shared_outputs(parser, {"--report": given.report, "--checkpoint": given.checkpoint})
    for output in filter(None, (given.report, given.checkpoint)):
        parser.refuse_overwrite(output, given.file, *more_sources, given.inputs, given.params)

    with ExitStack() as stack:
        write_report = stack.enter_context(open_report(given.report))
        program = load_or_compile(parser, given, more_sources)
        calls: Calls[list[Value]] | Sequence[list[Value]]
        if given.inputs:
            calls = stack.enter_context(read_calls(given.inputs, program.signature))
        else:
            calls = [positional_values(program.signature, values)]
        client = stack.enter_context(open_cluster(given))
        bar = stack.enter_context(ProgressBar(program, len(calls), wanted=not given.simulate))
        runner = Runner(
            program.parameters,
            simulate=given.simulate,
            threads=given.threads,
            cluster=client,
            sanitize=given.sanitize,
            digits=given.digits,
            allow_insecure_parameters=given.allow_insecure_parameters,
        )
        bar.start_evaluating()
        rows = runner.map(
            program, calls, unsigned=given.unsigned, progress=bar.show, checkpoint=given.checkpoint
        )
        stack.enter_context(closing(rows))
        failures = Failures(is_batch=bool(given.inputs))
        print_rows(failures.watch(rows), as_json=given.json, show=bar.print)
        write_report(runner.report())
    failures.check()
