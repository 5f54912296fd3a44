"""Runs programs with the client and the server in one process."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

from scytale import _runtime
from scytale.errors import reporting
from scytale.keys import describe_work
from scytale.program import Program
from scytale.signature import Port
from scytale.values import Value

# Calls that are evaluated together share passes over the key, but all their ciphertexts are in
# memory at once, at about 8 KB a bit.
_BITS_PER_BATCH = 4096

_Elements = Sequence[int | _runtime.Ciphertext]


class Runner:
    """Makes keys for one parameter set; then encrypts, evaluates and decrypts each call.

    With `simulate`, the same compiled circuits run in the clear.
    """

    def __init__(
        self,
        parameters: _runtime.Parameters,
        *,
        simulate: bool = False,
        threads: int | None = None,
        allow_insecure_parameters: bool = False,
    ) -> None:
        with reporting():
            if simulate:
                self._key = _runtime.ClientKey.simulated(parameters)
            else:
                self._key = _runtime.ClientKey.generate(parameters, allow_insecure_parameters)
            self._evaluator = _runtime.Evaluator(self._key.server_key(), threads)

    def call(self, program: Program, *arguments: Value, unsigned: bool = False) -> list[Value]:
        """Returns the results of one call."""
        return next(self.map(program, [arguments], unsigned=unsigned))

    def map(
        self,
        program: Program,
        calls: Sequence[Sequence[Value]],
        *,
        unsigned: bool = False,
        progress: Callable[[int], object] | None = None,
    ) -> Iterator[list[Value]]:
        """Yields each call's results. `progress` is told the blind rotations done so far."""
        signature = program.signature
        bits = sum(port.bits for port in (*signature.arguments, *signature.results))
        batch_size = max(1, _BITS_PER_BATCH // max(1, bits))
        for start in range(0, len(calls), batch_size):
            rows = [signature.flatten(call) for call in calls[start : start + batch_size]]
            for results in self._evaluate(program, rows, progress):
                yield [
                    port.nest(self._decrypt(port, elements), unsigned=unsigned)
                    for port, elements in zip(signature.results, results, strict=True)
                ]

    def report(self) -> dict[str, float]:
        """What all calls so far took, without keys, encryption and decryption."""
        return describe_work(self._evaluator)

    def _evaluate(
        self,
        program: Program,
        rows: list[list[list[int]]],
        progress: Callable[[int], object] | None,
    ) -> Sequence[Sequence[_Elements]]:
        ports = program.signature.arguments
        earlier = self._evaluator.blind_rotations
        with reporting():
            encrypted = [
                [self._encrypt(port, elements) for port, elements in zip(ports, row, strict=True)]
                for row in rows
            ]
            return self._evaluator.evaluate(
                program.executable,
                encrypted,
                None if progress is None else lambda done: progress(earlier + done),
            )

    def _encrypt(self, port: Port, elements: list[int]) -> _Elements:
        return self._key.encrypt(elements, port.width) if port.secret else elements

    def _decrypt(self, port: Port, elements: _Elements) -> Sequence[int]:
        if not port.secret:
            return cast(Sequence[int], elements)
        with reporting():
            return self._key.decrypt(cast(Sequence[_runtime.Ciphertext], elements))
