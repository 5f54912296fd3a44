"""Integer types of any width, and their clear values.

A value of one of NumPy's widths is NumPy's own. `OddWidth` stands in at the other widths, so that
the Python function itself can run.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scytale.values import movers
from scytale.values.fixed import FixedNumber, FixedType
from scytale.values.int_arrays import IntArray, clip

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
        values = self.stored(value)
        return values[()] if self.is_native else OddWidth(self, exact(values))

    def stored(self, value: Any) -> NDArray[Any]:
        """Converts as a call does, to a new array of this type's `storage`."""
        if self.is_native and isinstance(value, np.ndarray) and value.dtype.kind in "biu":
            return np.array(value).astype(self.storage, copy=False)
        values = exact(value)
        if values.size and not self.low <= values.min() <= values.max() <= self.high:
            values = np.asarray(np.frompyfunc(self.wrap, 1, 1)(values), dtype=object)
        return values.astype(self.storage)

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
        """Lets NumPy take this type as a `dtype`. It gets a wider one if it lacks the width."""
        if self.storage.hasobject:
            raise TypeError(f"NumPy has no dtype for {self}; cast the array with {self}(...)")
        return self.storage

    def wrap(self, value: int) -> int:
        if self.boolean:
            return int(value != 0)
        return (value - self.low) % (1 << self.width) + self.low


BOOL = IntegerType(1, signed=False, boolean=True)
INT64 = IntegerType(64, signed=True)


def from_dtype(dtype: np.dtype[Any]) -> IntegerType | None:
    if dtype.kind == "b":
        return BOOL
    return IntegerType(8 * dtype.itemsize, dtype.kind == "i") if dtype.kind in "iu" else None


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


_KEEP_TYPE = (*movers.MOVERS, *movers.SORTERS, np.diff)
_NUMBERS = (int, float, list, tuple, range, bytes, bytearray)
_IN_NUMPYS_TYPES = (np.gcd, np.lcm, np.fmod, np.reciprocal, np.isnan, np.isinf, np.isfinite)
_FILLERS = (np.zeros_like, np.ones_like, np.full_like)
_ACCUMULATE = (np.sum, np.prod, np.cumsum)
_PLAIN = (np.argmin, np.argmax, np.any, np.all, np.count_nonzero, np.shape, np.size, np.ndim)
_PREDICATES = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
METHODS = (
    *("sum", "prod", "cumsum", "min", "max", "argmin", "argmax", "any", "all"),
    *("clip", "dot", "copy", "ravel", "squeeze", "swapaxes", "take", "repeat"),
    *("mean", "var", "std", "argsort", "argpartition", "searchsorted", "nonzero", "round"),
    *("diagonal", "trace"),
)
"""The methods of an array that are also functions."""


def _power(base: int, exponent: int, width: int) -> int:
    if exponent < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    return pow(base, exponent, 1 << width)


# Where NumPy's integers differ from Python's. The last argument is the width.
_ON_ELEMENTS: dict[str, Callable[[int, int, int], int]] = {
    "floor_divide": lambda a, b, _: a // b if b else 0,
    "remainder": lambda a, b, _: a % b if b else 0,
    "left_shift": lambda a, b, width: a << b if 0 <= b < width else 0,
    "right_shift": lambda a, b, width: a >> (b if b >= 0 else width),
    "power": _power,
}


def exact(value: Any) -> Exact:
    """A number, an array or nested lists of them, as an array of Python ints."""
    if isinstance(value, OddWidth):
        return value.raw
    if isinstance(value, list | tuple | range | bytes | bytearray):
        rows = [exact(item) for item in value]
        return np.stack(rows) if rows else np.empty(0, dtype=object)
    if type(value) is np.ndarray and value.dtype.kind in "iu":
        return value.astype(object)
    return np.asarray(np.frompyfunc(int, 1, 1)(np.asarray(value, dtype=object)), dtype=object)


def type_of(value: Any) -> IntegerType | None:
    """The type of a clear integer or array, or None for anything else, a Python int included."""
    if isinstance(value, OddWidth):
        return value.type
    return from_dtype(value.dtype) if isinstance(value, np.ndarray | np.generic) else None


