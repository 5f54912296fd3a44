"""Conversions between plain values and what Python's users have: NumPy arrays and the like."""

import dataclasses
import enum
import operator
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Protocol

from scytale.support.errors import InputError, abridge
from scytale.values.literals import Value, Written

_PLAIN = frozenset({int, bool, float, str, bytes, Written})
_NUMPY_WIDTHS = (8, 16, 32, 64)


class _Typed(Protocol):
    """What a port says of its elements."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def width(self) -> int: ...
    @property
    def signedness(self) -> str: ...
    @property
    def reads_signed(self) -> bool: ...


class Fields(list[Any]):
    """Items that have names: a record takes them by name, and an array in order."""

    def __init__(self, items: Iterable[Any], names: Sequence[str], is_tuple: bool = False) -> None:
        super().__init__(items)
        self.names = names
        self.is_tuple = is_tuple
        """Whether a record with other names takes them in order too."""


def from_python(given: Any) -> Any:
    """Makes lists and dicts of arrays, tables and records. The client crate reads the leaves."""
    if type(given) in _PLAIN or isinstance(given, Fields | enum.Enum):
        return given
    if isinstance(given, list | tuple | range):
        items = given if _PLAIN.issuperset(map(type, given)) else map(from_python, given)
        names = getattr(given, "_fields", None)
        return Fields(items, names, is_tuple=True) if names else list(items)
    if isinstance(given, bytearray):
        return bytes(given)
    if isinstance(given, Decimal):
        return Written(given)
    if isinstance(given, Mapping):
        return {name: from_python(item) for name, item in given.items()}
    if hasattr(given, "as_integer_ratio") and hasattr(given, "raw"):  # a `Fixed`, or an array
        return list(map(from_python, given)) if given.shape else given
    if dataclasses.is_dataclass(given) and not isinstance(given, type):
        names = (field.name for field in dataclasses.fields(given))
        return {name: from_python(getattr(given, name)) for name in names}
    if is_frame(given):
        return rows_of(given)
    if hasattr(given, "tolist"):
        return _from_array(given)
    return operator.index(given) if hasattr(given, "__index__") else given


def is_frame(given: Any) -> bool:
    """Whether it is a data frame of pandas or Polars, or a table of Arrow."""
    return hasattr(given, "columns") and hasattr(given, "shape")


def rows_of(frame: Any) -> list[Fields]:
    """It reads a column at a time, since a row of pandas makes floats of integers."""
    titles = list(getattr(frame, "column_names", frame.columns))
    names = list(map(str, titles))
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"there are two columns named {abridge(twice)!r}")
    columns = (frame[title] for title in titles)
    lists = (x.to_pylist() if hasattr(x, "to_pylist") else x.to_list() for x in columns)
    return [Fields(row, names) for row in zip(*map(from_python, lists), strict=True)]


def _from_array(array: Any) -> Any:
    dtype = getattr(array, "dtype", None)
    if names := getattr(dtype, "names", None):
        if array.ndim > 1:
            return list(map(_from_array, array))
        columns = [from_python(array[name]) for name in names]
        if array.ndim == 0:
            return Fields(columns, names)
        return [Fields(row, names) for row in zip(*columns, strict=True)]
    if hasattr(array, "iloc"):  # a Series of pandas, which may be one row of a frame
        items, labels = from_python(array.tolist()), list(array.index)
        return Fields(items, labels) if all(isinstance(x, str) for x in labels) else items
    kind = getattr(dtype, "kind", "O")
    if kind == "M":
        # With a finer unit, `tolist` gives integers.
        return array.astype("datetime64[us]").tolist()
    return from_python(array.tolist()) if kind == "O" else array.tolist()


def element_bytes(port: _Typed) -> int:
    return (port.width + 7) // 8


def to_bytes(port: _Typed, elements: Iterable[int]) -> bytes:
    size, mask = element_bytes(port), (1 << port.width) - 1
    return b"".join((element & mask).to_bytes(size, "little") for element in elements)


def from_bytes(port: _Typed, data: bytes) -> list[int]:
    """The elements of a port, from the little-endian bytes of each."""
    size, sign = element_bytes(port), (port.signedness == "signed") << (port.width - 1)
    patterns = (int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size))
    return [(pattern ^ sign) - sign for pattern in patterns]


def integer_dtype(width: int, *, signed: bool) -> str:
    """The narrowest of NumPy's that holds such integers."""
    if width == 1 and not signed:
        return "bool"
    fitting = next((each for each in _NUMPY_WIDTHS if each >= width), None)
    return f"{'int' if signed else 'uint'}{fitting}" if fitting else "object"


def to_python(port: _Typed, value: Value, *, unsigned: bool = False) -> Any:
    """Of a port of integers, a scalar stays an int, and a tensor becomes an array."""
    if not port.shape:
        return value
    import numpy as np  # slow to import, and the command never needs it

    dtype = integer_dtype(port.width, signed=port.reads_signed and not unsigned)
    return np.array(value, dtype).reshape(port.shape)
