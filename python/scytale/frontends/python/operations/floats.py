"""IEEE arithmetic, as the ops of `arith` and `math` whose results are exactly NumPy's."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import formats
from scytale.frontends.python.model.formats import FloatType
from scytale.frontends.python.model.integers import BOOL, INT64, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Scalar, Value
from scytale.frontends.python.operations import arrays, constants, real_values, scalars, tensors
from scytale.frontends.python.operations.tensors import Access
from scytale.values.fixed import FixedType

EXACT_INTS = Interval(-(1 << 53), 1 << 53)
"""A Python float holds each of these."""
_INT32 = IntegerType(32, signed=True)


class _Ops:
    """Writes the ops of one float type. Values are their MLIR names."""

    def __init__(self, cx: Context, type: FloatType) -> None:
        self.cx, self.type, self.bits = cx, type, formats.bits_type(type)
        self.name = f"f{self.bits.width}"

    def op(self, op: str, *operands: str) -> str:
        return self.cx.builder.emit(f"{op} {', '.join(operands)} : {self.name}")

    def cast(self, op: str, value: str, source: str, target: str) -> str:
        return self.cx.builder.emit(f"arith.{op} {value} : {source} to {target}")

    def constant(self, value: Any) -> str:
        return self.load(formats.to_bits(value, self.type))

    def load(self, bits: Value) -> str:
        if not isinstance(bits, Scalar):
            return self.cx.builder.hoist(f"arith.constant 0x{int(bits):X} : {self.name}")
        name = scalars.raw(self.cx, bits, self.bits)
        return self.cast("bitcast", name, spell(self.bits), self.name)

    def store(self, value: str) -> Scalar:
        return Scalar(self.cast("bitcast", value, self.name, spell(self.bits)), Kind.of(self.bits))

    def resized(self, value: str, source: "_Ops") -> str:
        if source.type is self.type:
            return value
        op = "extf" if self.bits.width > source.bits.width else "truncf"
        return self.cast(op, value, source.name, self.name)

    def from_integer(self, value: Value) -> str:
        kind = scalars.kind_of(value)
        own = kind.span.narrowest
        is_large = kind.span | EXACT_INTS != EXACT_INTS
        is_numpys = all(isinstance(x, IntegerType) and x.width <= 64 for x in kind.tags)
        if is_large and not is_numpys and self.type is not np.float64:
            # NumPy takes it as a Python float first.
            double = _Ops(self.cx, np.float64)
            return self.resized(double.from_integer(value), double)
        op = "sitofp" if own.signed else "uitofp"
        return self.cast(op, scalars.raw(self.cx, value, own), spell(own), self.name)

    def to_integer(self, value: str, type: IntegerType) -> Scalar:
        """Drops the fraction, and saturates."""
        op = "fptosi" if type.signed else "fptoui"
        return Scalar(self.cast(op, value, self.name, spell(type)), Kind.of(type))

    def test(self, predicate: str, a: str, b: str | float) -> str:
        other = b if isinstance(b, str) else self.constant(b)
        return self.op(f"arith.cmpf {predicate},", a, other)

    def logic(self, op: str, a: str, b: str) -> str:
        return scalars.op(self.cx, op, BOOL, a, b)

    def select(self, condition: str, a: str, b: str) -> str:
        return self.op("arith.select", condition, a, b)


def _extreme(name: str, f: _Ops, a: str, b: str) -> str:
    """Which of two zeros NumPy gives depends on the type, so NumPy is asked."""
    ufunc = getattr(np, name)
    keeps_first = np.signbit(ufunc(f.type(-0.0), f.type(0.0)))
    predicate = f"o{'l' if 'min' in name else 'g'}{'e' if keeps_first else 't'}"
    # A NaN loses in fmin and fmax, and wins in the others.
    is_nan = f.op("math.isnan", b if name.startswith("f") else a)
    return f.select(f.logic("ori", f.test(predicate, a, b), is_nan), a, b)


def _clip(f: _Ops, x: str, low: str, high: str) -> str:
    """Between two scalars, `np.clip` keeps the sign of a zero."""
    for predicate, limit in (("olt", low), ("ogt", high)):
        passes = f.logic("ori", f.test(predicate, x, limit), f.op("math.isnan", limit))
        x = f.select(passes, limit, x)
    return x


def _sign(f: _Ops, x: str) -> str:
    unit = f.op("math.copysign", f.constant(1), x)
    return f.select(f.test("one", x, 0), unit, f.op("math.absf", x))


def _divmod(f: _Ops, a: str, b: str) -> tuple[str, str]:
    """Python's and NumPy's, step for step. They compute that of F16 in F32."""
    if f.type is np.float16:
        single = _Ops(f.cx, np.float32)
        quotient, rest = _divmod(single, single.resized(a, f), single.resized(b, f))
        return f.resized(quotient, single), f.resized(rest, single)
    zero, one, rest = f.constant(0), f.constant(1), f.op("arith.remf", a, b)
    exact, ratio = f.op("arith.divf", f.op("arith.subf", a, rest), b), f.op("arith.divf", a, b)
    has_rest = f.test("une", rest, 0)
    is_off = f.logic("andi", has_rest, f.logic("xori", f.test("olt", b, 0), f.test("olt", rest, 0)))
    rest = f.select(is_off, f.op("arith.addf", rest, b), rest)
    rest = f.select(has_rest, rest, f.op("math.copysign", zero, b))
    exact = f.select(is_off, f.op("arith.subf", exact, one), exact)
    whole = f.op("math.floor", exact)
    is_short = f.test("ogt", f.op("arith.subf", exact, whole), 0.5)
    whole = f.select(is_short, f.op("arith.addf", whole, one), whole)
    whole = f.select(f.test("une", exact, 0), whole, f.op("math.copysign", zero, ratio))
    return f.select(f.test("oeq", b, 0), ratio, whole), rest


def _one_op(op: str) -> Callable[..., str]:
    return lambda f, *operands: f.op(op, *operands)


def _predicate(predicate: str) -> Callable[..., str]:
    return lambda f, a, b: f.test(predicate, a, b)


# By the names of NumPy's functions.
_ARITHMETIC: dict[str, Callable[..., str]] = {
    "add": _one_op("arith.addf"),
    "subtract": _one_op("arith.subf"),
    "multiply": _one_op("arith.mulf"),
    "divide": _one_op("arith.divf"),
    "fmod": _one_op("arith.remf"),
    "negative": _one_op("arith.negf"),
    "rint": _one_op("math.roundeven"),
    **{name: _one_op(f"math.{name}") for name in ("sqrt", "floor", "ceil", "trunc", "copysign")},
    **dict.fromkeys(("absolute", "fabs"), _one_op("math.absf")),
    **{x: functools.partial(_extreme, x) for x in ("minimum", "maximum", "fmin", "fmax")},
    "positive": lambda _, x: x,
    "square": lambda f, x: f.op("arith.mulf", x, x),
    "reciprocal": lambda f, x: f.op("arith.divf", f.constant(1), x),
    "floor_divide": lambda f, a, b: _divmod(f, a, b)[0],
    "remainder": lambda f, a, b: _divmod(f, a, b)[1],
    "sign": _sign,
    "clip": _clip,
}
_PREDICATES: dict[str, Callable[..., str]] = {
    "equal": _predicate("oeq"),
    "not_equal": _predicate("une"),
    "less": _predicate("olt"),
    "less_equal": _predicate("ole"),
    "greater": _predicate("ogt"),
    "greater_equal": _predicate("oge"),
    **{name: _one_op(f"math.{name}") for name in ("isnan", "isinf", "isfinite")},
    "signbit": lambda f, x: f.test("olt", f.op("math.copysign", f.constant(1), x), 0),
}
OPERATIONS = (*_ARITHMETIC, *_PREDICATES)


def _mapped(
    cx: Context,
    operands: Sequence[Value],
    type: FloatType,
    result: IntegerType,
    body: Callable[..., Value],
) -> Value:
    """Converts integers and floats to a type, and gives `body` its ops and each element."""
    f, inputs, sources = _Ops(cx, type), [], []
    cx.real_operations += 1
    cx.float_operations += 1
    for operand in operands:
        own = real_values.type_of(operand)
        if cx.is_known(operand):
            known = constants.require(cx, operand, "")
            operand, own = attempt(formats.to_bits, known, type), type
        elif own:
            operand = real_values.bits_of(cx, operand)
        assert not isinstance(own, FixedType)
        inputs.append(arrays.operand(cx, operand))
        sources.append(_Ops(cx, own) if own else None)

    def element(*values: Value) -> Value:
        pairs = zip(values, sources, strict=True)
        return body(f, *(f.resized(g.load(x), g) if g else f.from_integer(x) for x, g in pairs))

    return arrays.mapped(cx, inputs, result, element)


def apply(cx: Context, name: str, operands: Sequence[Value], type: FloatType) -> Value:
    """One of the `OPERATIONS`, computed in a type."""
    if name in _PREDICATES:
        test = _PREDICATES[name]
        return _mapped(cx, operands, type, BOOL, lambda *x: Scalar(test(*x), Kind.of(BOOL)))
    compute, bits = _ARITHMETIC[name], formats.bits_type(type)
    found = _mapped(cx, operands, type, bits, lambda f, *x: f.store(compute(f, *x)))
    return real_values.make(type, found)


def _each(cx: Context, value: Value, result: IntegerType, body: Callable[..., Value]) -> Value:
    type = real_values.type_of(value)
    assert type is not None
    assert not isinstance(type, FixedType)
    return _mapped(cx, [value], type, result, body)


def _require(f: _Ops, holds: str, kind: Any, message: str) -> None:
    checks.require(f.cx, Scalar(holds, Kind.of(BOOL)), kind, message)


def _require_finite(f: _Ops, x: str) -> None:
    _require(f, f.test("oeq", x, x), "value", "cannot convert float NaN to integer")
    _require(f, f.op("math.isfinite", x), "overflow", "cannot convert float infinity to integer")


def to_whole(cx: Context, value: Value, type: IntegerType | None) -> Value:
    """`int(value)`, in a type that holds any, or else wrapped to the given one."""
    widest = IntegerType(np.finfo(real_values.type_of(value)).maxexp + 1, signed=True)  # type: ignore[arg-type]

    def body(f: _Ops, x: str) -> Value:
        _require_finite(f, x)
        return f.to_integer(x, widest)

    return _each(cx, value, type or widest, body)


def astype(cx: Context, value: Value, type: IntegerType) -> Value:
    """NumPy's conversion, which is that of C on x86-64."""

    def through_signed(f: _Ops, x: str) -> Value:
        wide = INT64 if type.width > 32 else _INT32
        # The conversion saturates, so only a NaN and what is too high need a select.
        fits = Scalar(f.test("olt", x, float(wide.high + 1)), Kind.of(BOOL))
        return scalars.select(cx, fits, f.to_integer(x, wide), wide(wide.low))

    def checked(f: _Ops, x: str) -> Value:
        """Beyond this range, NumPy's own result depends on the processor."""
        above, below = f.test("ogt", x, -(2.0**31)), f.test("olt", x, float(type.high + 1))
        _require(f, f.logic("andi", above, below), "overflow", f"the value does not fit in {type}")
        return f.to_integer(x, IntegerType(type.width + 1, signed=True))

    return _each(
        cx, value, type, checked if type.width >= 32 and not type.signed else through_signed
    )


