"""Replaces a call with a table, by running it in Python on every value of its few bits."""

import contextlib
import inspect
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from scytale.frontends.mlir_writer import Region
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import screening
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
from scytale.frontends.python.source.bounds import Bounded

# How often to try whether a function is elementwise, and whether it gives the same again.
_SHUFFLES, _RERUNS = 4, 64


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
    if domain is None or not screening.is_safe(cx, function, max_iter):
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
    # What the screen cannot see, such as a change through another name, shows here.
    step = -(-len(calls) // _RERUNS)
    is_steady = repr(tabulation.run(run, calls[::step])) == repr(results[::step])
    return (
        tabulation.from_results(domain, results)
        if is_steady and cx.outside.is_unchanged()
        else None
    )


def _as_array(elements: Sequence[Any], shape: Sequence[int]) -> Any:
    first = elements[0]
    array = first.type(list(elements)) if hasattr(first, "type") else np.array(elements)
    return array.reshape(*shape)


class _Work(NamedTuple):
    reals: int
    floats: int
    tables: int
    branches: int

    @staticmethod
    def of(cx: Context) -> "_Work":
        return _Work(cx.real_operations, cx.float_operations, cx.tables, cx.builder.branches)


def _wants_table(work: _Work, refusal: Refusal | None, result: Value) -> bool:
    if refusal:
        return isinstance(refusal, NeedsTable) or work.reals > 0
    if any(map(shape_of, result if isinstance(result, tuple) else [result])):
        # Each element would need a table of all the bits, though it may read only a few.
        return False
    # A branch between tables would keep them all.
    return work.floats > 0 or (work.tables > 0 and work.branches > 0)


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
    before, start = cx.state.fork(), _Work.of(cx)
    lines, refusal, result = Region(), None, None
    try:
        with cx.builder.region(lines):
            result = lower()
    except (Failure, TooLarge):
        cx.builder.inline(lines)
        raise
    except Refusal as error:
        refusal = error
    if _wants_table(_Work(*map(operator.sub, _Work.of(cx), start)), refusal, result):
        after, cx.state = cx.state, before
        with cx.builder.region() as table_lines, contextlib.suppress(Refusal):
            if (table := _tabulate(cx, function, max_iter, frozen)) is not None:
                cx.float_operations, cx.builder.branches = start.floats, start.branches
                result, refusal, lines, after = table, None, table_lines, cx.state
        cx.state = after
    cx.builder.inline(lines)
    if refusal:
        raise refusal
    return result