def _common_type(operands: Any) -> IntegerType:
    known = [type_of(x if isinstance(x, OddWidth) else np.asarray(x)) for x in _typed(operands)]

    def widen(first: IntegerType | None, second: IntegerType | None) -> IntegerType | None:
        return first and second and promote(first, second)

    common = functools.reduce(widen, known or [INT64])
    if common is None:
        raise TypeError("these operands have no integer type in common")
    for x in operands:
        if type(x) is int and not common.low <= x <= common.high:
            raise OverflowError(f"Python integer {x} out of bounds for {common}")
    return common


def _typed(operands: Any) -> list[Any]:
    return [x for x in operands if type(x) is not int]


class OddWidth(IntArray):
    """A scalar or an array that computes as NumPy's do, at any width."""

    type: IntegerType
    methods = METHODS

    def __repr__(self) -> str:
        return f"{self.type}({self.raw.tolist()})"

    def __str__(self) -> str:
        return str(self.raw)

    def __format__(self, spec: str) -> str:
        return format(self.raw[()], spec)

    def __index__(self) -> int:
        if self.shape:
            raise TypeError("only a scalar can be converted to an int")
        return int(self.raw[()])

    def __hash__(self) -> int:
        return hash(operator.index(self))

    def __setitem__(self, key: Any, value: Any) -> None:
        self.raw[key] = exact(self.type(value))[()]

    def astype(self, dtype: Any) -> Any:
        if isinstance(dtype, FixedType):
            return dtype(self)
        if _is_float_type(dtype):
            return np.asarray(self, dtype)[()]
        return _target(dtype)(self)

    def tolist(self) -> Any:
        return self.raw.tolist()

    def item(self) -> int:
        return int(self.raw.item())

    def fill(self, value: Any) -> None:
        self[...] = value

    def bit_length(self) -> int:
        return operator.index(self).bit_length()

    def __round__(self) -> int:
        return operator.index(self)

    def bit_count(self) -> int:
        return operator.index(self).bit_count()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        target = None if dtype is None else from_dtype(np.dtype(dtype))
        if target is not None:
            return np.asarray(target(self))
        return self.raw.astype(self.type.storage).astype(dtype or self.type.storage)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *operands: Any, out: Any = None, **options: Any
    ) -> Any:
        if any(isinstance(x, FixedNumber) for x in operands):
            return NotImplemented
        if method != "__call__":
            return _apply_method(ufunc, method, *operands, **options)
        if options:
            return NotImplemented
        if not all(isinstance(x, _NUMBERS) or hasattr(x, "__array__") for x in operands):
            # As NumPy does, it leaves the work to the other object's own operators.
            return ufunc(*(np.asarray(x, dtype=object) for x in operands))
        if _makes_floats(ufunc, operands):
            return ufunc(*map(_as_float_operand, operands), out=out and tuple(map(_native, out)))
        if ufunc in _IN_NUMPYS_TYPES:
            return ufunc(*_native(operands))
        result = _apply(ufunc, operands)
        # `+=` changes an array in place, but only rebinds a scalar.
        if out is None or not out[0].shape:
            return result
        out[0][...] = _common_type(out)(result)
        return out[0]

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        first, *rest = arguments
        operands = _combined(function, arguments)
        if any(isinstance(x, FixedNumber) for x in operands):
            return NotImplemented
        if any(map(_is_float, operands)) or _is_float_type(options.get("dtype")):
            return function(*_native(arguments), **options)
        if function in movers.JOINERS:
            return _common_type(first)(function(list(map(exact, first)), *rest, **options))
        if function is np.where and rest:
            return _common_type(rest)(np.where(exact(first) != 0, *map(exact, rest)))
        if function is np.einsum:
            return _common_type(rest)(np.einsum(first, *map(exact, rest), **options))
        if function in (*movers.CONTRACTIONS, np.append):
            type = _common_type([np.int64(x) if isinstance(x, int) else x for x in operands])
            return type(function(*map(exact, operands), *rest[1:], **options))
        if function is np.clip:
            return clip(
                first if isinstance(first, OddWidth) else np.asarray(first), *rest, **options
            )
        if function is np.array_equal:
            return np.array_equal(*map(exact, arguments))
        if not isinstance(first, OddWidth):
            return function(*_native(arguments), **options)
        if function in _PLAIN:
            truths = function in (np.any, np.all)
            return function(np.asarray(first != 0) if truths else first.raw, *rest, **options)
        if function in (*_ACCUMULATE, *_FILLERS):
            dtype = options.pop("dtype", None)
            usual = first.type if function in _FILLERS else accumulator(first.type)
            target = usual if dtype is None else _target(dtype)
            return target(function(first.raw, *rest, **options))
        if function in _KEEP_TYPE:
            result = function(first.raw, *_native(rest), **options)
            return first.type(result) if function is np.diff else first.holding(result)
        if function in movers.SPLITTERS:
            return list(map(first.holding, function(first.raw, *rest, **options)))
        if function is np.unique and not rest and not options:
            return first.holding(np.unique(first.raw))
        return function(*_native(arguments), **{k: _native(x) for k, x in options.items()})


