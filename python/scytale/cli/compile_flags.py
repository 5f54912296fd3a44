"""The flags of the commands that compile."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from scytale import _runtime
from scytale.cli.parser import Parser, add_insecure_flag, integer_between
from scytale.compiler.driver import compile_file
from scytale.frontends.languages import describe_sources, is_source
from scytale.frontends.options import CompileOptions
from scytale.server.program import Program
from scytale.support.errors import ScytaleError, abridge, reporting
from scytale.values.value_files import read_value

_MAX_LUT_WIDTH = 12
_MAX_CORES = 1_000_000
_positive_count = integer_between(1, 999_999_999)

_T = TypeVar("_T")


def add_compile_options(parser: Parser) -> None:
    group = parser.add_argument_group("compiling a source file")

    def repeatable(flag: str, metavar: str, meaning: str) -> None:
        group.add_argument(
            flag, metavar=metavar, action="append", default=[], help=f"{meaning}; may be repeated"
        )

    group.add_argument("--entry", metavar="NAME", help="the function or top module to compile")
    repeatable("--secret", "ARG", "make an argument secret, by name or position")
    repeatable("--bind", "ARG=VALUE", "fix a public argument and remove it from the signature")
    repeatable("--shape", "ARG=N", "C, C++: how many elements a pointer points to")
    repeatable("--public", "PORT", "netlists: make an input public")
    repeatable("--define", "NAME=VALUE", "set a C macro or a Verilog parameter")
    group.add_argument(
        "-I",
        "--include",
        metavar="DIR",
        type=Path,
        action="append",
        default=[],
        help="C, C++, Verilog: look for included files there too; may be repeated",
    )
    group.add_argument(
        "--cycles", metavar="N", type=_positive_count, help="netlists: clock cycles to run for"
    )
    group.add_argument(
        "--calibration",
        metavar="ROWS",
        type=Path,
        help="ONNX: typical rows of features, in a CSV or .npy file",
    )
    group.add_argument(
        "--bits",
        metavar="N",
        type=_positive_count,
        help="ONNX: quantize to N bits, not to the fewest that keep the predictions",
    )
    group.add_argument(
        "--predict", choices=("class", "scores"), help="ONNX: what the program returns"
    )
    group.add_argument(
        "--unchecked",
        action="store_true",
        help="drop assertions and the checks of indices, divisors and loop bounds",
    )
    group.add_argument(
        "--max-iter",
        metavar="N",
        type=_positive_count,
        help="the most rounds of a loop that a secret ends and that has no other limit",
    )
    group.add_argument(
        "--unroll-limit",
        metavar="GATES",
        type=_positive_count,
        help="the size to which one loop may unroll; 32000 by default",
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
    group.add_argument(
        "--cores",
        metavar="N",
        type=integer_between(1, _MAX_CORES),
        help="minimize the time on N cores, not the total work",
    )
    group.add_argument(
        "--params",
        metavar="NAME|FILE|auto",
        help="the parameter set; auto picks the fastest that suits the program",
    )
    group.add_argument(
        "--max-failure",
        metavar="P",
        help="the most that a whole call may fail with, such as 2^-100 or 1e-12",
    )
    add_insecure_flag(parser)


def compile_options(parser: Parser, given: argparse.Namespace) -> CompileOptions:
    if given.lut_width is not None and given.mapper != "lut":
        parser.error("--lut-width needs --mapper lut")
    return CompileOptions(
        entry=given.entry,
        secret=tuple(given.secret),
        bind=_assignments(parser, "--bind", "ARG=VALUE", given.bind, read_value),
        unchecked=given.unchecked,
        unroll_limit=given.unroll_limit,
        max_iter=given.max_iter,
        mapper=given.mapper,
        lut_width=given.lut_width,
        cores=given.cores,
        params=given.params,
        max_failure=given.max_failure,
        allow_insecure_parameters=given.allow_insecure_parameters,
        shape=_assignments(parser, "--shape", "ARG=N", given.shape, _positive_count),
        public=tuple(given.public),
        define=_assignments(parser, "--define", "NAME=VALUE", given.define, str),
        include=tuple(given.include),
        cycles=given.cycles,
        calibration=given.calibration,
        bits=given.bits,
        predict=given.predict,
    )


def split_sources(texts: Sequence[str]) -> tuple[list[Path], list[str]]:
    """Parts the source files at the start of a command's positionals from the values after."""
    count = next((i for i, text in enumerate(texts) if not is_source(Path(text))), len(texts))
    return [Path(text) for text in texts[:count]], list(texts[count:])


def load_or_compile(
    parser: Parser, given: argparse.Namespace, more_sources: Sequence[Path] = ()
) -> Program:
    options = compile_options(parser, given)
    if more_sources or is_source(given.file):
        return compile_file([given.file, *more_sources], options)
    if given.file.is_file() and given.file.suffix != ".scy" and not _runtime.file_kind(given.file):
        raise ScytaleError(f"{given.file}: not a Scytale file, and {describe_sources()}")
    program = Program.load(given.file)
    if options != CompileOptions(allow_insecure_parameters=options.allow_insecure_parameters):
        parser.error(f"{given.file} is already compiled, so it takes no options for compiling")
    return program


def _assignments(
    parser: Parser, flag: str, form: str, texts: Sequence[str], convert: Callable[[str], _T]
) -> dict[str, _T]:
    assigned: dict[str, _T] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not name or not equals:
            parser.error(f"{flag} expects {form}, not {abridge(text)!r}")
        if name in assigned:
            parser.error(f"{flag} gives {name} twice")
        try:
            with reporting(f"{flag} {name}"):
                assigned[name] = convert(value)
        except argparse.ArgumentTypeError as error:
            parser.error(f"{flag} {name}: {error}")
    return assigned
