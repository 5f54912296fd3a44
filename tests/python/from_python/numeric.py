"""Compares a compiled function with its original bit for bit, on numbers of every type."""

import math

import numpy as np
from agreement import KINDS

from scytale import CheckError
from scytale.values.fixed import FixedType


def draw(rng, type, corners):
    if hasattr(type, "element"):
        values = [draw(rng, type.element, corners) for _ in range(math.prod(type.shape))]
        return np.array(values, dtype=object).reshape(type.shape).tolist()
    is_corner = rng.random() < corners
    if isinstance(type, FixedType):
        half = 1 << (type.width - 1)
        raw = rng.choice([-half, half - 1, 0, 1, -1]) if is_corner else rng.integers(-half, half)
        return int(raw >> rng.integers(type.width // 2)) / 2**type.fraction_bits
    if hasattr(type, "wrap"):
        if is_corner:
            return [type.low, type.high, 0, 1, type.wrap(-1), type.wrap(3)][rng.integers(6)]
        return type.wrap(int.from_bytes(rng.bytes(type.width // 8 + 1), "little"))
    limits = np.finfo(type)
    special = [0, 1, 0.5, 2.5, limits.max, limits.smallest_subnormal, limits.tiny, np.inf, np.nan]
    value = rng.choice(special) if is_corner else rng.normal() * 2.0 ** rng.integers(-4, 9)
    return float(type(value * rng.choice([-1, 1])))


def comparable(result):
    """Tells -0.0 from 0.0, and takes every NaN as the same."""
    if isinstance(result, CheckError):
        return result.kind
    if isinstance(result, tuple | list):
        return [comparable(x) for x in result]
    if hasattr(result, "tolist"):
        return comparable(result.tolist())
    return result.hex() if isinstance(result, float) else result


def in_python(function, arguments):
    try:
        return comparable(function.original(*arguments))
    except tuple(KINDS) as error:
        return next(kind for base, kind in KINDS.items() if isinstance(error, base))


def assert_same(function, calls=40, corners=0.3, cases=None):
    """Returns how many of the calls gave a result."""
    rng, parameters = np.random.default_rng(0), function.declaration.parameters
    cases = cases or [[draw(rng, x.type, corners) for x in parameters] for _ in range(calls)]
    rows = [comparable(row) for row in function.map(cases, simulate=True)]
    for arguments, actual in zip(cases, rows, strict=True):
        expected = in_python(function, arguments)
        if isinstance(actual, list) and isinstance(expected, list):
            for number, pair in enumerate(zip(actual, expected, strict=True)):
                assert pair[0] == pair[1], f"result {number} of {arguments}"
        assert actual == expected, arguments
    return sum(
        not isinstance(row, str) or "p" in row or row.endswith(("nan", "inf")) for row in rows
    )
