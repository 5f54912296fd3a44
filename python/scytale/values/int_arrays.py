"""What the numbers that NumPy lacks have in common: fixed point, and integers of other widths."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

_Self = TypeVar("_Self", bound="IntArray")


class IntArray(NDArrayOperatorsMixin):
    """A scalar or an array that is held as Python ints, and whose `type` says what they mean."""

    methods: ClassVar[tuple[str, ...]]
    """Those that are NumPy's functions of the same names."""

    def __init__(self, type: Any, raw: Any) -> None:
        self.type = self.dtype = type
        self.raw: NDArray[np.object_] = np.asarray(raw, dtype=object)
        self.shape, self.ndim, self.size = self.raw.shape, self.raw.ndim, self.raw.size

    def holding(self: _Self, raw: Any) -> _Self:
        """Other numbers of the same type."""
        return type(self)(self.type, raw)

    def __reduce__(self) -> tuple[Any, ...]:
        """As for an array, even a shallow copy has elements of its own."""
        return type(self), (self.type, self.raw.copy())

    def __bool__(self) -> bool:
        return bool(self.raw)

    def __len__(self) -> int:
        return len(self.raw)

    def __iter__(self: _Self) -> Iterator[_Self]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self: _Self, key: Any) -> _Self:
        return self.holding(self.raw[key])

    def __getattr__(self, name: str) -> Any:
        if name not in self.methods:
            own = vars(self).get("type")
            raise AttributeError(f"a value of type {own} has no attribute {name!r}")
        return functools.partial(getattr(np, name), self)

    @property
    def T(self: _Self) -> _Self:  # noqa: N802 - NumPy's name
        return self.transpose()

    def transpose(self: _Self, *axes: Any) -> _Self:
        return self.holding(self.raw.transpose(*axes))

    def reshape(self: _Self, *shape: Any) -> _Self:
        return self.holding(self.raw.reshape(*shape))

    def flatten(self: _Self) -> _Self:
        return self.holding(self.raw.flatten())

    def sort(self, axis: int = -1, kind: Any = None) -> None:
        self.raw.sort(axis, kind)


def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for limit, ufunc in ((a_min, np.maximum), (min, np.maximum), (a_max, np.minimum)):
        a = a if limit is None else ufunc(a, limit)
    return a if max is None else np.minimum(a, max)
