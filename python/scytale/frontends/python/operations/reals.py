"""Elementwise functions and conversions where a real number goes in or comes out.

`Fixed` has its own arithmetic. Anything else is a table if it depends on few bits, or else exact
IEEE ops, or else is refused.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import formats
from scytale.frontends.python.model.formats import FloatType, RealType
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Columns, List, Scalar, Value, describe
from scytale.frontends.python.operations import (
    arrays,
    constants,
    domains,
    fixed_point,
    floats,
    layouts,
    mixing,
    scalars,
    tabulation,
)
from scytale.frontends.python.operations.real_values import (
    Origin,
    bits_of,
    is_number,
    is_python,
    is_real,
    make,
    shape_of,
    type_of,
)
from scytale.frontends.python.operations.tabulation import NeedsTable
from scytale.values.fixed import FixedNumber, FixedType, is_nonfinite

OPERATORS: dict[Callable[..., Any], np.ufunc] = {
    operator.add: np.add,
    operator.sub: np.subtract,
    operator.mul: np.multiply,
    operator.truediv: np.divide,
    operator.floordiv: np.floor_divide,
    operator.mod: np.remainder,
    operator.neg: np.negative,
    operator.pos: np.positive,
    abs: np.absolute,
    **{function: getattr(np, name) for name, (_, function) in scalars.COMPARISONS.items()},
    operator.pow: np.power,
}
# NumPy takes these powers of an array without the C library's `pow`.
_POWERS = {2: np.square, 0.5: np.sqrt, -1: np.reciprocal, 1: np.positive}


def holds_reals(cx: Context, value: Value) -> bool:
    """Whether a value is a real number or an array of them, or nested lists that have one."""
    if not arrays.is_sequence(value) or isinstance(value, range):
        return type_of(value) is not None
    held = cx.held(value) if isinstance(value, List) else value
    if isinstance(held, Columns):
        return is_real(held.tree)
    if not isinstance(held, list | tuple) or set(map(type, held)) <= {int}:
        return False
    return any(holds_reals(cx, item) for item in held)


def is_involved(cx: Context, function: Any, operands: Sequence[Value]) -> bool:
    """Whether an operator or a ufunc takes or gives real numbers."""
    if not all(is_number(x) or arrays.is_sequence(x) for x in operands):
        return False
    has_list = any(map(arrays.is_sequence, operands))
    if has_list and not any(map(shape_of, operands)) and not isinstance(function, np.ufunc):
        return False
    if function in (operator.truediv, np.divide) or any(holds_reals(cx, x) for x in operands):
        return True
    is_power = function is operator.pow and all(map(is_pythons, operands))
    return is_power and scalars.kind_of(operands[1]).span.high < 0


def operand(cx: Context, value: Value) -> Value:
    """A number or an array, as NumPy would take a value."""
    if arrays.is_sequence(value):
        return cx.call(np.array, [value], {})
    return value if type_of(value) else arrays.operand(cx, value)


def is_pythons(value: Value) -> bool:
    if is_real(value):
        return is_python(value)
    if isinstance(value, Scalar):
        return not any(isinstance(tag, IntegerType) for tag in value.kind.tags)
    return isinstance(value, int) or type(value) is float


def dtype_of(value: Value) -> Any:
    """What NumPy's promotion sees of an operand that has one type."""
    if real := type_of(value):
        return float if is_pythons(value) else np.dtype(real)  # type: ignore[arg-type]
    tag = arrays.element_kind(value).tags[0]
    if isinstance(tag, IntegerType):
        return np.dtype(np.int64) if tag.storage.hasobject else tag.storage
    return np.dtype(bool) if tag is bool else int


def apply(cx: Context, function: Callable[..., Any], given: Sequence[Value]) -> Value:
    """One of the `OPERATORS`, or any ufunc."""
    operands = [operand(cx, x) for x in given]
    if _is_foregone(function, operands):
        zeros = (x if is_nonfinite(x) else _zero_like(x) for x in operands)
        return constants.compute(cx, function, *zeros)
    if any(map(tabulation.has_several_types, operands)):
        return mixing.apply(cx, function, operands, functools.partial(apply, cx, function))
    result = _apply(cx, function, operands)
    return layouts.follow(result, operands)


def _is_foregone(function: Callable[..., Any], operands: Sequence[Value]) -> bool:
    """Whether a finite type is compared with an infinity, as a search for a minimum first does."""
    ufunc: Any = OPERATORS.get(function, function)
    return ufunc.__name__ in scalars.COMPARISONS and any(
        is_nonfinite(a) and _is_finite(b, type(a)) for a, b in (operands, operands[::-1])
    )


def _is_finite(value: Value, beside: type) -> bool:
    """NumPy converts a Python int to the type beside it, where it may overflow."""
    if type_of(value):
        return fixed_point.is_fixed(value)
    return beside is float or all(abs(x) < 1 << 15 for x in arrays.element_kind(value).span.ends)


