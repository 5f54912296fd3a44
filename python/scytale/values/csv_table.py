"""CSV files of calls. A row is read as it was meant or refused, and never lost or shifted."""

import csv
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scytale.support import files
from scytale.support.errors import InputError, ScytaleError, abridge, count, reporting
from scytale.values.columns import Column, Columns, PlainColumns, count_names
from scytale.values.layout import Layout
from scytale.values.literals import Value, Written, parse_typed, parse_value
from scytale.values.signature import Signature

MAX_HEADER_LINE = 1000
"""The lines up to this one are held in memory while the header is sought."""

_DELIMITERS = ",;\t|"
_MAX_CELL_LENGTH = 1 << 30
_STARTS_AS_VALUE = re.compile(r"[+-]?[.,]?[0-9]|[\[{]|[+-]?(?:inf|nan)\b", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?")
_NUMBER = re.compile(r"[+-]?[.,]?[0-9][0-9.,eE+-]*")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass(frozen=True)
class _Record:
    """One row of the file. It has several lines if a quoted cell does."""

    number: int
    """That of its first line."""
    lines: list[str]
    cells: list[str]
    unstripped: list[str]
    is_closed: bool
    """False if the file ended within a quote."""

    @property
    def end(self) -> int:
        return self.number + len(self.lines) - 1

    def text(self, position: int) -> str:
        """A cell, with the spaces around it if they are within its quotes."""
        cell = self.unstripped[position]
        is_quoted = '"{}"'.format(cell.replace('"', '""')) in "".join(self.lines)
        return cell if is_quoted else self.cells[position]


def _split(lines: Iterable[str], delimiter: str, first_number: int = 1) -> Iterator[_Record]:
    taken: list[str] = []
    has_ended = False

    def feed() -> Iterator[str]:
        nonlocal has_ended
        for line in lines:
            taken.append(line)
            yield line
        has_ended = True

    csv.field_size_limit(_MAX_CELL_LENGTH)
    number = first_number
    # Not strict, which would refuse a space after a closing quote.
    for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
        yield _Record(number, taken.copy(), [cell.strip() for cell in cells], cells, not has_ended)
        number += len(taken)
        taken.clear()


def _check_quotes(record: _Record, delimiter: str) -> None:
    if not record.is_closed:
        raise InputError('a quote (") opens in this row and is never closed')
    if len(record.lines) > 1:
        try:
            next(csv.reader(record.lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            raise _open_quote(record) from None


def _open_quote(record: _Record) -> InputError:
    return InputError(
        f'a quote (") is left open in this row, and takes in the lines up to {record.end}'
    )


class Header:
    """The record that names the columns, and how to read rows by it."""

    def __init__(self, record: _Record, delimiter: str, columns: Columns) -> None:
        self.record = record
        self.delimiter = delimiter
        self.columns = columns
        self.width = max(position for position, title in enumerate(record.cells, 1) if title)
        """Empty cells may follow."""
        found = self.columns.by_position.items()
        self._telling = {at: column for at, column in found if not column.layout.is_string}
        """The columns that tell a row from other lines. Any cell is text."""
        self.has_text = len(self._telling) < len(found)
        self.takes_empty_rows = all(_may_be_empty(column.layout) for _, column in found)
        self._has_decimal_commas = False
        self._may_be_thousands: str | None = None

    def read(self, record: _Record) -> list[Value]:
        if not self._telling and record.cells == self.record.cells:
            raise InputError("this row repeats the header")
        if surplus := next(filter(None, record.cells[self.width :]), None):
            raise InputError(f"{abridge(surplus)!r} is past the header's last column")
        return [self._read_cell(record, *each) for each in self.columns.by_position.items()]

    def is_row(self, line: str) -> bool:
        """Whether a line, by itself, has a value for every column."""
        return any(found and all(found) for found in self._find_values(line))

    def resembles_row(self, line: str) -> bool:
        """Whether it has most of a row's values, or else a row's length and any of them."""
        is_long = line.count(self.delimiter) + 1 >= self.width
        return any(
            2 * sum(found) > len(found) or (is_long and any(found))
            for found in self._find_values(line)
        )

    def is_part_of_row(self, line: str) -> bool:
        return not self._telling or any(any(found) for found in self._find_values(line))

    def is_value(self, cell: str) -> bool:
        try:
            parse_value(cell, decimal_comma=self.delimiter != ",")
        except ScytaleError:
            return False
        return True

    def _find_values(self, line: str) -> Iterator[list[bool]]:
        # A stray quote spoils the first reading, and a quoted delimiter the second.
        plain = [cell.strip().strip('"') for cell in line.split(self.delimiter)]
        for cells in (next(_split([line], self.delimiter)).cells, plain):
            yield [
                at < len(cells) and self._resembles(cells[at], x) for at, x in self._telling.items()
            ]

    def _resembles(self, cell: str, column: Column) -> bool:
        if column.layout.is_integers:
            return self.is_value(cell)
        members = (name.casefold() for name in column.layout.names)
        return bool(_STARTS_AS_VALUE.match(cell)) or cell.casefold() in members

    def _read_cell(self, record: _Record, position: int, column: Column) -> Value:
        cells, layout = record.cells, column.layout
        if position >= len(cells) or not (cells[position] or _may_be_empty(layout)):
            raise InputError(f"there is no value for {column.label}")
        cell = cells[position]
        try:
            if layout.is_integers:
                return parse_value(cell, decimal_comma=self.delimiter != ",")
            if layout.kind in ("float", "fixed", "quantized"):
                return self._read_real(cell or "nan")
            if layout.is_string and not (layout.kind == "bytes" and cell.startswith('{"hex"')):
                return record.text(position)
            return parse_typed(cell or "nan", layout)
        except ScytaleError as error:
            raise InputError(f"column {column.label}: {error}") from None

    def _read_real(self, cell: str) -> Written:
        """Where semicolons part the cells, a comma is the decimal point."""
        has_comma = self.delimiter != "," and bool(_DECIMAL_COMMA.fullmatch(cell))
        is_doubtful = _MAY_BE_THOUSANDS.fullmatch(cell) and not (
            has_comma and self.delimiter == ";"
        )
        self._has_decimal_commas |= has_comma
        if is_doubtful:
            self._may_be_thousands = cell
        if self._has_decimal_commas and (doubtful := self._may_be_thousands):
            raise InputError(
                f"{doubtful!r} may have a thousands separator; write every number without one, "
                "and with a decimal point"
            )
        return Written(cell.replace(",", ".") if has_comma else cell)


def _may_be_empty(layout: Layout) -> bool:
    """Writers leave a cell empty for a NaN, which a model's categories may have among them."""
    return layout.is_string or layout.kind == "float" or "nan" in layout.names


def find_header(
    path: Path, head: Sequence[str], signature: Signature, *, complete: bool
) -> Header | None:
    """The header among a file's first lines, or None if no line names an argument.

    A title may say anything, and may even be a valid header. So this is the last valid one before
    the first row. With `complete`, a valid header has a column for everything.
    """
    header, closest = None, None
    for number, line in enumerate(head, start=1):
        if header and number <= header.record.end:
            continue
        if header and header.is_part_of_row(line):
            break
        names, record, delimiter = _split_as_header(head, number, signature)
        if not names:
            continue
        try:
            _check_quotes(record, delimiter)
            candidate = Header(record, delimiter, Columns(record.cells, signature))
            if complete:
                candidate.columns.check_complete()
            header = candidate
        except ScytaleError as error:
            if closest is None or names >= closest[0]:
                closest = names, f"{path}:{number}: {error}"
    if closest and not header:
        raise InputError(closest[1])
    return header


def _split_as_header(
    head: Sequence[str], number: int, signature: Signature
) -> tuple[int, _Record, str]:
    """The record that starts at a line, by the delimiter that gives the most arguments' names."""

    def attempt(delimiter: str) -> tuple[int, _Record, str]:
        record = next(_split(itertools.islice(head, number - 1, None), delimiter, number))
        return count_names(record.cells, signature), record, delimiter

    return max(map(attempt, _DELIMITERS), key=lambda found: found[0])


def read_rows(
    path: Path, header: Header, lines: Iterator[str], *, may_be_empty: bool = False
) -> Iterator[tuple[int, list[Value]]]:
    """Each row's line, and its value for each column. `lines` are all of the file's."""
    for number, line in enumerate(itertools.islice(lines, header.record.number - 1), start=1):
        if header.is_row(line):
            message = "this line reads as a row, but is above the header; it is skipped as a title"
            files.warn(f"{path}:{number}", message)

    records = _split(lines, header.delimiter, header.record.number)
    alignment = _Alignment(header)
    has_rows = False
    # Rows of empty cells, where those are values. Spreadsheets also leave such rows at the end.
    empty: list[_Record] = []
    try:
        titles = next(records)
        if any(map(header.resembles_row, titles.lines[1:])):
            raise InputError(f"{path}:{titles.number}: {_open_quote(titles)}")
        for record in records:
            with reporting(f"{path}:{record.number}"):
                _check_quotes(record, header.delimiter)
                if _is_blank(record, header):
                    if header.takes_empty_rows and len(record.cells) >= max(2, header.width):
                        empty.append(record)
                    continue
                # Two stray quotes, such as inch marks, make valid CSV of the rows between them.
                if len(record.lines) > 1 and sum(map(header.resembles_row, record.lines)) > 1:
                    raise _open_quote(record)
                values = header.read(record)
            alignment.check(path, record)
            has_rows = True
            yield from ((each.number, header.read(each)) for each in empty)
            empty.clear()
            yield record.number, values
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from None
    if empty:
        message = "the rows from here on have only empty cells, and are skipped"
        files.warn(f"{path}:{empty[0].number}", message)
    if not has_rows and not may_be_empty:
        raise InputError(f"{path}: the file has a header, but no rows")


def read_columns(path: Path, wanted: Mapping[str, bool] | int) -> dict[str, list[float | str]]:
    """The columns of a table that no signature describes yet, by their titles.

    `wanted` has their names, each with whether it is text. Or it is their number, and then all
    columns that have a title are read, as reals. An empty cell is a NaN.
    """
    lines = files.read_lines(path)
    head = list(itertools.islice(lines, MAX_HEADER_LINE))
    header = _find_plain_header(path, head, wanted)
    columns = header.columns.by_position.values()
    table: dict[str, list[float | str]] = {column.label: [] for column in columns}
    kinds = [(*each, x.layout.is_string) for each, x in zip(table.items(), columns, strict=True)]
    for number, values in read_rows(path, header, itertools.chain(head, lines)):
        for (title, cells, is_text), cell in zip(kinds, map(str, values), strict=True):
            try:
                cells.append((cell or math.nan) if is_text else float(cell))
            except ValueError:
                message = f"column {title}: {abridge(cell)!r} is not a number"
                raise InputError(f"{path}:{number}: {message}") from None
    return table


def _find_plain_header(path: Path, head: Sequence[str], wanted: Mapping[str, bool] | int) -> Header:
    """As `find_header`, the last valid one before the first row."""
    size, texts = (wanted, {}) if isinstance(wanted, int) else (len(wanted), wanted)
    # LightGBM's names have underscores for spaces.
    known = {name.casefold().replace(" ", "_"): name for name in texts}

    def find_titles(cells: Sequence[str]) -> dict[int, str]:
        titled = {at: cell for at, cell in enumerate(cells) if cell}
        if texts:
            spelt = ((at, cell.casefold().replace(" ", "_"), cell) for at, cell in titled.items())
            return {at: x if x in texts else known[key] for at, key, x in spelt if key in known}
        are_positions = list(titled.values()) == list(map(str, range(size)))
        return titled if are_positions or not any(map(_NUMBER.fullmatch, cells)) else {}

    header, closest = None, list[str]()
    for number, line in enumerate(head, start=1):
        if header and number <= header.record.end:
            continue
        if header and header.is_part_of_row(line):
            break
        for delimiter in _DELIMITERS:
            record = next(_split(itertools.islice(head, number - 1, None), delimiter, number))
            titles = find_titles(record.cells)
            closest = max(closest, list(titles.values()), key=len)
            if len(titles) == len(set(titles.values())) == size and record.is_closed:
                header = Header(record, delimiter, PlainColumns(titles, texts))
                break
    if header:
        return header
    if absent := [name for name in texts if name not in closest]:
        raise InputError(f"{path}: there is no column for {abridge(', '.join(absent))}")
    found = f"it has {len(closest)}: {abridge(', '.join(closest))}" if closest else "add one"
    raise InputError(f"{path}: expected a header with {count(size, 'distinct title')}; {found}")


def _is_blank(record: _Record, header: Header) -> bool:
    # In a table of one column, writers quote a missing value to tell it from a blank line.
    is_missing_value = header.width == 1 and record.lines[0].strip() == '""'
    return not any(record.cells) and not is_missing_value


class _Alignment:
    """Refuses rows of uneven length, if their values may have slid into other columns.

    A cell too few or too many moves those after it. Mostly that leaves an argument with text or
    nothing, or puts a value past the last column, and is caught anyway. It can go unnoticed only
    if numbers stand to the right of the arguments' columns, or if an argument is itself text.
    """

    def __init__(self, header: Header) -> None:
        self._header = header
        self._after_arguments = max(header.columns.by_position) + 1
        self._has_numbers_there = header.has_text
        self._first_of_length: dict[int, int] = {}

    def check(self, path: Path, record: _Record) -> None:
        header, lengths = self._header, self._first_of_length
        lengths.setdefault(len(record.cells), record.number)
        if not self._has_numbers_there:
            rest = filter(None, record.cells[self._after_arguments :])
            self._has_numbers_there = any(map(header.is_value, rest))
        # Some writers end every row, but not the header, with a delimiter.
        if self._has_numbers_there and (len(lengths) > 1 or min(lengths) < header.width):
            expected = header.width if header.width in lengths else len(header.record.cells)
            length = next(length for length in lengths if length != expected)
            raise InputError(
                f"{path}:{lengths[length]}: this row has {count(length, 'cell')} and the header "
                f"{expected}, so its values may be in the wrong columns"
            )
