"""Files of calls: JSON Lines, or CSV with a header of argument names."""

import functools
import itertools
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from scytale.support import files
from scytale.support.errors import InputError, ScytaleError, abridge, reporting
from scytale.support.leftovers import reporting_temporary
from scytale.values import arrays, csv_table
from scytale.values.columns import Columns, Pieces
from scytale.values.literals import Value, from_json, parse_json
from scytale.values.signature import Signature

_MAX_BYTES_IN_MEMORY = 1 << 22
_SPOOL = "the temporary file that holds the rows"

_Call = TypeVar("_Call")
_Row = tuple[int, Columns | None, list[Value]]
"""A line's number, its columns, and a value for each. With no columns, for each argument."""


class Calls(Generic[_Call]):
    """Checked calls, which wait in a nameless file if they are many. Make one pass at a time."""

    def __init__(self, spool: IO[bytes], length: int) -> None:
        self._spool = spool
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[_Call]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._length))


def read_calls(path: Path, signature: Signature) -> AbstractContextManager[Calls[list[Value]]]:
    """Checks every value, so that a bad one is reported before any slow work."""

    def calls() -> Iterator[list[Value]]:
        for number, columns, values in _read_rows(path, signature, complete=True):
            with reporting(f"{path}:{number}"):
                call = columns.assemble(values) if columns else values
                signature.flatten(call)
            yield call

    return _spool(calls())


def read_pieces(path: Path, signature: Signature) -> AbstractContextManager[Calls[Pieces]]:
    """As `read_calls`, but a row with names may give only some arguments, or pieces of them."""

    def calls() -> Iterator[Pieces]:
        for number, columns, values in _read_rows(path, signature, complete=False):
            with reporting(f"{path}:{number}"):
                if columns and not columns.is_complete:
                    pieces = columns.name(values)
                else:
                    call = columns.assemble(values) if columns else values
                    signature.flatten(call)
                    pieces = signature.name_values(call, {})
            yield pieces

    return _spool(calls())


def calls_of_frame(frame: Any, signature: Signature) -> Iterator[list[Value]]:
    """A call for each row of a data frame, whose columns are named as a CSV file's are."""
    for row in arrays.rows_of(frame):
        columns = _columns_of_keys(tuple(row.names), signature, True)
        yield columns.assemble([row[at] for at in columns.by_position])


@contextmanager
def _spool(calls: Iterable[_Call]) -> Iterator[Calls[_Call]]:
    spool = tempfile.SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY)  # noqa: SIM115
    try:
        length = 0
        for call in calls:
            with reporting_temporary(_SPOOL):
                pickle.dump(call, spool)
            length += 1
        with reporting(_SPOOL):
            spool.flush()
        yield Calls(spool, length)
    finally:
        # On a full disk, closing fails as the write did.
        with reporting(_SPOOL):
            spool.close()


def _read_rows(path: Path, signature: Signature, *, complete: bool) -> Iterator[_Row]:
    rest = files.read_lines(path)
    head: list[str] = []
    for line in rest:
        head.append(line)
        if line.strip():
            break
    else:
        raise InputError(f"{path}: the file is empty; give one JSON array of arguments a line")
    first = head[-1]
    is_named_table = path.suffix.lower() in (".csv", ".tsv")

    if is_named_table or not _is_call(first, signature, complete):
        head += itertools.islice(rest, max(0, csv_table.MAX_HEADER_LINE - len(head)))
        is_json = all(line.lstrip()[:1] in ("[", "{", "") for line in head)
        header = not is_json and csv_table.find_header(path, head, signature, complete=complete)
        if header:
            rows = csv_table.read_rows(path, header, itertools.chain(head, rest))
            return ((number, header.columns, values) for number, values in rows)
        if is_named_table and not is_json:
            names = abridge(",".join(port.name for port in signature.parameters))
            raise InputError(f"{path}:1: expected a header of argument names: {names}")
    return _read_json_lines(path, itertools.chain(head, rest), signature, complete)


def _is_call(line: str, signature: Signature, complete: bool) -> bool:
    try:
        columns, values = _parse_json_row(line, signature, complete)
        if not columns:
            signature.flatten(values)
    except ScytaleError:
        return False
    return True


def _read_json_lines(
    path: Path, lines: Iterable[str], signature: Signature, complete: bool
) -> Iterator[_Row]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            with reporting(f"{path}:{number}"):
                columns, values = _parse_json_row(line, signature, complete)
            yield number, columns, values


def _parse_json_row(
    line: str, signature: Signature, complete: bool
) -> tuple[Columns | None, list[Value]]:
    text = line.strip()
    if not text.startswith(("[", "{")):
        raise InputError(f"expected a JSON array of arguments, not {abridge(text)!r}")
    row = parse_json(text)
    if isinstance(row, list):
        signature.check_count(len(row))
        return None, list(map(from_json, row, (each.layout for each in signature.parameters)))
    columns, items = _columns_of_keys(tuple(row), signature, complete), list(row.values())
    return columns, [from_json(items[at], each.layout) for at, each in columns.by_position.items()]


@functools.lru_cache(maxsize=1)  # most files have the same keys on every line
def _columns_of_keys(keys: tuple[str, ...], signature: Signature, complete: bool) -> Columns:
    columns = Columns(keys, signature)
    if complete or not columns.by_position:
        columns.check_complete()
    return columns
