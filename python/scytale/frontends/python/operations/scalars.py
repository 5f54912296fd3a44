"""Operations on single integers. They go by the names of NumPy's functions."""

import functools
import operator
import typing
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import kinds
from scytale.frontends.python.model.integers import BOOL, INT64, IntegerType, type_of
from scytale.frontends.python.model.kinds import ZERO, Interval, Kind, Tag
from scytale.frontends.python.model.refusal import CheckKind, Refusal
from scytale.frontends.python.model.symbols import Offset, Scalar, Value, describe
from scytale.frontends.python.model.types import MAX_WIDTH
from scytale.frontends.python.operations import derivations, wrapping

_F = TypeVar("_F", bound=Callable[..., Any])

COMPARISONS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "equal": ("eq", operator.eq),
    "not_equal": ("ne", operator.ne),
    "less": ("lt", operator.lt),
    "less_equal": ("le", operator.le),
    "greater": ("gt", operator.gt),
    "greater_equal": ("ge", operator.ge),
}
UNARY = ("negative", "positive", "invert", "absolute", "square", "sign", "bitwise_count")
_OPS = {
    "add": "addi",
    "subtract": "subi",
    "multiply": "muli",
    "left_shift": "shli",
    "right_shift": "shr{}i",
    "bitwise_and": "andi",
    "bitwise_or": "ori",
    "bitwise_xor": "xori",
    "minimum": "min{}i",
    "maximum": "max{}i",
}
# How the right operand must compare with 0 if both are Python's ints, or else the failure.
_RAISES_IN_PYTHON: dict[str, tuple[str, CheckKind, str]] = {
    "floor_divide": ("not_equal", "division", "division by zero"),
    "remainder": ("not_equal", "division", "division by zero"),
    "left_shift": ("greater_equal", "value", "negative shift count"),
    "right_shift": ("greater_equal", "value", "negative shift count"),
}


def _noted(operation: str | None = None) -> Callable[[_F], _F]:
    """Notes that a function's result is that of one of NumPy's on the scalars that it takes."""

    def decorate(function: _F) -> _F:
        @functools.wraps(function)
        def noting(cx: Context, *given: Value, **options: Value) -> Value:
            result = function(cx, *given, **options)
            name, *operands = (operation, *given) if operation else given
            return derivations.note_exact(cx, result, name, *filter(is_scalar, operands))

        return typing.cast(_F, noting)

    return decorate


def is_scalar(value: Value) -> bool:
    return isinstance(value, Scalar | int) or (type_of(value) is not None and not value.shape)


def kind_of(value: Value) -> Kind:
    if isinstance(value, Scalar):
        return value.kind
    if not is_scalar(value):
        raise Refusal(f"expected an integer here, not {describe(value)}")
    tag: Tag = type_of(value) or type(value)
    is_array = frozenset([isinstance(value, np.ndarray)])
    return Kind(((tag, Interval(int(value), int(value))),), is_array)


def raw(cx: Context, value: Value, type: IntegerType) -> str:
    """The MLIR value of a scalar, extended or truncated to a type's width."""
    if type.width > MAX_WIDTH:
        raise Refusal(f"this needs {type.width} bits, and the limit is {MAX_WIDTH}")
    source = kind_of(value).carrier
    if not isinstance(value, Scalar):
        return cx.builder.constant(int(value), type)
    return resize(cx, cx.builder.demand(value.name), source, type)


def resize(cx: Context, name: str, source: IntegerType, target: IntegerType) -> str:
    if source.width == target.width:
        return name
    op = "trunci" if target.width < source.width else f"ext{_sign(source)}i"
    return cx.builder.emit(f"arith.{op} {name} : {spell(source)} to {spell(target)}")


def scalar(cx: Context, name: str, type: IntegerType, kind: Kind) -> Scalar:
    """Gives a kind to an MLIR value of some type."""
    return Scalar(resize(cx, name, type, kind.carrier), kind)


def _sign(type: IntegerType) -> str:
    return "s" if type.signed else "u"


def op_name(operation: str, type: IntegerType) -> str:
    return _OPS[operation].format(_sign(type))


def op(cx: Context, name: str, type: IntegerType, *operands: str) -> str:
    return cx.builder.emit(f"arith.{name} {', '.join(operands)} : {spell(type)}")


def _test(cx: Context, predicate: str, type: IntegerType, name: str) -> str:
    """Compares with zero."""
    return op(cx, f"cmpi {predicate},", type, name, cx.builder.constant(0, type))


def _holding(*parts: Kind) -> IntegerType:
    """A type for working on all of these."""
    span = Interval.around(end for kind in parts for end in kind.span.ends)
    for kind in parts:
        if span.fits(kind.carrier):
            return kind.carrier
    return span.narrowest


