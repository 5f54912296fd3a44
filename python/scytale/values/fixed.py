"""Fixed-point types, and their values in plain Python."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scytale.values import fixed_arithmetic as arithmetic
from scytale.values import fixed_functions, movers
from scytale.values.int_arrays import IntArray, clip

MAX_WIDTH = 1024
COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")


@dataclass(frozen=True)
class FixedType:
    """Calling it converts a number, or each number of an array or a list."""

    integer_bits: int
    """The sign is among them."""
    fraction_bits: int

    def __post_init__(self) -> None:
        if self.integer_bits < 1 or self.fraction_bits < 0 or not 2 <= self.width <= MAX_WIDTH:
            raise TypeError(
                f"{self} is no type: it needs an integer bit for the sign, "
                f"and from 2 to {MAX_WIDTH:,} bits in all"
            )

    def __repr__(self) -> str:
        return f"Fixed[{self.integer_bits}, {self.fraction_bits}]"

    def __call__(self, value: Any) -> FixedNumber:
        if isinstance(value, list | tuple):
            return self.from_raw([self(item).raw for item in value])
        if isinstance(value, Fraction | Decimal):
            # One more bit is all that the rounding needs.
            places = self.fraction_bits + 1
            ints = np.array(math.floor(Fraction(value) * (1 << places)), dtype=object)
        else:
            ints, places = exactly(value)
        raw = _each(lambda x: arithmetic.rescale((x, places), self.fraction_bits), ints)
        result = self.from_raw(raw)
        if _is_float(value) and not np.array_equal(result.raw, raw):
            raise OverflowError(f"the value does not fit in {self}")
        return result

    @property
    def width(self) -> int:
        return self.integer_bits + self.fraction_bits

    def from_raw(self, raw: Any) -> FixedNumber:
        """The number `raw / 2**fraction_bits`, or an array of them. It wraps."""
        half = 1 << (self.width - 1)
        return FixedNumber(self, _each(lambda x: (int(x) + half) % (2 * half) - half, raw))

    def for_sums(self, count: int) -> FixedType:
        """The type that holds any sum of so many values."""
        return FixedType(self.integer_bits + max(0, count - 1).bit_length(), self.fraction_bits)

    def for_squares(self) -> FixedType:
        """The type that holds the square of any difference."""
        return FixedType(2 * self.integer_bits + 1, self.fraction_bits)


class _FixedTypes:
    def __getitem__(self, bits: tuple[int, int]) -> Any:
        if not isinstance(bits, tuple) or len(bits) != 2:
            raise TypeError("a fixed-point type is written Fixed[integer bits, fraction bits]")
        return FixedType(*map(operator.index, bits))


Fixed: Any = _FixedTypes()
"""`Fixed[9, 7]` has 9 integer bits, the sign among them, and 7 after the point."""


def sigmoid(x: Any) -> Any:
    """`1 / (1 + np.exp(-x))`. For a `Fixed` it is one function, which is rounded once.

    Args:
        x: A number or an array.
    """
    return x.apply("expit") if isinstance(x, FixedNumber) else 1 / (1 + np.exp(-1.0 * x))


def _each(function: Callable[..., Any], *arrays: Any) -> NDArray[Any]:
    operands = [np.asarray(x, dtype=object) for x in arrays]
    return np.asarray(np.frompyfunc(function, len(operands), 1)(*operands), dtype=object)


def _is_float(value: Any) -> bool:
    if isinstance(value, Fraction | Decimal):
        return True
    return not isinstance(value, FixedNumber) and np.asarray(value).dtype.kind == "f"


def is_nonfinite(value: Any) -> bool:
    """Whether it is an infinity or a NaN, with which all finite numbers compare alike."""
    return isinstance(value, float | np.floating) and not math.isfinite(value)


def exactly(value: Any) -> tuple[NDArray[Any], int]:
    """A number or an array as ints, and the bits after their point. Nothing is rounded."""
    if isinstance(value, FixedNumber):
        return value.raw, value.type.fraction_bits
    if isinstance(value, float | np.floating):
        numerator, scale = value.as_integer_ratio()
        return np.array(numerator, dtype=object), scale.bit_length() - 1
    if isinstance(value, str | bytes):
        raise TypeError(f"{value!r} is not a number")
    if not _is_float(value):
        return _each(int, value), 0
    ratios = _each(Fraction, np.asarray(value, dtype=float))
    scale = max((x.denominator for x in ratios.flat), default=1)
    return _each(lambda x: int(x * scale), ratios), scale.bit_length() - 1


def promote(dtypes: Sequence[Any]) -> FixedType:
    """The type in which some types compute. Of the others, only an integer's width counts."""

    def integer_bits(dtype: Any) -> int:
        if isinstance(dtype, np.dtype):
            return 8 * dtype.itemsize + (dtype.kind == "u") if dtype.kind in "iu" else 0
        if isinstance(dtype, FixedType):
            return dtype.integer_bits
        return 0 if dtype is None or dtype.boolean else int(dtype.width + (not dtype.signed))

    fraction_bits = max(x.fraction_bits for x in dtypes if isinstance(x, FixedType))
    return FixedType(max(map(integer_bits, dtypes)), fraction_bits)


