"""evaluate a program on ciphertext files, with only the server key"""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path

from scytale import files
from scytale.ciphertexts import Ciphertexts
from scytale.cli.parser import Parser, add_ciphertext_output, add_evaluation_options, named_values
from scytale.cli.progress import ProgressBar
from scytale.keys import ServerKey
from scytale.program import Program


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a program file")
    parser.add_argument(
        "ciphertexts",
        metavar="CIPHERTEXTS",
        type=Path,
        nargs="*",
        default=[],
        help="files from encrypt, joined by name, or from eval, which fill the rest in order",
    )
    parser.add_argument("--key", metavar="FILE", type=Path, required=True, help="a server key")
    parser.add_argument(
        "--arg",
        metavar="ARG=VALUE",
        action="append",
        default=[],
        help="a public argument; may be repeated",
    )
    parser.add_argument(
        "--no-compress", action="store_true", help="write the results at their full size"
    )
    add_evaluation_options(parser)
    add_ciphertext_output(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    # The results may replace a file of earlier ones, to carry a state from call to call.
    parser.refuse_overwrite(given.output, given.file)
    if given.report:
        if given.report.resolve() == given.output.resolve():
            parser.error("--report and -o need different files")
        parser.refuse_overwrite(given.report, given.file, *given.ciphertexts)

    with (
        files.output(given.output) as write,
        files.output(given.report) if given.report else nullcontext() as write_report,
    ):
        program = Program.load(given.file)
        values = named_values(parser, program.signature, given.arg)
        sources = [Ciphertexts.load(path) for path in given.ciphertexts]
        key = ServerKey.load(given.key).with_threads(given.threads)
        with ProgressBar(program, 1, wanted=True) as bar:
            bar.start_evaluating()
            results = program.evaluate_named(key, sources, values, bar.show)
        write((results if given.no_compress else key.compress(results)).to_bytes())
        if write_report:
            write_report(json.dumps(key.report(), indent=2).encode() + b"\n")
