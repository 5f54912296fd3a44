"""Reading users' files as they were saved, and writing files whole or not at all."""

import os
import re
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scytale import _runtime
from scytale.errors import ScytaleError, reporting

STANDARD_STREAM = Path("-")

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte-order mark, and with any line ends. `-` is stdin."""
    return "".join(read_lines(path))


def read_lines(path: Path) -> Iterator[str]:
    """As `read_text`, a line at a time, each with its end."""
    source = 0 if path == STANDARD_STREAM else path
    undecoded = None
    with (
        reporting(path),
        open(source, encoding="utf-8-sig", errors="surrogateescape", closefd=source != 0) as file,
    ):
        for number, line in enumerate(file, start=1):
            if not line.isascii() and _UNDECODED_BYTE.search(line):
                undecoded = number
                break
            yield line
    if undecoded:
        raise ScytaleError(f"{path}:{undecoded}: this is not UTF-8; save the file as UTF-8")


def kind_of(path: str | Path) -> str | None:
    """The kind of Scytale file that a file claims to be, such as "server key"."""
    claim = _runtime.file_kind(path)
    return claim[0] if claim else None


@contextmanager
def output(path: Path) -> Iterator[Callable[[bytes | Iterable[bytes]], None]]:
    """Yields a function that makes `path` hold the given bytes, or chunks of them.

    `-` is stdout. A path that cannot be written is reported on entry, before any slow work is lost.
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

    def write(data: bytes | Iterable[bytes]) -> None:
        for chunk in _chunks(data):
            with reporting(path):
                file.write(chunk)
        with reporting(path):
            with file:
                if not in_place:
                    file.flush()
                    os.fsync(file.fileno())
            if not in_place:
                partial.replace(target)

    try:
        yield write
    finally:
        # After a failed write, closing would fail again.
        with suppress(OSError):
            file.close()
        if not in_place:
            partial.unlink(missing_ok=True)


def _write_stdout(data: bytes | Iterable[bytes]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(_chunks(data))


def _chunks(data: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [data] if isinstance(data, bytes) else data
