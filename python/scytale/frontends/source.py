"""What every frontend gives the compiler."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from scytale.values.literals import Value


@dataclass(frozen=True)
class Source:
    """MLIR text, and the file that messages about it should name."""

    path: Path
    mlir: str
    originals: Mapping[str, tuple[Path, str]] = field(default_factory=dict)
    """For MLIR made from other files: their paths and texts, by the names in its locations."""
    advice: Mapping[str, str] = field(default_factory=dict)
    """Phrases of the compiler's errors, and how they are said in the source's language."""
    bind: Mapping[str, Value] | None = None
    """Where the MLIR's arguments are not the source's: --bind for them, with --secret applied."""

    def reword(self, message: str) -> str:
        for phrase, replacement in self.advice.items():
            message = message.replace(phrase, replacement)
        return message
