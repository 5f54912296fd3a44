"""A `Table[K, V, N]` argument: a dict, as the public arrays that a program looks a key up in.

Its ports are a record of `size`, `weights`, `displacements` and `slots`, whose records have `used`,
`key` and `value`. `perfect_hash` says what they mean.
"""

import math
import threading
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scytale import _runtime
from scytale.support.errors import InputError, abridge, count, reporting
from scytale.values import arrays, results
from scytale.values.layout import Layout
from scytale.values.literals import Written
from scytale.values.perfect_hash import Bytes, PerfectHash

_SIZE, _WEIGHTS, _DISPLACEMENTS, _USED = range(4)
"""The numbers of the ports."""
_SLOT_DEPTH = 3
"""The path of a slot's field begins with the table, `slots` and an index."""


class _Column:
    """The keys or the values, as a row of bytes for each: the elements of each port in turn."""

    def __init__(self, ports: Sequence[Any], field: str) -> None:
        self.ports = [port for port in ports if port.path[_SLOT_DEPTH:][:1] == (field,)]
        alone = (
            replace(port, shape=port.shape[1:], path=path if len(path) > 1 else (), records=own)
            for port in self.ports
            for path, own in [(port.path[_SLOT_DEPTH:], port.records[2:])]
        )
        ((_, self.type, _),) = _runtime.Type.group([port.to_runtime() for port in alone])
        self.layout = Layout.of(self.type)

    def encode(self, labelled: Sequence[tuple[str, Any]]) -> Bytes:
        elements: list[list[int]] = [[] for _ in self.ports]
        with reporting():
            for label, value in labelled:
                encoded, _ = self.type.encode(label, 0, arrays.from_python(value), None)
                for gathered, own in zip(elements, encoded, strict=True):
                    gathered += own
        pairs = zip(self.ports, elements, strict=True)
        return np.hstack([_to_rows(port, own) for port, own in pairs])

    def decode(self, row: Bytes) -> Any:
        pieces = zip(self.ports, _split(self.ports, row), strict=True)
        elements = [arrays.from_bytes(port, piece.tobytes()) for port, piece in pieces]
        with reporting():
            return results.build(self.layout, self.type.decode("", elements, False))


