"""Files of calls: JSON Lines, or CSV with a header of argument names."""

import csv
import itertools
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from scytale import files
from scytale.errors import ScytaleError, abridge, reporting
from scytale.records import Record
from scytale.signature import Port, Signature, check_disjoint, label
from scytale.values import Value, parse_value

_DELIMITERS = ",;\t"
_MAX_CELL_LENGTH = 1 << 30
_MAX_BYTES_IN_MEMORY = 1 << 22

_Line = tuple[int, str]
"""A line's number and its text."""
_Row = tuple[int, list[str]]
"""A line's number and its cells."""
_Piece = tuple[str, tuple[int, ...]]
"""An argument's name, and the leading indices of a piece of it."""


class Calls:
    """Checked calls, which wait in a nameless file if they are many. Make one pass at a time."""

    def __init__(self, spool: IO[bytes], length: int) -> None:
        self._spool = spool
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[list[Value]]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._length))


@contextmanager
def read_calls(path: Path, signature: Signature) -> Iterator[Calls]:
    """Checks every value, so that a bad one is reported before any slow work."""
    with tempfile.SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY) as spool:
        length = 0
        for number, call in _read_rows(path, signature):
            with reporting(f"{path}:{number}"):
                signature.flatten(call)
                pickle.dump(call, spool)
            length += 1
        yield Calls(spool, length)


def _read_rows(path: Path, signature: Signature) -> Iterator[tuple[int, list[Value]]]:
    lines = enumerate(files.read_lines(path), start=1)
    first = next(((number, line) for number, line in lines if line.strip()), None)
    if first is None:
        raise ScytaleError(f"{path}: the file is empty; give one JSON array of arguments a line")
    all_lines = itertools.chain([first], lines)
    if first[1].lstrip().startswith("["):
        return _read_json_lines(path, all_lines)
    if table := _find_table(path, all_lines, signature):
        return _read_table(path, table, signature)
    if path.suffix.lower() in (".csv", ".tsv"):
        names = abridge(",".join(port.name for port in signature.parameters))
        raise ScytaleError(f"{path}:1: expected a header of argument names: {names}")
    return _read_json_lines(path, [first])


def _read_json_lines(path: Path, lines: Iterable[_Line]) -> Iterator[tuple[int, list[Value]]]:
    for number, text in lines:
        line = text.removesuffix("\n")
        if not line.strip():
            continue
        with reporting(f"{path}:{number}"):
            row = parse_value(line) if line.lstrip().startswith("[") else None
            if not isinstance(row, list):
                raise ScytaleError(f"expected a JSON array of arguments, not {abridge(line)!r}")
        yield number, row


def _find_table(path: Path, lines: Iterator[_Line], signature: Signature) -> Iterator[_Row] | None:
    """The rows from the header on. That is the first line that names an argument, so a title
    may stand above it. Its delimiter is the one that splits it into the most such names."""
    names = {port.name.casefold() for port in signature.parameters}

    def count_names(line: str, delimiter: str) -> int:
        cells = (cell.strip().strip('"').strip() for cell in line.split(delimiter))
        return sum(cell.partition("[")[0].casefold() in names for cell in cells)

    for number, line in lines:
        delimiter = max(_DELIMITERS, key=lambda delimiter: count_names(line, delimiter))
        if count_names(line, delimiter):
            texts = itertools.chain([line], (text for _, text in lines))
            return _split_rows(path, texts, delimiter, number - 1)
        if any(map(str.isdigit, line)) and not any(map(str.isalpha, line)):
            return None
    return None


def _split_rows(path: Path, texts: Iterable[str], delimiter: str, skipped: int) -> Iterator[_Row]:
    csv.field_size_limit(_MAX_CELL_LENGTH)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield skipped + reader.line_num, cells
    except csv.Error as error:
        raise ScytaleError(f"{path}:{skipped + reader.line_num}: {error}") from None


def _read_table(
    path: Path, rows: Iterator[_Row], signature: Signature
) -> Iterator[tuple[int, list[Value]]]:
    header_number, titles = next(rows)
    while titles and not titles[-1]:
        titles.pop()
    with reporting(f"{path}:{header_number}"):
        columns = [_find_column(title, signature) for title in titles]
        _check_columns([column for column in columns if column], signature)

    number = header_number
    for number, cells in rows:
        with reporting(f"{path}:{number}"):
            values = _read_cells(columns, cells)
        yield number, [_assemble(port, (), values) for port in signature.parameters]
    if number == header_number:
        raise ScytaleError(f"{path}: the file has a header, but no rows")


def _find_column(title: str, signature: Signature) -> _Piece | None:
    """None for a column about something else. A misspelt one is then missed, and reported."""
    name, bracket, indices = title.partition("[")
    alike = [port.name for port in signature.parameters if port.name.casefold() == name.casefold()]
    if not alike:
        return None
    port, index = signature.find(alike[0] + bracket + indices if len(alike) == 1 else title)
    return port.name, index


def _check_columns(columns: Sequence[_Piece], signature: Signature) -> None:
    check_disjoint(columns)
    placeholders: dict[_Piece, Value] = dict.fromkeys(columns, 0)
    named = {name for name, _ in columns}
    for port in signature.parameters:
        if port.name not in named:
            raise ScytaleError(f"there is no column for {port.name}")
        _assemble(port, (), placeholders)


def _read_cells(columns: Sequence[_Piece | None], cells: Sequence[str]) -> dict[_Piece, Value]:
    if surplus := next(filter(None, cells[len(columns) :]), None):
        raise ScytaleError(f"{abridge(surplus)!r} is past the header's last column")
    values = {}
    for column, cell in itertools.zip_longest(columns, cells):
        if column is None:
            continue
        if not cell:
            raise ScytaleError(f"there is no value for {label(*column)}")
        with reporting(f"column {label(*column)}"):
            values[column] = parse_value(cell)
    return values


def _assemble(port: Port | Record, index: tuple[int, ...], values: dict[_Piece, Value]) -> Value:
    if (port.name, index) in values:
        return values[port.name, index]
    if len(index) == len(port.shape):
        raise ScytaleError(f"there is no column for {label(port.name, index)}")
    return [_assemble(port, (*index, at), values) for at in range(port.shape[len(index)])]
