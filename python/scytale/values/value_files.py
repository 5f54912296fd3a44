"""A VALUE of the command line: written out, or as `@FILE`, which other users cannot see."""

import io
import os
from pathlib import Path

from scytale.support import files
from scytale.support.errors import InputError, abridge, reporting
from scytale.values.literals import Value, from_json, parse_json, parse_value

_NPY_MAGIC = b"\x93NUMPY"
_MAX_BYTES = 1 << 28


def file_of(text: str) -> Path | None:
    """The file that a VALUE names, if any. A shell expands no `~` after the `@`."""
    return Path(os.path.expanduser(text[1:])) if text.startswith("@") else None


def read_value(text: str) -> Value:
    """As `parse_value`, but `@FILE` is a file of JSON or NumPy's .npy, and `@-` is stdin."""
    path = file_of(text)
    if path is None:
        return parse_value(text)
    if text == "@":
        raise InputError("expected @FILE, or @- for stdin")
    is_stdin = path == files.STANDARD_STREAM
    with reporting("stdin" if is_stdin else path):
        with open(0 if is_stdin else path, "rb", closefd=not is_stdin) as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise InputError(f"a value may take at most {_MAX_BYTES >> 20} MiB")
        return _from_npy(data) if data.startswith(_NPY_MAGIC) else _from_text(data)


def _from_text(data: bytes) -> Value:
    try:
        text = data.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InputError("this is neither JSON in UTF-8 nor NumPy's .npy") from None
    if not text:
        raise InputError("it is empty; expected an integer or a JSON list")
    return from_json(parse_json(text)) if text.startswith('"') else parse_value(text)


def _from_npy(data: bytes) -> Value:
    import numpy as np  # slow to import, and seldom needed

    stream = io.BytesIO(data)
    try:
        array = np.load(stream, allow_pickle=False)
    except Exception as error:  # a damaged header can raise almost anything
        raise InputError(f"NumPy cannot read this: {abridge(str(error), 200)}") from None
    if stream.read(1):
        raise InputError("more follows its first array")
    if array.dtype.kind not in "biuf":
        raise InputError(f"expected an array of numbers, not of {abridge(str(array.dtype))}")
    if array.dtype.kind == "f":
        others = array[~np.isfinite(array) | (array != np.floor(array))]
        if others.size:
            raise InputError(f"{others[0]} is not an integer")
    value: Value = np.array(np.frompyfunc(int, 1, 1)(array), object).tolist()
    return value
