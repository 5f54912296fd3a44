"""Calls the programs of a `scytale serve`."""

import json
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from scytale import _runtime
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.interface import Interface
from scytale.client.keys import ClientKey, ServerKey
from scytale.client.protocol import CREDENTIAL_HEADER
from scytale.client.transport import Progress, Transport
from scytale.support.errors import CheckError, InputError, ServerError, reporting

_TOKEN_VARIABLE = "SCYTALE_TOKEN"
# How many rows are sent ahead, so that they share the server's batches.
_CALLS_IN_FLIGHT = 16
# How long after a call's deadline its reply may still come.
_GRACE_SECONDS = 30


class Connection:
    """A server, and the key that encrypts for it. Threads may share one."""

    def __init__(
        self,
        url: str,
        key: ClientKey,
        *,
        server_key: ServerKey | str | Path | None = None,
        token: str | None = None,
        ca_file: str | Path | None = None,
        deadline: float | None = None,
        retries: int = 7,
        progress: Progress | None = None,
    ) -> None:
        """Nothing is sent until it is needed.

        If the server lacks the server key, the first call uploads it: `server_key`, which may be a
        file, or else a new one. `progress` is told the bytes sent and their total, and by default
        a terminal shows a bar. `token` is by default `$SCYTALE_TOKEN`. `ca_file` has the
        certificates to trust in place of the system's. `deadline` is the seconds that a call may
        take. A request is repeated up to `retries` times if the server is busy or has gone.
        """
        if not isinstance(key, ClientKey):
            raise InputError(f"connecting takes a ClientKey, not {type(key).__name__}")
        if deadline is not None and not 0 < deadline < 1e9:
            raise InputError(f"the deadline must be a positive number of seconds, not {deadline}")
        token = token if token is not None else os.environ.get(_TOKEN_VARIABLE) or None
        self._transport = Transport(url, token, ca_file, retries)
        self._key = key
        self._server_key = server_key
        self._deadline = deadline
        self._progress = progress
        with reporting():
            self._headers = {
                CREDENTIAL_HEADER: _runtime.credential(key.native, self._transport.host)
            }
        self._interfaces: dict[str, Interface] = {}
        self._upload_lock = threading.Lock()
        self._has_uploaded = False

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """The server keeps the key."""
        self._transport.close()

    def programs(self) -> list[str]:
        """The names of those that it serves."""
        listing = self._transport.request("GET", "/programs")
        try:
            return [str(each["name"]) for each in json.loads(listing)["programs"]]
        except (ValueError, TypeError, KeyError):
            raise ServerError(f"{self._transport.url}: this is no Scytale", "unknown") from None

    def interface(self, program: str) -> Interface:
        """A program's signature. One with less than 128 bits of security is refused."""
        if program not in self._interfaces:
            file = self._transport.request("GET", f"{_path(program)}/signature")
            with reporting(f"{self._transport.url}: {program}"):
                interface = Interface.from_bytes(file)
                _runtime.check_security(interface.parameters)
                self._key.native.identity.check_serves(interface.parameters)
            self._interfaces[program] = interface
        return self._interfaces[program]

    def call(self, program: str, /, *values: Any, **named: Any) -> Any:
        """Encrypts the secret arguments, has the server evaluate, and decrypts the results."""
        arguments = self.interface(program).encrypt(self._key, *values, **named)
        return self._key.decrypt(self.evaluate(program, arguments))

    def map(self, program: str, rows: Iterable[Any]) -> Iterator[Any]:
        """Yields what `call` returns for each row, a tuple or a dict, or else its `CheckError`."""
        interface = self.interface(program)

        def encrypt(row: Any) -> Ciphertexts:
            if isinstance(row, Mapping):
                return interface.encrypt(self._key, **row)
            return interface.encrypt(self._key, *row)

        for results in self.evaluate_calls(program, map(encrypt, rows)):
            try:
                yield self._key.decrypt(results)
            except CheckError as error:
                yield error

    def evaluate(self, program: str, arguments: Ciphertexts) -> Ciphertexts:
        """Sends all secret arguments, already encrypted, and gives the encrypted results."""
        self.interface(program)
        query = "" if self._deadline is None else f"?deadline={self._deadline:f}"
        path, body = f"{_path(program)}/calls{query}", arguments.to_bytes()
        patience = self._deadline and self._deadline + _GRACE_SECONDS

        def send() -> bytes:
            if not self._has_uploaded:
                self.upload_key()
            return self._transport.request("POST", path, self._headers, body, patience=patience)

        try:
            reply = send()
        except ServerError as error:
            if error.code != "no_key":
                raise
            self._has_uploaded = False
            reply = send()
        with reporting(f"{self._transport.url}: the results"):
            return Ciphertexts.from_bytes(reply)

    def evaluate_calls(self, program: str, calls: Iterable[Ciphertexts]) -> Iterator[Ciphertexts]:
        """As `evaluate` for each, in order, with several at the server at a time."""
        self.interface(program)
        sent: deque[Future[Ciphertexts]] = deque()
        for arguments in calls:
            if len(sent) == _CALLS_IN_FLIGHT:
                yield sent.popleft().result()
            sent.append(_in_background(self.evaluate, program, arguments))
        while sent:
            yield sent.popleft().result()

    def upload_key(self) -> None:
        """Gives the server the server key, unless it has it."""
        with reporting("the client key"):
            _runtime.check_security(self._key.parameters)
        with self._upload_lock:
            if not self._succeeds("GET", unless="no_key"):
                body = self._read_server_key()
                with _progress_bar(self._progress, len(body)) as progress:
                    self._succeeds("PUT", unless="key_exists", body=body, progress=progress)
            self._has_uploaded = True

    def delete_key(self) -> None:
        """Has the server forget the server key. A later call uploads it again."""
        self._has_uploaded = False
        self._succeeds("DELETE", unless="no_key")

    def _succeeds(self, method: str, *, unless: str, **options: Any) -> bool:
        try:
            self._transport.request(method, "/key", self._headers, **options)
        except ServerError as error:
            if error.code != unless:
                raise
            return False
        return True

    def _read_server_key(self) -> bytes:
        given = self._server_key or self._key.server_key()
        key = given if isinstance(given, ServerKey) else ServerKey.load(given)
        # The server would keep another client's key for good.
        if (key.key_id, key.parameters.content_hash) != (
            self._key.key_id,
            self._key.parameters.content_hash,
        ):
            raise InputError(f"{given} is not the server key of the client key {self._key.key_id}")
        return key.to_bytes()


def connect(url: str, key: ClientKey, **options: Any) -> Connection:
    """A `Connection` to the `scytale serve` at `url`, which has the options."""
    return Connection(url, key, **options)


def _path(program: str) -> str:
    return f"/programs/{quote(program, safe='', errors='replace')}"


def _in_background(work: Callable[..., Ciphertexts], *arguments: Any) -> Future[Ciphertexts]:
    """Not in an executor, whose threads would keep an interrupted process from ending."""
    future: Future[Ciphertexts] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


@contextmanager
def _progress_bar(chosen: Progress | None, total: int) -> Iterator[Progress | None]:
    if chosen or not sys.stderr.isatty():
        yield chosen
        return
    from tqdm import tqdm  # slow to import, and seldom needed

    with tqdm(desc="sending the key", total=total, unit="B", unit_scale=True, leave=False) as bar:
        yield lambda sent, _: bar.update(sent - bar.n)
