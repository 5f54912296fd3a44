"""A program as a server offers it: with the server's own arguments filled in."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from scytale import _runtime
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.interface import Named
from scytale.client.keys import ServerKey
from scytale.server.batches import Outcome, Row, rows_per_batch
from scytale.server.program import Program
from scytale.serving.refusals import Cause, RefusalError, blaming_client
from scytale.support.errors import InputError, reporting

# No form of an argument is larger than a selector, which on any shipped set is less than this.
_MOST_BYTES_PER_BIT = 256 << 10
_MOST_BYTES_BESIDE_VALUES = 1 << 20
# Fresh bits, as clients send them.
_USUAL_BYTES_PER_BIT = 12
# A file of many narrow integers grows so much when it is read.
_MEMORY_PER_FILE_BYTE = 40
# A bit of an argument or a result, while the executor computes on it.
_MEMORY_PER_BIT = 4 << 10
# The executor keeps no more of the arguments, and compresses results that would take more.
_MOST_ARGUMENT_MEMORY, _MOST_EXPORT_MEMORY = 128 << 20, 256 << 20
# A batch that is estimated to take longer gets a thread for every core, in case they fall idle.
_SHORT_SECONDS = 30


class ServedProgram:
    def __init__(self, name: str, program: Program, values: Named) -> None:
        """`values` must give every public argument."""
        self.name = name
        self.program = program
        self.signature_file = program.interface.to_bytes()
        self.key_file_bytes, self.key_memory = _runtime.server_key_bytes(program.parameters)
        signature = program.signature
        self.most_calls = cache(partial(rows_per_batch, program))
        """In one batch, on so many threads."""
        self._report = program.report["fed_back"]
        self._argument_bits = sum(port.bits for port in signature.arguments if port.secret)
        self.usual_call_bytes = _USUAL_BYTES_PER_BIT * self._argument_bits + len(
            self.signature_file
        )
        arguments = _MEMORY_PER_BIT * self._argument_bits
        results = _MEMORY_PER_BIT * sum(port.bits for port in signature.results if port.secret)
        self._value_memory = (
            min(arguments, _MOST_ARGUMENT_MEMORY) + results + min(2 * results, _MOST_EXPORT_MEMORY)
        )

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

    def call_memory(self, file_bytes: int) -> int:
        """What a running call takes for its arguments and its results."""
        return _MEMORY_PER_FILE_BYTE * file_bytes + self._value_memory

    def largest_call(self, memory: int) -> int:
        """The largest file of arguments that makes sense, and can run in so much memory."""
        sensible = _MOST_BYTES_BESIDE_VALUES + self._argument_bits * _MOST_BYTES_PER_BIT
        return min(sensible, (memory - self._value_memory) // _MEMORY_PER_FILE_BYTE)

    def divide_memory(self, memory: int) -> tuple[int, int]:
        """Between the executor's lookahead and its kept selectors."""
        kept = 0 if self.program.report.get("kept_digits") == 0 else memory // 2
        return memory - kept, kept

    def is_short(self, calls: int) -> bool:
        seconds = self._report["estimated_seconds"] * calls
        return seconds <= _SHORT_SECONDS and not self._report["run_time_loops"]

    def read_arguments(self, key: ServerKey, file: bytes) -> Row:
        """Checks a client's ciphertext file, and joins it with the server's values."""
        with blaming_client():
            sent = Ciphertexts(_runtime.Bundle.from_bytes(file), "the request")
            key.native.identity.check_owns(sent.bundle.identity)
            return self.program.interface.join([sent], self._values)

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
