"""A program as a server offers it: with the server's own arguments filled in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from scytale import _runtime
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.interface import Named
from scytale.client.keys import ServerKey
from scytale.server.batches import Outcome, Row
from scytale.server.program import Program
from scytale.serving.refusals import Cause, RefusalError, blaming_client
from scytale.support.errors import InputError, reporting

# No form of an argument is larger than a selector, which on any shipped set is less than this.
_MOST_BYTES_PER_BIT = 256 << 10
_MOST_BYTES_BESIDE_VALUES = 1 << 20


@dataclass(frozen=True)
class Arguments:
    """All of one call's arguments, and the key that the client's claim to be under."""

    identity: _runtime.KeyIdentity
    row: Row


class ServedProgram:
    def __init__(self, name: str, program: Program, values: Named) -> None:
        """`values` must give every public argument."""
        self.name = name
        self.program = program
        self.signature_file = program.interface.to_bytes()
        self.key_file_bytes, self.key_memory = _runtime.server_key_bytes(program.parameters)
        signature = program.signature
        secret_bits = sum(port.bits for port in signature.arguments if port.secret)
        self.call_bytes = _MOST_BYTES_BESIDE_VALUES + secret_bits * _MOST_BYTES_PER_BIT

        self._values = [(text, _prepare(program, text, value)) for text, value in values]
        given = {port.name for text, _ in self._values for port in signature.find(text)[0].ports}
        given |= {port.name for port in signature.secrets().arguments}
        for each in signature.parameters:
            if missing := [port.name for port in each.ports if port.name not in given]:
                # The client gives a record's secret fields, and the server the others.
                wanted = missing[0] if each.secret else each.name
                raise InputError(
                    f"nothing gives the public argument {wanted}; add --arg {wanted}=VALUE"
                )

    def read_arguments(self, body: bytes) -> Arguments:
        """Checks a client's ciphertext file, and joins it with the server's values."""
        with blaming_client():
            sent = Ciphertexts(_runtime.Bundle.from_bytes(body), "the request")
            sent.bundle.identity.check_serves(self.program.parameters)
            row = self.program.interface.join([sent], self._values)
        return Arguments(sent.bundle.identity, row)

    def evaluate(
        self, evaluator: _runtime.Evaluator, rows: Sequence[Row], watch: Callable[[int], None]
    ) -> Sequence[Outcome | RefusalError]:
        """Evaluates rows together. If that fails, each gets its own outcome."""
        try:
            with reporting():
                return evaluator.evaluate(self.program.executable, rows, watch)
        except InputError:
            if len(rows) > 1:
                return [self.evaluate(evaluator, [row], watch)[0] for row in rows]
        # The runtime's message may quote the server's values.
        message = f"{self.name} cannot be evaluated on these arguments and the server's own"
        return [RefusalError(Cause.CALL_FAILED, message)]

    def write_results(self, key: ServerKey, outcome: Outcome) -> bytes:
        """The file that `scytale eval` writes for such a row."""
        identity = key.native.identity
        if isinstance(outcome, _runtime.Check):
            return Ciphertexts.of_failure(identity, outcome).to_bytes()
        pairs = zip(self.program.executable.results, outcome, strict=True)
        parts = [_runtime.Part(port, (), elements) for port, elements in pairs]
        results = Ciphertexts(_runtime.Bundle(identity, parts, holds_results=True))
        return key.compress(results).to_bytes()


def _prepare(program: Program, text: str, value: Any) -> Any:
    """Encodes an array once, so that a call's cost does not grow with the server's tables."""
    argument, index = program.signature.find(text)
    is_whole_array = argument.layout.shape and not index and isinstance(value, list)
    return program.prepare(text, value) if is_whole_array else value
