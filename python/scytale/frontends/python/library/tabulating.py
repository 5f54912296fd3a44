"""Replaces a call with a table, by running it in Python on every value of its few bits."""

import ast
import builtins
import dis
import functools
import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from scytale.frontends.mlir_writer import Region
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import purity
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.refusal import Failure, Refusal, TooLarge
from scytale.frontends.python.model.symbols import SYMBOLS, Value
from scytale.frontends.python.model.types import MAX_ELEMENTS
from scytale.frontends.python.operations import (
    constants,
    derivations,
    domains,
    real_values,
    reals,
    tabulation,
)
from scytale.frontends.python.operations.real_values import shape_of
from scytale.frontends.python.operations.tabulation import NeedsTable
from scytale.frontends.python.source import definitions, syntax
from scytale.frontends.python.source.bounds import Bounded

_IMPURE_BUILTINS = ("print", "input", "open", "exec", "eval", "id", "hash", "globals", "breakpoint")
_HARMLESS_MODULES = (
    "numpy",
    "scipy",
    "scytale",
    "functools",
    "collections",
    "bisect",
    "heapq",
    "enum",
)
_VARYING = ("random", "rvs", "now", "today", "utcnow", "empty", "empty_like", "load", "save")
_SHUFFLES = 4


def call_library(
    cx: Context, callee: Any, name: str, given: Sequence[Value], options: dict[str, Value]
) -> Value:
    """For a pure function that the frontend does not know."""
    operands = [*given, *options.values()]
    unknown = [n for n, x in enumerate(operands) if not cx.is_known(x)]

    def function(*values: Any) -> Any:
        return callee(
            *values[: len(given)], **dict(zip(options, values[len(given) :], strict=True))
        )

    if not all(real_values.is_number(operands[n]) for n in unknown):
        raise NeedsTable(f"{name} is not supported on values that depend on an argument")
    if len(unknown) == 1 and shape_of(array := operands[unknown[0]]):
        known = [x if x is array else constants.require(cx, x, "") for x in operands]

        def of_array(values: Any) -> Any:
            return function(*(values if x is array else x for x in known))

        found = tabulation.of_elements(
            cx, _if_elementwise(of_array, name, shape_of(array)), [array]
        )
    else:
        found = tabulation.of_scalars(cx, function, operands)
    if found is not None:
        return found
    is_elementwise = not any(shape_of(operands[n]) for n in unknown)
    if is_elementwise and classes.package_of(callee) in ("math", "scipy", "statistics", "numpy"):
        raise reals.inexact(name)
    raise NeedsTable(
        f"{name} is not supported on more than {domains.MAX_BITS} bits of the arguments"
    )


def _if_elementwise(
    function: Callable[[Any], Any], name: str, shape: Sequence[int]
) -> Callable[[Any], Any]:
    """Refuses a function whose result for an element depends on its place or on the others."""

    def checked(values: Any) -> Any:
        rng = np.random.default_rng(0)
        shapes = [tuple(shape), (len(values),), (1,)] * _SHUFFLES
        try:
            table, samples = function(values), [rng.integers(len(values), size=x) for x in shapes]
            if all(
                np.array_equal(function(values[at]), table[at], equal_nan=True) for at in samples
            ):
                return table
        except (ArithmeticError, LookupError, TypeError, ValueError):
            pass
        raise NeedsTable(f"{name} is not supported on arrays that depend on an argument")

    return checked


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


class _Screen:
    """Finds whether a function is safe to run on its own, and watches all that it may read."""

    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.seen: set[int] = set()

    def function(self, function: FunctionType, max_iter: int | None) -> bool:
        outside, code = self.cx.outside, function.__code__
        outside.watch_definition(function)
        # With no bound, a `while` might never end for a value that it is never given.
        if max_iter is None and any(
            isinstance(x, ast.While) for x in ast.walk(definitions.find(function))
        ):
            return False
        steps = [step for each in _codes(code) for step in dis.get_instructions(each)]
        stores = {step.argval for step in steps if step.opname == "STORE_DEREF"}
        changes_globals = any(x.opname in ("STORE_GLOBAL", "IMPORT_NAME") for x in steps)
        if changes_globals or stores.intersection(code.co_freevars):
            return False
        names = {name for each in _codes(code) for name in each.co_names}
        outer = {x.argval for x in steps if x.opname == "LOAD_GLOBAL"}.union(code.co_freevars)
        if names.intersection(_VARYING):
            return False
        try:
            read = functools.partial(syntax.outer_value, function)
            values = [outside.read(function, x, functools.partial(read, x)) for x in outer]
        except (KeyError, ValueError):
            return False
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        return all(self.value(x, names) for x in (*values, *defaults))

    def value(self, value: Any, names: set[str]) -> bool:
        """`names` has the attributes that may be read of it."""
        if id(value) in self.seen and not isinstance(value, ModuleType):
            return True
        self.seen.add(id(value))
        if isinstance(value, Bounded):
            # Called from Python, a compiled function would run encrypted.
            return value.declaration is None and self.function(value.function, value.max_iter)
        if isinstance(value, ModuleType):
            if classes.is_library(value.__name__):
                return value.__name__.partition(".")[0] in (*_HARMLESS_MODULES, *purity.PACKAGES)
            read = [self.cx.outside.attribute(value, x) for x in names if hasattr(value, x)]
            return all(isinstance(x, ModuleType) is False and self.value(x, names) for x in read)
        value = (
            getattr(value, "pyfunc", None) or getattr(value, "__wrapped__", value)
            if callable(value) and not purity.is_pure(value)
            else value
        )
        if isinstance(value, FunctionType) and classes.is_users(value):
            return self.function(value, None)
        cls = value if isinstance(value, type) else type(value)
        if self.cx.outside.is_opaque(value) and not callable(value):
            self.cx.outside.watch_whole(value)
        if classes.is_users(cls):
            members = [
                x for base in cls.__mro__ if classes.is_users(base) for x in vars(base).values()
            ]
            functions = [getattr(x, "fget", None) or getattr(x, "__func__", x) for x in members]
            return all(
                self.value(x, names)
                for x in functions
                if isinstance(x, FunctionType) and not classes.is_generated(x)
            )
        name = getattr(value, "__name__", "")
        if getattr(builtins, name, None) is value:
            return name not in _IMPURE_BUILTINS
        package = classes.package_of(value if callable(value) else cls)
        if "random" in str(getattr(cls, "__module__", "")):
            return False
        return purity.is_pure(value) or (
            package in (*_HARMLESS_MODULES, *purity.PACKAGES, "builtins")
            and not inspect.isbuiltin(value)
        )


