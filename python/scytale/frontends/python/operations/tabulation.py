"""Makes a table of any function of a few bits, by running the function itself on every value."""

import dis
import math
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scytale.frontends.position import Position
from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes, formats, integers
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import FAILURES, CheckKind, Refusal
from scytale.frontends.python.model.symbols import Scalar, Value, describe
from scytale.frontends.python.model.types import MAX_WIDTH
from scytale.frontends.python.operations import arrays, constants, derivations, domains, scalars
from scytale.frontends.python.operations import real_values as reals
from scytale.frontends.python.operations.domains import Domain
from scytale.frontends.python.operations.real_values import Origin
from scytale.frontends.python.operations.tensors import Shape
from scytale.support.errors import CheckError, from_signal_handler
from scytale.values.fixed import FixedNumber

_KINDS: dict[type[Exception], CheckKind] = {
    AssertionError: "assertion",
    **FAILURES,
    ValueError: "value",
}


class NeedsTable(Refusal):
    """Only a table computes this. The function around it may yet depend on few enough bits."""


class _Failed(NamedTuple):
    """Stands for the result where the function raises."""

    kind: CheckKind
    message: str
    position: Position | None


def _integers(cx: Context, operand: Value) -> Value:
    return reals.bits_of(cx, operand) if reals.is_real(operand) else arrays.operand(cx, operand)


def _is_weak(operand: Value) -> bool:
    """Whether a run-time operand is one of Python's numbers, which take the type of NumPy's."""
    if reals.is_real(operand):
        return reals.is_python(operand)
    return isinstance(operand, Scalar) and operand.kind.python_span is not None


def find_domain(cx: Context, operands: Sequence[Value], rows: Shape = ()) -> Domain | None:
    """For operands that are known, or are numbers with one type."""
    unknown = [x for x in operands if not cx.is_known(x)]
    if not all(reals.is_number(x) and not has_several_types(x) for x in unknown):
        return None
    return domains.find(cx, [_integers(cx, x) for x in unknown], rows)


def has_several_types(value: Value) -> bool:
    if reals.is_real(value):
        found = reals.origins(value)
        return len(found) > 1 or not isinstance(found[0], Origin)
    return isinstance(value, Scalar) and len(value.kind.tags) > 1


def _column(domain: Domain, operand: Value) -> Any:
    """All the values of a run-time operand, as an array of its type."""
    values = domain.values(_integers(domain.cx, operand))
    if type := reals.type_of(operand):
        return formats.from_bits(values, type)
    (tag,) = arrays.element_kind(operand).tags
    return (
        tag.stored(values)
        if isinstance(tag, IntegerType)
        else values.astype(bool if tag is bool else object)
    )


def items(domain: Domain, operand: Value, *, as_numpy: bool = False) -> list[Any]:
    """The values of a run-time scalar, as Python would have them, or NumPy at an odd width."""
    column = np.broadcast_to(_column(domain, operand), domain.size)
    if reals.is_real(operand):
        return column.tolist() if reals.is_python(operand) else list(column)
    (tag,) = operand.kind.tags
    if not isinstance(tag, IntegerType):
        return list(map(tag, column))
    return list(column if tag.is_native or as_numpy else tag(column))


def run(function: Callable[..., Any], calls: Sequence[Sequence[Any]]) -> list[Any]:
    results = []
    for arguments in calls:
        try:
            result = function(*arguments)
        except Exception as error:
            if from_signal_handler(error):
                raise
            result = _failure(error)
        if isinstance(result, int) and result.bit_length() > MAX_WIDTH:
            raise Refusal(f"this Python int can grow past {MAX_WIDTH} bits")
        results.append(result)
    return results


