"""Large public arguments as plain bytes, with no Python object for each element."""

import hashlib
import math
import operator
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from scytale import _runtime
from scytale.support.errors import InputError, abridge, reporting
from scytale.values import arrays
from scytale.values.encodings import Float
from scytale.values.signature import (
    HashTable,
    Port,
    Record,
    Signature,
    encode_piece,
    group,
    integers_of,
    nest,
)

Elements = Sequence[int] | Sequence[_runtime.PublicArray]
"""Those of one port: integers, or one array of them all."""

MAX_LISTED = 4096
"""A NumPy array of more elements is prepared, and never made a list."""
_CHUNK_BYTES = 1 << 22
_DRAWN = 65_537
_MAX_SEALED_AS_LIST = 1 << 20


class PreparedTable:
    """A public array argument, checked and encoded once. It serves any call under any key.

    `table[i] = row`, `table[a:b] = rows` and `table[[i, j]] = rows` change rows. A call that has
    begun keeps the rows that it began with.
    """

    def __init__(self, argument: Port | Record, value: Any) -> None:
        """`value` is an array, a list of rows, or the path of a .npy file."""
        if argument.secret or not argument.layout.shape:
            kind = "secret" if argument.secret else "no array"
            raise InputError(f"argument {argument.name} is {kind}, so it cannot be prepared")
        if isinstance(value, str | os.PathLike):
            value = map_npy(value)
        self.argument = argument
        self._lock = threading.Lock()
        ports = [port for port in argument.ports if not port.is_public_count]
        (self._rows,) = group(ports)
        rows, capacity = _rows_of(argument.name, value), argument.layout.size
        has_count = argument.layout.kind == "rows"
        self._length = len(rows)
        if len(rows) > capacity or (len(rows) < capacity and not has_count):
            expected = f"{'at most ' * has_count}{capacity:,}"
            raise InputError(
                f"argument {argument.name} must have {expected} rows, not {len(rows):,}"
            )
        with reporting():
            self._arrays = [_runtime.PublicArray(x.width, math.prod(x.shape)) for x in ports]
        self._write(range(len(rows)), rows)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"<PreparedTable {self.argument.name}: {self.argument.describe_type()}>"

    def __setitem__(self, index: int | slice | Sequence[int], value: Any) -> None:
        """Changes all of the rows or, if one is refused, none."""
        everything = range(len(self))
        try:
            if isinstance(index, slice):
                numbers: Sequence[int] = everything[index]
            elif isinstance(index, list | range) or getattr(index, "ndim", 0) == 1:
                numbers = [everything[_row_number(each)] for each in index]  # type: ignore[union-attr]
            else:
                numbers, value = [everything[_row_number(index)]], [value]
        except (IndexError, TypeError):
            name, quoted = self.argument.name, abridge(repr(index))
            raise InputError(f"{quoted} does not index the {len(self):,} rows of {name}") from None
        rows = _rows_of(self.argument.name, value)
        if len(rows) != len(numbers):
            raise InputError(f"expected {len(numbers):,} rows, not {len(rows):,}")
        self._write(numbers, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        contents = [array.read(0, len(array)) for array in self._arrays]
        return _restore, (self.argument.ports, self._length, contents)

    def tolist(self) -> Any:
        """Its rows as plain values. That takes a Python object for each element."""
        pairs = zip(self.argument.ports, self.elements_for(self.argument), strict=True)
        return nest([self.argument], [listed(port, elements) for port, elements in pairs])[0]

    def elements_for(self, argument: Port | Record) -> list[Elements]:
        """Those of each of its ports, as they are now."""
        if [x.nameless for x in argument.ports] != [x.nameless for x in self.argument.ports]:
            raise InputError(
                f"argument {argument.name} is {argument.describe_type()}, "
                f"but this table was prepared as {self.argument.describe_type()}"
            )
        own = iter(self._arrays)
        return [[len(self)] if x.is_public_count else [next(own)] for x in argument.ports]

    def _write(self, numbers: Sequence[int], rows: Any) -> None:
        ports = self._rows.ports
        lengths = [math.prod(port.shape[1:]) for port in ports]
        step = max(1, _CHUNK_BYTES // max(1, 8 * sum(lengths)))
        with self._lock, reporting():
            changed = list(self._arrays)
            for start in range(0, len(numbers), step):
                chunk = numbers[start : start + step]
                encoded = _encode_rows(self._rows, chunk, rows[start : start + step])
                for at, (length, data) in enumerate(zip(lengths, encoded, strict=True)):
                    changed[at] = changed[at].written(list(_pieces(chunk, length, data)))
            self._arrays = changed


def shares(argument: Port | Record, index: Sequence[int], value: Any) -> list[Elements]:
    """Checks what is given for the piece at `index`, and returns each port's elements."""
    if isinstance(argument, HashTable):
        pairs = zip(argument.ports, argument.whole_arrays(value), strict=True)
        return [[array] if port.shape else integers_of(port, array) for port, array in pairs]
    if not index and not argument.secret:
        if argument.layout.shape and _is_large_array(value):
            value = PreparedTable(argument, value)
        if isinstance(value, PreparedTable):
            return value.elements_for(argument)
    if isinstance(argument, Port):
        return [argument.flatten_piece(index, value)]
    return [port.flatten_piece(index, share) for port, share in argument.split(index, value)]


def flatten(signature: Signature, values: Sequence[Any]) -> list[Elements]:
    """As `Signature.flatten`, but large public arrays stay whole."""
    signature.check_count(len(values))
    pairs = zip(signature.parameters, values, strict=True)
    return [elements for each, value in pairs for elements in shares(each, (), value)]


def listed(port: Port, elements: Sequence[Any]) -> Sequence[Any]:
    """The same elements, with a whole array as its integers."""
    if (array := _whole_array(elements)) is None:
        return elements
    return integers_of(port, array)


def fingerprint(port: Port, elements: Sequence[Any]) -> Sequence[Any]:
    """What a checkpoint knows a call's elements by. A huge array has a digest in its place."""
    array = _whole_array(elements)
    if array is None or len(array) <= _MAX_SEALED_AS_LIST:
        return listed(port, elements)
    digest, step = hashlib.sha256(), _CHUNK_BYTES // arrays.element_bytes(port)
    for start in range(0, len(array), step):
        digest.update(array.read(start, start + step))
    return [byte >> bit & 1 for byte in digest.digest() for bit in range(8)]


def draw(port: Port, of_width: Callable[[int], int]) -> Elements:
    """Made-up elements. A large public array repeats a prime number of them."""
    length = math.prod(port.shape)
    if port.secret or length <= _DRAWN:
        return [of_width(port.width) for _ in range(length)]
    size = arrays.element_bytes(port)
    period = arrays.to_bytes(port, (of_width(port.width) for _ in range(_DRAWN)))
    pieces = [(at, period[: (length - at) * size]) for at in range(0, length, _DRAWN)]
    return [_runtime.PublicArray(port.width, length).written(pieces)]


def map_npy(path: str | os.PathLike[str]) -> Any:
    """The array in a .npy file, which is read only as it is used."""
    import numpy as np  # slow to import, and the command seldom needs it

    with reporting(os.fspath(path)):
        size = os.stat(path).st_size
        try:
            array = np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call]
        except OSError:
            raise
        except Exception as error:  # a damaged header can raise almost anything
            raise InputError(f"NumPy cannot read this: {abridge(str(error), 200)}") from None
        if array.offset + array.nbytes < size:
            raise InputError("more follows its first array")
    return array


def _restore(ports: Sequence[Port], length: int, contents: list[bytes]) -> PreparedTable:
    table = object.__new__(PreparedTable)
    columns = [port for port in ports if not port.is_public_count]
    (table.argument,), (table._rows,) = group(ports), group(columns)
    table._lock, table._length = threading.Lock(), length
    table._arrays = [
        _runtime.PublicArray(port.width, math.prod(port.shape)).written([(0, data)])
        for port, data in zip(columns, contents, strict=True)
    ]
    return table


def _whole_array(elements: Sequence[Any]) -> _runtime.PublicArray | None:
    is_whole = len(elements) == 1 and isinstance(elements[0], _runtime.PublicArray)
    return elements[0] if is_whole else None


def _is_numpy(value: Any) -> bool:
    """A masked array is not plain: its hidden elements must be refused, not read."""
    is_plain = hasattr(value, "__array_interface__") and not hasattr(value, "mask")
    return is_plain and getattr(value, "ndim", 0) > 0


def _is_large_array(value: Any) -> bool:
    return _is_numpy(value) and max(value.size, value.nbytes // 8) > MAX_LISTED


def _rows_of(name: str, value: Any) -> Any:
    rows = value if _is_numpy(value) or isinstance(value, list) else arrays.from_python(value)
    if not _is_numpy(rows) and not isinstance(rows, list):
        raise InputError(f"argument {name} must be an array, not {abridge(repr(value))}")
    return rows


def _row_number(index: Any) -> int:
    # NumPy would read a list of truth values as a mask.
    if isinstance(index, bool) or getattr(index, "dtype", None) == "bool":
        raise TypeError
    return operator.index(index)


def _pieces(numbers: Sequence[int], length: int, data: bytes) -> Iterator[tuple[int, bytes]]:
    """Where each run of rows starts, in elements, and its bytes."""
    if isinstance(numbers, range) and numbers.step == 1:
        yield numbers.start * length, data
        return
    size = len(data) // len(numbers)
    for at, number in enumerate(numbers):
        yield number * length, data[at * size : (at + 1) * size]


def _encode_rows(table: Port | Record, numbers: Sequence[int], rows: Any) -> list[bytes]:
    """The bytes of each port. What NumPy cannot vouch for goes the usual way, a row at a time."""
    ports = table.ports
    if _is_numpy(rows):
        columns = [_plain_bytes(port, rows) for port in ports]
        if None not in columns and _count_leaves(rows.dtype) == len(ports):
            return [column for column in columns if column is not None]
    encoded = [bytearray() for _ in ports]
    for number, row in zip(numbers, rows, strict=True):
        own = encode_piece(table, [number], row)
        for data, port, elements in zip(encoded, ports, own, strict=True):
            data += arrays.to_bytes(port, elements)
    return list(map(bytes, encoded))


def _count_leaves(dtype: Any) -> int:
    names = dtype.base.names
    return sum(_count_leaves(dtype.base[name]) for name in names) if names else 1


def _plain_bytes(port: Port, rows: Any) -> bytes | None:
    """Of a column of integers in range, or of floats of the port's own width."""
    import numpy as np

    column = rows
    for field in filter(None, port.path[1:]):
        if field not in (column.dtype.names or ()):
            return None
        column = column[field]
    if column.shape[1:] != port.shape[1:] or port.width > 64 or not column.size:
        return None
    kind, size = column.dtype.kind, arrays.element_bytes(port)
    if isinstance(port.encoding, Float) and (kind, column.itemsize) == ("f", size):
        return bytes(column.astype(f"<f{size}", copy=False).tobytes())
    if port.encoding or kind not in "biu":
        return None
    least, greatest = port.bounds
    if int(column.min()) < least or int(column.max()) > greatest:
        return None
    wide = np.ascontiguousarray(column, f"<u{1 << (size - 1).bit_length()}")
    return wide.view(np.uint8).reshape(-1, wide.itemsize)[:, :size].tobytes()