class PreparedDict(MutableMapping[Any, Any]):
    """A `Table` argument, checked and hashed once. It serves any call under any key.

    Its entries change as a dict's do. A call that has begun keeps those that it began with.
    """

    def __init__(self, name: str, ports: Sequence[Any], capacity: int, value: Any) -> None:
        """`value` is a mapping, or a list of keys with their values."""
        self._name, self._ports, self._capacity = name, list(ports), capacity
        self._keys, self._values = _Column(ports, "key"), _Column(ports, "value")
        self._lock = threading.RLock()
        entries = _entries_of(name, value)
        self._check_room(len(entries))
        self._rebuild(self._encode_keys([key for key, _ in entries]), self._encode_values(entries))

    def __repr__(self) -> str:
        return f"<PreparedDict {self._name}: {len(self):,} of {self._capacity:,} entries>"

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            return type(self), (self._name, self._ports, self._capacity, list(self.items()))

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        with self._lock:
            rows = self._all_rows(self._keys)
        return (_hashable(self._keys.decode(row)) for row in rows)

    def __getitem__(self, key: Any) -> Any:
        with self._lock:
            return self._values.decode(self._read(self._values.ports, self._slot_of(key)))

    def __setitem__(self, key: Any, value: Any) -> None:
        (own,), (data,) = self._encode_keys([key]), self._encode_values([(key, value)])
        with self._lock:
            if (slot := self._find(own)) is not None:
                self._write(self._values.ports, slot, data)
                return
            self._check_room(self._size + 1)
            if not self._insert(own, data):
                keys, values = self._all_rows(self._keys), self._all_rows(self._values)
                self._rebuild(np.vstack([keys, own]), np.vstack([values, data]))

    def __delitem__(self, key: Any) -> None:
        with self._lock:
            slot = self._slot_of(key)
            self._hash.remove(slot)
            self._clear(slot)
            self._resize(self._size - 1)

    def arrays_for(self, name: str, ports: Sequence[Any]) -> list[_runtime.PublicArray]:
        """Those of each port of an argument, as they are now."""
        if [x.nameless for x in ports] != [x.nameless for x in self._ports]:
            raise InputError(f"argument {name} is of another type than this table was prepared as")
        with self._lock:
            return [self._arrays[port.name] for port in self._ports]

    def _encode_keys(self, keys: Sequence[Any]) -> Bytes:
        # JSON writes every key as a string.
        written = (Written(key) if type(key) is str else key for key in keys)
        return self._keys.encode([(f"a key of {self._name}", key) for key in written])

    def _encode_values(self, entries: Sequence[tuple[Any, Any]]) -> Bytes:
        return self._values.encode([(f"{self._name}[{abridge(repr(k))}]", v) for k, v in entries])

    def _check_room(self, size: int) -> None:
        if size > self._capacity:
            most = count(self._capacity, "key")
            raise InputError(f"argument {self._name} has room for {most}, not {size:,}")

    def _rebuild(self, keys: Bytes, values: Bytes) -> None:
        if len(set(map(bytes, keys))) < len(keys):
            raise InputError(f"two keys of {self._name} are the same as {self._keys.type}")
        self._hash, slots = PerfectHash.build(keys, self._capacity)
        entries = np.hstack([np.ones((len(keys), 1), np.uint8), keys, values])
        rows = np.zeros((len(self._hash.displacements), entries.shape[1]), np.uint8)
        rows[slots] = entries
        integers = [[0], self._hash.weights.tolist(), self._hash.displacements]
        contents = [_to_rows(*pair) for pair in zip(self._ports, integers, strict=False)]
        contents += _split(self._ports[_USED:], rows)
        self._arrays = {
            port.name: _runtime.PublicArray(port.width, math.prod(port.shape)).written(
                [(0, data.tobytes())]
            )
            for port, data in zip(self._ports, contents, strict=True)
        }
        self._resize(len(keys))

    def _insert(self, key: Bytes, value: Bytes) -> bool:
        """False if that takes a new hash function."""
        placed = self._hash.insert(key)
        if placed is None:
            return False
        bucket, old, new = placed
        fields, port = self._ports[_USED:], self._ports[_DISPLACEMENTS]
        moved = [self._read(fields, slot) for slot in old.tolist()]
        for slot in old.tolist():
            self._clear(slot)
        moved.append(np.hstack([np.ones(1, np.uint8), key, value]))
        for slot, row in zip([*new.tolist(), self._hash.slot(key)], moved, strict=True):
            self._write(fields, slot, row)
        self._write([port], bucket, _to_rows(port, [self._hash.displacements[bucket]])[0])
        self._resize(self._size + 1)
        return True

    def _find(self, key: Bytes) -> int | None:
        slot = self._hash.slot(key)
        used, *stored = self._read([self._ports[_USED], *self._keys.ports], slot)
        return slot if used and np.array_equal(stored, key) else None

    def _slot_of(self, key: Any) -> int:
        try:
            slot = self._find(self._encode_keys([key])[0])
        except InputError:
            slot = None
        if slot is None:
            raise KeyError(key)
        return slot

    def _all_rows(self, column: _Column) -> Bytes:
        def whole(port: Any) -> Bytes:
            array = self._arrays[port.name]
            return np.frombuffer(array.read(0, len(array)), np.uint8).reshape(-1, _row_bytes(port))

        is_used = whole(self._ports[_USED])[:, 0].astype(bool)
        return np.compress(is_used, np.hstack(list(map(whole, column.ports))), axis=0)

    def _read(self, ports: Sequence[Any], row: int) -> Bytes:
        spans = ((self._arrays[port.name], _row_length(port)) for port in ports)
        data = b"".join(array.read(row * length, (row + 1) * length) for array, length in spans)
        return np.frombuffer(data, np.uint8)

    def _write(self, ports: Sequence[Any], row: int, data: Bytes) -> None:
        for port, piece in zip(ports, _split(ports, data), strict=True):
            pieces = [(row * _row_length(port), piece.tobytes())]
            self._arrays[port.name] = self._arrays[port.name].written(pieces)

    def _clear(self, slot: int) -> None:
        fields = self._ports[_USED:]
        self._write(fields, slot, np.zeros(sum(map(_row_bytes, fields)), np.uint8))

    def _resize(self, size: int) -> None:
        self._size, port = size, self._ports[_SIZE]
        self._write([port], 0, _to_rows(port, [size])[0])


def entry_types(ports: Sequence[Any]) -> tuple[_runtime.Type, _runtime.Type]:
    """Those of the keys and of the values."""
    return _Column(ports, "key").type, _Column(ports, "value").type


def _to_rows(port: Any, elements: Any) -> Bytes:
    data: Bytes
    if port.width < 64:
        wide = np.asarray(elements, "<i8") & ((1 << port.width) - 1)
        data = wide.view(np.uint8).reshape(-1, wide.itemsize)[:, : arrays.element_bytes(port)]
    else:
        data = np.frombuffer(arrays.to_bytes(port, elements), np.uint8)
    return data.reshape(-1, _row_bytes(port))


def _split(ports: Sequence[Any], rows: Bytes) -> list[Bytes]:
    return np.split(rows, np.cumsum(list(map(_row_bytes, ports)))[:-1], axis=-1)


def _row_length(port: Any) -> int:
    return int(math.prod(port.shape[1:]))


def _row_bytes(port: Any) -> int:
    return _row_length(port) * arrays.element_bytes(port)


def _entries_of(name: str, value: Any) -> list[tuple[Any, Any]]:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, list) and all(isinstance(x, list | tuple) and len(x) == 2 for x in value):
        return list(map(tuple, value))
    raise InputError(
        f"argument {name} must be a dict, or a list of keys with their values, "
        f"not {abridge(repr(value))}"
    )


def _hashable(key: Any) -> Any:
    is_array = isinstance(key, list | np.ndarray)
    return tuple(map(_hashable, key)) if is_array or type(key) is tuple else key
