"""Arithmetic on a number whose type in Python depends on the path taken.

After `total = 0.0` and `if c: total += x`, Python holds a float or an F32. The circuit computes as
if it were the F32, which is right only where each other way would give the same.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import formats, kinds
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Scalar, Value
from scytale.frontends.python.operations import arrays, constants, scalars
from scytale.frontends.python.operations import real_values as reals
from scytale.frontends.python.operations.real_values import Literal, Origin
from scytale.values.fixed import FixedType

DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)
_COMPARISONS = [
    function
    for name, (_, python) in scalars.COMPARISONS.items()
    for function in (python, getattr(np, name))
]


class _Way(NamedTuple):
    """One thing that an operand may be. For a run-time value, a sample stands in."""

    python: Any
    circuit: Any
    is_known: bool
    is_unnamed: bool = False
    """Whether it is one of several literals."""


def _is_held_as_pythons(value: Value) -> bool:
    """Whether it is never one of NumPy's, as after `0.5 if c else 2`."""
    is_named = all(x is not None and x is not Origin.TYPED for x in reals.origins(value))
    return is_named and value.fields["type"] is np.float64


def _as_typed(cx: Context, value: Value) -> Value:
    if reals.is_real(value):
        origin = Origin.PYTHON if _is_held_as_pythons(value) else Origin.TYPED
        return reals.make(value.fields["type"], value.fields["bits"], origin)
    if isinstance(value, Scalar) and len(value.kind.tags) > 1:
        return scalars.cast(cx, value, value.kind.carrier)
    return value


def _ways(cx: Context, value: Value) -> list[_Way]:
    if cx.is_known(value):
        known = constants.require(cx, value, "")
        return [_Way(known, known, is_known=True)]
    if reals.is_real(value):
        held = float if _is_held_as_pythons(value) else value.fields["type"]

        def way(origin: Origin | float | None) -> _Way:
            if origin is None or isinstance(origin, Origin):
                python = held(1) if origin is Origin.TYPED else 1.0
                return _Way(python, held(1), is_known=False, is_unnamed=origin is None)
            return _Way(origin, held(origin), is_known=True)

        return list(map(way, reals.origins(value)))
    kind = arrays.element_kind(value)
    own = kind.carrier if len(kind.tags) > 1 else kind.tags[0]
    return [_Way(_one(tag), _one(own), is_known=False) for tag in kind.tags]


def _one(tag: kinds.Tag) -> Any:
    return tag(1) if isinstance(tag, IntegerType) or tag is bool else 1


def _is_same(a: Any, b: Any) -> bool:
    type = formats.real_type_of(b)
    if type is None:
        return bool(np.array_equal(a, b))
    is_alike = formats.real_type_of(a) == type or isinstance(a, int | float)
    return is_alike and np.array_equal(formats.to_bits(a, type), formats.to_bits(b, type))


def _outcome(function: Callable[..., Any], ways: Sequence[_Way], operands: Sequence[Value]) -> Any:
    """What Python gives one way, or a sample of it. None if the circuit could differ."""
    python, circuit = [x.python for x in ways], [x.circuit for x in ways]
    result = function(*python)
    if all(x.is_known for x in ways):
        ours = function(*circuit)
        is_wider = isinstance(result, np.floating) and type(result) is not type(ours)
        return result if _is_same(result, ours) and not is_wider else None
    # The type in which each computes.
    probe = operator.add if function in _COMPARISONS else function
    theirs, ours = (formats.real_type_of(probe(*x)) for x in (python, circuit))
    held = [x for x in ways if x.is_known and x.python is not x.circuit]
    if any(x.is_unnamed for x in ways):
        types = {formats.real_type_of(x.circuit) for x in ways if x.is_unnamed}
        # Unless it meets a float, an int would stay one.
        has_floats = any(formats.real_type_of(x.python) for x in ways if not x.is_unnamed)
        if not has_floats and function not in (*_COMPARISONS, operator.truediv):
            return None
        return result if types == {theirs} == {ours} and not isinstance(ours, FixedType) else None
    are_exact = all(float(x.circuit) == x.python for x in held)
    if theirs == ours:
        is_narrowed = ours in formats.FLOATS and all(
            _is_same(ours(x.python), ours(x.circuit)) for x in held
        )
        return result if are_exact or is_narrowed else None
    counts = [x.kind.span for x in operands if isinstance(x, Scalar)]
    if not held or not counts or not are_exact:
        return None
    if function in _COMPARISONS:
        exact = 1 << np.finfo(ours).nmant if ours in formats.FLOATS else np.inf
        return result if -exact <= counts[0].low and counts[0].high <= exact else None
    # A zero that is scaled by a count stays that zero.
    is_scaled = function is operator.mul or (function is operator.truediv and held == [ways[0]])
    is_zero = type(result) in (int, float) and result == 0 and counts[0].low >= 0
    return result if is_scaled and is_zero else None


def _is_python(cx: Context, value: Value) -> Value:
    if reals.is_real(value):
        return scalars.compare(cx, "not_equal", value.fields["origin"], 0)
    if isinstance(value, Scalar):
        return Scalar(scalars.negate(cx, scalars.is_typed(cx, value)), Kind.of(bool))
    return type(value) in (bool, int, float)


def apply(
    cx: Context,
    function: Callable[..., Any],
    operands: Sequence[Value],
    compute: Callable[[Sequence[Value]], Value],
) -> Value:
    """`compute` does the function's work on operands of one type each."""
    result = compute([_as_typed(cx, x) for x in operands])
    type, found = reals.type_of(result), {}
    for ways in itertools.product(*(_ways(cx, x) for x in operands)):
        try:
            outcome = _outcome(function, ways, operands)
        except (ArithmeticError, TypeError, ValueError):
            outcome = None
        if outcome is None:
            raise _ambiguity(operands)
        origin = reals.origin_of(outcome, type) if type else Origin.TYPED
        if isinstance(origin, Literal) and any(x.is_unnamed for x in ways):
            origin = Literal(1)
        found[scalars.kind_of(origin)] = origin
    if not any(found.values()):
        return result
    in_python = _is_python(cx, operands[0])
    for other in operands[1:]:
        in_python = scalars.select(cx, in_python, _is_python(cx, other), False)
    if function in DIVISIONS:
        is_nonzero = cx.call(bool, [operands[1]], {})
        checks.require(
            cx, scalars.select(cx, in_python, is_nonzero, True), "division", "division by zero"
        )
    kind = functools.reduce(operator.or_, found)
    merged = Scalar(scalars.raw(cx, in_python, kind.carrier), kind)
    return reals.make(
        result.fields["type"], result.fields["bits"], merged if len(found) > 1 else origin
    )


def _ambiguity(operands: Sequence[Value]) -> Refusal:
    real = next((x for x in operands if reals.is_real(x) and len(reals.origins(x)) > 1), None)
    if real is None:
        return kinds.ambiguity(*(x.kind for x in operands if isinstance(x, Scalar)))
    name = formats.name_of(real.fields["type"])
    return Refusal(
        f"a value here is {name} or one of Python's numbers, depending on the path taken, and the "
        f"result could differ; give the number that type, as in {name}(0)"
    )
