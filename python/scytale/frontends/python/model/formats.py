"""The types of real numbers, which are NumPy's floats and `Fixed`, and their bits."""

from typing import Any, TypeAlias

import numpy as np

from scytale.frontends.python.model.integers import IntegerType
from scytale.values.fixed import FixedNumber, FixedType

FloatType: TypeAlias = type[np.floating[Any]]
RealType: TypeAlias = FloatType | FixedType

FLOATS: tuple[FloatType, ...] = (np.float16, np.float32, np.float64)


def as_real_type(annotation: Any) -> RealType | None:
    if annotation is float:
        return np.float64
    if isinstance(annotation, np.dtype):
        annotation = annotation.type
    is_real = isinstance(annotation, FixedType) or any(annotation is x for x in FLOATS)
    return annotation if is_real else None


def real_type_of(value: Any) -> RealType | None:
    """The type of a clear real number or array, or None for anything else."""
    if isinstance(value, FixedNumber):
        return value.type
    if isinstance(value, np.ndarray | np.generic):
        return as_real_type(value.dtype)
    return np.float64 if isinstance(value, float) else None


def name_of(type: RealType) -> str:
    return str(type) if isinstance(type, FixedType) else f"F{bits_type(type).width}"


def bits_type(type: RealType) -> IntegerType:
    """The integer that holds a real number."""
    if isinstance(type, FixedType):
        return IntegerType(type.width, signed=True)
    return IntegerType(8 * np.dtype(type).itemsize, signed=False)


def to_bits(value: Any, type: RealType) -> Any:
    """Converts a clear number or array to a type, and gives the integers that hold it."""
    if isinstance(type, FixedType):
        return bits_type(type)(type(value).raw)
    return np.asarray(value, dtype=type).view(bits_type(type).dtype)[()]


def from_bits(bits: Any, type: RealType) -> Any:
    if isinstance(type, FixedType):
        return type.from_raw(np.asarray(bits))
    return np.asarray(bits, dtype=bits_type(type).dtype).view(type)[()]
