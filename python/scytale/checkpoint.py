"""A file of a batch's finished rows, from which an interrupted batch resumes."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic

from scytale.errors import ScytaleError, reporting
from scytale.ordering import Call, Result, Results

if TYPE_CHECKING:
    import sqlite3

_APPLICATION_ID = int.from_bytes(b"SCYT", "big")
_VERSION = 1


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

    with reporting(path):
        if os.path.exists(path) and not os.path.isfile(path):
            raise ScytaleError("a checkpoint must be a regular file")
        if not os.path.exists(path):
            # It may come to hold decrypted results.
            Path(path).touch(mode=0o600)
    try:
        # An absolute path, since SQLite gives some names a meaning of their own.
        database = sqlite3.connect(os.path.abspath(path), timeout=0, check_same_thread=False)
        with closing(database):
            with reporting(path):
                _claim(database, form)
            yield _Checkpoint(database, form)
    except sqlite3.Error as error:
        causes = {
            "file is not a database": "this is not a checkpoint",
            "database is locked": "another run is using this checkpoint",
        }
        raise ScytaleError(f"{path}: {causes.get(str(error), error)}") from None


def _claim(database: "sqlite3.Connection", form: Format[Call, Result]) -> None:
    """Locks the file for the whole run, and checks that it is new or of the same batch."""
    batch = (hashlib.sha256(form.program).digest(), form.setting)
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    with database:
        database.execute("BEGIN EXCLUSIVE")
        if database.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {_VERSION}")
            database.execute("CREATE TABLE batch (program, setting)")
            database.execute("CREATE TABLE finished (number INTEGER PRIMARY KEY, seal, result)")
            database.execute("INSERT INTO batch VALUES (?, ?)", batch)
    if database.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
        raise ScytaleError("this is not a checkpoint")
    if database.execute("PRAGMA user_version").fetchone() != (_VERSION,):
        raise ScytaleError("this checkpoint is of another version of Scytale")
    program, setting = database.execute("SELECT * FROM batch").fetchone()
    if (program, setting) != batch:
        other = "another program" if program != batch[0] else f"{setting}, not {form.setting}"
        raise ScytaleError(f"this checkpoint is for {other}; delete it, or name another")


class _Checkpoint(Results[Call, Result]):
    """A row's seal is a hash of its call and its result, so neither can change unnoticed."""

    def __init__(self, database: "sqlite3.Connection", form: Format[Call, Result]) -> None:
        self._database = database
        self._form = form
        self._unfinished_calls: dict[int, bytes] = {}

    def has(self, number: int, call: Call) -> bool:
        digest = hashlib.sha256(self._form.encode_call(call)).digest()
        query = "SELECT seal, result FROM finished WHERE number = ?"
        found = self._database.execute(query, (number,)).fetchone()
        if found and isinstance(found[1], bytes) and found[0] == _seal(digest, found[1]):
            return True
        self._unfinished_calls[number] = digest
        return False

    def put(self, finished: list[tuple[int, Result]]) -> None:
        with self._database:
            for number, result in finished:
                data = self._form.encode_result(result)
                record = (number, _seal(self._unfinished_calls.pop(number), data), data)
                self._database.execute("REPLACE INTO finished VALUES (?, ?, ?)", record)

    def take(self, number: int) -> Result:
        query = "SELECT result FROM finished WHERE number = ?"
        return self._form.decode_result(self._database.execute(query, (number,)).fetchone()[0])


def _seal(call_digest: bytes, result: bytes) -> bytes:
    return hashlib.sha256(call_digest + result).digest()