def _zero_like(value: Value) -> Any:
    return 0 if is_pythons(value) else np.zeros(shape_of(value))[()]


def _apply(cx: Context, function: Callable[..., Any], operands: list[Value]) -> Value:
    ufunc: Any = OPERATORS.get(function, function)
    name = ufunc.__name__
    if any(map(fixed_point.is_fixed, operands)):
        if name not in fixed_point.OPERATIONS:
            raise Refusal(f"np.{name} is not defined for a Fixed; convert it first, as in F32(x)")
        if all(fixed_point.is_exact(cx, x) for x in operands):
            return fixed_point.apply(cx, name, operands)
        return table(cx, function, operands) or fixed_point.apply(cx, name, operands)
    if (found := table(cx, function, operands)) is not None:
        return found
    if name == "power":
        return _power(cx, function, *operands)
    dtypes = attempt(ufunc.resolve_dtypes, (*map(dtype_of, operands), *[None] * ufunc.nout))
    type = formats.as_real_type(dtypes[0])
    if name not in floats.OPERATIONS or type is None or isinstance(type, FixedType):
        raise inexact(f"np.{name}" if getattr(np, name, None) is ufunc else name)
    if function in OPERATORS and all(map(is_pythons, operands)):
        return _in_python(cx, function, operands)
    return floats.apply(cx, name, operands, type)


def table(cx: Context, function: Callable[..., Any], operands: Sequence[Value]) -> Value:
    """None if the operands have too many bits."""
    # NumPy has other code for the power of a scalar, and Python's numbers raise for more.
    is_whole = function is not operator.pow and not any(
        is_pythons(x) and not cx.is_known(x) for x in operands
    )
    if is_whole or any(map(shape_of, operands)):
        return tabulation.of_elements(cx, function, operands)
    return tabulation.of_scalars(cx, function, operands)


def inexact(name: str) -> NeedsTable:
    return NeedsTable(
        f"{name} can only be computed exactly as a table, and here it depends on more than "
        f"{domains.MAX_BITS} bits; narrow its argument, as to a U16 or an F16, or use a Fixed, "
        "which has np.sqrt, np.exp, np.log, np.tanh, np.sin, np.cos and scytale.sigmoid"
    )


def _power(cx: Context, function: Callable[..., Any], base: Value, exponent: Value) -> Value:
    if type(exponent) not in (int, float) or exponent not in _POWERS:
        raise inexact("this power")
    if not shape_of(base) or (function is np.power and exponent != 2):
        raise NeedsTable(
            "'**' on a float scalar is the C library's pow, which is not always correctly rounded; "
            "write x * x, np.square(x), np.sqrt(x) or 1 / x"
        )
    return apply(cx, _POWERS[exponent], [base if type_of(base) else convert(cx, base, np.float64)])


def _in_python(cx: Context, function: Callable[..., Any], operands: list[Value]) -> Value:
    name = OPERATORS[function].__name__
    # Python does not round an int to compare it, or to divide it by another.
    if name in scalars.COMPARISONS or not any(map(type_of, operands)):
        for x in operands:
            span = Interval(0, 0) if type_of(x) else scalars.kind_of(x).span
            is_exact = span.low == span.high and attempt(float, span.low) == span.low
            if span | floats.EXACT_INTS != floats.EXACT_INTS and not is_exact:
                raise Refusal("an int here can be too large for a float to hold; write float(x)")
    if function in mixing.DIVISIONS:
        checks.require(cx, cx.call(bool, [operands[1]], {}), "division", "division by zero")
    result = floats.apply(cx, name, operands, np.float64)
    if isinstance(result, Scalar):
        return Scalar(result.name, Kind.of(bool))
    return make(np.float64, result.fields["bits"], Origin.PYTHON)


def _converting(
    cx: Context, function: Callable[[Any], Any], value: Value, compute: Callable[[Value], Value]
) -> Value:
    """`function` is the conversion in plain Python."""
    if cx.is_known(value):
        return constants.compute(cx, function, value)
    if type_of(value) is np.float64:
        # It holds any of Python's numbers that it may be exactly.
        value = make(np.float64, bits_of(cx, value))
    if is_real(value) and tabulation.has_several_types(value):
        return mixing.apply(cx, function, [value], lambda typed: compute(typed[0]))
    return layouts.follow(compute(value), [value])


