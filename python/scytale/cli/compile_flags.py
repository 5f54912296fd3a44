"""The flags of the commands that compile."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TypeVar

from scytale import _runtime
from scytale.cli.parser import MAX_COUNT, Parser, add_insecure_flag, integer_between
from scytale.compiler.driver import compile_file
from scytale.frontends.languages import describe_sources, is_source
from scytale.frontends.options import CompileOptions
from scytale.server.program import Program
from scytale.support.errors import ScytaleError, reporting
from scytale.values.value_files import read_value

_MAX_LUT_WIDTH = 12
_MAX_CORES = 1_000_000

_T = TypeVar("_T")


def add_compile_options(parser: Parser) -> None:
    add_insecure_flag(parser)
    parser.begin_section("compiling a source file")
    parser.add_text("--entry", "NAME", "the function or top module to compile")
    parser.add_repeated("--secret", "ARG", "make an argument secret, by name or position")
    parser.add_repeated("--bind", "ARG=VALUE", "fix a public argument, so calls omit it")
    parser.add_repeated("--shape", "ARG=N", "C, C++: how many elements a pointer points to")
    parser.add_repeated("--public", "PORT", "netlists: make an input public")
    parser.add_repeated("--define", "NAME=VALUE", "set a C macro or a Verilog parameter")
    parser.add_repeated("-I --include", "DIR", "C, C++, Verilog: a folder of includes", type=Path)
    parser.add_count("--cycles", "netlists: clock cycles to run for")
    parser.add_path("--calibration", "ONNX: typical rows of features, as CSV or .npy", "ROWS")
    parser.add_count("--bits", "ONNX: quantize to N bits, not to the fewest that keep predictions")
    parser.add_text(
        "--predict", None, "ONNX: what the program returns", choices=("class", "scores")
    )
    parser.add_switch(
        "--unchecked", "drop assertions and the checks of indices, divisors and loop bounds"
    )
    parser.add_count(
        "--max-iter", "the most rounds of a loop that a secret ends and that has no other limit"
    )
    parser.add_count("--unroll-limit", "the gates to which one loop may unroll; 32000 by default")
    meaning = "auto (the default) minimizes run time; lut maps to lookup tables with ABC"
    parser.add_text("--mapper", None, meaning, choices=("auto", "lut"))
    meaning = f"with --mapper lut, the most inputs of a table (default {_MAX_LUT_WIDTH})"
    parser.add_count("--lut-width", meaning, 2, _MAX_LUT_WIDTH)
    parser.add_count("--cores", "minimize the time on N cores, not the total work", 1, _MAX_CORES)
    parser.add_text(
        "--params",
        "NAME|FILE|auto",
        "the parameter set; auto picks the fastest that suits the program",
    )
    parser.add_text(
        "--max-failure", "P", "the most that a whole call may fail with, such as 2^-100 or 1e-12"
    )


def compile_options(parser: Parser, given: argparse.Namespace) -> CompileOptions:
    if given.lut_width is not None and given.mapper != "lut":
        parser.error("--lut-width needs --mapper lut")
    # Each option has its flag's name.
    flags = {field.name: getattr(given, field.name) for field in fields(CompileOptions)}
    flags |= {name: tuple(value) for name, value in flags.items() if isinstance(value, list)}
    return replace(
        CompileOptions(**flags),
        bind=_assignments(parser, "--bind", "ARG=VALUE", given.bind, read_value),
        shape=_assignments(parser, "--shape", "ARG=N", given.shape, integer_between(1, MAX_COUNT)),
        define=_assignments(parser, "--define", "NAME=VALUE", given.define, str),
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
        name, value = parser.split_assignment(flag, form, text)
        if name in assigned:
            parser.error(f"{flag} gives {name} twice")
        try:
            with reporting(f"{flag} {name}"):
                assigned[name] = convert(value)
        except argparse.ArgumentTypeError as error:
            parser.error(f"{flag} {name}: {error}")
    return assigned
