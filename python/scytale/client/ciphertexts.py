"""Encrypted values, and the files that carry them between a client and a server."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from scytale import _runtime
from scytale.support import files
from scytale.support.errors import CheckError, InputError, reporting
from scytale.values import arrays
from scytale.values.signature import Port, label


@dataclasses.dataclass(frozen=True, eq=False)
class Encrypted:
    """An encrypted integer or tensor. It is a valid argument of any program on its key."""

    port: Port
    elements: Sequence[_runtime.Ciphertext]
    """In row-major order."""
    is_result: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self.port.shape

    def __getitem__(self, position: int) -> "Encrypted":
        if not self.shape:
            raise TypeError("an encrypted integer has no elements")
        size = math.prod(self.shape[1:])
        start = size * range(self.shape[0])[position]
        return Encrypted(self.port.piece([position]), self.elements[start : start + size])

    def __bool__(self) -> bool:
        raise TypeError("an encrypted value has no truth value; decrypt it first")

    def __repr__(self) -> str:
        return f"<Encrypted: {self.port.describe_type()}>"


class Ciphertexts(Mapping[str, Any]):
    """The contents of a ciphertext file: some of a call's secret arguments, or its results.

    It maps each name, such as `bids` or `bids[3]`, to an `Encrypted`, or to the plain value of a
    public result. For a call that failed a check in the clear it is empty, and has a `failure`.
    """

    def __init__(self, bundle: _runtime.Bundle, origin: str | None = None) -> None:
        self.bundle = bundle
        self.origin = origin
        """The file that it came from, for errors to name."""
        self._parts = {label(part.port.name, part.index): part for part in bundle.parts}
        if len(self._parts) != len(bundle.parts):
            raise InputError("two of the values have the same name")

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
        with reporting():
            parts = list(map(_result, _result_names(values), values))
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
        return next(iter(self.values())) if len(self) == 1 else tuple(self.values())

    def __getitem__(self, name: str) -> Any:
        part = self._parts[name]
        port = Port.from_runtime(part.port)
        if port.secret:
            return Encrypted(
                port, cast(list[_runtime.Ciphertext], part.elements), self.bundle.holds_results
            )
        return arrays.to_python(port, port.nest(cast(list[int], part.elements)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __repr__(self) -> str:
        return f"<Ciphertexts: {', '.join(self)}>"


def _result_names(values: Sequence[Any]) -> list[str]:
    """A value keeps a name that the source gave it, unless two would then have the same."""
    by_position = [f"result{position}" for position in range(len(values))]
    names = [
        value.port.name
        if isinstance(value, Encrypted) and value.is_result and value.port.is_named
        else default
        for value, default in zip(values, by_position, strict=True)
    ]
    return names if len(set(names)) == len(names) else by_position


def _result(name: str, value: Any) -> _runtime.Part:
    if isinstance(value, Encrypted):
        port = value.port
        if name != port.name:
            port = dataclasses.replace(port, name=name, path=())
        return _runtime.Part(port.to_runtime(), (), value.elements)
    # A public result is a plain int or array, and has lost its declared type.
    elements = arrays.from_python(value.ravel() if hasattr(value, "ravel") else [value])
    if not all(isinstance(element, int) for element in elements):
        raise InputError(f"expected what `evaluate` returns, not a {type(value).__name__}")
    width = max([63, *(element.bit_length() for element in elements)]) + 1
    port = Port(name, width, "signed", getattr(value, "shape", ()), secret=False)
    return _runtime.Part(port.to_runtime(), (), elements)
