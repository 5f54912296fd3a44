"""Floats and fixed-point numbers that are not known when compiling, and arrays of them.

Each is a Record around the integers that hold its bits. So whatever moves integers, such as a
view, a branch or a loop, moves real numbers too.
"""

import enum
import functools
import operator
from typing import Any, ClassVar

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import formats
from scytale.frontends.python.model.formats import RealType
from scytale.frontends.python.model.intrinsics import StandIn, calling
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.symbols import Array, Record, Scalar, Value
from scytale.frontends.python.operations import arrays, scalars
from scytale.frontends.python.operations.tensors import Shape
from scytale.values.fixed import FixedNumber, FixedType

_MAX_LITERALS = 32


class Origin(enum.IntEnum):
    """Whether a real number has its type in Python too.

    After `total = 0.0` and `if c: total += x`, it is either a literal or of x's type. The origin is
    a field that is merged with the bits, so the tags of its kind list all that the number may be:
    this class, and a `Literal` for each literal.
    """

    TYPED = 0
    PYTHON = 1
    """A Python float. The type is F64."""


class Literal(int):
    """The origin of a literal. Each subclass stands for one, and this class for any."""

    number: ClassVar[float | None] = None


@functools.cache
def _literal(text: str, number: float) -> Literal:
    """The text tells 0.0 from -0.0 and from 0."""
    return type(text, (Literal,), {"number": number, "__module__": __name__})(1)  # type: ignore[no-any-return]


def origin_of(value: Any, type: RealType) -> int:
    """The origin of a clear number that is held in a type."""
    if isinstance(value, np.generic | np.ndarray | FixedNumber):
        return Origin.TYPED
    return (
        Origin.PYTHON
        if isinstance(value, float) and type is np.float64
        else _literal(repr(value), value)
    )


def either_origin(cx: Context, is_pythons: Scalar, *, has_ints: bool) -> Scalar:
    """That of an F64 which is NumPy's or Python's, and may stand for an integer of either."""
    kind = Kind.of(Origin, Interval(0, 1))
    if has_ints:
        kind |= Kind.of(Literal, Interval(1, 1))
    return Scalar(scalars.raw(cx, is_pythons, kind.carrier), kind)


def origins(value: Record) -> list[Origin | float | None]:
    """All that a number may be. None stands for any literal."""
    found: list[Origin | float | None] = []
    for tag, span in scalars.kind_of(value.fields["origin"]).cases:
        if tag is Origin:
            found += map(Origin, range(span.low, span.high + 1))
        else:
            found.append(getattr(tag, "number", None))
    # A loop's literals can double with each round.
    return found if len(found) <= _MAX_LITERALS else [Origin.TYPED, None]


class Real(StandIn):
    """Its fields are `type`, `bits` and `origin`. `library.numeric` handles calls on it."""

    can_be_known = True

    @classmethod
    def lift(cls, value: Any, like: Any) -> Record | None:
        own = formats.real_type_of(value)
        is_literal = type(value) in (int, float) and is_real(like)
        target = like.fields["type"] if is_literal else own
        if target is None or (isinstance(value, int) and abs(value) > 1 << 53):
            return None
        try:
            bits = formats.to_bits(value, target)
        except (OverflowError, ValueError):
            return None
        if isinstance(target, FixedType) and target(value) != value and isinstance(value, int):
            return None
        return make(target, bits, origin_of(value, target))

    @classmethod
    def python_type(cls, record: Any) -> type:
        own = record.fields["type"]
        if isinstance(own, FixedType):
            return FixedNumber
        return np.ndarray if shape_of(record) else float if is_python(record) else own

    @classmethod
    def describe(cls, record: Any) -> str:
        name = formats.name_of(record.fields["type"])
        if shape := shape_of(record):
            return f"a Tensor[{list(shape)}, {name}]"
        return "a Python float" if is_python(record) else f"a value of type {name}"

    __len__ = calling(len)
    __bool__ = calling(bool)
    __getitem__ = calling(operator.getitem)
    __setitem__ = calling(operator.setitem)


def make(type: RealType, bits: Value, origin: Value = Origin.TYPED) -> Record:
    return Record(Real, {"type": type, "bits": bits, "origin": origin})


def restore(type: RealType, bits: Any, origin: int) -> Any:
    """The clear value of a Record whose fields are known."""
    if isinstance(origin, Literal):
        return origin.number
    value = formats.from_bits(bits, type)
    return float(value) if origin == Origin.PYTHON else value


def is_real(value: Value) -> bool:
    return isinstance(value, Record) and value.cls is Real


def is_python(value: Record) -> bool:
    """Whether it is a Python float on every path."""
    origin = value.fields["origin"]
    return scalars.is_scalar(origin) and scalars.kind_of(origin) == scalars.kind_of(Origin.PYTHON)


def type_of(value: Value) -> RealType | None:
    """The type of a real number or array, known or not. None for anything else."""
    return value.fields["type"] if is_real(value) else formats.real_type_of(value)


def shape_of(value: Value) -> Shape:
    """That of any number or array."""
    return getattr(value.fields["bits"] if is_real(value) else value, "shape", ())


def bits_of(cx: Context, value: Value) -> Value:
    """The scalar or the Array that holds a real number or array."""
    if is_real(value):
        return arrays.operand(cx, value.fields["bits"])
    type = type_of(value)
    assert type is not None
    return arrays.operand(cx, formats.to_bits(value, type))


def is_number(value: Value) -> bool:
    """Whether this is an integer or a real number, or an array of either."""
    is_integer = isinstance(value, Array) or scalars.is_scalar(value) or arrays.is_array(value)
    return is_integer or type_of(value) is not None
