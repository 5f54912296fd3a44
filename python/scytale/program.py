"""A compiled program."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from scytale import _runtime, files
from scytale.ciphertexts import Ciphertexts
from scytale.errors import ScytaleError, reporting
from scytale.interface import Interface, Named
from scytale.keys import ClientKey, PublicKey, ServerKey


class Program:
    """The validated contents of a program file."""

    def __init__(self, data: bytes) -> None:
        with reporting():
            self.executable = _runtime.Program.from_bytes(data)
        self.data = data
        self.interface = Interface(self.executable.interface)
        """What a client needs to know, and nothing of the program's body."""
        self.parameters = self.interface.parameters
        self.signature = self.interface.signature
        self.report: dict[str, Any] = json.loads(self.executable.report)
        """The compiler's counts and failure probabilities, as `scytale info --json` prints them."""

    @classmethod
    def load(cls, path: str | Path) -> "Program":
        with reporting(path):
            return cls(_runtime.read_program_file(path))

    def save(self, path: str | Path) -> None:
        with files.output(Path(path)) as write:
            write(self.data)

    def encrypt(self, key: ClientKey | PublicKey, /, *values: Any, **named: Any) -> Ciphertexts:
        """See `Interface.encrypt`."""
        return self.interface.encrypt(key, *values, **named)

    def encrypt_selectors(self, key: ClientKey, /, *values: Any, **named: Any) -> Ciphertexts:
        """See `Interface.encrypt_selectors`."""
        return self.interface.encrypt_selectors(key, *values, **named)

    def evaluate(self, key: ServerKey, /, *values: Any, **named: Any) -> Any:
        """Calls the program on the server. Returns its one result, or a tuple of them.

        A secret argument or result is an `Encrypted`, and a public one is plain. Any `Ciphertexts`
        among `values` take no position, but fill arguments as the files of `scytale eval` do.
        """
        sources = [value for value in values if isinstance(value, Ciphertexts)]
        positional = [value for value in values if not isinstance(value, Ciphertexts)]
        pairs = self.signature.name_values(positional, named)
        return self.evaluate_named(key, sources, pairs).unpack()

    def evaluate_named(
        self,
        key: ServerKey,
        sources: Sequence[Ciphertexts],
        values: Named,
        progress: Callable[[int], object] | None = None,
    ) -> Ciphertexts:
        """`progress` is told the blind rotations done so far."""
        if not isinstance(key, ServerKey):
            raise ScytaleError(f"evaluating takes a ServerKey, not {type(key).__name__}")
        identity = key.native.identity
        with reporting():
            identity.check_serves(self.parameters)
            for source in sources:
                with reporting(source.origin):
                    identity.check_owns(source.bundle.identity)
            arguments = self.interface.join(sources, values)
            (results,) = key.evaluator.evaluate(self.executable, [arguments], progress)
            pairs = zip(self.executable.results, results, strict=True)
            parts = [_runtime.Part(port, (), elements) for port, elements in pairs]
            return Ciphertexts(_runtime.Bundle(identity, parts, holds_results=True))
