"""The ciphertexts of many calls in one file, which is read and written a row at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from scytale import _runtime
from scytale.client.ciphertexts import Ciphertexts
from scytale.support import files
from scytale.support.errors import CheckError, InputError, count, reporting


class BatchFile:
    """A batch file on disk. Each pass over it reads and checks its rows anew."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        with reporting(path):
            reader = _runtime.BatchReader(path)
        self.identity = reader.identity
        self.rows = reader.rows

    @classmethod
    def save(
        cls, path: str | Path, rows: Iterable[Ciphertexts | CheckError], length: int
    ) -> "BatchFile":
        """Writes `length` rows, whole or not at all, and never over a key."""
        with files.output(Path(path)) as write:
            write(batch_contents(rows, length))
        return cls(path)

    def __iter__(self) -> Iterator[Ciphertexts]:
        with reporting(self.path):
            for number, bundle in enumerate(iter(_runtime.BatchReader(self.path).read_row, None)):
                yield Ciphertexts(bundle, f"{self.path}, row {number + 1}")


def load_ciphertexts(path: Path) -> Ciphertexts | BatchFile:
    return BatchFile(path) if files.kind_of(path) == "batch" else Ciphertexts.load(path)


def batch_contents(rows: Iterable[Ciphertexts | CheckError], length: int) -> Iterator[bytes]:
    """The bytes of a batch file, a row at a time."""
    identity, written = None, 0
    for row in map(Ciphertexts.of_row, rows):
        with reporting():
            if identity is None:
                identity = row.bundle.identity
                yield identity.batch_start(length)
            identity.check_owns(row.bundle.identity)
        yield row.to_bytes()
        written += 1
    if written == 0:
        raise InputError("a batch needs at least one row")
    if written != length:
        raise InputError(f"expected {count(length, 'row')} for the batch, not {written:,}")
