"""`Fixed`, as the integer arithmetic that plain Python runs, and the `scytale.fixed_*` ops."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import formats, kinds
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Scalar, Value, describe
from scytale.frontends.python.operations import arrays, constants, real_values, scalars
from scytale.values import fixed, fixed_functions
from scytale.values import fixed_arithmetic as arithmetic
from scytale.values.fixed import FixedType

_MAX_FUNCTION_WIDTH = 128
OPERATIONS = (
    *(*arithmetic.UNARY, *arithmetic.BINARY, *fixed_functions.FUNCTIONS, *fixed.COMPARISONS),
    "power",
)


def is_fixed(value: Value) -> bool:
    return isinstance(real_values.type_of(value), FixedType)


def is_exact(cx: Context, value: Value) -> bool:
    """Whether an operand has a known number of places. A run-time float has not."""
    return is_fixed(value) or not real_values.is_real(value) or cx.is_known(value)


def common_type(operands: Sequence[Value]) -> FixedType:
    def dtypes(operand: Value) -> list[Any]:
        if real := real_values.type_of(operand):
            return [real if isinstance(real, FixedType) else None]
        tags = arrays.element_kind(operand).tags if not np.ndim(operand) else [operand.dtype]
        return [tag if isinstance(tag, IntegerType | np.dtype) else None for tag in tags]

    every = [dtypes(x) for x in operands]
    least, most = (fixed.promote([x[end] for x in every]) for end in (0, -1))
    if least != most:
        raise kinds.ambiguity(*(x.kind for x in operands if isinstance(x, Scalar)))
    return most


def exactly(cx: Context, value: Value) -> tuple[Value, int]:
    """A scalar or an Array of integers, and the bits after their point."""
    type = real_values.type_of(value)
    if isinstance(type, FixedType):
        return real_values.bits_of(cx, value), type.fraction_bits
    if type is None:
        return arrays.operand(cx, value), 0
    if not cx.is_known(value):
        raise Refusal(f"{describe(value)} does not combine with a Fixed; convert one to the other")
    ints, places = attempt(fixed.exactly, constants.require(cx, value, ""))
    return arrays.operand(cx, Interval.around([0, *ints.flat]).narrowest(ints)), places


def _mapped(
    cx: Context, operands: Sequence[Value], result: IntegerType, body: Callable[..., Value]
) -> Value:
    """Gives `body` an element of each operand, as a Python int and its places."""
    ints, places = zip(*(exactly(cx, x) for x in operands), strict=True)
    cx.real_operations += 1

    def element(*values: Value) -> Value:
        return body(*zip((scalars.to_int(cx, x) for x in values), places, strict=True))

    return arrays.mapped(cx, ints, result, element)


def _compute(
    cx: Context,
    function: Callable[..., int],
    operands: Sequence[Value],
    type: FixedType,
    *rest: int,
) -> Value:
    def body(*numbers: Value) -> Value:
        return cx.call(function, [*numbers, *rest, type.fraction_bits], {})

    return real_values.make(type, _mapped(cx, operands, formats.bits_type(type), body))


def apply(cx: Context, name: str, operands: Sequence[Value]) -> Value:
    """One of the `OPERATIONS`."""
    if name in fixed.COMPARISONS:

        def compare(x: Value, y: Value) -> Value:
            return scalars.compare(cx, name, *cx.call(arithmetic.align, [x, y], {})[:2])

        return _mapped(cx, operands, BOOL, compare)
    type = common_type(operands)
    if name in fixed_functions.FUNCTIONS:
        return _function(cx, "sigmoid" if name == "expit" else name, operands[0], type)
    if name != "power":
        return _compute(cx, arithmetic.UNARY.get(name) or arithmetic.BINARY[name], operands, type)
    base, exponent = operands
    if not isinstance(exponent, int) or exponent < 0:
        raise Refusal("the exponent of a Fixed must be a constant int; for a root, use np.sqrt")
    return _compute(cx, arithmetic.power, [base], type, exponent)


def _function(cx: Context, name: str, value: Value, type: FixedType) -> Value:
    if type.width > _MAX_FUNCTION_WIDTH:
        raise Refusal(f"{name} takes a Fixed of at most {_MAX_FUNCTION_WIDTH} bits, not {type}")
    bits = formats.bits_type(type)

    def element(x: Value) -> Value:
        operand = f"{scalars.raw(cx, x, bits)} fraction {type.fraction_bits}"
        return Scalar(
            cx.builder.emit(f"scytale.fixed_{name} {operand} : {spell(bits)}"), Kind.of(bits)
        )

    return real_values.make(
        type, arrays.mapped(cx, [real_values.bits_of(cx, value)], bits, element)
    )


def convert(cx: Context, value: Value, type: FixedType) -> Value:
    """From an integer or another Fixed. It wraps."""
    return _compute(cx, arithmetic.rescale, [value], type)


def to_whole(cx: Context, value: Value, rounding: str, type: IntegerType | None) -> Value:
    """`rounding` names a function of `fixed_arithmetic`. With no type, nothing wraps."""
    roomy = IntegerType(common_type([value]).integer_bits + 1, signed=True)
    function = getattr(arithmetic, rounding)
    return _mapped(cx, [value], type or roomy, lambda x: cx.call(function, [x], {}))


def contract(cx: Context, function: Callable[..., Value], operands: Sequence[Value]) -> Value:
    """A sum of products, which `function` computes on integers. It is rounded once."""
    type = common_type(operands)
    ints, places = zip(*(exactly(cx, x) for x in operands), strict=True)
    # The bits above these would wrap away.
    wide = IntegerType(max(2, type.integer_bits + sum(places)), signed=True)
    totals = function(*(arrays.cast(cx, x, wide) for x in ints))
    exact = real_values.make(FixedType(wide.width - sum(places), sum(places)), totals)
    return convert(cx, exact, type)