def to_fixed(cx: Context, value: Value, type: FixedType) -> Value:
    """Rounds down with one more bit, and then to the nearest."""
    own, bits = real_values.type_of(value), formats.bits_type(type)
    if type.width > np.finfo(np.float64).maxexp - 4:
        raise Refusal(f"{type} is too wide to take a float")
    is_roomy = own is np.float64 or type.width > np.finfo(np.float32).maxexp - 4

    def body(f: _Ops, x: str) -> Value:
        _require(f, f.test("oeq", x, x), "value", "cannot convert NaN to a fixed-point number")
        scaled = f.op("arith.mulf", x, f.constant(2.0 ** (type.fraction_bits + 1)))
        doubled = f.to_integer(f.op("math.floor", scaled), IntegerType(type.width + 2, signed=True))
        raised = scalars.affine(cx, 1, 1, scalars.to_int(cx, doubled))
        raw = scalars.binary(cx, "right_shift", raised, 1)
        fits = scalars.within(cx, raw, Interval.of(bits))
        checks.require(cx, fits, "overflow", f"the value does not fit in {type}")
        return raw

    found = _mapped(cx, [value], np.float64 if is_roomy else np.float32, bits, body)
    return real_values.make(type, found)


def fold(cx: Context, name: str, value: Value) -> Value:
    """Adds or multiplies along the last axis, from the first element to the last."""
    type, array = value.fields["type"], real_values.bits_of(cx, value)
    f, (*outer, length) = _Ops(cx, type), array.shape
    first, rest = (arrays.part_of_lines(cx, array, *ends) for ends in ((0, 1), (1, length)))
    cx.float_operations += length > 1

    def step(elements: list[Scalar], totals: list[str]) -> list[str]:
        operands = f.load(Scalar(totals[0], Kind.of(f.bits))), f.load(elements[0])
        return [f.store(_ARITHMETIC[name](f, *operands)).name]

    loops = range(len(array.shape))
    if outer:
        start = tensors.reshape(cx, arrays.contents(cx, first), tuple(outer))
    elif length > 1:
        start = tensors.splat(cx, arrays.read(cx, first, ()), f.bits, ())
    else:
        return real_values.make(type, arrays.read(cx, first, ()))
    terms = Access(arrays.contents(cx, rest), tensors.along(loops))
    (totals,) = tensors.reduce(cx, rest.shape, loops[:-1], [terms], [start], step)
    found = arrays.allocate(cx, totals) if outer else tensors.extract(cx, totals, ())
    return real_values.make(type, found)


