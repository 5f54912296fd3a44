"""Command-line parsing that the commands share."""

import argparse
import json
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from scytale.compiler import CompileOptions, compile_file
from scytale.errors import abridge, reporting
from scytale.frontends import is_source
from scytale.program import Program
from scytale.signature import Signature
from scytale.values import Value, parse_value

_NEGATIVE_VALUE = re.compile(r"-[0-9]\w*")
_MAX_LUT_WIDTH = 12
_MAX_THREADS = 1024


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(
            prog=name,
            description=description,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def parse(self, arguments: Sequence[str]) -> argparse.Namespace:
        # argparse would take -0x10 for an option, but not with a space in front.
        spaced = [f" {text}" if _NEGATIVE_VALUE.fullmatch(text) else text for text in arguments]
        return self.parse_intermixed_args(spaced)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"scytale: error: {message}\nSee `{self.prog} --help`.\n")

    def refuse_overwrite(self, output: Path, *inputs: str | Path | None) -> None:
        for path in inputs:
            if path and os.path.isfile(path) and os.path.exists(output) and output.samefile(path):
                self.error(f"the output would overwrite the input {path}")


def integer_between(low: int, high: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", text) or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"expected {low} to {high}, not {text.strip()!r}")
        return int(text)

    return convert


def add_evaluation_options(parser: Parser) -> None:
    parser.add_argument(
        "--threads",
        metavar="N",
        type=integer_between(1, _MAX_THREADS),
        help="default: one for each core",
    )
    parser.add_argument(
        "--report", metavar="FILE", type=Path, help="write the evaluation's time and counts as JSON"
    )


def add_printing_options(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print one array of results a call")
    parser.add_argument("--unsigned", action="store_true", help="print results as bit patterns")


def add_ciphertext_output(parser: Parser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        required=True,
        help="the ciphertext file to write",
    )


def format_results(results: Sequence[Value], *, as_json: bool) -> str:
    return json.dumps(results) if as_json else " ".join(map(str, results))


def positional_values(signature: Signature, texts: Sequence[str]) -> list[Value]:
    """Reads and checks a value for each argument."""
    signature.check_count(len(texts))
    values = []
    for port, text in zip(signature.arguments, texts, strict=True):
        with reporting(f"argument {port.name}"):
            values.append(parse_value(text))
        port.flatten(values[-1], spelling=text.strip())
    return values


def named_values(
    parser: Parser, signature: Signature, texts: Sequence[str]
) -> list[tuple[str, Value]]:
    """Reads and checks each `--arg`."""
    pairs = []
    for text in texts:
        name, equals, spelling = text.partition("=")
        if not name or not equals:
            parser.error(f"--arg expects ARG=VALUE, not {abridge(text)!r}")
        port, index = signature.find(name)
        with reporting(f"argument {name}"):
            value = parse_value(spelling)
        port.flatten_piece(index, value, spelling.strip())
        pairs.append((name, value))
    return pairs


def add_compile_options(parser: Parser) -> None:
    group = parser.add_argument_group("compiling a source file")
    group.add_argument("--entry", metavar="NAME", help="the function to compile")
    group.add_argument(
        "--secret",
        metavar="ARG",
        action="append",
        help="make an argument secret, by name or position; may be repeated",
    )
    group.add_argument(
        "--bind",
        metavar="ARG=VALUE",
        action="append",
        help="fix a public argument and remove it from the signature; may be repeated",
    )
    group.add_argument(
        "--mapper",
        choices=("auto", "lut"),
        help="auto (the default) minimizes run time; lut maps to lookup tables with ABC",
    )
    group.add_argument(
        "--lut-width",
        metavar="N",
        type=integer_between(2, _MAX_LUT_WIDTH),
        help=f"with --mapper lut, the most inputs of a table (default {_MAX_LUT_WIDTH})",
    )
    group.add_argument("--params", metavar="NAME|FILE", help="the parameter set")


def compile_options(parser: Parser, given: argparse.Namespace) -> CompileOptions:
    if given.lut_width is not None and given.mapper != "lut":
        parser.error("--lut-width needs --mapper lut")
    return CompileOptions(
        entry=given.entry,
        secret=tuple(given.secret or ()),
        bind=_bindings(parser, given.bind or ()),
        mapper=given.mapper,
        lut_width=given.lut_width,
        params=given.params,
    )


def load_or_compile(parser: Parser, given: argparse.Namespace) -> Program:
    options = compile_options(parser, given)
    if is_source(given.file):
        return compile_file(given.file, options)
    program = Program.load(given.file)
    if options != CompileOptions():
        parser.error(f"{given.file} is already compiled, so it takes no options for compiling")
    return program


def _bindings(parser: Parser, texts: Sequence[str]) -> dict[str, Value]:
    bindings: dict[str, Value] = {}
    for text in texts:
        argument, equals, value = text.partition("=")
        if not argument or not equals:
            parser.error(f"--bind expects ARG=VALUE, not {text!r}")
        if argument in bindings:
            parser.error(f"--bind gives {argument} twice")
        with reporting(f"--bind {argument}"):
            bindings[argument] = parse_value(value)
    return bindings
