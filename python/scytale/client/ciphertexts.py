"""The files that carry encrypted values between a client and a server."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from scytale import _runtime
from scytale.client.encrypted import Encrypted, decode, rename
from scytale.support import files
from scytale.support.errors import CheckError, InputError, reporting
from scytale.values import arrays
from scytale.values.signature import Port, Record, group, is_named, label

_Entry = tuple[Port | Record, list[_runtime.Part]]


class _Unpacked(tuple[Any, ...]):
    """Results, with the parts of those public ones whose plain values do not tell their types."""

    public: dict[int, list[_runtime.Part]]

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


class Ciphertexts(Mapping[str, Any]):
    """The contents of a ciphertext file: some of a call's secret arguments, or its results.

    It maps each name, such as `bids` or `bids[3]`, to an `Encrypted`, or to the plain value of a
    public result. For a call that failed a check in the clear it is empty, and has a `failure`.
    """

    def __init__(self, bundle: _runtime.Bundle, origin: str | None = None) -> None:
        self.bundle = bundle
        self.origin = origin
        """The file that it came from, for errors to name."""
        entries = list(_entries(bundle.parts))
        self._entries = dict(entries)
        if len(self._entries) != len(entries):
            raise InputError("two of the values have the same name")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    @classmethod
    def load(cls, path: str | Path) -> "Ciphertexts":
        with reporting(path):
            return cls(_runtime.Bundle.load(path), str(path))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Ciphertexts":
        with reporting():
            return cls(_runtime.Bundle.from_bytes(data))

    @classmethod
    def of_results(cls, identity: _runtime.KeyIdentity, results: Any) -> "Ciphertexts":
        """Gathers what `evaluate` returned: one value, or a tuple of them."""
        values = results if isinstance(results, tuple) else (results,)
        public = values.public if isinstance(values, _Unpacked) else {}
        with reporting():
            named = enumerate(zip(_result_names(values), values, strict=True))
            parts = [part for at, each in named for part in public.get(at) or _result(*each)]
            return cls(_runtime.Bundle(identity, parts, holds_results=True))

    @classmethod
    def of_failure(cls, identity: _runtime.KeyIdentity, check: _runtime.Check) -> "Ciphertexts":
        return cls(_runtime.Bundle.of_failure(identity, check))

    @staticmethod
    def of_row(row: "Ciphertexts | CheckError") -> "Ciphertexts":
        """What a file holds for an item of `evaluate_calls`, which may have failed."""
        if not isinstance(row, CheckError):
            return row
        if row.results is None:
            raise row
        return cast("Ciphertexts", row.results)

    @property
    def failure(self) -> CheckError | None:
        """The check that its call failed in the clear. Only decryption shows a secret one."""
        if (check := self.bundle.failure) is None:
            return None
        error = CheckError.from_runtime(check)
        error.results = self
        return error

    def save(self, path: str | Path) -> None:
        """Writes the file whole or not at all, and never over a key."""
        with files.output(Path(path)) as write:
            write(self.to_bytes())

    def to_bytes(self) -> bytes:
        with reporting():
            return self.bundle.to_bytes()

    @property
    def key_id(self) -> str:
        return self.bundle.identity.id.hex()

    def unpack(self) -> Any:
        """Results as `evaluate` returns them, or arguments as a dict."""
        if failure := self.failure:
            raise failure
        if not self.bundle.holds_results:
            return dict(self)
        if len(self) == 1:
            return next(iter(self.values()))
        entries = enumerate(self._entries.values())
        public = {
            at: x for at, (each, x) in entries if not (each.secret or each.layout.is_integers)
        }
        if not public:
            return tuple(self.values())
        results = _Unpacked(self.values())
        results.public = public
        return results

    def __getitem__(self, name: str) -> Any:
        whole, parts = self._entries[name]
        columns = [cast(list[Any], part.elements) for part in parts]
        if not whole.secret:
            return decode(whole, columns)
        elements = list(itertools.chain.from_iterable(columns))
        return Encrypted(whole, elements, self.bundle.holds_results, self.bundle.identity)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"<Ciphertexts: {', '.join(self)}>"


def _entries(parts: Sequence[_runtime.Part]) -> Iterator[tuple[str, _Entry]]:
    """A record or a table is one value. Each field of a struct with no type name stands alone."""
    rest = iter(parts)
    for whole in group([Port.from_runtime(part.piece) for part in parts]):
        own = list(itertools.islice(rest, len(whole.ports)))
        if isinstance(whole, Record) and (whole.layout.leaf.name or whole.layout.kind == "rows"):
            yield whole.name, (whole, own)
        else:
            for part in own:
                yield label(part.port.name, part.index), (Port.from_runtime(part.port), [part])


def _result_names(values: Sequence[Any]) -> list[str]:
    """A value keeps a name that the source gave it, unless two would then have the same."""
    by_position = [f"result{position}" for position in range(len(values))]
    names = [
        value.port.name
        if isinstance(value, Encrypted) and value.is_result and is_named(value.port.name)
        else default
        for value, default in zip(values, by_position, strict=True)
    ]
    return names if len(set(names)) == len(names) else by_position


def _result(name: str, value: Any) -> list[_runtime.Part]:
    if isinstance(value, Encrypted):
        whole = value.port
        ports = whole.ports if name == whole.name else rename(whole, name)
        pairs = zip(ports, value.shares, strict=True)
        return [_runtime.Part(port.to_runtime(), (), elements) for port, (_, elements) in pairs]
    # A public result is a plain int or array, and has lost its declared type.
    elements = arrays.from_python(value.ravel() if hasattr(value, "ravel") else [value])
    if not all(isinstance(element, int) for element in elements):
        raise InputError(f"expected what `evaluate` returns, not a {type(value).__name__}")
    width = max([63, *(element.bit_length() for element in elements)]) + 1
    port = Port(name, width, "signed", getattr(value, "shape", ()), secret=False)
    return [_runtime.Part(port.to_runtime(), (), elements)]
