"""The elementary functions of a fixed-point number, correctly rounded."""

import decimal
from collections.abc import Callable
from decimal import Decimal


def _cis(x: Decimal) -> tuple[Decimal, Decimal]:
    """The cosine and the sine: the series of a small part of the angle, which is then doubled."""
    halvings = int(abs(x)).bit_length() + 4
    x /= 1 << halvings
    sums, term = [Decimal(0)] * 4, Decimal(1)
    for power in range(decimal.getcontext().prec):
        sums[power % 4] += term
        term = term * x / (power + 1)
    cos, sin = sums[0] - sums[2], sums[1] - sums[3]
    for _ in range(halvings):
        cos, sin = cos * cos - sin * sin, 2 * cos * sin
    return cos, sin


def _sigmoid(x: Decimal) -> Decimal:
    return 1 / (1 + (-x).exp())


# `expit` is SciPy's name for the sigmoid.
FUNCTIONS: dict[str, Callable[[Decimal], Decimal]] = {
    "sqrt": lambda x: max(x, Decimal(0)).sqrt(),
    "exp": Decimal.exp,
    "log": lambda x: max(x, Decimal(0)).ln(),
    "expit": _sigmoid,
    "tanh": lambda x: 2 * _sigmoid(2 * x) - 1,
    "cos": lambda x: _cis(x)[0],
    "sin": lambda x: _cis(x)[1],
}


def evaluate(name: str, raw: int, places: int, width: int) -> int:
    """The nearest raw value of a signed width. A result beyond its range saturates."""
    # A decimal digit for each bit is over three times the result's precision.
    with decimal.localcontext(decimal.Context(prec=width + 20, traps=[])):
        exact = FUNCTIONS[name](Decimal(raw) / (1 << places)) * (1 << places)
        limit = Decimal(1 << (width - 1))
        return int(min(max(exact.to_integral_value(), -limit), limit - 1))