def is_safe(cx: Context, value: Any) -> bool:
    return _Screen(cx).value(value, set())


def _freeze(cx: Context, value: Value) -> Value:
    if real_values.is_real(value):
        bits = derivations.snapshot(cx, value.fields["bits"])
        return real_values.make(value.fields["type"], bits, value.fields["origin"])
    return derivations.snapshot(cx, value)


def _is_small(cx: Context, arguments: Mapping[str, Value]) -> bool:
    unknown = [x for x in arguments.values() if not cx.is_known(x)]
    if not unknown or any(isinstance(x, SYMBOLS) and cx.is_known(x) for x in arguments.values()):
        return False
    return (
        all(map(real_values.is_number, unknown))
        and sum(math.prod(shape_of(x)) for x in unknown) <= domains.MAX_BITS
    )


def _tabulate(
    cx: Context,
    function: FunctionType,
    max_iter: int | None,
    arguments: Mapping[str, Value],
) -> Value:
    """None if the function depends on too many bits, or is not safe to run."""
    parts = {
        name: [cx.call(np.take, [x, n], {}) for n in range(math.prod(shape_of(x)))]
        if shape_of(x)
        else [x]
        for name, x in arguments.items()
        if not cx.is_known(x)
    }
    domain = tabulation.find_domain(cx, [x for each in parts.values() for x in each])
    if domain is None or not _Screen(cx).function(function, max_iter):
        return None
    columns = {}
    for name, value in arguments.items():
        if name not in parts:
            columns[name] = [value] * domain.size
        else:
            each = [tabulation.items(domain, x) for x in parts[name]]
            shape = shape_of(value)
            columns[name] = (
                [_as_array(x, shape) for x in zip(*each, strict=True)] if shape else each[0]
            )
    shaped = [name for name in parts if shape_of(arguments[name])]
    native, bound = Bounded(function, max_iter).checked, inspect.signature(function).bind_partial()

    def run(*values: Any) -> Any:
        bound.arguments.update(zip(columns, values, strict=True))
        copies = {name: bound.arguments[name].tolist() for name in shaped}
        result = native(*bound.args, **bound.kwargs)
        if any(repr(bound.arguments[name].tolist()) != repr(x) for name, x in copies.items()):
            raise Refusal("a table cannot change its argument")
        return result

    calls = list(zip(*columns.values(), strict=True))
    (first,) = tabulation.run(run, calls[:1])
    if not cx.outside.is_unchanged() or domain.size * math.prod(shape_of(first)) > MAX_ELEMENTS:
        return None
    results = tabulation.run(run, calls)
    return tabulation.from_results(domain, results) if cx.outside.is_unchanged() else None


def _as_array(elements: Sequence[Any], shape: Sequence[int]) -> Any:
    first = elements[0]
    array = first.type(list(elements)) if hasattr(first, "type") else np.array(elements)
    return array.reshape(*shape)


def call_function(
    cx: Context,
    function: FunctionType,
    max_iter: int | None,
    arguments: Mapping[str, Value],
    lower: Callable[[], Value],
) -> Value:
    """Lowers one of the user's functions, or makes a table of it where floats would cost more."""
    if not _is_small(cx, arguments):
        return lower()
    frozen = {name: _freeze(cx, value) for name, value in arguments.items()}
    before, counts = cx.state.fork(), (cx.real_operations, cx.float_operations)
    lines, refusal, result = Region(), None, None
    try:
        with cx.builder.region(lines):
            result = lower()
    except (Failure, TooLarge):
        cx.builder.inline(lines)
        raise
    except Refusal as error:
        refusal = error
    wants_table = isinstance(refusal, NeedsTable) or cx.float_operations > counts[1]
    wants_table |= refusal is not None and cx.real_operations > counts[0]
    if wants_table:
        after, cx.state = cx.state, before
        with cx.builder.region() as table_lines:
            try:
                table = _tabulate(cx, function, max_iter, frozen)
            except Refusal:
                table = None
        if table is not None:
            cx.float_operations = counts[1]
            cx.builder.inline(table_lines)
            return table
        cx.state = after
    cx.builder.inline(lines)
    if refusal:
        raise refusal
    return result
