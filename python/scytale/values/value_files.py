"""A VALUE of the command line: written out, or as `@FILE`, which other users cannot see."""

import contextlib
import io
import itertools
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from scytale.support import files
from scytale.support.errors import InputError, abridge, reporting
from scytale.values import csv_table
from scytale.values.layout import Layout
from scytale.values.literals import Value, from_json, parse_json, parse_typed
from scytale.values.prepared import PreparedTable, map_npy
from scytale.values.signature import Port, Record, Signature

_NPY_MAGIC = b"\x93NUMPY"
_MAX_BYTES = 1 << 28
_MIN_PREPARED_BYTES = 1 << 13


def file_of(text: str) -> Path | None:
    """The file that a VALUE names, if any. A shell expands no `~` after the `@`."""
    return Path(os.path.expanduser(text[1:])) if text.startswith("@") else None


def read_value(text: str, argument: Port | Record | None = None, depth: int = 0) -> Value:
    """A value for an argument, if that is known, or for the piece that `depth` indices select.

    `@FILE` is a file of JSON, NumPy's .npy or, for an array, CSV. `@-` is stdin.
    """
    layout = argument.layout.piece(depth) if argument else None
    path = file_of(text)
    if path is None:
        return parse_typed(text, layout)
    if text == "@":
        raise InputError("expected @FILE, or @- for stdin")
    if argument and layout and layout.shape and path.suffix.lower() in (".csv", ".tsv"):
        return _from_csv(path, argument, depth)
    is_stdin = path == files.STANDARD_STREAM
    is_table = argument and layout and layout.shape and not (argument.secret or depth or is_stdin)
    if argument and is_table and _is_large_npy(path):
        array = map_npy(path)
        with reporting(path):
            is_of_floats = array.dtype.kind == "f" and argument.layout.leaf.kind == "integer"
            return PreparedTable(argument, _as_integers(array) if is_of_floats else array)
    with reporting("stdin" if is_stdin else path):
        with open(0 if is_stdin else path, "rb", closefd=not is_stdin) as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise InputError(f"a value may take at most {_MAX_BYTES >> 20} MiB")
        return (_from_npy if data.startswith(_NPY_MAGIC) else _from_text)(data, layout)


def _is_large_npy(path: Path) -> bool:
    with reporting(path):
        if not path.is_file() or path.stat().st_size < _MIN_PREPARED_BYTES:
            return False
        with path.open("rb") as file:
            return file.read(len(_NPY_MAGIC)) == _NPY_MAGIC


def _as_integers(floats: Any) -> Any:
    """An array of them if all fit a machine word, and else a list, or an error."""
    import numpy as np

    with np.errstate(invalid="ignore"):
        integers = floats.astype(np.int64)
    is_exact = np.array_equal(integers, floats) and not (floats >= 2.0**63).any()
    return integers if is_exact else _integers_of(floats)


def _from_text(data: bytes, layout: Layout | None) -> Value:
    try:
        text = data.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InputError("this is neither JSON in UTF-8 nor NumPy's .npy") from None
    if not text:
        is_integers = layout is None or layout.is_integers
        raise InputError(
            f"it is empty; expected {'an integer or a JSON list' if is_integers else 'JSON'}"
        )
    if text.startswith('"') or (layout and layout.is_string):
        return from_json(parse_json(text), layout)
    return parse_typed(text, layout)


def _from_npy(data: bytes, layout: Layout | None) -> Value:
    import numpy as np  # slow to import, and seldom needed

    stream = io.BytesIO(data)
    try:
        array = np.load(stream, allow_pickle=False)
    except Exception as error:  # a damaged header can raise almost anything
        raise InputError(f"NumPy cannot read this: {abridge(str(error), 200)}") from None
    if stream.read(1):
        raise InputError("more follows its first array")
    if layout is not None:
        return _integers_of(array) if layout.leaf.kind == "integer" else array
    # Integers serve a float argument too, unless they lose the sign of a zero.
    if array.dtype.kind == "f" and not np.signbit(array[array == 0]).any():
        with contextlib.suppress(InputError):
            return _integers_of(array)
    return array


def _integers_of(array: Any) -> Value:
    """Floats that are whole count, since NumPy makes floats by default."""
    import numpy as np

    if array.dtype.kind not in "biuf":
        raise InputError(f"expected an array of numbers, not of {abridge(str(array.dtype))}")
    if array.dtype.kind == "f":
        others = array[~np.isfinite(array) | (array != np.floor(array))]
        if others.size:
            raise InputError(f"{others[0]} is not an integer")
    return np.array(np.frompyfunc(int, 1, 1)(array), object).tolist()


def _from_csv(path: Path, argument: Port | Record, depth: int) -> list[Value]:
    """Each row is an element, and is read as the one argument of a call would be."""
    columns = (port for port in argument.ports if port.shape)
    row = Signature(argument.name, tuple(_element_of(x, argument.name, depth) for x in columns), ())
    lines = files.read_lines(path)
    head = list(itertools.islice(lines, csv_table.MAX_HEADER_LINE))
    header = csv_table.find_header(path, head, row, complete=True)
    if header is None:
        names = [name for name, _ in argument.layout.leaf.fields] or [argument.name]
        raise InputError(f"{path}:1: expected a header with {abridge(','.join(names))}")
    elements = []
    rows = csv_table.read_rows(path, header, itertools.chain(head, lines), may_be_empty=True)
    for number, values in rows:
        with reporting(f"{path}:{number}"):
            call = header.columns.assemble(values)
            row.flatten(call)
        elements += call
    return elements


def _element_of(column: Port, name: str, depth: int) -> Port:
    fields = column.path[depth + 2 :]
    return replace(
        column,
        name=column.name if fields else name,
        shape=column.shape[depth + 1 :],
        path=(name, *fields) if fields else (),
    )
