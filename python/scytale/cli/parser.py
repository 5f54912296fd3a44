"""Command-line parsing that the commands share."""

import argparse
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from scytale.support import files
from scytale.support.errors import ScytaleError, abridge, reporting
from scytale.values.literals import Value
from scytale.values.prepared import PreparedTable
from scytale.values.signature import HashTable, Port, Record, Signature
from scytale.values.value_files import file_of, read_value

_NEGATIVE_VALUE = re.compile(r"-(?:\.?[0-9][\w.+-]*|(?i:inf|infinity|nan))")
MAX_THREADS = 1024
MAX_COUNT = 999_999_999


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(
            prog=name,
            description=description,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self._value_files: list[Path] = []
        self._add: Callable[..., object] = self.add_argument

    def begin_section(self, title: str) -> None:
        """The options that the methods below add from now on have this title in the help."""
        self._add = self.add_argument_group(title).add_argument

    def add_text(self, names: str, metavar: str | None, meaning: str, **options: Any) -> None:
        """`names` is a positional's name, or flags such as "-o --output"."""
        self._add(*names.split(), metavar=metavar, help=meaning, **options)

    def add_path(self, names: str, meaning: str, metavar: str = "FILE", **options: Any) -> None:
        self.add_text(names, metavar, meaning, type=Path, **options)

    def add_count(
        self, flag: str, meaning: str, low: int = 1, high: int = MAX_COUNT, **options: Any
    ) -> None:
        self.add_text(flag, "N", meaning, type=integer_between(low, high), **options)

    def add_switch(self, flag: str, meaning: str) -> None:
        self._add(flag, action="store_true", help=meaning)

    def add_repeated(self, names: str, metavar: str, meaning: str, **options: Any) -> None:
        meaning += "; may be repeated"
        self.add_text(names, metavar, meaning, action="append", default=[], **options)

    def choose(
        self, name: str, summaries: Iterable[str], choices: Collection[str], given: Sequence[str]
    ) -> str:
        """The first argument. argparse's subparsers cannot take values and options in any order."""
        self.add_text(name, name.upper(), "see below", choices=choices)
        if list(given[:1]) in (["-h"], ["--help"]):
            listed = "".join(f"  {line}\n" for line in summaries)
            self.epilog = f"{name}s:\n{listed}\nSee `{self.prog} {name.upper()} --help`."
        return str(getattr(self.parse_args(given[:1]), name))

    def parse(self, arguments: Sequence[str]) -> argparse.Namespace:
        # argparse would take -0x10 for an option, but not with a space in front.
        spaced = [f" {text}" if _NEGATIVE_VALUE.fullmatch(text) else text for text in arguments]
        given = self.parse_intermixed_args(spaced)
        options = vars(given)
        assignments = (*options.get("arg", ()), *options.get("bind", ()))
        values = (*options.get("values", ()), *(text.partition("=")[2] for text in assignments))
        self._value_files = [path for text in values if (path := file_of(text))]
        if [*self._value_files, options.get("inputs")].count(files.STANDARD_STREAM) > 1:
            self.error("stdin can be read only once; give the other values from files")
        return given

    def print_help(self, file: Any = None) -> None:
        # argparse's would pass over a failed write.
        print(self.format_help(), end="", file=file, flush=True)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"scytale: error: {message}\nSee `{self.prog} --help`.\n")

    def split_assignment(self, flag: str, form: str, text: str) -> tuple[str, str]:
        name, equals, value = text.partition("=")
        if not name or not equals:
            self.error(f"{flag} expects {form}, not {abridge(text)!r}")
        return name, value

    def refuse_overwrite(self, output: Path, *inputs: str | Path | None) -> None:
        """The files of `@FILE` values count as inputs too."""
        for path in (*inputs, *self._value_files):
            if path and os.path.isfile(path) and os.path.exists(output) and output.samefile(path):
                self.error(f"the output would overwrite the input {path}")


def integer_between(low: int, high: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", text) or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"expected {low} to {high}, not {text.strip()!r}")
        return int(text)

    return convert


def add_digits_option(parser: Parser) -> None:
    parser.add_switch(
        "--digits",
        "send arguments as digits, as results are; each one that is read is bootstrapped",
    )


def add_evaluation_options(parser: Parser) -> None:
    parser.add_count(
        "--threads", "default: one for each core; on a cluster, each worker's", 1, MAX_THREADS
    )
    parser.add_path("--report", "write the evaluation's time and counts as JSON")
    parser.add_text(
        "--cluster",
        "ADDRESS|local:N",
        "evaluate on a Dask scheduler's workers, or on N processes started here",
        type=_cluster,
    )
    parser.add_path("--checkpoint", "keep finished rows here, and skip those that it already has")
    parser.add_switch(
        "--sanitize",
        "bootstrap every result, so that its noise says nothing of the server's values; "
        "one more blind rotation a digit",
    )
    parser.add_text("--device", "cpu|cuda", "only cpu is available", type=_device, default="cpu")


def _cluster(target: str) -> str:
    from scytale import cluster  # the client's wheel has none

    try:
        return cluster.check_target(target)
    except ScytaleError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _device(name: str) -> str:
    if name not in ("cpu", "cuda"):
        raise argparse.ArgumentTypeError(f"expected cpu or cuda, not {abridge(name)!r}")
    if name == "cuda":
        raise ScytaleError("--device cuda: Scytale has no CUDA back end, and so cannot use a GPU")
    return name


def add_insecure_flag(parser: Parser) -> None:
    parser.add_switch(
        "--allow-insecure-parameters",
        "for testing only: accept a parameter set below 128-bit security",
    )


def add_printing_options(parser: Parser) -> None:
    parser.add_switch("--json", "print one array of results a call")
    parser.add_switch("--unsigned", "print results as bit patterns")


def positional_values(signature: Signature, texts: Sequence[str]) -> list[Value]:
    """Reads and checks a value for each argument."""
    signature.check_count(len(texts))
    values = []
    for port, text in zip(signature.parameters, texts, strict=True):
        with reporting(f"argument {port.name}"):
            value = read_value(_unspaced(text), port)
        values.append(_checked(port, (), value, text))
    return values


def _checked(argument: Port | Record, index: Sequence[int], value: Value, spelling: str) -> Value:
    if isinstance(argument, HashTable):
        return argument.prepare(value)
    if not isinstance(value, PreparedTable):
        argument.split(index, value, spelling.strip())
    return value


def _unspaced(text: str) -> str:
    """Takes off the space that `Parser.parse` has added."""
    return text[1:] if text[:1] == " " and _NEGATIVE_VALUE.fullmatch(text[1:]) else text


def named_values(
    parser: Parser, signature: Signature, texts: Sequence[str]
) -> list[tuple[str, Value]]:
    """Reads and checks each `--arg`."""
    pairs = []
    for text in texts:
        name, spelling = parser.split_assignment("--arg", "ARG=VALUE", text)
        port, index = signature.find(name)
        with reporting(f"argument {name}"):
            value = read_value(spelling, port, len(index))
        pairs.append((name, _checked(port, index, value, spelling)))
    return pairs