def _common_type(operands: Sequence[Any]) -> FixedType:
    return promote([getattr(x, "dtype", None) for x in operands])


class FixedNumber(IntArray):
    """A fixed-point scalar or array, on which NumPy's functions work. `raw` counts last places."""

    type: FixedType
    methods = (
        *("sum", "cumsum", "mean", "var", "std", "min", "max", "argmin", "argmax", "argsort"),
        *("any", "all", "clip", "dot", "copy", "ravel", "squeeze", "swapaxes", "take", "repeat"),
    )

    def __repr__(self) -> str:
        return f"{self.type}({self})"

    def __str__(self) -> str:
        return str(self.tolist())

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def as_integer_ratio(self) -> tuple[int, int]:
        return Fraction(self._scalar[0], 1 << self.type.fraction_bits).as_integer_ratio()

    @property
    def _scalar(self) -> arithmetic.Number:
        if self.shape:
            raise TypeError("only a scalar can be converted to a Python number")
        return self.raw.item(), self.type.fraction_bits

    def __float__(self) -> float:
        return float(Fraction(*self.as_integer_ratio()))

    def __int__(self) -> int:
        return arithmetic.trunc(self._scalar)

    __trunc__ = __int__

    def __floor__(self) -> int:
        return arithmetic.floor(self._scalar)

    def __ceil__(self) -> int:
        return arithmetic.ceil(self._scalar)

    def __round__(self) -> int:
        return arithmetic.nearest(self._scalar)

    def __hash__(self) -> int:
        return hash(Fraction(*self.as_integer_ratio()))

    def __setitem__(self, key: Any, value: Any) -> None:
        self.raw[key] = self.type(value).raw[()]

    def astype(self, dtype: Any) -> Any:
        if callable(dtype) and not isinstance(dtype, type):
            return dtype(self)
        return np.asarray(self, dtype=dtype)[()]

    def tolist(self) -> Any:
        return np.asarray(self).tolist()

    def item(self) -> float:
        return float(self.reshape(()))

    def apply(self, name: str) -> FixedNumber:
        """One of `fixed_functions`."""
        places, width = self.type.fraction_bits, self.type.width
        raw = _each(lambda x: fixed_functions.evaluate(name, x, places, width), self.raw)
        return FixedNumber(self.type, raw)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        ratios = _each(Fraction, self.raw, 1 << self.type.fraction_bits)
        dtype = np.dtype(dtype)
        if dtype.kind in "iu":
            return _each(lambda x: int(x) % (1 << 64), ratios).astype(np.uint64).astype(dtype)
        return ratios if dtype.hasobject else ratios.astype(float).astype(dtype)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *operands: Any, out: Any = None, **options: Any
    ) -> Any:
        if method != "__call__" or options or not all(map(_is_numeric, operands)):
            return NotImplemented
        result = _apply(ufunc, operands)
        # `+=` changes an array in place, but only rebinds a scalar.
        if out is None or not out[0].shape:
            return result
        out[0][...] = result
        return out[0]

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return _call(function, *arguments, **options)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, int | float | list | tuple) or hasattr(value, "dtype")


