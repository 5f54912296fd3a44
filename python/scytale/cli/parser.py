"""Command-line parsing that the commands share."""

import argparse
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from scytale.support import files
from scytale.support.errors import ScytaleError, abridge, reporting
from scytale.values.literals import Value
from scytale.values.prepared import PreparedTable
from scytale.values.signature import HashTable, Port, Record, Signature
from scytale.values.value_files import file_of, read_value

_NEGATIVE_VALUE = re.compile(r"-(?:\.?[0-9][\w.+-]*|(?i:inf|infinity|nan))")
_MAX_THREADS = 1024


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(
            prog=name,
            description=description,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self._value_files: list[Path] = []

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
    parser.add_argument(
        "--digits",
        action="store_true",
        help="send arguments as digits, as results are; each one that is read is bootstrapped",
    )


def add_evaluation_options(parser: Parser) -> None:
    parser.add_argument(
        "--threads",
        metavar="N",
        type=integer_between(1, _MAX_THREADS),
        help="default: one for each core; on a cluster, each worker's",
    )
    parser.add_argument(
        "--report", metavar="FILE", type=Path, help="write the evaluation's time and counts as JSON"
    )
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS|local:N",
        type=_cluster,
        help="evaluate on a Dask scheduler's workers, or on N processes started here",
    )
    parser.add_argument(
        "--checkpoint",
        metavar="FILE",
        type=Path,
        help="keep finished rows in this file, and skip those that it already has",
    )
    parser.add_argument(
        "--sanitize",
        action="store_true",
        help="bootstrap every result, so that its noise says nothing of the server's values; "
        "one more blind rotation a digit",
    )
    parser.add_argument(
        "--device", metavar="cpu|cuda", type=_device, default="cpu", help="only cpu is available"
    )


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
    parser.add_argument(
        "--allow-insecure-parameters",
        action="store_true",
        help="for testing only: accept a parameter set below 128-bit security",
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
        name, equals, spelling = text.partition("=")
        if not name or not equals:
            parser.error(f"--arg expects ARG=VALUE, not {abridge(text)!r}")
        port, index = signature.find(name)
        with reporting(f"argument {name}"):
            value = read_value(spelling, port, len(index))
        pairs.append((name, _checked(port, index, value, spelling)))
    return pairs
