"""How a user writes the types of arguments and results, which are also casts."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np

from scytale.frontends.python.model.formats import as_real_type
from scytale.frontends.python.model.integers import BOOL, IntegerType, exact, from_dtype
from scytale.values.annotations import Capacity

MAX_WIDTH = 4096
MAX_ELEMENTS = 1 << 22


@dataclass(frozen=True)
class TensorType:
    """Calling one of numbers converts a value to the element type, and broadcasts it."""

    shape: tuple[int, ...]
    element: Any
    """As it is written, until `annotations` has read it."""
    is_bounded: bool = False
    """Whether the first size is only the most rows that a call may have."""

    def __repr__(self) -> str:
        sizes = [Capacity(self.shape[0]), *self.shape[1:]] if self.is_bounded else list(self.shape)
        return f"Tensor[{sizes}, {getattr(self.element, '__name__', self.element)}]"

    def __call__(self, value: Any) -> Any:
        if self.is_bounded or not holds_numbers(self):
            raise TypeError(f"{self} is only an annotation, and makes no array")
        if isinstance(self.element, IntegerType):
            return self.element(np.broadcast_to(exact(value), self.shape))
        return self.element(np.array(np.broadcast_to(self.element(value), self.shape)))


def holds_numbers(type: TensorType) -> bool:
    return isinstance(type.element, IntegerType) or as_real_type(type.element) is not None


def integer_type(width: int, *, signed: bool) -> IntegerType:
    if not 1 <= operator.index(width) <= MAX_WIDTH:
        raise TypeError(f"an integer's width must be from 1 to {MAX_WIDTH}, not {width}")
    # HEIR's I1 is a truth value.
    return BOOL if signed and width == 1 else IntegerType(int(width), signed)


def as_integer_type(annotation: object) -> IntegerType | None:
    """Reads one of our integer types, or one of NumPy's."""
    if isinstance(annotation, IntegerType):
        return annotation
    if annotation is bool or annotation is np.bool_:
        return BOOL
    if isinstance(annotation, np.dtype):
        return from_dtype(annotation)
    is_numpy = isinstance(annotation, type) and annotation in np.sctypeDict.values()
    return from_dtype(np.dtype(annotation)) if is_numpy else None  # type: ignore[call-overload]


class _Widths:
    def __init__(self, *, signed: bool) -> None:
        self._signed = signed

    def __getitem__(self, width: int) -> Any:
        return integer_type(width, signed=self._signed)


class _Tensors:
    def __getitem__(self, arguments: tuple[Any, Any]) -> TensorType:
        match arguments:
            case ([first, *rest], element):
                is_bounded = isinstance(first, Capacity)
                if any(isinstance(size, Capacity) for size in rest):
                    raise TypeError("only a tensor's first size can be UpTo[n]")
                shape = tuple(map(operator.index, [first.rows if is_bounded else first, *rest]))
                if min(shape) < 1:
                    raise TypeError(f"a tensor's sizes must be positive, not {list(shape)}")
                if isinstance(element, TensorType) and not element.is_bounded:
                    shape, element = shape + element.shape, element.element
                number = as_integer_type(element) or as_real_type(element)
                return TensorType(shape, number or element, is_bounded)
        raise TypeError("a tensor's type is written Tensor[[rows, columns], U8]")


SECRET = "scytale.secret"
_T = TypeVar("_T")
Secret: TypeAlias = Annotated[_T, SECRET]
"""`Secret[U8]` marks an argument as encrypted. The server gives the others, in the clear."""

# A type checker takes a variable as an annotation only if it is Any.
Int: Any = _Widths(signed=True)
"""`Int[n]` is the signed integer of 2 to 4,096 bits, also named `I8`, `I12` and so on."""
UInt: Any = _Widths(signed=False)
"""`UInt[n]` is the unsigned integer of 1 to 4,096 bits. Each type is also a cast, which wraps."""
Tensor: Any = _Tensors()
"""`Tensor[[2, 3], U8]` is an array of a fixed shape, and `Tensor[[9], Sale]` a list of records."""
Bool: Any = BOOL
"""A truth value. Beside an integer it counts as 0 or 1."""
