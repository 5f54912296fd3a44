"""Reading users' files as they were saved, and writing files whole or not at all."""

import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scytale import _runtime
from scytale.errors import ScytaleError, reporting

STANDARD_STREAM = Path("-")


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte-order mark, and with any line ends. `-` is stdin."""
    source = 0 if path == STANDARD_STREAM else path
    try:
        with reporting(path), open(source, encoding="utf-8-sig", closefd=source != 0) as file:
            return file.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ScytaleError(f"{path}:{line}: this is not UTF-8; save the file as UTF-8") from None


def kind_of(path: str | Path) -> str | None:
    """The kind of Scytale file that a file claims to be, such as "server key"."""
    claim = _runtime.file_kind(path)
    return claim[0] if claim else None


@contextmanager
def output(path: Path) -> Iterator[Callable[[bytes], None]]:
    """Yields a function that makes `path` hold the given bytes. `-` is stdout.

    A path that cannot be written is reported on entry, before any slow work is lost to it.
    """
    if path == STANDARD_STREAM:
        yield _write_stdout
        return
    with reporting(path):
        if (kind := kind_of(path)) and kind.endswith(" key"):
            raise ScytaleError(f"this is a {kind}, which no other output may overwrite")
        # A device or a pipe is written to, never replaced.
        in_place = path.exists() and not path.is_file()
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".scytale-{secrets.token_hex(8)}") if not in_place else path
        file = partial.open("wb" if in_place else "xb")

    def write(data: bytes) -> None:
        with reporting(path):
            with file:
                file.write(data)
                if not in_place:
                    file.flush()
                    os.fsync(file.fileno())
            if not in_place:
                partial.replace(target)

    try:
        yield write
    finally:
        file.close()
        if not in_place:
            partial.unlink(missing_ok=True)


def _write_stdout(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