def without_negative_zero(cx: Context, value: Value) -> Value:
    """`0.0 + value`, at the cost of a comparison."""
    type = value.fields["type"]
    bits, negative = formats.bits_type(type), formats.to_bits(-0.0, type)

    def element(x: Value) -> Value:
        is_zero = scalars.cast(cx, scalars.compare(cx, "equal", x, negative), bits)
        sign = scalars.binary(cx, "left_shift", is_zero, bits.width - 1)
        return scalars.binary(cx, "bitwise_xor", x, sign)

    return real_values.make(
        type, arrays.mapped(cx, [real_values.bits_of(cx, value)], bits, element)
    )


def order_key(cx: Context, bits: Value, *, nan_is_least: bool, zeros_tie: bool) -> Value:
    """A signed integer that orders as a float does. It takes the float's bits."""
    (unsigned,) = scalars.kind_of(bits).tags
    assert isinstance(unsigned, IntegerType)
    signed = IntegerType(unsigned.width, signed=True)
    infinity = formats.to_bits(np.inf, np.dtype(f"f{unsigned.width // 8}").type)
    magnitude = scalars.binary(cx, "bitwise_and", bits, signed.high)
    key = flip_negative(cx, scalars.cast(cx, bits, signed))
    if zeros_tie:
        key = scalars.select(cx, magnitude, key, signed(0))
    is_nan = scalars.compare(cx, "greater", magnitude, infinity)
    return scalars.select(cx, is_nan, signed(signed.low if nan_is_least else signed.high), key)


def flip_negative(cx: Context, value: Value) -> Value:
    """Turns a sign and a magnitude into an integer of the same order, and back."""
    type = scalars.kind_of(value).carrier
    sign = scalars.binary(cx, "right_shift", value, type.width - 1)
    return scalars.binary(
        cx, "bitwise_xor", value, scalars.binary(cx, "bitwise_and", sign, type.high)
    )