def _failure(error: Exception) -> _Failed:
    if isinstance(error, CheckError):
        return _Failed(error.kind, error.message, Position(error.file, error.line, 1))  # type: ignore[arg-type]
    kind, position = next((x for base, x in _KINDS.items() if isinstance(error, base)), None), None
    for frame, line in traceback.walk_tb(error.__traceback__):
        code, module = frame.f_code, frame.f_globals.get("__name__", "")
        if not classes.is_library(module):
            position = Position(code.co_filename, line, 1)
            is_raised = dis.opname[code.co_code[frame.f_lasti]] == "RAISE_VARARGS"
    if position and is_raised and kind != "assertion":
        kind = "raise"
    if kind is None:
        raise Refusal(f"{type(error).__name__}: {error}", position) from error
    return _Failed(kind, f"{type(error).__name__}: {error}", position)


def _check(domain: Domain, results: list[Any], rows: Shape, shape: Shape) -> list[Any]:
    """Fails the calls on which the function raises, and fills in their entries."""
    cx, failures = domain.cx, {x[::2]: x for x in results if isinstance(x, _Failed)}
    for (kind, position), failure in failures.items():
        hits = [isinstance(x, _Failed) and x[::2] == (kind, position) for x in results]
        messages = {x.message for x, hit in zip(results, hits, strict=True) if hit}
        # A message is fixed when compiling, so one that quotes the value is cut short.
        message = failure.message if len(messages) == 1 else failure.message.partition(":")[0]
        holds = not all(hits) and domain.look_up(~np.reshape(hits, (*rows, -1)), BOOL, shape)
        with cx.builder.at(position or cx.builder.position):
            checks.require(cx, cx.call(np.all, [holds], {}) if shape else holds, kind, message)
    filler = next((x for x in results if not isinstance(x, _Failed)), 0)
    return [filler if isinstance(x, _Failed) else x for x in results] if failures else results


def from_results(domain: Domain, results: list[Any]) -> Value:
    """The value that has one of `run`'s results for each entry."""
    return _gather(domain, _check(domain, results, (), ()))


def _gather(domain: Domain, results: list[Any]) -> Value:
    cx, first = domain.cx, results[0]
    if all(isinstance(x, tuple) and len(x) == len(first) for x in results):
        parts = [_gather(domain, list(column)) for column in zip(*results, strict=True)]
        return classes.make_tuple(type(first), parts)
    samples = {(type(x), getattr(x, "dtype", None), getattr(x, "shape", ())): x for x in results}
    if not all(map(reals.is_number, samples.values())):
        odd = next(x for x in samples.values() if not reals.is_number(x))
        raise NeedsTable(f"a table holds only numbers, and this gives {describe(odd)}")
    if len(samples) == 1 and (reals.type_of(first) or reals.shape_of(first)):
        origin: Value = Origin.PYTHON if type(first) is float else Origin.TYPED
        return _from_array(domain, _stacked(results), reals.shape_of(first), origin)
    if all(map(scalars.is_scalar, samples.values())):
        return _from_integers(domain, results, [scalars.kind_of(x) for x in samples.values()])
    if all(
        isinstance(x, float) or (scalars.is_scalar(x) and abs(int(x)) <= 1 << 53) for x in results
    ):
        flags = np.array([type(x) in (bool, int, float) for x in results])
        has_ints = not all(isinstance(x, float) for x in samples.values())
        origin = reals.either_origin(cx, domain.look_up(flags, BOOL, ()), has_ints=has_ints)
        return _from_array(domain, np.array(list(map(float, results))), (), origin)
    listed = " or ".join(sorted({describe(x) for x in samples.values()}))
    raise NeedsTable(f"this is {listed}, depending on the argument; convert it to one type")


def _stacked(results: list[Any]) -> Any:
    first = results[0]
    if isinstance(first, FixedNumber):
        return FixedNumber(first.type, np.stack([x.raw for x in results], -1))
    if isinstance(first, integers.OddWidth):
        return np.stack(results, -1)
    return np.moveaxis(np.array(results), 0, -1)


