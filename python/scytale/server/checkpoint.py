"""A file of a batch's finished rows, from which an interrupted batch resumes."""

import errno
import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic

from scytale.server.ordering import Call, Result, Results
from scytale.server.seals import Sealer, key_path, users_key
from scytale.support import files, leftovers
from scytale.support.errors import InputError, ScytaleError, reporting

if TYPE_CHECKING:
    import sqlite3

_APPLICATION_ID = int.from_bytes(b"SCYT", "big")
_VERSION = 2


@dataclass(frozen=True)
class Format(Generic[Call, Result]):
    """How one kind of batch is kept."""

    program: bytes
    """The program file."""
    setting: str
    """All else that the results depend on, such as the key, in words."""
    encode_call: Callable[[Call], bytes]
    encode_result: Callable[[Result], bytes]
    decode_result: Callable[[bytes], Result]


@contextmanager
def open_results(
    path: str | Path | None, form: Format[Call, Result]
) -> Iterator[Results[Call, Result]]:
    """Results in a checkpoint, which is made if it does not exist, or with no path in memory."""
    if path is None:
        yield Results()
        return
    import sqlite3  # seldom needed, and some builds of Python lack it

    # An absolute path, since SQLite gives some names a meaning of their own.
    file, key = Path(os.path.realpath(path)), users_key()
    with reporting(path):
        if file.exists() and not file.is_file():
            raise InputError("a checkpoint must be a regular file")
        if not file.exists():
            file.touch(mode=0o600)
        elif file.stat().st_size == 0:
            _make_private(file)
    try:
        with closing(sqlite3.connect(file, timeout=0, check_same_thread=False)) as database:
            with reporting(path):
                sealer = _claim(database, file, form, key)
            yield _Checkpoint(database, form, sealer)
    except sqlite3.Error as error:
        causes = {
            "file is not a database": "this is not a checkpoint",
            "database is locked": "another run is using this checkpoint",
            "database or disk is full": os.strerror(errno.ENOSPC),
        }
        with reporting(path):
            if str(error) not in causes:
                # SQLite has only "disk I/O error" for a quota, and for some full disks.
                leftovers.check_room(file.parent)
            raise ScytaleError(causes.get(str(error), str(error))) from None


def _claim(
    database: "sqlite3.Connection", file: Path, form: Format[Call, Result], key: bytes
) -> Sealer:
    """Locks the file for the whole run, and checks that it is new or of the same batch."""
    program = hashlib.sha256(form.program).digest()
    # Nothing that is replaced may linger, in the file's free pages or in its journal.
    for setting in ("locking_mode = EXCLUSIVE", "secure_delete = ON", "journal_size_limit = 0"):
        database.execute(f"PRAGMA {setting}")
    sealer = Sealer(key, None, program, form.setting)
    with database:
        database.execute("BEGIN EXCLUSIVE")
        is_new = database.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,)
        if not is_new and _pragma(database, "application_id") != _APPLICATION_ID:
            raise InputError("this is not a checkpoint")
        for each in (file, *(Path(f"{file}-{suffix}") for suffix in ("journal", "wal", "shm"))):
            if each.exists():
                _make_private(each)
        if is_new:
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute("CREATE TABLE finished (number INTEGER PRIMARY KEY, seal, result)")
            _describe(database, sealer)
            return sealer

    version = _pragma(database, "user_version")
    if version == 1:
        its_program, its_setting = database.execute("SELECT * FROM batch").fetchone()
        _check_same(its_program, its_setting, program, form.setting)
        _upgrade(database, sealer)
        return sealer
    if version != _VERSION:
        raise InputError("this checkpoint is of another version of Scytale")

    stored = dict(database.execute("SELECT name, value FROM properties"))
    sealer = Sealer(key, stored.get("salt"), program, form.setting)
    if stored.get("key_id") == sealer.key_id:
        _check_same(stored["program"], stored["setting"], sealer.program, form.setting)
    else:
        # Its rows stay until they are replaced, so stopping to fetch that key loses nothing.
        message = f"it was sealed with another {key_path()}; that key's rows are evaluated again"
        files.warn(file, message)
        with database:
            _describe(database, sealer)
    return sealer


def _pragma(database: "sqlite3.Connection", name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _make_private(file: Path) -> None:
    """It may hold decrypted results. SQLite gives a new journal the mode of its database."""
    if file.stat().st_uid != os.geteuid():
        raise InputError(f"{file.name} belongs to another user, so it cannot be kept private")
    file.chmod(0o600)
    if file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        files.warn(file, "its file system lets other users read it")


def _check_same(stored_program: bytes, stored_setting: str, program: bytes, setting: str) -> None:
    if (stored_program, stored_setting) != (program, setting):
        other = (
            "another program" if stored_program != program else f"{stored_setting}, not {setting}"
        )
        raise InputError(f"this checkpoint is for {other}; delete it, or name another")


def _describe(database: "sqlite3.Connection", sealer: Sealer) -> None:
    properties = {
        "salt": sealer.salt,
        "key_id": sealer.key_id,
        "program": sealer.program,
        "setting": sealer.setting,
    }
    database.execute(f"PRAGMA user_version = {_VERSION}")
    database.execute("CREATE TABLE IF NOT EXISTS properties (name TEXT PRIMARY KEY, value)")
    database.executemany("REPLACE INTO properties VALUES (?, ?)", properties.items())


def _upgrade(database: "sqlite3.Connection", sealer: Sealer) -> None:
    """Version 1 stored each row's digest bare. Sealing that needs none of the calls."""
    database.create_function(
        "sealed", 2, lambda number, old: isinstance(old, bytes) and sealer.of_row(number, old)
    )
    # It also left the digests of replaced rows in unused space.
    database.execute("VACUUM")
    with database:
        database.execute("UPDATE finished SET seal = sealed(number, seal)")
        database.execute("DROP TABLE batch")
        _describe(database, sealer)


class _Checkpoint(Results[Call, Result]):
    """A row's seal covers its call and its result, so neither can change unnoticed."""

    def __init__(
        self, database: "sqlite3.Connection", form: Format[Call, Result], sealer: Sealer
    ) -> None:
        self._database = database
        self._form = form
        self._sealer = sealer
        self._unfinished_calls: dict[int, bytes] = {}

    def has(self, number: int, call: Call) -> bool:
        digest = hashlib.sha256(self._form.encode_call(call)).digest()
        query = "SELECT seal, result FROM finished WHERE number = ?"
        seal, result = self._database.execute(query, (number,)).fetchone() or (None, None)
        if isinstance(result, bytes) and seal == self._seal(number, digest, result):
            return True
        self._unfinished_calls[number] = digest
        return False

    def put(self, finished: list[tuple[int, Result]]) -> None:
        with self._database:
            for number, result in finished:
                data = self._form.encode_result(result)
                seal = self._seal(number, self._unfinished_calls.pop(number), data)
                record = (number, seal, data)
                self._database.execute("REPLACE INTO finished VALUES (?, ?, ?)", record)

    def take(self, number: int) -> Result:
        query = "SELECT result FROM finished WHERE number = ?"
        return self._form.decode_result(self._database.execute(query, (number,)).fetchone()[0])

    def _seal(self, number: int, call_digest: bytes, result: bytes) -> bytes:
        return self._sealer.of_row(number, hashlib.sha256(call_digest + result).digest())
