"""Clients' server keys on disk.

A key's file is named by a hash of its owner's credential. So only the owner can use, replace or
delete it, and whoever reads the folder cannot pose as the owner. A file appears whole or not at
all, and the folder is the only state: a killed server loses nothing, and several may share one.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from scytale import _runtime
from scytale.client.keys import ServerKey
from scytale.serving.refusals import Cause, RefusalError, blaming_client
from scytale.serving.settings import MEGABYTE
from scytale.support.errors import DamagedFileError, reporting

HEADER_BYTES = 88
_KEY_FILE = re.compile(r"[0-9a-f]{64}\.key")


@dataclass(frozen=True)
class StoredKey:
    path: Path
    header: bytes
    """It has the checksum, so a key that takes a deleted one's place is not equal to it."""
    parameters_hash: bytes


def owner_of(credential: bytes) -> str:
    """What the server knows a client by. It is no secret."""
    return hashlib.sha256(credential).hexdigest()


def no_key() -> RefusalError:
    return RefusalError(Cause.NO_KEY, "no server key is stored under this credential; upload it")


class KeyStore:
    def __init__(self, folder: Path, max_bytes: int, parameter_hashes: Collection[bytes]) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._parameter_hashes = parameter_hashes
        self._arriving_bytes = 0
        with reporting(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()

    def sizes(self) -> list[int]:
        """Of each key's file."""
        sizes = []
        for entry in os.scandir(self._folder):
            if _KEY_FILE.fullmatch(entry.name):
                with suppress(FileNotFoundError):
                    sizes.append(entry.stat().st_size)
        return sizes

    def find(self, owner: str) -> StoredKey | None:
        path = self._path(owner)
        try:
            with path.open("rb") as file:
                header, size = file.read(HEADER_BYTES), os.fstat(file.fileno()).st_size
            return StoredKey(path, header, _runtime.server_key_header(header, size))
        except FileNotFoundError:
            return None
        except _runtime.DamagedFile:
            path.unlink(missing_ok=True)
            return None

    def load(self, stored: StoredKey) -> ServerKey:
        """A file that has been damaged is removed, so that its owner sends it again."""
        try:
            os.utime(stored.path)
            return ServerKey.load(stored.path)
        except (FileNotFoundError, DamagedFileError):
            stored.path.unlink(missing_ok=True)
            raise no_key() from None

    def delete(self, stored: StoredKey) -> None:
        stored.path.unlink(missing_ok=True)
        self._sync_folder()

    def check_header(self, header: bytes, size: int) -> None:
        """Refuses anything else, a client key above all, before a byte of it is on disk."""
        with blaming_client():
            parameters_hash = _runtime.server_key_header(header, size)
        if parameters_hash not in self._parameter_hashes:
            raise RefusalError(Cause.WRONG_KEY, "no program here has this key's parameter set")

    @contextmanager
    def receiving(self, size: int) -> Iterator[IO[bytes]]:
        """Sets room aside for an upload, and yields a nameless file to collect it in."""
        if sum(self.sizes()) + self._arriving_bytes + size > self._max_bytes:
            room = f"{self._max_bytes // MEGABYTE:,} MB"
            raise RefusalError(Cause.DISK_FULL, f"the server's {room} of disk for keys are full")
        self._arriving_bytes += size
        try:
            with tempfile.TemporaryFile(dir=self._folder) as file:
                yield file
        finally:
            self._arriving_bytes -= size

    def add(self, owner: str, upload: IO[bytes]) -> None:
        """Checks a whole upload, and returns once the key would survive a power cut."""
        upload.seek(0)
        with blaming_client():
            key = _runtime.ServerKey.from_bytes(upload.read())
        upload.truncate(0)
        try:
            key.save(self._path(owner), overwrite=False)
        except _runtime.Error:
            self.refuse_existing(owner)
            raise
        self._sync_folder()

    def refuse_existing(self, owner: str) -> None:
        if self.find(owner):
            message = "a server key is stored under this credential, and is never replaced"
            raise RefusalError(Cause.KEY_EXISTS, message)

    def _path(self, owner: str) -> Path:
        return self._folder / f"{owner}.key"

    def _sync_folder(self) -> None:
        descriptor = os.open(self._folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