def _from_integers(domain: Domain, results: list[Any], samples: list[Kind]) -> Value:
    values = np.array(list(map(int, results)), dtype=object)
    span = Interval(values.min(), values.max())
    tags = [sample.tags[0] for sample in samples]
    kind = Kind.union(
        (tag, span & Interval.of(tag) if isinstance(tag, IntegerType) else span) for tag in tags
    )
    found = domain.look_up(values, span.narrowest, ())
    is_typed = None
    if kind.is_mixed:
        flags = np.array([integers.type_of(x) is not None for x in results])
        is_typed = domain.look_up(flags, BOOL, ()).name
    result = Scalar(scalars.raw(domain.cx, found, kind.carrier), kind, is_typed=is_typed)
    return derivations.note_exact(domain.cx, result, "positive", found)


def _from_array(domain: Domain, table: Any, shape: Shape, origin: Value = Origin.TYPED) -> Value:
    if isinstance(table, tuple):
        return tuple(_from_array(domain, each, shape) for each in table)
    if real := formats.real_type_of(table):
        bits = np.asarray(formats.to_bits(table, real))
        found = domain.look_up(bits, formats.bits_type(real), shape, is_lazy=True)
        return reals.make(real, found, origin)
    if type := integers.type_of(table):
        return domain.look_up(np.asarray(table), type, shape)
    raise NeedsTable(f"a table holds only numbers, and this gives {describe(table)}")


def of_scalars(cx: Context, function: Callable[..., Any], operands: Sequence[Value]) -> Value:
    """Calls a function of any kind once for each entry. None if there would be too many."""
    if any(reals.shape_of(x) for x in operands if not cx.is_known(x)):
        return None
    if (domain := find_domain(cx, operands)) is None:
        return None
    cx.real_operations += 1
    columns = [
        [constants.require(cx, x, "")] * domain.size
        if cx.is_known(x)
        else items(domain, x, as_numpy=True)
        for x in operands
    ]
    return from_results(domain, run(function, list(zip(*columns, strict=True))))


def of_elements(cx: Context, function: Callable[..., Any], operands: Sequence[Value]) -> Value:
    """For a function that NumPy applies to each element. None if the table is too large."""
    known = {n: constants.require(cx, x, "") for n, x in enumerate(operands) if cx.is_known(x)}
    rows = arrays.broadcast(*map(reals.shape_of, known.values()))
    shape = arrays.broadcast(*map(reals.shape_of, operands))
    if 0 in shape or (domain := find_domain(cx, operands, rows)) is None:
        return None
    cx.real_operations += 1
    columns = [known[n] if n in known else _column(domain, x) for n, x in enumerate(operands)]
    columns = [x[..., None] if n in known and np.ndim(x) else x for n, x in enumerate(columns)]
    weak = [_is_weak(x) and n not in known for n, x in enumerate(operands)]
    if any(weak) and not any(isinstance(x, FixedNumber) for x in columns):
        columns = _as_weak(columns, weak)
    try:
        return _from_array(domain, function(*columns), shape)
    except tuple(_KINDS):
        # Some entries fail, so each is found on its own.
        sizes = np.broadcast_shapes(*map(np.shape, columns), domain.size)
    count = math.prod(sizes)
    flat = [np.ravel(np.broadcast_to(x, sizes)) if np.ndim(x) else [x] * count for x in columns]
    results = _check(domain, run(function, list(zip(*flat, strict=True))), sizes[:-1], shape)
    return _from_array(domain, _stacked(results).reshape(*sizes), shape)


def _as_weak(columns: list[Any], weak: list[bool]) -> list[Any]:
    """Gives the columns of Python's numbers the type that such a scalar would take."""
    pairs = list(zip(columns, weak, strict=True))
    common = np.result_type(*(x.item(0) if is_weak else x for x, is_weak in pairs))

    def converted(column: NDArray[Any]) -> NDArray[Any]:
        if common.kind == "f":
            return column.astype(common)
        limits = np.iinfo(np.int64 if common.kind == "b" else common)
        fits = limits.min <= column.min() and column.max() <= limits.max
        return column.astype(common if fits else float)

    return [converted(x) if is_weak else x for x, is_weak in pairs]
