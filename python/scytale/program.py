"""A compiled program."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from scytale import _runtime
from scytale.errors import reporting
from scytale.signature import Port, Signature


class Program:
    """The validated contents of a program file."""

    def __init__(self, data: bytes) -> None:
        with reporting():
            self.executable = _runtime.Program.from_bytes(data)
        self.data = data
        self.parameters = self.executable.parameters
        self.signature = Signature(
            self.executable.name,
            tuple(map(_port, self.executable.arguments)),
            tuple(map(_port, self.executable.results)),
        )
        self.report: dict[str, Any] = json.loads(self.executable.report)
        """The compiler's counts and failure probabilities, as `scytale info --json` prints them."""

    @classmethod
    def load(cls, path: str | Path) -> "Program":
        with reporting(path):
            return cls(Path(path).read_bytes())

    def signature_file(self) -> bytes:
        """What a client needs to know, and nothing of the program's body."""
        contents = {
            "kind": "scytale-signature",
            "version": 1,
            "params": self.parameters.name,
            "params_hash": self.parameters.content_hash.hex(),
            **dataclasses.asdict(self.signature),
        }
        return json.dumps(contents, indent=2).encode() + b"\n"


def _port(port: _runtime.Port) -> Port:
    return Port(port.name, port.width, port.signedness, tuple(port.shape), port.secret)