@_noted("positive")
def cast(cx: Context, value: Value, type: IntegerType) -> Value:
    span = kind_of(value).span
    if not isinstance(value, Scalar):
        return type(value)
    if type.boolean:
        return Scalar(condition(cx, value), Kind.of(BOOL))
    fits = span.fits(type)
    kind = Kind.of(type, span if fits else None)
    if value.kind.wrap:
        kind = replace(kind, wrap=wrapping.convert(cx, value.kind, type))
    name = raw(cx, value, type)
    return _same_number(value, name, kind) if fits else Scalar(name, kind)


@_noted("positive")
def to_int(cx: Context, value: Value) -> int | Scalar:
    kind = Kind.of(int, kind_of(value).span)
    if not isinstance(value, Scalar):
        return int(value)
    return _same_number(value, raw(cx, value, kind.carrier), kind)


def _same_number(value: Scalar, name: str, kind: Kind) -> Scalar:
    return Scalar(name, kind, value.drift, formula=("add", value, 0))


def condition(cx: Context, value: Value) -> str:
    """The i1 that says whether a scalar is nonzero."""
    type = kind_of(value).carrier
    name = raw(cx, value, type)
    return name if type.width == 1 else _test(cx, "ne", type, name)


def negate(cx: Context, condition: str) -> str:
    return op(cx, "xori", BOOL, condition, cx.builder.constant(1, BOOL))


def is_typed(cx: Context, value: Value) -> str:
    """The i1 that says whether a scalar has one of our types, rather than one of Python's."""
    if isinstance(value, Scalar) and value.is_typed:
        return value.is_typed
    assert not kind_of(value).is_mixed
    return cx.builder.truth(isinstance(kind_of(value).tags[0], IntegerType))


def _computed_from(cx: Context, result: Scalar, a: Value, b: Value) -> Scalar:
    """An operator's result is typed if either operand is."""
    if not result.kind.is_mixed:
        return result
    return replace(result, is_typed=op(cx, "ori", BOOL, is_typed(cx, a), is_typed(cx, b)))


def _chosen_from(cx: Context, result: Scalar, test: Value, a: Value, b: Value) -> Scalar:
    flag = op(cx, "select", BOOL, condition(cx, test), is_typed(cx, a), is_typed(cx, b))
    return replace(result, is_typed=flag)


@_noted("where")
def select(cx: Context, test: Value, if_true: Value, if_false: Value) -> Value:
    if not isinstance(test, Scalar):
        return if_true if test else if_false
    kind = kind_of(if_true) | kind_of(if_false)
    choices = [raw(cx, choice, kind.carrier) for choice in (if_true, if_false)]
    result = Scalar(op(cx, "select", kind.carrier, condition(cx, test), *choices), kind)
    return _chosen_from(cx, result, test, if_true, if_false) if kind.is_mixed else result


@_noted()
def compare(cx: Context, operation: str, a: Value, b: Value) -> Value:
    """Compares true values, whatever their types."""
    first, second = kind_of(a), kind_of(b)
    predicate, function = COMPARISONS[operation]
    kind = Kind.union(
        (BOOL if isinstance(x, IntegerType) or isinstance(y, IntegerType) else bool, Interval(0, 1))
        for x in first.tags
        for y in second.tags
    )
    differences = first.span + -second.span
    outcomes = {function(difference, 0) for difference in differences.near_zero}
    if len(outcomes) == 1 and len(kind.cases) == 1:
        return kind.tags[0](outcomes.pop())
    type = _holding(first, second)
    predicate = predicate if predicate in ("eq", "ne") else _sign(type) + predicate
    name = op(cx, f"cmpi {predicate},", type, raw(cx, a, type), raw(cx, b, type))
    return _computed_from(cx, Scalar(name, kind), a, b)


def within(cx: Context, value: Value, span: Interval) -> bool | Scalar:
    """Whether a scalar lies in a range. It tests only the ends that the scalar can pass."""
    own, tests = kind_of(value).span, []
    if own.low > span.high or own.high < span.low:
        return False
    if own.low < span.low:
        tests.append(condition(cx, compare(cx, "greater_equal", value, span.low)))
    if own.high > span.high:
        tests.append(condition(cx, compare(cx, "less_equal", value, span.high)))
    if not tests:
        return True
    return Scalar(op(cx, "andi", BOOL, *tests) if len(tests) > 1 else tests[0], Kind.of(bool))