def _apply(ufunc: np.ufunc, operands: Sequence[Any]) -> Any:
    name, type = ufunc.__name__, _common_type(operands)
    if name in fixed_functions.FUNCTIONS:
        return operands[0].apply(name)
    if ufunc is np.matmul:
        return _contract(ufunc, *operands)
    if name in COMPARISONS and any(map(is_nonfinite, operands)):
        return ufunc(*(x if is_nonfinite(x) else np.zeros(np.shape(x)) for x in operands))
    (a, p), (b, q), places = exactly(operands[0]), exactly(operands[-1]), type.fraction_bits
    if name in COMPARISONS:
        return np.asarray(ufunc(a << q, b << p), dtype=bool)[()]
    if name in arithmetic.UNARY:
        return type.from_raw(_each(lambda x: arithmetic.UNARY[name]((x, p), places), a))
    if name in arithmetic.BINARY:
        function = arithmetic.BINARY[name]
        return type.from_raw(_each(lambda x, y: function((x, p), (y, q), places), a, b))
    if name == "power" and isinstance(exponent := operands[1], int) and exponent >= 0:
        return type.from_raw(_each(lambda x: arithmetic.power((x, p), exponent, places), a))
    raise TypeError(f"np.{name} is not defined for {type}; convert it first, as in F32(x)")


def _contract(function: Callable[..., Any], *operands: Any) -> FixedNumber:
    """A sum of products, which is rounded once."""
    type, (ints, places) = _common_type(operands), zip(*map(exactly, operands), strict=True)
    rounded = _each(
        lambda x: arithmetic.rescale((x, sum(places)), type.fraction_bits), function(*ints)
    )
    return type.from_raw(rounded)


def _alike(function: Callable[..., Any], operands: Sequence[Any]) -> FixedNumber:
    """Converts some operands to one type, and moves their elements."""
    type = _common_type(operands)
    return FixedNumber(type, function(*(type(x).raw for x in operands)))


def _call(function: Callable[..., Any], first: Any, /, *rest: Any, **options: Any) -> Any:
    if function in movers.JOINERS:
        return _alike(lambda *parts: function(parts, *rest, **options), first)
    if function is np.append:
        return _alike(lambda a, b: np.append(a, b, *rest[1:], **options), (first, rest[0]))
    if function is np.where:
        return _alike(functools.partial(np.where, first), rest)
    if function in movers.CONTRACTIONS:
        return _contract(lambda a, b: function(a, b, *rest[1:], **options), first, rest[0])
    if function is np.einsum:
        return _contract(functools.partial(np.einsum, first, **options), *rest)
    if function is np.clip:
        return clip(first, *rest, **options)
    if function in (np.searchsorted, np.isin, np.array_equal):
        (a, p), (b, q) = exactly(first), exactly(rest[0])
        return function(a << q, b << p, *rest[1:], **options)
    if function in _STATISTICS:
        return _STATISTICS[function](first, *rest, **options)
    if function in (np.any, np.all, np.count_nonzero):
        return function(first != 0, *rest, **options)
    if function in (np.ones_like, np.full_like):
        return first.type(function(np.asarray(first), *rest, **options))
    if function in (*movers.RANKERS, np.shape, np.size, np.ndim):
        return function(first.raw, *rest, **options)
    if function in movers.SPLITTERS:
        return [FixedNumber(first.type, x) for x in function(first.raw, *rest, **options)]
    if function in (np.sum, np.cumsum):
        totals = function(first.raw, *rest, **options)
        return first.type.for_sums(first.size).from_raw(totals)
    if function in (np.diff, np.pad):
        return first.type.from_raw(function(first.raw, *rest, **options))
    if function in (*movers.MOVERS, *movers.SORTERS, np.zeros_like):
        return FixedNumber(first.type, function(first.raw, *rest, **options))
    return NotImplemented


def mean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    total = np.sum(a, axis, keepdims=keepdims)
    return a.dtype(total / (a.size // total.size))


def median(a: Any, axis: Any = None) -> Any:
    ordered = np.sort(np.ravel(a) if axis is None else np.moveaxis(a, axis, -1))
    length = ordered.shape[-1]
    return mean(ordered[..., (length - 1) // 2 : length // 2 + 1], -1)


def variance(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    wide = a.dtype.for_squares()
    deviations = wide(a) - mean(a, axis, keepdims=True)
    total = np.sum(np.square(deviations), axis, keepdims=keepdims)
    return wide(total / (a.size // total.size - ddof))


def deviation(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return np.sqrt(variance(a, axis, ddof=ddof, keepdims=keepdims))


_STATISTICS: dict[Any, Callable[..., Any]] = {
    np.mean: mean,
    np.median: median,
    np.var: variance,
    np.std: deviation,
}
