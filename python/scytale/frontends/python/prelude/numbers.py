"""The functions of `math`, and those of ints, for operands with too many bits to tabulate."""

import math
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.intrinsics import intrinsic
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Value
from scytale.frontends.python.operations import scalars
from scytale.frontends.python.prelude.core import least


@intrinsic
def _width(cx: Context, *values: Value) -> int:
    """The most bits that the magnitude of any of some integers can have."""
    ends = (end for value in values for end in scalars.kind_of(value).span.ends)
    return max(1, *(abs(end).bit_length() for end in ends))


@intrinsic
def _unsigned(cx: Context, width: int) -> IntegerType:
    return IntegerType(width, signed=False)


@intrinsic
def _index(cx: Context, value: Value) -> Value:
    """`operator.index`, which takes no float."""
    return scalars.to_int(cx, value)


def bit_length(number: Any) -> int:
    rest, length = abs(_index(number)), 0
    # A binary search for the highest bit.
    for step in [1 << n for n in range((_width(rest) - 1).bit_length())][::-1]:
        is_longer = rest >> step != 0
        length += step if is_longer else 0
        rest = (rest >> step if is_longer else rest) & ((1 << step) - 1)
    return int(length + rest)


def isqrt(number: Any) -> int:
    """Digit by digit: each round takes two bits, and gives one."""
    if _index(number) < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    digits = (_width(number) + 1) // 2
    word, wide = _unsigned(digits), _unsigned(digits + 2)
    bits, root, rest = _unsigned(2 * digits)(number), word(0), wide(0)
    for place in range(digits - 1, -1, -1):
        rest = rest << 2 | wide(bits >> 2 * place) & 3
        trial = wide(root) << 2 | 1
        fits = rest >= trial
        rest = wide(rest - trial) if fits else rest
        root = root << 1 | word(fits)
    return int(root)


def _gcd(first: int, second: int) -> int:
    """Stein's binary algorithm. Each round takes a bit off one of the two, which bounds them."""
    word = _unsigned(_width(first, second))
    a, b = word(first), word(second)
    either = a | b
    twos = bit_length((either & word(-int(either))) >> 1)
    a, b = a >> twos, b >> twos
    if a & 1 == 0:
        a, b = b, a
    # From here on `a` is odd, unless both are 0.
    for _ in range(2 * word.width - 1):
        if b & 1:
            a, b = (b, word(a - b)) if a > b else (a, word(b - a))
        b >>= 1
    return int(a << twos)


def gcd(*integers: Any) -> int:
    result = abs(_index(integers[0]))
    for number in integers[1:]:
        result = _gcd(result, abs(_index(number)))
    return int(result)


def lcm(*integers: Any) -> int:
    result = abs(_index(integers[0]))
    for number in integers[1:]:
        result = result // max(1, gcd(result, number)) * abs(_index(number))
    return int(result)


def power_modulo(base: Any, exp: Any, mod: Any) -> int:
    """By squaring and multiplying, from the exponent's highest bit."""
    exponent, modulus = _index(exp), _index(mod)
    if modulus == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    size = max(1, abs(modulus))
    word, factor = _unsigned(_width(size)), _index(base) % size
    if least(exponent) < 0:
        if exponent < 0:
            factor = _inverse(factor, size)
        exponent = abs(exponent)
    top = _width(exponent) - 1
    result = word(factor if exponent >> top & 1 else 1 % size)
    for place in range(top - 1, -1, -1):
        result = word(int(result) * int(result) % size)
        if exponent >> place & 1:
            result = word(int(result) * factor % size)
    return int(int(result) - size if modulus < 0 and result != 0 else int(result))


def _inverse(number: int, modulus: int) -> int:
    """The extended Euclidean algorithm, which by Lamé's theorem needs under 1.5 rounds a bit."""
    word = _unsigned(_width(modulus))
    a, b, x, y = word(modulus), word(number), word(0), word(1)
    # The signs of the cofactors alternate, so only their magnitudes are kept.
    is_negative = True
    for _ in range(3 * word.width // 2 + 1):
        if b != 0:
            quotient = a // b
            a, b, x, y = b, word(a - quotient * b), y, word(x + quotient * y)
            is_negative = not is_negative
    if a != 1:
        raise ValueError("base is not invertible for the given modulus")
    return (-int(x) if is_negative else int(x)) % modulus


def sqrt(x: Any) -> float:
    if x < 0:
        raise ValueError("math domain error")
    return float(np.sqrt(float(x)))


def fmod(x: Any, y: Any) -> float:
    result = float(np.fmod(float(x), float(y)))
    if math.isnan(result) and not math.isnan(x) and not math.isnan(y):
        raise ValueError("math domain error")
    return result


def round_to(number: Any, decimals: int = 0) -> Any:
    """`np.round`, on floats."""
    if decimals == 0:
        return np.rint(number)
    if abs(decimals) > 22:
        raise Refusal("np.round takes at most 22 decimals here")
    scale = 10.0 ** abs(decimals)
    return np.rint(number * scale) / scale if decimals > 0 else np.rint(number / scale) * scale


def add_compensated(total: float, lost: float, item: float) -> tuple[float, float]:
    total, item = float(total), float(item)
    larger, smaller = (total, item) if abs(total) >= abs(item) else (item, total)
    result = total + item
    return result, lost + ((larger - result) + smaller)


def compensate(total: float, lost: float) -> float:
    return float(total) + lost if lost and math.isfinite(lost) else float(total)


def sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-1.0 * x))


def isclose(a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08) -> Any:
    b = b * 1.0
    return (abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b) | (a == b)


def are_close(a: Any, b: Any, *, rel_tol: float = 1e-09, abs_tol: float = 0.0) -> bool:
    """`math.isclose`"""
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    a, b = float(a), float(b)
    gap = abs(b - a)
    is_near = (gap <= abs(rel_tol * a)) | (gap <= abs(rel_tol * b)) | (gap <= abs_tol)
    return bool((a == b) | is_near & (not math.isinf(a)) & (not math.isinf(b)))


def allclose(a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08) -> bool:
    return bool(np.all(isclose(a, b, rtol, atol)))


FUNCTIONS: dict[Any, Any] = {
    math.isqrt: isqrt,
    math.gcd: gcd,
    math.lcm: lcm,
    math.sqrt: sqrt,
    math.fmod: fmod,
    math.fabs: lambda x: abs(float(x)),
    math.copysign: lambda x, y: float(np.copysign(float(x), float(y))),
    math.isnan: lambda x: bool(x != x),
    math.isinf: lambda x: bool(np.isinf(float(x))),
    math.isfinite: lambda x: bool(np.isfinite(float(x))),
    math.degrees: lambda x: float(x) * (180 / math.pi),
    math.radians: lambda x: float(x) * (math.pi / 180),
}
