"""Frontends turn a source file into MLIR. The file's extension picks one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from scytale import files
from scytale.errors import ScytaleError


@dataclass(frozen=True)
class Source:
    """MLIR text, and the file that messages about it should name."""

    path: Path
    mlir: str
    originals: Mapping[str, tuple[Path, str]] = field(default_factory=dict)
    """For MLIR made from other files: their paths and texts, by the names in its locations."""
    advice: Mapping[str, str] = field(default_factory=dict)
    """Phrases of the compiler's errors, and how they are said in the source's language."""

    def reword(self, message: str) -> str:
        for phrase, replacement in self.advice.items():
            message = message.replace(phrase, replacement)
        return message


def _read_mlir(path: Path, _entry: str | None) -> Source:
    return Source(path, files.read_text(path))


def _read_python(path: Path, entry: str | None) -> Source:
    # Imported late, since NumPy takes longer to load than a small program does to run.
    from scytale.from_python import script

    return script.read(path, entry)


_FRONTENDS: dict[str, Callable[[Path, str | None], Source]] = {
    ".mlir": _read_mlir,
    ".py": _read_python,
}


def is_source(path: Path) -> bool:
    return path.suffix.lower() in _FRONTENDS


def read_source(path: Path, entry: str | None = None) -> Source:
    if not is_source(path):
        extensions = " or ".join(_FRONTENDS)
        raise ScytaleError(f"{path}: a source file's name must end in {extensions}")
    return _FRONTENDS[path.suffix.lower()](path, entry)
