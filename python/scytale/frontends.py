"""Frontends turn a source file into MLIR. The file's extension picks one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scytale import files
from scytale.errors import ScytaleError


@dataclass(frozen=True)
class Source:
    """MLIR text, and the file that messages about it should name."""

    path: Path
    mlir: str


def _read_mlir(path: Path) -> Source:
    return Source(path, files.read_text(path))


_FRONTENDS: dict[str, Callable[[Path], Source]] = {".mlir": _read_mlir}


def is_source(path: Path) -> bool:
    return path.suffix.lower() in _FRONTENDS


def read_source(path: Path) -> Source:
    if not is_source(path):
        extensions = " or ".join(_FRONTENDS)
        raise ScytaleError(f"{path}: a source file's name must end in {extensions}")
    return _FRONTENDS[path.suffix.lower()](path)
