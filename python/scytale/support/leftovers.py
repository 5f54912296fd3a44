"""Temporary files and folders that even a killed process does not leave behind for good.

Each is locked for as long as its maker lives. The kernel drops the lock however that process ends,
so a later run may remove any that it can lock.
"""

import errno
import fcntl
import itertools
import os
import re
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scytale.support.errors import from_signal_handler, reporting

_FOLDER_NAME = re.compile("scytale-[0-9a-f]{16}")
_PROBE_BYTES = 1 << 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class PartialFile:
    """A file that is being written, and that replaces `target` only once it is whole.

    It has no name where the file system allows that. Elsewhere its name follows from the target's,
    and the next run that writes the same target removes it.
    """

    def __init__(self, target: Path) -> None:
        self._target = target
        self._path: Path | None = None
        self.descriptor = _open_nameless(target.parent)
        if self.descriptor < 0:
            self._take_name(self._create)

    def commit(self) -> None:
        os.fsync(self.descriptor)
        # A link cannot replace a file, so even a nameless one has a temporary name for a moment.
        (self._path or self._take_name(self._link)).replace(self._target)
        self._path = None

    def close(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
        os.close(self.descriptor)

    def _take_name(self, make: Callable[[Path], None]) -> Path:
        stem = f".scytale-{zlib.crc32(os.fsencode(self._target.name)):08x}"
        # Only runs that write the same target at once get past the first name.
        for path in (self._target.with_name(f"{stem}-{n}") for n in itertools.count()):
            _remove_if_abandoned(path, os.unlink, os.O_WRONLY)
            with suppress(FileExistsError):
                make(path)
                break
        self._path = path
        return path

    def _create(self, path: Path) -> None:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        if not _hold(descriptor, path):
            os.close(descriptor)
            raise FileExistsError
        self.descriptor = descriptor

    def _link(self, path: Path) -> None:
        # Python calls linkat, which can follow this link, only when it is given some descriptor.
        os.link(f"/proc/self/fd/{self.descriptor}", path, src_dir_fd=self.descriptor)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A private folder, which is removed after the block. Those of killed runs go first."""
    with reporting_temporary("creating a temporary folder"):
        parent = Path(tempfile.gettempdir()).absolute()
        for path in parent.glob("scytale-*"):
            if _FOLDER_NAME.fullmatch(path.name):
                _remove_if_abandoned(path, shutil.rmtree, os.O_RDONLY | os.O_DIRECTORY)
        folder, descriptor = _create_folder(parent)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(descriptor)


@contextmanager
def reporting_temporary(where: str) -> Iterator[None]:
    """As `reporting`, for work that needs the system's temporary folder."""
    with reporting(where):
        try:
            yield
        except FileNotFoundError:
            # On a full disk, Python says only that it found "no usable temporary directory".
            check_room(Path(os.environ.get("TMPDIR", "/tmp")))
            raise


def check_room(folder: Path) -> None:
    """Raises the system's error if a folder's disk is full. This explains a tool's failure."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_PROBE_BYTES))
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise


def _open_nameless(folder: Path) -> int:
    """Gives -1 if that cannot be done here, or if the file could not be named later."""
    if not os.path.isdir("/proc/self/fd"):
        return -1
    try:
        descriptor = os.open(folder, os.O_WRONLY | os.O_TMPFILE, 0o666)
    except OSError as error:
        if error.errno in (errno.EOPNOTSUPP, errno.EISDIR):
            return -1
        raise
    _lock(descriptor)
    return descriptor


def _create_folder(parent: Path) -> tuple[Path, int]:
    while True:
        folder = parent / f"scytale-{secrets.token_hex(8)}"
        folder.mkdir(mode=0o700)
        with suppress(FileNotFoundError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            if _hold(descriptor, folder):
                return folder, descriptor
            os.close(descriptor)


def _hold(descriptor: int, path: Path) -> bool:
    """Locks what was just made. False if another run took it for abandoned before that."""
    _lock(descriptor)
    return _is_at(descriptor, path)


def _lock(descriptor: int) -> None:
    # Where there are no locks, nothing is ever taken for abandoned either.
    with _ignoring_system_errors():
        fcntl.flock(descriptor, fcntl.LOCK_EX)


def _remove_if_abandoned(path: Path, remove: Callable[[Path], None], flags: int) -> None:
    with _ignoring_system_errors():
        descriptor = os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(descriptor).st_uid == os.geteuid() and _is_at(descriptor, path):
                remove(path)
        finally:
            os.close(descriptor)


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.lstat())
    except FileNotFoundError:
        return False


@contextmanager
def _ignoring_system_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if from_signal_handler(error):
            raise
