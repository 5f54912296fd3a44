"""A program that is called as the Python function that it was compiled from."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from scytale.client.ciphertexts import Ciphertexts
from scytale.client.keys import ClientKey, Evaluator, PublicKey, ServerKey
from scytale.frontends.python.model.integers import exact, type_of
from scytale.server.program import Program
from scytale.server.runner import Runner
from scytale.support.errors import CheckError
from scytale.values import arrays
from scytale.values.inputs import calls_of_frame
from scytale.values.literals import Value

if TYPE_CHECKING:
    from distributed import Client

Casts: TypeAlias = "Callable[[Any], Any] | tuple[Casts, ...] | None"
"""The tuples that a function returns, with the type of each result that is of integers."""

_runners: dict[tuple[bytes, bool], Runner] = {}


@dataclass(frozen=True)
class Compiled:
    program: Program
    casts: Casts


class ProgramFunction(ABC):
    """Arguments and results are Python's own values: docs/reference/types.md lists them.

    A call raises `CheckError` where the Python function would raise.
    """

    _name: str
    _allows_insecure: bool

    @abstractmethod
    def _compile(self) -> Compiled: ...

    @abstractmethod
    def _parameters(self) -> inspect.Signature: ...

    @property
    def program(self) -> Program:
        """The compiled program. It follows the constants and helpers that the function reads."""
        return self._compile().program

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Encrypts, evaluates and decrypts. The keys are made once in a process."""
        return self._call(arguments, named, simulate=False)

    def simulate(self, /, *arguments: Any, **named: Any) -> Any:
        """Runs the compiled circuit in the clear, which is quick and gives the same results."""
        return self._call(arguments, named, simulate=True)

    def map(
        self,
        calls: Iterable[Sequence[Any]],
        *,
        simulate: bool = False,
        cluster: "Client | None" = None,
        checkpoint: str | Path | None = None,
    ) -> list[Any]:
        """Makes many calls, which share the cores.

        Args:
            calls: The arguments of each call, in order, or a data frame with a column for each.
            simulate: Whether to run in the clear.
            cluster: A Dask client, whose workers then evaluate. The client key stays here.
            checkpoint: A file that keeps finished calls, so that a later run can skip them.

        Returns:
            The result of each call, or its `CheckError` if it failed.
        """
        compiled = self._compile()
        if arrays.is_frame(calls):
            bound = calls_of_frame(calls, compiled.program.signature)
        else:
            bound = (self._bind(call, {}) for call in calls)
        return self._run(compiled, bound, simulate=simulate, cluster=cluster, checkpoint=checkpoint)

    def encrypt(self, key: ClientKey | PublicKey, /, *values: Any, **named: Any) -> Ciphertexts:
        """Encrypts secret arguments, all or some. See `Interface.encrypt`."""
        return self.program.encrypt(key, *values, **named)

    def encrypt_digits(
        self, key: ClientKey | PublicKey, /, *values: Any, **named: Any
    ) -> Ciphertexts:
        """Like `encrypt`, but in the form that results have. See `Interface.encrypt_digits`."""
        return self.program.encrypt_digits(key, *values, **named)

    def encrypt_selectors(self, key: ClientKey, /, *values: Any, **named: Any) -> Ciphertexts:
        """Like `encrypt`, but larger and quicker to evaluate. See `Interface.encrypt_selectors`."""
        return self.program.encrypt_selectors(key, *values, **named)

    def prepare(self, name: str, value: Any, /) -> Any:
        """Makes a public array argument ready for many calls. See `Program.prepare`."""
        return self.program.prepare(name, value)

    def evaluate(self, key: ServerKey | Evaluator, /, *values: Any, **named: Any) -> Any:
        """Runs on encrypted arguments, with no secret key. See `Program.evaluate`."""
        return self.program.evaluate(key, *values, **named)

    def evaluate_rows(
        self,
        key: ServerKey | Evaluator,
        rows: Iterable[Any],
        *,
        checkpoint: str | Path | None = None,
    ) -> Iterator[Any]:
        """Runs on many rows of encrypted arguments. See `Program.evaluate_rows`."""
        return self.program.evaluate_rows(key, rows, checkpoint=checkpoint)

    def _bind(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> list[Value]:
        """A value for each parameter, in order."""
        try:
            bound = self._parameters().bind(*arguments, **named)
        except TypeError as error:
            raise TypeError(f"{self._name}(): {error}") from None
        bound.apply_defaults()
        return list(bound.arguments.values())

    def _call(self, arguments: Sequence[Any], named: Mapping[str, Any], *, simulate: bool) -> Any:
        values, compiled = self._bind(arguments, named), self._compile()
        (result,) = self._run(compiled, [values], simulate=simulate)
        if isinstance(result, CheckError):
            raise result
        return result

    def _run(
        self,
        compiled: Compiled,
        calls: Iterable[list[Value]],
        *,
        simulate: bool,
        cluster: "Client | None" = None,
        checkpoint: str | Path | None = None,
    ) -> list[Any]:
        program = compiled.program
        key = (program.parameters.content_hash, simulate)
        if key not in _runners:
            allowed = self._allows_insecure
            _runners[key] = Runner(
                program.parameters, simulate=simulate, allow_insecure_parameters=allowed
            )
        runner = _runners[key] if cluster is None else _runners[key].with_cluster(cluster)
        return [
            row if isinstance(row, CheckError) else _nest(compiled.casts, iter(row))
            for row in runner.map(program, calls, checkpoint=checkpoint)
        ]


class DetachedFunction(ProgramFunction):
    """A compiled function that was unpickled where its source is not at hand."""

    def __init__(
        self, name: str, parameters: inspect.Signature, compiled: Compiled, allows_insecure: bool
    ) -> None:
        self._name = self.__name__ = name
        self.__signature__ = parameters
        self._compiled = compiled
        self._allows_insecure = allows_insecure

    def __repr__(self) -> str:
        return f"<compiled function {self._name}, without its source>"

    def _compile(self) -> Compiled:
        return self._compiled

    def _parameters(self) -> inspect.Signature:
        return self.__signature__


def _nest(casts: Casts, values: Iterator[Value]) -> Any:
    if isinstance(casts, tuple):
        return tuple(_nest(item, values) for item in casts)
    return plain(casts(next(values))) if casts else next(values)


def plain(value: Any) -> Any:
    """An integer result as users get it: a Python int or bool, or a NumPy array."""
    if type(value) is tuple:
        return tuple(map(plain, value))
    if isinstance(value, list) and value and _are_integers(value):
        array = np.array(exact(value).tolist())
        # NumPy makes floats of a list in which only some ints need a U64.
        return array if array.dtype.kind != "f" else exact(value)
    if type_of(value):
        return np.array(value) if value.shape else value.item()
    return value


def _are_integers(value: Any) -> bool:
    if isinstance(value, list | range) or type(value) is tuple:
        return all(map(_are_integers, value))
    return type(value) in (int, bool) or type_of(value) is not None