def _native(value: Any) -> Any:
    """The same numbers in NumPy's own types."""
    if type(value) in (list, tuple):
        return type(value)(map(_native, value))
    return np.asarray(value)[()] if isinstance(value, OddWidth) else value


def _is_float(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_float, value))
    return isinstance(value, float | np.floating) or (
        isinstance(value, np.ndarray) and value.dtype.kind == "f"
    )


def _is_float_type(dtype: Any) -> bool:
    return dtype is not None and not isinstance(dtype, IntegerType) and np.dtype(dtype).kind == "f"


def _makes_floats(ufunc: np.ufunc, operands: tuple[Any, ...]) -> bool:
    return any(map(_is_float, operands)) or not any(x.startswith("l") for x in ufunc.types)


def _as_float_operand(value: Any) -> Any:
    is_too_wide = isinstance(value, OddWidth) and value.type.storage.hasobject
    return np.asarray(value, float)[()] if is_too_wide else _native(value)


def _combined(function: Any, arguments: Any) -> Any:
    """The arguments from which a function's result takes its type."""
    if function in movers.JOINERS:
        return arguments[0]
    if function in (np.where, np.einsum):
        return arguments[1:]
    if function is np.clip:
        return arguments
    return arguments[: 2 if function in (*movers.CONTRACTIONS, np.append) else 1]


def _target(dtype: Any) -> IntegerType:
    target = dtype if isinstance(dtype, IntegerType) else from_dtype(np.dtype(dtype))
    if target is None:
        raise TypeError(f"{dtype} is not an integer type")
    return target


def _apply_method(ufunc: np.ufunc, method: str, first: Any, *rest: Any, **options: Any) -> Any:
    function = getattr(ufunc, method)
    if method == "outer":
        return ufunc(np.reshape(first, np.shape(first) + (1,) * np.ndim(rest[0])), *rest)
    if not isinstance(first, OddWidth):
        return function(first, *_native(rest), **options)
    if method == "at":
        function(first.raw, _native(rest[0]), *map(exact, rest[1:]))
        first[...] = first.raw
        return None
    type = accumulator(first.type) if ufunc in (np.add, np.multiply) else first.type
    return type(function(first.raw, *_native(rest), **options))


def _apply(ufunc: np.ufunc, operands: tuple[Any, ...]) -> Any:
    name, values = ufunc.__name__, [exact(x) for x in operands]
    if name in _PREDICATES:
        return ufunc(*values)
    if name.startswith("logical_"):
        return ufunc(*(x != 0 for x in values))
    if name == "bitwise_count":
        return IntegerType(8, signed=False)(np.frompyfunc(int.bit_count, 1, 1)(*values))
    if name == "divmod":
        return _apply(np.floor_divide, operands), _apply(np.remainder, operands)
    common = _common_type(operands)
    return common(on_elements(ufunc, values, common.width))


def on_elements(ufunc: np.ufunc, values: list[Exact], width: int) -> Any:
    """The result before it wraps at a width."""
    if ufunc.__name__ in _ON_ELEMENTS:
        return np.frompyfunc(_ON_ELEMENTS[ufunc.__name__], 3, 1)(*values, width)
    return ufunc(*values)
