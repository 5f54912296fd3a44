"""Keyed hashes for checkpoints.

A plain hash of a call would let whoever has the checkpoint confirm a guess of that call. So the
hashes are keyed, and the key is kept apart from every checkpoint.
"""

import fcntl
import hmac
import os
import secrets
from pathlib import Path

from scytale.support.errors import reporting

_KEY_BYTES = 32


def key_path() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(state, "scytale", "checkpoint.key")


def users_key() -> bytes:
    """The secret of all this user's checkpoints. Its first use makes it."""
    path = key_path()
    with reporting(f"{path} (the key of checkpoints, which XDG_STATE_HOME can move)"):
        if path.exists() and len(key := path.read_bytes()) >= _KEY_BYTES:
            return key
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            # Runs that start together must agree on it.
            fcntl.flock(file, fcntl.LOCK_EX)
            if len(key := file.read()) < _KEY_BYTES:
                file.seek(0)
                file.write(key := secrets.token_bytes(_KEY_BYTES))
                file.flush()
                os.fsync(file.fileno())
        return key


class Sealer:
    """Keyed hashes for one checkpoint. Its salt keeps them from being compared with another's."""

    def __init__(self, key: bytes, salt: bytes | None, program: bytes, setting: str) -> None:
        """`program` is a digest. With no salt, this is for a new checkpoint."""
        self.salt = salt or secrets.token_bytes(_KEY_BYTES)
        self.setting = setting
        self._key = hmac.digest(key, self.salt, "sha256")
        self.key_id = self._seal(b"key")
        self.program = self._seal(b"program" + program)
        """Sealed too, since a program holds the values that were bound in it."""
        self._batch = self._seal(b"batch" + program + setting.encode())

    def of_row(self, number: int, digest: bytes) -> bytes:
        return self._seal(b"row %d:" % number + self._batch + digest)

    def _seal(self, message: bytes) -> bytes:
        return hmac.digest(self._key, message, "sha256")