def _check_operand(cx: Context, operation: str, a: Value, b: Value, *, by_numpy: bool) -> None:
    """Fails where Python or NumPy raises for the right operand."""
    if operation == "power":
        is_whole = within(cx, b, Interval(0, max(0, kind_of(b).span.high)))
        checks.require(cx, is_whole, "value", "an integer cannot be raised to a negative power")
    if by_numpy or operation not in _RAISES_IN_PYTHON:
        return
    comparison, kind, message = _RAISES_IN_PYTHON[operation]
    first, second = (kind_of(x).python_span for x in (a, b))
    if not first or not second or all(COMPARISONS[comparison][1](x, 0) for x in second.near_zero):
        return
    checks.require(cx, or_typed(cx, compare(cx, comparison, b, 0), a, b), kind, message)


def or_typed(cx: Context, test: Value, *operands: Value) -> Value:
    """Excuses a test on the paths where an operand of a mixed kind has one of our types."""
    for operand in operands:
        if isinstance(operand, Scalar) and operand.is_typed:
            test = Scalar(op(cx, "ori", BOOL, condition(cx, test), operand.is_typed), Kind.of(bool))
    return test


@_noted()
def binary(cx: Context, operation: str, a: Value, b: Value, *, by_numpy: bool = False) -> Value:
    if operation in COMPARISONS:
        wrapping.compare(cx, kind_of(a), kind_of(b))
        result = compare(cx, operation, a, b)
        return cast(cx, result, BOOL) if by_numpy else result
    first, second = kind_of(a), kind_of(b)
    kind, wrap = kinds.combine(operation, first, second, by_numpy=by_numpy)
    _check_operand(cx, operation, a, b, by_numpy=by_numpy)
    kind = wrapping.follow(cx, operation, kind, first, second)
    type = _holding(kind, first, second)
    x, y = raw(cx, a, type), raw(cx, b, type)
    if operation in ("floor_divide", "remainder"):
        name = _divide(cx, operation == "remainder", type, x, y, first.span, second.span)
    elif operation == "power":
        name = _power(cx, type, x, b)
    else:
        name = op(cx, op_name(operation, type), type, x, y)
    if wrap:
        exact = kinds.EXACT[operation](first.span, second.span)
        kind = wrapping.mark(cx, operation, kind, wrap, exact)
        return _computed_from(cx, scalar(cx, resize(cx, name, type, wrap), wrap, kind), a, b)
    drift: dict[str, Offset] = {}
    if operation in ("add", "subtract"):
        step = second.span if operation == "add" else -second.span
        if operation == "add" and isinstance(b, Scalar):
            drift |= {origin: distance + first.span for origin, distance in b.drift.items()}
        if isinstance(a, Scalar):
            drift |= {origin: distance + step for origin, distance in a.drift.items()}
    result = Scalar(resize(cx, name, type, kind.carrier), kind, drift, formula=(operation, a, b))
    return _computed_from(cx, result, a, b)


def _divide(
    cx: Context, wants_rest: bool, type: IntegerType, x: str, y: str, a: Interval, b: Interval
) -> str:
    """Rounds down, as Python does, and gives 0 for a divisor of 0, as NumPy does."""
    zero = cx.builder.constant(0, type)
    if b.low == b.high > 0 and b.low.bit_count() == 1:
        if wants_rest:
            return op(cx, "andi", type, x, cx.builder.constant(b.low - 1, type))
        places = cx.builder.constant(b.low.bit_length() - 1, type)
        return op(cx, f"shr{_sign(type)}i", type, x, places)
    if a.low >= 0 and b.low >= 0:
        result = op(cx, "remui" if wants_rest else "divui", type, x, y)
    elif not wants_rest:
        result = op(cx, "floordivsi", type, x, y)
    else:
        rest = op(cx, "remsi", type, x, y)
        is_off = _test(cx, "slt", type, rest)
        if b.low < 0:
            is_positive = _test(cx, "sgt", type, rest)
            is_off = op(cx, "select", BOOL, _test(cx, "slt", type, y), is_positive, is_off)
        result = op(cx, "addi", type, rest, op(cx, "select", type, is_off, y, zero))
    return op(cx, "select", type, _test(cx, "eq", type, y), zero, result) if 0 in b else result


def _power(cx: Context, type: IntegerType, base: str, exponent: Value) -> str:
    result = one = cx.builder.constant(1, type)
    for place in range(max(0, kind_of(exponent).span.high).bit_length()):
        base = op(cx, "muli", type, base, base) if place else base
        if isinstance(exponent, Scalar):
            factor = op(cx, "select", type, _bit(cx, exponent, place), base, one)
            result = op(cx, "muli", type, result, factor)
        elif int(exponent) >> place & 1:
            result = op(cx, "muli", type, result, base)
    return result


def _bit(cx: Context, value: Scalar, place: int) -> str:
    type = value.kind.carrier
    return resize(
        cx, op(cx, "shrui", type, value.name, cx.builder.constant(place, type)), type, BOOL
    )


