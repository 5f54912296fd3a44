"""Fixed-point arithmetic on Python ints. Plain Python runs this, and the frontend compiles it.

A number is an int and its `places`, the bits after the point. Each result is exact until it is
rounded, once, to the nearest number with the wanted places. A tie goes up, since that takes only
the addition of a constant, where ties to even would need every dropped bit.
"""

from collections.abc import Callable

# An operand is (int, places).
Number = tuple[int, int]


def rescale(x: Number, places: int) -> int:
    value, own = x
    if own <= places:
        return value << (places - own)
    return (value + (1 << (own - places - 1))) >> (own - places)


def align(x: Number, y: Number) -> tuple[int, int, int]:
    """Both ints at the same places, and those places."""
    places = max(x[1], y[1])
    return rescale(x, places), rescale(y, places), places


def _add(x: Number, y: Number, places: int) -> int:
    a, b, own = align(x, y)
    return rescale((a + b, own), places)


def _subtract(x: Number, y: Number, places: int) -> int:
    a, b, own = align(x, y)
    return rescale((a - b, own), places)


def _multiply(x: Number, y: Number, places: int) -> int:
    return rescale((x[0] * y[0], x[1] + y[1]), places)


def _by_magnitude(a: int, b: int) -> tuple[int, int]:
    """The same quotient with a positive divisor. A divisor of 0 gives 0, as NumPy's integers do."""
    return a if b > 0 else -a if b < 0 else 0, max(abs(b), 1)


def _floor_quotient(a: int, b: int) -> int:
    dividend, divisor = _by_magnitude(a, b)
    return dividend // divisor


def _divide(x: Number, y: Number, places: int) -> int:
    a, b, _ = align((x[0], x[1] - places - 1), y)
    return (_floor_quotient(a, b) + 1) >> 1


def _floor_divide(x: Number, y: Number, places: int) -> int:
    a, b, _ = align(x, y)
    return _floor_quotient(a, b) << places


def _remainder(x: Number, y: Number, places: int) -> int:
    a, b, own = align(x, y)
    dividend, divisor = _by_magnitude(a, b)
    rest = dividend % divisor
    return rescale((-rest if b < 0 else rest, own), places)


def _minimum(x: Number, y: Number, places: int) -> int:
    return min(rescale(x, places), rescale(y, places))


def _maximum(x: Number, y: Number, places: int) -> int:
    return max(rescale(x, places), rescale(y, places))


def floor(x: Number) -> int:
    return x[0] >> x[1]


def ceil(x: Number) -> int:
    return (x[0] + (1 << x[1]) - 1) >> x[1]


def trunc(x: Number) -> int:
    return (x[0] + ((1 << x[1]) - 1 if x[0] < 0 else 0)) >> x[1]


def nearest(x: Number) -> int:
    return rescale(x, 0)


def power(x: Number, exponent: int, places: int) -> int:
    return rescale((x[0] ** exponent, x[1] * exponent), places)


# By the names of NumPy's functions. The last argument is the result's places.
BINARY: dict[str, Callable[[Number, Number, int], int]] = {
    "add": _add,
    "subtract": _subtract,
    "multiply": _multiply,
    "divide": _divide,
    "floor_divide": _floor_divide,
    "remainder": _remainder,
    "minimum": _minimum,
    "maximum": _maximum,
}
UNARY: dict[str, Callable[[Number, int], int]] = {
    "positive": lambda x, _: x[0],
    "negative": lambda x, _: -x[0],
    "absolute": lambda x, _: abs(x[0]),
    "sign": lambda x, places: (int(x[0] > 0) - int(x[0] < 0)) << places,
    "square": lambda x, places: _multiply(x, x, places),
    "reciprocal": lambda x, places: _divide((1, 0), x, places),
    "floor": lambda x, places: floor(x) << places,
    "ceil": lambda x, places: ceil(x) << places,
    "trunc": lambda x, places: trunc(x) << places,
    "rint": lambda x, places: nearest(x) << places,
}
