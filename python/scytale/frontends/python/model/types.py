"""How a user writes the types of arguments and results, which are also casts."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np

from scytale.frontends.python.model.integers import BOOL, IntegerType, exact, from_dtype

MAX_WIDTH = 4096
MAX_ELEMENTS = 1 << 22


@dataclass(frozen=True)
class TensorType:
    """Calling it converts a value to the element type, and broadcasts it to the shape."""

    shape: tuple[int, ...]
    element: IntegerType

    def __repr__(self) -> str:
        return f"Tensor[{list(self.shape)}, {self.element}]"

    def __call__(self, value: Any) -> Any:
        return self.element(np.broadcast_to(exact(value), self.shape))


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
            case ([*sizes], element) if sizes and (known := as_integer_type(element)):
                shape = tuple(map(operator.index, sizes))
                if min(shape) < 1:
                    raise TypeError(f"a tensor's sizes must be positive, not {list(shape)}")
                return TensorType(shape, known)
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
"""`Tensor[[2, 3], U8]` is an array of a fixed shape. Calling it with a value fills an array."""
Bool: Any = BOOL
"""A truth value. Beside an integer it counts as 0 or 1."""
