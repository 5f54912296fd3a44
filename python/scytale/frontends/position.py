"""A place in a user's source file, and the diagnostics that point at it."""

from pathlib import Path
from typing import NamedTuple

from scytale.support.errors import CompileError, abridge

_MAX_MESSAGE = 600
_MAX_EXCERPT = 200


class Position(NamedTuple):
    file: str | Path
    line: int
    column: int = 0
    """In bytes of UTF-8 and from 1, as MLIR counts. It is 0 if only the line is known."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")

    def error(self, message: str) -> CompileError:
        return CompileError(self.report("error", message))

    def report(self, severity: str, message: str, excerpt: str = "") -> str:
        """An error, warning or note. Given the line's text, it shows that too, with a caret."""
        message, excerpt = abridge(message, _MAX_MESSAGE), excerpt.rstrip()
        if not excerpt or not self.column:
            return f"{self}: {severity}: {message}"
        before = excerpt.encode()[: self.column - 1].decode(errors="ignore")
        heading = f"{self._replace(column=len(before) + 1)}: {severity}: {message}"
        if len(excerpt) > _MAX_EXCERPT:
            return heading
        return f"{heading}\n{excerpt.expandtabs()}\n{' ' * len(before.expandtabs())}^"
