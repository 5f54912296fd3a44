"""What a program file holds."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scytale import _runtime
from scytale.client.interface import Interface
from scytale.support import files
from scytale.support.errors import reporting

if TYPE_CHECKING:
    from typing_extensions import Self

_COUNTS = {
    "blind_rotations",
    "by_line",
    "depth",
    "estimated_seconds",
    "exact",
    "external_products",
    "log2_failure",
    "log2_failure_per_bootstrap",
    "run_time_loops",
    "selectors",
}


class ProgramFile:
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
        if "fed_back" not in self.report:
            # A program of version 1 has one set of counts, which is for digits.
            counts = {key: value for key, value in self.report.items() if key in _COUNTS}
            self.report["fed_back"] = counts

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.data,)

    @classmethod
    def load(cls, path: str | Path) -> "Self":
        with reporting(path):
            return cls(_runtime.read_program_file(path))

    def save(self, path: str | Path) -> None:
        with files.output(Path(path)) as write:
            write(self.data)
