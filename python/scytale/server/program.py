"""A compiled program."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from scytale import _runtime
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.interface import Named
from scytale.client.keys import ClientKey, Evaluator, PublicKey, ServerKey
from scytale.server import engine, prediction
from scytale.server.batches import NumberedRow, Outcome, Progress, Row
from scytale.server.checkpoint import Format, open_results
from scytale.server.ordering import in_order
from scytale.server.program_file import ProgramFile
from scytale.support.errors import CheckError, InputError, reporting
from scytale.values.prepared import PreparedTable, fingerprint
from scytale.values.signature import HashTable

Call = tuple[Sequence[Ciphertexts], Named]
"""One call's ciphertext files, and its other values by name."""
_Joined = Row | CheckError


class Program(ProgramFile):
    """A compiled program. A client encrypts arguments for it, and a server evaluates it."""

    def encrypt(self, key: ClientKey | PublicKey, /, *values: Any, **named: Any) -> Ciphertexts:
        """See `Interface.encrypt`."""
        return self.interface.encrypt(key, *values, **named)

    def encrypt_digits(
        self, key: ClientKey | PublicKey, /, *values: Any, **named: Any
    ) -> Ciphertexts:
        """See `Interface.encrypt_digits`."""
        return self.interface.encrypt_digits(key, *values, **named)

    def encrypt_selectors(self, key: ClientKey, /, *values: Any, **named: Any) -> Ciphertexts:
        """See `Interface.encrypt_selectors`."""
        return self.interface.encrypt_selectors(key, *values, **named)

    def prepare(self, name: str, value: Any, /) -> Any:
        """Checks and encodes a public array argument once, for any number of calls and keys.

        `value` is a NumPy array, a list of rows or the path of a .npy file, and this returns a
        `PreparedTable`. For a `Table` it is a dict, and this returns a `PreparedDict`.
        """
        argument, index = self.signature.find(name)
        if index:
            raise InputError(f"only a whole argument can be prepared, not {name}")
        if isinstance(argument, HashTable):
            return argument.prepare(value)
        return PreparedTable(argument, value)

    def evaluate(self, key: ServerKey | Evaluator, /, *values: Any, **named: Any) -> Any:
        """Calls the program on the server. Returns its one result, or a tuple of them.

        A secret argument or result is an `Encrypted`, and a public one is plain. Any `Ciphertexts`
        among `values` take no position, but fill arguments as the files of `scytale eval` do.
        A check that fails in the clear raises a `CheckError` here, and a secret one in `decrypt`.
        """
        (results,) = self.evaluate_calls(key, [self._call(values, named)])
        if isinstance(results, CheckError):
            raise results
        return results.unpack()

    def evaluate_rows(
        self,
        key: ServerKey | Evaluator,
        rows: Iterable[Any],
        *,
        checkpoint: str | Path | None = None,
    ) -> Iterator[Any]:
        """Yields what `evaluate` would return for each row, and reads rows only as it needs them.

        A row is a `Ciphertexts`, a dict of values by name, or a tuple of what `evaluate` takes.
        Finished rows are saved in the file `checkpoint`, and not evaluated again. A row that fails
        a check in the clear yields its `CheckError`, as does one that is given such an error.
        """

        def call(row: Any) -> Call:
            if isinstance(row, tuple | list):
                return self._call(row, {})
            by_name = isinstance(row, Mapping) and not isinstance(row, Ciphertexts)
            return self._call((), row) if by_name else self._call((row,), {})

        for results in self.evaluate_calls(key, map(call, rows), checkpoint=checkpoint):
            yield results if isinstance(results, CheckError) else results.unpack()

    def evaluate_calls(
        self,
        key: ServerKey | Evaluator,
        calls: Iterable[Call],
        *,
        compress: bool = False,
        progress: Progress = None,
        checkpoint: str | Path | None = None,
    ) -> Generator[Ciphertexts | CheckError, None, None]:
        """Yields each call's results, or the check that it failed in the clear.

        `progress` is told how many digits have been bootstrapped or expanded so far.
        """
        if not isinstance(key, ServerKey | Evaluator):
            raise InputError(f"evaluating takes a ServerKey, not {type(key).__name__}")
        evaluator = key.evaluator if isinstance(key, ServerKey) else key
        key, identity = evaluator.key, evaluator.key.native.identity
        with reporting():
            identity.check_serves(self.parameters)

        def wrap(row: Outcome) -> Ciphertexts:
            if isinstance(row, _runtime.Check):
                return Ciphertexts.of_failure(identity, row)
            pairs = zip(self.executable.results, row, strict=True)
            parts = [_runtime.Part(port, (), elements) for port, elements in pairs]
            results = Ciphertexts(_runtime.Bundle(identity, parts, holds_results=True))
            return key.compress(results) if compress else results

        def evaluate(
            rows: Iterable[tuple[int, _Joined]],
        ) -> Iterator[list[tuple[int, Ciphertexts]]]:
            failed: list[tuple[int, Ciphertexts]] = []

            def runnable() -> Iterator[NumberedRow]:
                for number, row in rows:
                    if isinstance(row, CheckError):
                        failed.append((number, wrap(row.to_runtime())))
                    else:
                        yield number, row

            for finished in engine.stream(evaluator, self, runnable(), progress):
                yield [*failed, *((number, wrap(row)) for number, row in finished)]
                failed.clear()
            yield failed

        def encode_call(row: _Joined) -> bytes:
            if isinstance(row, CheckError):
                return str(row).encode()
            known = list(map(fingerprint, self.signature.arguments, row))
            return self.executable.pack_rows(identity, [known])

        form = Format[_Joined, Ciphertexts](
            self.data,
            f"{'sanitized, ' * evaluator.sanitize}{'' if compress else 'un'}compressed results "
            f"of the key {key.key_id}",
            encode_call,
            lambda results: results.bundle.to_bytes_with_locations(),
            Ciphertexts.from_bytes,
        )
        with open_results(checkpoint, form) as results:
            for row in in_order(evaluate, (self.join(key, call) for call in calls), results):
                yield row.failure or row

    def join(self, key: ServerKey, call: Call) -> Row | CheckError:
        """Checks a call, and gives each argument's elements, or the failure of a source."""
        sources, values = call
        identity = key.native.identity
        with reporting():
            identity.check_serves(self.parameters)
        for source in sources:
            with reporting(source.origin):
                identity.check_owns(source.bundle.identity)
        failures = (source.failure for source in sources)
        return next(filter(None, failures), None) or self.interface.join(sources, values)

    def predict(self, cores: int, /, **public: Any) -> prediction.Prediction:
        """The time of one call on fresh bits and so many cores. Public arguments may steer it."""
        return prediction.predict(self, cores, public.items())

    def _call(self, values: Sequence[Any], named: Mapping[str, Any]) -> Call:
        for value in (*values, *named.values()):
            if isinstance(value, CheckError):
                return [Ciphertexts.of_row(value)], []
        sources = [value for value in values if isinstance(value, Ciphertexts)]
        positional = [value for value in values if not isinstance(value, Ciphertexts)]
        return sources, self.signature.name_values(positional, named)
