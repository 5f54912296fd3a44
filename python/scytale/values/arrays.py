"""Conversions between plain values and what Python's users have: NumPy arrays and the like."""

import operator
from typing import Any, Protocol

from scytale.values.literals import Value

_NUMPY_WIDTHS = (8, 16, 32, 64)


class _Typed(Protocol):
    """What a port says of its elements."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def width(self) -> int: ...
    @property
    def reads_signed(self) -> bool: ...


def from_python(given: Any) -> Any:
    """Makes ints and nested lists of what can be. The rest is left for `Port.flatten` to refuse."""
    if hasattr(given, "tolist"):
        return given.tolist()
    if isinstance(given, list | tuple | range | bytes | bytearray):
        return [from_python(item) for item in given]
    return operator.index(given) if hasattr(given, "__index__") else given


def to_python(port: _Typed, value: Value, *, unsigned: bool = False) -> Any:
    """A scalar stays an int. A tensor becomes an array of the narrowest dtype that holds it."""
    if not port.shape:
        return value
    import numpy as np  # slow to import, and the command never needs it

    signed = port.reads_signed and not unsigned
    width = next((width for width in _NUMPY_WIDTHS if width >= port.width), None)
    dtype = f"{'int' if signed else 'uint'}{width}" if width else "object"
    return np.array(value, "bool" if port.width == 1 and not signed else dtype).reshape(port.shape)
