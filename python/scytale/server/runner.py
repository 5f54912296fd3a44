"""Runs programs with the client and the server in one process."""

import copy
import json
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from scytale import _runtime
from scytale.client.interface import Form
from scytale.client.keys import Evaluator, ServerKey
from scytale.server import engine
from scytale.server.batches import Outcome, Progress, Row
from scytale.server.checkpoint import Format, open_results
from scytale.server.ordering import in_order
from scytale.server.program import Program
from scytale.support.errors import CheckError, reporting
from scytale.values import prepared
from scytale.values.literals import Value
from scytale.values.signature import Port, Results, in_use, nest

if TYPE_CHECKING:
    from distributed import Client

_Plain = Sequence[Sequence[Any]]
"""The elements of each argument or result of a call."""
_Decrypted = _Plain | CheckError


class Runner:
    """Makes keys for one parameter set; then encrypts, evaluates and decrypts each call.

    With `simulate`, the same compiled circuits run in the clear. With a Dask client as `cluster`,
    its workers evaluate, each on `threads` threads, and the client key stays in this process.
    `sanitize` is as for an `Evaluator`. With `digits`, arguments are not sent as fresh bits.
    """

    def __init__(
        self,
        parameters: _runtime.Parameters,
        *,
        simulate: bool = False,
        threads: int | None = None,
        cluster: "Client | None" = None,
        sanitize: bool = False,
        digits: bool = False,
        allow_insecure_parameters: bool = False,
    ) -> None:
        self._setting = "a simulated run" if simulate else "an encrypted run"
        self._form: Form = "digits" if digits else "fresh"
        with reporting():
            if simulate:
                self._key = _runtime.ClientKey.simulated(parameters)
            else:
                self._key = _runtime.ClientKey.generate(parameters, allow_insecure_parameters)
            server = ServerKey(self._key.server_key())
        self._evaluator = Evaluator(server, threads=threads, cluster=cluster, sanitize=sanitize)
        if cluster is None:
            _ = self._evaluator.native  # expands the key now, rather than in the first call

    def with_cluster(self, client: "Client | None") -> "Runner":
        """A runner with the same keys, for a Dask client's workers."""
        runner = copy.copy(self)
        runner._evaluator = self._evaluator.with_cluster(client)
        return runner

    def call(self, program: Program, *arguments: Value, unsigned: bool = False) -> list[Value]:
        """Returns the results of one call, or raises its `CheckError`."""
        (results,) = self.map(program, [arguments], unsigned=unsigned)
        if isinstance(results, CheckError):
            raise results
        return results

    def map(
        self,
        program: Program,
        calls: Iterable[Sequence[Value]],
        *,
        unsigned: bool = False,
        progress: Progress = None,
        checkpoint: str | Path | None = None,
    ) -> Generator[Results | CheckError, None, None]:
        """Yields each call's results, in order. It reads `calls` only as it needs them.

        A call that fails a check yields its `CheckError`, and the others go on.
        `progress` is told how many digits have been bootstrapped or expanded so far. Finished calls
        are saved, decrypted, in the file `checkpoint`, and those that it has are not run again.
        """
        signature = program.signature

        def evaluate(rows: Iterable[tuple[int, _Plain]]) -> Iterator[list[tuple[int, _Decrypted]]]:
            encrypted = ((number, self._encrypt(signature.arguments, row)) for number, row in rows)
            for finished in engine.stream(self._evaluator, program, encrypted, progress):
                yield [(number, self._decrypt(signature.results, row)) for number, row in finished]

        def encode_call(row: _Plain) -> bytes:
            return _encode(list(map(prepared.fingerprint, signature.arguments, row)))

        form = Format[_Plain, _Decrypted](
            program.data, self._setting, encode_call, _encode, _decode
        )
        rows = (prepared.flatten(signature, call) for call in calls)
        with open_results(checkpoint, form) as results:
            for row in in_order(evaluate, rows, results):
                if isinstance(row, CheckError):
                    yield row
                    continue
                yield nest(signature.outputs, row, unsigned=unsigned)

    def report(self) -> dict[str, Any]:
        """What all calls so far took, without keys, encryption and decryption."""
        return self._evaluator.report()

    def _encrypt(self, ports: Sequence[Port], row: _Plain) -> Row:
        pairs = list(zip(ports, row, strict=True))
        # The unused rows of a table are never read, so one ciphertext stands for them all.
        used = zip(in_use(pairs), row, strict=True)
        secrets = [(own or whole[:1], port.width) for (port, own), whole in used if port.secret]
        with reporting():
            encrypted = iter(self._key.encrypt(secrets, self._form))
        return [_pad(next(encrypted), len(x)) if port.secret else x for port, x in pairs]

    def _decrypt(self, ports: Sequence[Port], row: Outcome) -> _Decrypted:
        if isinstance(row, _runtime.Check):
            return CheckError.from_runtime(row)
        try:
            with reporting():
                return [
                    self._key.decrypt(elements) if port.secret else elements
                    for port, elements in zip(ports, cast(list[Any], row), strict=True)
                ]
        except CheckError as error:
            return error.with_traceback(None)


def _pad(elements: list[_runtime.Ciphertext], length: int) -> list[_runtime.Ciphertext]:
    return elements + elements[-1:] * (length - len(elements))


def _encode(row: _Decrypted) -> bytes:
    if isinstance(row, CheckError):
        fields = {"kind": row.kind, "message": row.message, "file": row.file, "line": row.line}
        return json.dumps(fields).encode()
    # Python refuses to write very wide integers in decimal.
    return json.dumps([list(map(hex, elements)) for elements in row]).encode()


def _decode(data: bytes) -> _Decrypted:
    row = json.loads(data)
    if isinstance(row, dict):
        return CheckError(**row)
    return [[int(text, 16) for text in elements] for elements in row]
