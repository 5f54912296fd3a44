"""The types of arguments and results, which are also casts."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

MAX_WIDTH = 4096
MAX_ELEMENTS = 1 << 22
_NUMPY_WIDTHS = (8, 16, 32, 64)

Exact: TypeAlias = NDArray[np.object_]
"""An array of Python ints, in which nothing wraps."""


@dataclass(frozen=True)
class IntegerType:
    """Calling it converts a number, or each number of an array or list, and wraps."""

    width: int
    signed: bool
    boolean: bool = False

    def __repr__(self) -> str:
        return "Bool" if self.boolean else f"{'I' if self.signed else 'U'}{self.width}"

    def __call__(self, value: Any) -> Any:
        # Imported here because that module computes with these types.
        from scytale.frontends.python.odd_widths import OddWidth, exact

        values = np.asarray(np.frompyfunc(self.wrap, 1, 1)(exact(value)), dtype=object)
        return values.astype(self.storage)[()] if self.is_native else OddWidth(self, values)

    @property
    def low(self) -> int:
        return -(1 << (self.width - 1)) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << self.width) - 1

    @property
    def is_native(self) -> bool:
        """Whether NumPy has this type."""
        return self.boolean or self.width in _NUMPY_WIDTHS

    @property
    def storage(self) -> np.dtype[Any]:
        """NumPy's narrowest type that holds this one."""
        if self.boolean:
            return np.dtype(bool)
        width = next((width for width in _NUMPY_WIDTHS if width >= self.width), None)
        return np.dtype(f"{'int' if self.signed else 'uint'}{width}" if width else object)

    @property
    def dtype(self) -> np.dtype[Any]:
        """Lets NumPy take this type as a `dtype`."""
        if not self.is_native:
            raise TypeError(f"NumPy has no dtype for {self}; cast the array with {self}(...)")
        return self.storage

    def wrap(self, value: int) -> int:
        if self.boolean:
            return int(value != 0)
        return (value - self.low) % (1 << self.width) + self.low


BOOL = IntegerType(1, signed=False, boolean=True)
INT64 = IntegerType(64, signed=True)


@dataclass(frozen=True)
class TensorType:
    """Calling it converts a value to the element type, and broadcasts it to the shape."""

    shape: tuple[int, ...]
    element: IntegerType

    def __repr__(self) -> str:
        return f"Tensor[{list(self.shape)}, {self.element}]"

    def __call__(self, value: Any) -> Any:
        from scytale.frontends.python.odd_widths import exact

        return self.element(np.broadcast_to(exact(value), self.shape))


def integer_type(width: int, *, signed: bool) -> IntegerType:
    if not 1 <= operator.index(width) <= MAX_WIDTH:
        raise TypeError(f"an integer's width must be from 1 to {MAX_WIDTH}, not {width}")
    # HEIR's I1 is a truth value.
    return BOOL if signed and width == 1 else IntegerType(int(width), signed)


def from_dtype(dtype: np.dtype[Any]) -> IntegerType | None:
    if dtype.kind == "b":
        return BOOL
    return IntegerType(8 * dtype.itemsize, dtype.kind == "i") if dtype.kind in "iu" else None


def as_integer_type(annotation: object) -> IntegerType | None:
    """Reads one of our integer types, or one of NumPy's."""
    if isinstance(annotation, IntegerType):
        return annotation
    if annotation is bool or annotation is np.bool_:
        return BOOL
    is_numpy = isinstance(annotation, type) and annotation in np.sctypeDict.values()
    return from_dtype(np.dtype(annotation)) if is_numpy else None  # type: ignore[call-overload]


def promote(first: IntegerType, second: IntegerType) -> IntegerType | None:
    """The type in which two types compute, or None where NumPy would use a float."""
    if first.boolean or second.boolean:
        return second if first.boolean else first
    if first.signed == second.signed:
        return first if first.width >= second.width else second
    signed, unsigned = (first, second) if first.signed else (second, first)
    if signed.width > unsigned.width:
        return signed
    if first.is_native and second.is_native:
        return from_dtype(np.promote_types(first.dtype, second.dtype))
    return IntegerType(unsigned.width + 1, signed=True)


def accumulator(element: IntegerType) -> IntegerType:
    """The type of NumPy's sums and products."""
    return IntegerType(max(element.width, 64), element.signed or element.boolean)


class _Widths:
    def __init__(self, *, signed: bool) -> None:
        self._signed = signed

    def __getitem__(self, width: int) -> Any:
        return integer_type(width, signed=self._signed)


class _Tensors:
    def __getitem__(self, arguments: tuple[Any, Any]) -> TensorType:
        match arguments:
            case ([*sizes], element) if sizes and (known := as_integer_type(element)):
                shape = tuple(map(operator.index, sizes))
                if min(shape) < 1:
                    raise TypeError(f"a tensor's sizes must be positive, not {list(shape)}")
                return TensorType(shape, known)
        raise TypeError("a tensor's type is written Tensor[[rows, columns], U8]")


SECRET = "scytale.secret"
_T = TypeVar("_T")
Secret: TypeAlias = Annotated[_T, SECRET]
"""`Secret[U8]` marks an argument as encrypted."""

# A type checker takes a variable as an annotation only if it is Any.
Int: Any = _Widths(signed=True)
UInt: Any = _Widths(signed=False)
Tensor: Any = _Tensors()
Bool: Any = BOOL
