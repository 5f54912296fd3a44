"""One encrypted value, which can be indexed, assigned to and saved."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scytale import _runtime
from scytale.support import files
from scytale.support.errors import InputError, reporting
from scytale.values import arrays
from scytale.values.signature import Port, Record, group, in_use, label, nest

Share = tuple[Port, Sequence[Any]]
"""A port, and its elements in row-major order: ciphertexts, or for a public one, bit patterns."""


class Encrypted:
    """An encrypted value of any type. It is a valid argument of any program on its key.

    It is indexed as a NumPy array is, and a record by a field's name. As there, a slice is a view,
    so assigning to it changes the whole. None of that computes anything, or needs a key.
    """

    def __init__(
        self,
        port: Port | Record,
        elements: Sequence[Any],
        is_result: bool = False,
        identity: _runtime.KeyIdentity | None = None,
    ) -> None:
        self.port = port
        self.is_result = is_result
        rest = iter(elements)
        self._columns: list[Any] = [
            list(itertools.islice(rest, math.prod(each.shape))) for each in port.ports
        ]
        """Each port's elements. Indexing turns them into NumPy arrays of objects."""
        secrets = (x.identity for x in elements if isinstance(x, _runtime.Ciphertext))
        self.identity = identity or next(secrets, None)

    @classmethod
    def load(cls, path: str | Path) -> "Encrypted":
        """Reads a ciphertext file that holds one value."""
        with reporting(path):
            return cls._of_bundle(_runtime.Bundle.load(path))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Encrypted":
        with reporting():
            return cls._of_bundle(_runtime.Bundle.from_bytes(data))

    @classmethod
    def _of_bundle(cls, bundle: _runtime.Bundle) -> "Encrypted":
        if check := bundle.failure:
            raise _runtime.CheckFailed(check)
        parts = bundle.parts
        found = group([Port.from_runtime(part.piece) for part in parts])
        if len(found) != 1 or not found[0].secret:
            raise InputError("it does not hold just one encrypted value; use Ciphertexts.load")
        elements = [element for part in parts for element in part.elements]
        return cls(found[0], elements, bundle.holds_results, bundle.identity)

    @classmethod
    def stack(cls, items: Sequence["Encrypted"]) -> "Encrypted":
        """An array of values of one type."""
        import numpy as np

        if not items or not all(isinstance(item, Encrypted) for item in items):
            raise InputError("expected one or more Encrypted values")
        first = items[0]
        for item in items:
            first._check_takes(item, first.shape)
        columns = zip(*([x for _, x in item._arrays()] for item in items), strict=True)
        return first._with([np.stack(each) for each in columns], len(first.shape) + 1)

    def save(self, path: str | Path) -> None:
        """Writes a ciphertext file, whole or not at all. `scytale eval` takes it as a result."""
        with files.output(Path(path)) as write:
            write(self.to_bytes())

    def to_bytes(self) -> bytes:
        if self.identity is None:
            raise InputError("it has no elements, and so no key")
        with reporting():
            parts = [_runtime.Part(port.to_runtime(), (), x) for port, x in self.shares]
            return _runtime.Bundle(self.identity, parts, holds_results=True).to_bytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),), {"is_result": self.is_result}

    def __copy__(self) -> "Encrypted":
        return Encrypted(self.port, self.elements, self.is_result, self.identity)

    def __deepcopy__(self, _: object) -> "Encrypted":
        return self.__copy__()

    def copy(self) -> "Encrypted":
        """One that shares the ciphertexts, but not later assignments."""
        return self.__copy__()

    @property
    def shares(self) -> list[Share]:
        pairs = zip(self.port.ports, self._columns, strict=True)
        return [(port, x if isinstance(x, list) else list(x.flat)) for port, x in pairs]

    @property
    def elements(self) -> list[Any]:
        """In row-major order, a port at a time."""
        return [element for _, elements in self.shares for element in elements]

    @property
    def shape(self) -> tuple[int, ...]:
        """For a table it starts with the rows in use, unless their count is secret."""
        shape = self.port.layout.shape
        if not self.port.ports[0].is_public_count or not shape:
            return shape
        return (min(self._rows(), shape[0]), *shape[1:])

    def match(self, argument: Port | Record) -> list[tuple[Port, Share]]:
        """Each port of an argument that this is given for, with its share of this."""
        ports = [port for port in argument.ports if not port.is_public_count]
        shares = [share for share in in_use(self.shares) if not share[0].is_public_count]
        is_single = isinstance(argument, Port) and isinstance(self.port, Port)
        if not is_single and list(map(_fields, ports)) != [_fields(port) for port, _ in shares]:
            raise InputError(f"argument {argument.name} is {argument.type}, not {self.port.type}")
        return list(zip(ports, shares, strict=True))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError(f"an encrypted {self.port.layout.kind} has no elements")
        return self.shape[0]

    def __iter__(self) -> Iterator["Encrypted"]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> "Encrypted":
        if isinstance(key, str):
            return self._field(key)
        shape = self._shape_at(key)
        return self._with([x[self._key(key, x)] for _, x in self._arrays()], len(shape))

    def __setitem__(self, key: Any, value: "Encrypted | Sequence[Encrypted]") -> None:
        """The value has the shape of what the key selects, or the end of that shape."""
        if isinstance(key, str):
            self._field(key)[...] = value
            return
        shape = self._shape_at(key)
        if isinstance(value, list | tuple):
            value = Encrypted.stack(value)
        if not isinstance(value, Encrypted):
            raise InputError(f"expected an Encrypted, not {type(value).__name__}; encrypt it first")
        self._check_takes(value, shape[max(0, len(shape) - len(value.shape)) :])
        for (_, own), (_, given) in zip(self._arrays(), value._arrays(), strict=True):
            own[self._key(key, own)] = given

    def __bool__(self) -> bool:
        raise TypeError("an encrypted value has no truth value; decrypt it first")

    def __repr__(self) -> str:
        return f"<Encrypted: {self.port.describe_type()}>"

    def _rows(self) -> int:
        count = self._columns[0]
        return int(count[0] if isinstance(count, list) else count[()])

    def _arrays(self) -> list[tuple[Port, Any]]:
        """Views of each port's elements, without a table's count and its unused rows."""
        import numpy as np  # slow to import, and the command never needs it

        pairs = zip(self.port.ports, self._columns, strict=True)
        self._columns = [np.asarray(x, object).reshape(port.shape) for port, x in pairs]
        found = list(zip(self.port.ports, self._columns, strict=True))
        if self.port.layout.kind != "rows":
            return found
        if found[0][0].secret:
            raise TypeError("this table's row count is secret, so only a program can index it")
        return [(port, x[: self._rows()]) for port, x in found[1:]]

    def _shape_at(self, key: Any) -> tuple[int, ...]:
        import numpy as np

        if not self.shape and key is not Ellipsis:
            raise TypeError(f"an encrypted {self.port.layout.kind} has no elements")
        if any(isinstance(x, Encrypted) for x in (key if isinstance(key, tuple) else (key,))):
            raise TypeError("only a program can read at an encrypted index")
        return tuple(np.broadcast_to(False, self.shape)[key].shape)

    def _key(self, key: Any, column: Any) -> tuple[Any, ...]:
        """The same key for a column, which may have more axes, such that it gives an array."""
        steps = key if isinstance(key, tuple) else (key,)
        if not any(step is Ellipsis for step in steps):
            return (*steps, Ellipsis)
        return (*steps, *[slice(None)] * (column.ndim - len(self.shape)))

    def _with(self, columns: Sequence[Any], rank: int) -> "Encrypted":
        """Values of the same type in other arrays, which have `rank` axes of their own."""
        ports = []
        for (port, _), column in zip(self._arrays(), columns, strict=True):
            inner = port.path[1 + len(self.shape) :] if isinstance(self.port, Record) else ()
            path = (self.port.name, *[None] * rank, *inner) if inner else ()
            ports.append(replace(port, shape=column.shape, path=path))
        return self._view(ports, columns)

    def _field(self, name: str) -> "Encrypted":
        at = 1 + len(self.shape)
        is_record = isinstance(self.port, Record)
        found = [x for x in self._arrays() if is_record and x[0].path[at : at + 1] == (name,)]
        if not found:
            raise KeyError(f"{self.port.type} has no field {name!r}")
        whole, ports = label(self.port.name, [name]), []
        for port, column in found:
            path: tuple[str | None, ...] = (whole, *port.path[1:at], *port.path[at + 1 :])
            path = path if any(path[1:]) else ()
            ports.append(replace(port, shape=column.shape, path=path, records=port.records[1:]))
        return self._view(ports, [column for _, column in found])

    def _view(self, ports: Sequence[Port], columns: Sequence[Any]) -> "Encrypted":
        view = Encrypted(group(ports)[0], [], identity=self.identity)
        view._columns = list(columns)
        return view

    def _element_type(self) -> list[object]:
        """All that says how to read an element."""
        rank, is_record = len(self.shape), isinstance(self.port, Record)
        return [
            (_fields(port) * is_record, port.secret, port.bounds, port.encoding, x.shape[rank:])
            for port, x in self._arrays()
        ]

    def _check_takes(self, other: "Encrypted", shape: tuple[int, ...]) -> None:
        """Refuses a value of another type, shape or key."""
        if other.shape != shape or other._element_type() != self._element_type():
            expected = f"the type of {self.port.type}'s elements, and the shape {list(shape)}"
            raise InputError(f"{other.port.describe_type()} does not have {expected}")
        if self.identity and other.identity:
            with reporting():
                self.identity.check_owns(other.identity)


def _fields(port: Port) -> list[str]:
    return [step for step in port.path[1:] if step]


def rename(whole: Port | Record, name: str) -> list[Port]:
    """The ports of a value that gets another name."""
    if isinstance(whole, Port):
        return [replace(whole, name=name, path=(), records=())]
    paths = [port.path[1:] for port in whole.ports]
    return [
        replace(port, name=name + "".join(f".{x}" if x else "[]" for x in path), path=(name, *path))
        for port, path in zip(whole.ports, paths, strict=True)
    ]


def decode(whole: Port | Record, ports: Sequence[Sequence[int]], *, unsigned: bool = False) -> Any:
    """A value as Python's users get it, from each port's bit patterns."""
    (value,) = nest([whole], ports, unsigned=unsigned)
    if isinstance(whole, Port) and whole.layout.is_integers:
        return arrays.to_python(whole, value, unsigned=unsigned)
    return value