def convert(cx: Context, value: Value, type: RealType) -> Value:
    """A copy of a number, an array or nested lists, in a real type."""
    if arrays.is_sequence(value) and not cx.is_known(value):
        return cx.call(np.array, [value], {"dtype": type})

    def compute(x: Value) -> Value:
        own = type_of(x)
        if own == type:
            return make(type, _copy(cx, bits_of(cx, x)))
        if isinstance(type, FixedType):
            if own is None or isinstance(own, FixedType):
                return fixed_point.convert(cx, x, type)
            return tabulation.of_elements(cx, type, [x]) or floats.to_fixed(cx, x, type)
        if own is None and tabulation.has_several_types(x):
            x = scalars.cast(cx, x, x.kind.carrier)
        found = tabulation.of_elements(cx, _cast(type), [x])
        return found or _to_float(cx, x, type)

    return _converting(
        cx, _cast(type), value if cx.is_known(value) else operand(cx, value), compute
    )


def _cast(type: RealType) -> Callable[[Any], Any]:
    return type if isinstance(type, FixedType) else lambda x: np.array(x, dtype=type)[()]


def _copy(cx: Context, bits: Value) -> Value:
    return arrays.allocate(cx, arrays.contents(cx, bits)) if isinstance(bits, Array) else bits


def _to_float(cx: Context, value: Value, type: FloatType) -> Value:
    own = type_of(value)
    if isinstance(own, FixedType):
        # Only this product's conversion to the type rounds, unless an F64 cannot hold the bits.
        through = np.float32 if own.width <= 24 else np.float64
        operands = [bits_of(cx, value), 2.0**-own.fraction_bits]
        value = floats.apply(cx, "multiply", operands, through)
    return floats.apply(cx, "positive", [value], type)


def to_python_float(cx: Context, value: Value) -> Value:
    _require_scalar(value)
    return make(np.float64, bits_of(cx, convert(cx, value, np.float64)), Origin.PYTHON)


def _require_scalar(value: Value) -> None:
    if shape_of(value) or not is_number(value):
        raise Refusal(f"expected a number here, not {describe(value)}")


# What makes a Python int of a real number, as `fixed_arithmetic` and as NumPy call it.
ROUNDINGS: dict[str, np.ufunc] = {
    "trunc": np.trunc,
    "floor": np.floor,
    "ceil": np.ceil,
    "nearest": np.rint,
}


def to_python_int(cx: Context, function: Callable[[Any], int], rounding: str, x: Value) -> Value:
    """`int`, `round`, or a function of `math`."""
    _require_scalar(x)

    def compute(value: Value) -> Value:
        if fixed_point.is_fixed(value):
            return scalars.to_int(cx, fixed_point.to_whole(cx, value, rounding, None))
        if (found := tabulation.of_scalars(cx, function, [value])) is not None:
            return found
        whole = value if rounding == "trunc" else apply(cx, ROUNDINGS[rounding], [value])
        return scalars.to_int(cx, floats.to_whole(cx, whole, None))

    return _converting(cx, function, x, compute) if type_of(x) else scalars.to_int(cx, x)


def to_integer(cx: Context, value: Value, type: IntegerType, *, by_numpy: bool) -> Value:
    """`value.astype(type)`, or else the cast `type(value)`, which takes `int(value)` and wraps."""
    function = _astype(type) if by_numpy else type

    def compute(x: Value) -> Value:
        if type.boolean and by_numpy:
            return apply(cx, np.not_equal, [x, 0])
        if fixed_point.is_fixed(x):
            return fixed_point.to_whole(cx, x, "trunc", type)
        if (found := tabulation.of_elements(cx, function, [x])) is not None:
            return found
        return (floats.astype if by_numpy else floats.to_whole)(cx, x, type)

    return _converting(cx, function, operand(cx, value), compute)


def _astype(type: IntegerType) -> Callable[[Any], Any]:
    def astype(x: Any) -> Any:
        return (
            np.asarray(x, type.dtype)[()]
            if isinstance(x, FixedNumber)
            else np.asarray(x).astype(type.dtype)[()]
        )

    return astype


def for_element(cx: Context, value: Value, type: IntegerType) -> Value:
    """What NumPy stores of a real number in an array of integers."""
    if not type.is_native:
        return to_integer(cx, value, type, by_numpy=False)
    if shape_of(value) or type.boolean or not (type.signed or is_pythons(value)):
        return to_integer(cx, value, type, by_numpy=True)
    whole = to_python_int(cx, int, "trunc", value)
    fits = scalars.within(cx, whole, Interval.of(type))
    checks.require(cx, fits, "overflow", f"the value does not fit in {type}")
    return scalars.cast(cx, whole, type)


def sort_key(
    cx: Context, value: Value, *, nan_is_least: bool = False, zeros_tie: bool = True
) -> Value:
    """An integer scalar or Array that orders as a real one does in NumPy."""
    bits = bits_of(cx, value)
    if fixed_point.is_fixed(value):
        return bits
    signed = IntegerType(arrays.element_kind(bits).carrier.width, signed=True)
    key = functools.partial(floats.order_key, cx, nan_is_least=nan_is_least, zeros_tie=zeros_tie)
    return arrays.mapped(cx, [bits], signed, key)
