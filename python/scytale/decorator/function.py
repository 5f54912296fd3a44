"""`@scytale.compile`, and the function that it makes."""

import contextlib
import contextvars
import enum
import importlib
import inspect
import operator
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np

from scytale.decorator import cache
from scytale.decorator.program_function import (
    Casts,
    Compiled,
    DetachedFunction,
    ProgramFunction,
    plain,
)
from scytale.frontends.options import CompileOptions
from scytale.frontends.python import lowering
from scytale.frontends.python.entry import Entry
from scytale.frontends.python.lowering import Lowered
from scytale.frontends.python.model.integers import IntegerType, exact
from scytale.frontends.python.model.schema import Declared, RecordType, cast
from scytale.frontends.python.model.types import TensorType, holds_numbers
from scytale.support.errors import ScytaleError
from scytale.values import classes
from scytale.values.signature import HashTable, Port, Record, Signature, nest

_in_original = contextvars.ContextVar("in_original", default=False)


class CompiledFunction(ProgramFunction, Entry):
    """A function that runs on encrypted data, as `scytale.compile` makes it.

    It compiles when it is first needed, and again after a change in anything that it reads.
    Its pickle holds the program, so it also runs where its source is not at hand.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        options: CompileOptions,
        max_iter: int | None,
        scope: Mapping[str, Any],
    ) -> None:
        super().__init__(function, max_iter, scope, unchecked=options.unchecked)
        self._options = options
        self._lowered: Lowered | None = None
        self._compiled: tuple[str, Compiled] | None = None
        self._name = self.function.__name__
        self._allows_insecure = options.allow_insecure_parameters

    def __repr__(self) -> str:
        return f"<compiled function {self.function.__qualname__}>"

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Encrypts, evaluates and decrypts. The keys are made once in a process."""
        if _in_original.get():
            return self._run_as_helper(*arguments, **named)
        return super().__call__(*arguments, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        # Annotations may name classes that cannot be pickled, and the program has their types.
        bare = [x.replace(annotation=x.empty) for x in self._parameters().parameters.values()]
        detached = DetachedFunction(
            self._name, inspect.Signature(bare), self._compile(), self._allows_insecure
        )
        return _unpickle, (self.function.__module__, self.function.__qualname__, detached)

    def __deepcopy__(self, _: object) -> "CompiledFunction":
        return self

    def __copy__(self) -> "CompiledFunction":
        return self

    def original(self, /, *arguments: Any, **named: Any) -> Any:
        """Runs the Python function, on values of the annotated types."""
        signature = Signature(self._name, self.declaration.ports, ())
        _register(tuple(parameter.type for parameter in self.declaration.parameters))
        # So the function sees what the program would: rounded numbers, and members for names.
        pairs = zip(signature.parameters, self._bind(arguments, named), strict=True)
        values = [_as_encoded(*pair) for pair in pairs]
        token = _in_original.set(True)
        try:
            with lowering.as_circuits_compute():
                return _as_result(self.declaration.result, self._run_in_python(values))
        finally:
            _in_original.reset(token)

    @property
    def mlir(self) -> str:
        """The function as MLIR, which is what the compiler is given."""
        return self._lower().source.mlir

    def _compile(self) -> Compiled:
        lowered = self._lower()
        _register(lowered.result)
        if self._compiled is None or self._compiled[0] != lowered.source.mlir:
            program = cache.compile_source(lowered.source, self._options)
            casts = _casts(lowered.result, iter(program.signature.outputs))
            self._compiled = lowered.source.mlir, Compiled(program, casts)
        return self._compiled[1]

    def _parameters(self) -> inspect.Signature:
        return inspect.signature(self.function, follow_wrapped=False)

    def _lower(self) -> Lowered:
        if self._lowered is None or not self._lowered.is_current():
            self._lowered = self.lower(self.function.__name__)
        return self._lowered

    def _run_as_helper(self, /, *arguments: Any, **named: Any) -> Any:
        return self._run_in_python(self._bind(arguments, named))

    def _run_in_python(self, values: Sequence[Any]) -> Any:
        pairs = zip(self.declaration.parameters, values, strict=True)
        bound = self._parameters().bind_partial()
        bound.arguments.update({each.name: cast(each.type, x) for each, x in pairs})
        return _convert(self.declaration.result, self.checked(*bound.args, **bound.kwargs))


def _unpickle(module: str, name: str, detached: DetachedFunction) -> ProgramFunction:
    """The function of that name, if it is at hand and still compiles to the same program."""
    with contextlib.suppress(ImportError, AttributeError, ScytaleError):
        found = operator.attrgetter(name)(importlib.import_module(module))
        if isinstance(found, CompiledFunction) and found.program.data == detached.program.data:
            return found
    return detached


def _as_encoded(argument: Port | Record, value: Any) -> Any:
    if isinstance(argument, HashTable):
        return argument.prepare(value)
    return nest([argument], Signature("", tuple(argument.ports), ()).flatten([value]))[0]


def _register(declared: Declared) -> None:
    """Has values come back as these classes, though another function has some of the same names."""
    if isinstance(declared, tuple):
        for item in declared:
            _register(item)
    elif isinstance(declared, TensorType):
        _register(declared.element)
    elif isinstance(declared, RecordType):
        _register(tuple(field.type for field in declared.fields))
        if not declared.is_structured and declared.cls not in (tuple, dict):
            classes.register(declared.cls)
    elif isinstance(declared, enum.EnumMeta):
        classes.register(declared)


def _casts(declared: Declared, outputs: Iterator[Port | Record]) -> Casts:
    if isinstance(declared, tuple):
        return tuple(_casts(item, outputs) for item in declared)
    return declared if next(outputs).layout.is_integers else None


def _as_result(declared: "Declared | None", value: Any) -> Any:
    """As the program gives it. A list of tuples is an array unless it is declared as records."""
    if isinstance(declared, tuple):
        return tuple(map(_as_result, declared, value))
    return value if isinstance(getattr(declared, "element", declared), RecordType) else plain(value)


def _convert(declared: "Declared | None", value: Any) -> Any:
    if declared is None:
        return value
    if isinstance(declared, tuple):
        if not isinstance(value, tuple) or len(value) != len(declared):
            raise ScytaleError(f"the function should return a tuple of {len(declared)}")
        return tuple(map(_convert, declared, value))
    if isinstance(declared, TensorType) and holds_numbers(declared) and not declared.is_bounded:
        if np.shape(declared.element(value)) != declared.shape:
            raise ScytaleError(f"the function should return {declared}")
    elif isinstance(declared, IntegerType) and exact(value).shape:
        raise ScytaleError(f"the function should return {declared}")
    return cast(declared, value)


Decorator = Callable[[Callable[..., Any]], CompiledFunction]


@overload
def compile(function: Callable[..., Any], /) -> CompiledFunction: ...
@overload
def compile(
    *,
    max_iter: int | None = None,
    mapper: Literal["auto", "lut"] | None = None,
    lut_width: int | None = None,
    cores: int | None = None,
    params: str | Path | None = None,
    max_failure: str | float | None = None,
    allow_insecure_parameters: bool = False,
    unchecked: bool = False,
    unroll_limit: int | None = None,
) -> Decorator: ...
def compile(
    function: Callable[..., Any] | None = None,
    /,
    *,
    max_iter: int | None = None,
    mapper: Literal["auto", "lut"] | None = None,
    lut_width: int | None = None,
    cores: int | None = None,
    params: str | Path | None = None,
    max_failure: str | float | None = None,
    allow_insecure_parameters: bool = False,
    unchecked: bool = False,
    unroll_limit: int | None = None,
) -> CompiledFunction | Decorator:
    """Turns an annotated function into a `CompiledFunction`. Use it with or without options.

    Args:
        function: Each of its arguments needs a type, such as `Secret[U8]`.
        max_iter: The most rounds of any `while` in it. A loop with a secret exit needs this.
        mapper: `"lut"` maps to plain look-up tables, as a baseline.
        lut_width: The most inputs of a look-up table.
        cores: How many cores the program should be quickest on.
        params: A parameter set's name or file, or `"auto"`.
        max_failure: The highest probability of a wrong result to accept, such as `"2^-64"`.
        allow_insecure_parameters: Whether to accept a parameter set that is too weak.
        unchecked: Whether to drop the checks. A call then goes on where Python would raise.
        unroll_limit: The most estimated gates that one loop unrolls to.
    """
    options = CompileOptions(
        mapper=mapper,
        lut_width=lut_width,
        cores=cores,
        params=params,
        max_failure=max_failure,
        allow_insecure_parameters=allow_insecure_parameters,
        unchecked=unchecked,
        unroll_limit=unroll_limit,
    )
    # Annotations that are strings may name the locals of the code that defines the function.
    caller = sys._getframe(1)
    scope = {} if caller.f_locals is caller.f_globals else dict(caller.f_locals)

    def decorate(function: Callable[..., Any]) -> CompiledFunction:
        return CompiledFunction(function, options, max_iter, scope)

    return decorate if function is None else decorate(function)
