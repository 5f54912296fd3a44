"""A program as its clients see it: enough to encrypt for it, and nothing of its body."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from scytale import _runtime
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.encrypted import Encrypted
from scytale.client.keys import ClientKey, PublicKey
from scytale.support import files
from scytale.support.errors import InputError, reporting
from scytale.values import prepared
from scytale.values.signature import Port, Record, Signature, check_disjoint, in_use, label

Named = Iterable[tuple[str, Any]]
"""Values after what they are for: an argument's name or position, with any indices."""
Form = Literal["fresh", "digits", "selectors"]
"""How arguments are encrypted. Results never depend on it."""


class Interface:
    """The contents of a signature file."""

    def __init__(self, native: _runtime.Interface) -> None:
        self._native = native
        self.parameters = native.parameters
        self.signature = Signature(
            native.name,
            tuple(map(Port.from_runtime, native.arguments)),
            tuple(map(Port.from_runtime, native.results)),
        )
        self._secrets = self.signature.secrets()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    @classmethod
    def load(cls, path: str | Path) -> "Interface":
        """Reads a signature file, or takes the signature of a program file."""
        with reporting(path):
            if files.kind_of(path) == "program":
                return cls(_runtime.Program.from_bytes(_runtime.read_program_file(path)).interface)
            return cls(_runtime.Interface.load(path))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Interface":
        with reporting():
            return cls(_runtime.Interface.from_bytes(data))

    def save(self, path: str | Path) -> None:
        with files.output(Path(path)) as write:
            write(self.to_bytes())

    def to_bytes(self) -> bytes:
        with reporting():
            return self._native.to_bytes()

    def encrypt(self, key: ClientKey | PublicKey, /, *values: Any, **named: Any) -> Ciphertexts:
        """Encrypts secret arguments, all or some: in order, or by a name such as `bids[3]`.

        They are sent as fresh bits, which a server reads with no bootstrap.
        """
        return self.encrypt_named(key, self._secrets.name_values(values, named))

    def encrypt_digits(
        self, key: ClientKey | PublicKey, /, *values: Any, **named: Any
    ) -> Ciphertexts:
        """As `encrypt`, but as bare digits, like results. Each one that is read is bootstrapped."""
        pairs = self._secrets.name_values(values, named)
        return self.encrypt_named(key, pairs, form="digits")

    def encrypt_selectors(self, key: ClientKey, /, *values: Any, **named: Any) -> Ciphertexts:
        """As `encrypt`, with a selector for each bit: far larger, but needing no expansion."""
        pairs = self._secrets.name_values(values, named)
        return self.encrypt_named(key, pairs, form="selectors")

    def encrypt_named(
        self, key: ClientKey | PublicKey, values: Named, *, form: Form = "fresh"
    ) -> Ciphertexts:
        if not isinstance(key, ClientKey | PublicKey):
            kind = type(key).__name__
            raise InputError(f"encrypting takes a ClientKey or a PublicKey, not {kind}")
        pieces = [piece for named in values for piece in self._encode_secret(*named)]
        check_disjoint([(port.name, index) for port, index, _ in pieces])
        with reporting():
            key.native.identity.check_serves(self.parameters)
            encrypted = key.native.encrypt([(x, port.width) for port, _, x in pieces], form)
            parts = [
                _runtime.Part(port.to_runtime(), index, elements)
                for (port, index, _), elements in zip(pieces, encrypted, strict=True)
            ]
            return Ciphertexts(_runtime.Bundle(key.native.identity, parts, holds_results=False))

    def _encode_secret(
        self, name: str, value: Any
    ) -> list[tuple[Port, tuple[int, ...], Sequence[int]]]:
        """What each secret port gets: its piece's type, indices and elements."""
        whole, index = self.signature.find(name)
        if not whole.secret:
            raise InputError(f"argument {whole.name} is public, so the server supplies it")
        found = self._secrets.find_ports(label(whole.name, index), value)
        shares = in_use((port.piece(index), port.flatten_piece(index, x)) for port, _, x in found)
        return [(port, index, elements) for port, elements in shares if port.secret]

    def join(
        self, sources: Sequence[Ciphertexts], values: Named
    ) -> list[list[int | _runtime.Ciphertext | _runtime.PublicArray]]:
        """Each argument's elements, from ciphertext files and the server's own values."""
        bundles = [
            (source.origin or f"ciphertexts {number}", source.bundle)
            for number, source in enumerate(sources, start=1)
        ]
        with reporting():
            own = [part for name, x in values for part in _parts(*self.signature.find(name), x)]
            return self._native.join(bundles, own)


def _parts(whole: Port | Record, index: tuple[int, ...], value: Any) -> Iterator[_runtime.Part]:
    """What a server passes for an argument: a public value, an `Encrypted`, or lists of those."""
    is_list = isinstance(value, list | tuple)
    if isinstance(value, Encrypted):
        for port, (given, elements) in value.match(whole):
            own = replace(given, name=port.name, signedness=port.signedness, path=(), records=())
            yield _runtime.Part(own.to_runtime(), index, elements)
    elif not whole.secret:
        for port, elements in zip(whole.ports, prepared.shares(whole, index, value), strict=True):
            yield _runtime.Part(port.piece(index).to_runtime(), index, elements)
    elif is_list and whole.layout.kind == "rows" and value:
        yield from _parts(whole, index, Encrypted.stack(value))
    elif is_list and len(index) < len(whole.layout.shape):
        for position, item in enumerate(value):
            yield from _parts(whole, (*index, position), item)
    else:
        raise InputError(f"argument {whole.name} is secret, so it must be encrypted")