@_noted()
def unary(cx: Context, operation: str, value: Value, *, by_numpy: bool = False) -> Value:
    source = kind_of(value)
    if by_numpy and not all(isinstance(tag, IntegerType) for tag in source.tags):
        source = Kind.union((kinds.promote(case, case), case[1]) for case in source.cases)
        value = Scalar(raw(cx, value, source.carrier), source)
    if BOOL in source.tags and operation not in ("absolute", "bitwise_count"):
        if operation == "invert" and source.tags == [BOOL]:
            return Scalar(negate(cx, condition(cx, value)), Kind.of(BOOL))
        raise Refusal("cast a Bool to an integer type for this, or use 'not'")
    if operation == "square":
        return binary(cx, "multiply", value, value)
    if operation == "bitwise_count":
        return cast(cx, count_bits(cx, value), IntegerType(8, signed=False))

    exact = [
        (tag if isinstance(tag, IntegerType) else int, _unary_span(operation, x))
        for tag, x in source.cases
    ]
    kind, wrap = kinds.settle(exact, source)
    kind = wrapping.follow(cx, operation, kind, source)
    type = _holding(kind, source)
    name = _emit_unary(cx, operation, type, raw(cx, value, type))
    result = scalar(cx, resize(cx, name, type, wrap or type), wrap or type, kind)
    return _computed_from(cx, result, value, value)


def _unary_span(operation: str, span: Interval) -> Interval:
    match operation:
        case "negative":
            return -span
        case "invert":
            return Interval(~span.high, ~span.low)
        case "absolute":
            return Interval(0, max(-span.low, span.high))
        case "sign":
            return Interval(max(-1, min(0, span.low)), 1)
    return span


def _emit_unary(cx: Context, operation: str, type: IntegerType, x: str) -> str:
    zero, ones = cx.builder.constant(0, type), cx.builder.constant(-1, type)
    match operation:
        case "negative":
            return op(cx, "subi", type, zero, x)
        case "invert":
            return op(cx, "xori", type, x, ones)
        case "absolute" if type.signed:
            return op(
                cx, "select", type, _test(cx, "slt", type, x), op(cx, "subi", type, zero, x), x
            )
        case "sign":
            unit = resize(cx, _test(cx, "ne", type, x), BOOL, type)
            is_negative = _test(cx, f"{_sign(type)}lt", type, x)
            return op(cx, "select", type, is_negative, ones, unit)
    return x


def count_bits(cx: Context, value: Value) -> Scalar:
    """The ones in a scalar's magnitude."""
    source = kind_of(value)
    type = source.carrier
    magnitude = Scalar(
        _emit_unary(cx, "absolute", type, raw(cx, value, type)),
        Kind.of(IntegerType(type.width, signed=False)),
    )
    width = max(-source.span.low, source.span.high).bit_length()
    total = cx.builder.constant(0, INT64)
    for place in range(width):
        total = op(cx, "addi", INT64, total, resize(cx, _bit(cx, magnitude, place), BOOL, INT64))
    return Scalar(total, Kind.of(int, ZERO | Interval(width, width)))


@_noted()
def extreme(cx: Context, operation: str, a: Value, b: Value) -> Value:
    """Python's min or max, which returns one of its arguments, type and all."""
    if not isinstance(a, Scalar) and not isinstance(b, Scalar):
        kind_of(a), kind_of(b)
        return min(a, b) if operation == "minimum" else max(a, b)
    first, second = kind_of(a), kind_of(b)
    pick = min if operation == "minimum" else max
    span = Interval(pick(first.span.low, second.span.low), pick(first.span.high, second.span.high))
    if len(first.tags) == 1 and first.tags == second.tags and first.is_array == second.is_array:
        for low, high in ((a, b), (b, a)):
            if kind_of(low).span.high <= kind_of(high).span.low:
                return low if operation == "minimum" else high
    either = first | second
    kind = either.with_cases((tag, reach & span) for tag, reach in either.cases)
    type = _holding(kind, first, second)
    name = op(cx, op_name(operation, type), type, raw(cx, a, type), raw(cx, b, type))
    result = scalar(cx, name, type, kind)
    if not kind.is_mixed:
        return result
    replaces = compare(cx, "less" if operation == "minimum" else "greater", b, a)
    return _chosen_from(cx, result, replaces, b, a)


def affine(cx: Context, start: int | Scalar, step: int, index: int | Scalar) -> int | Scalar:
    """start + step * index, on Python ints."""
    if isinstance(index, int):
        index *= step
    elif step != 1:
        index = binary(cx, "multiply", index, step)
    if isinstance(start, int) and isinstance(index, int):
        return start + index
    if start == 0 or index == 0:
        return index if start == 0 else start
    result: Scalar = binary(cx, "add", start, index)
    return result
