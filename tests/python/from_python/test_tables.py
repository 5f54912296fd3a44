"""What depends on at most 16 bits is one table, whatever it does on the way."""

import math
import random
import statistics
from fractions import Fraction

import numpy as np
import pytest
import scipy.special
import scipy.stats
from numeric import assert_same

import scytale
from scytale import F16, F32, I4, I8, I16, U4, U8, U16, U32, Fixed, Secret, Tensor

PROGRAMS = []
SCALES = np.array([0.5, 0.01, -3.0], dtype=F32)
LOG = []


def program(function):
    PROGRAMS.append(compiled := scytale.compile(function))
    return compiled


@program
def squash(x: Secret[I8]) -> U8:
    return np.rint(15 / (1 + np.exp(x / -6))).astype(np.uint8)


@program
def each_element(m: Secret[Tensor[[2, 3], I8]]):
    y = m / 16
    gelu = 0.5 * y * (1 + np.tanh(0.79788 * (y + 0.044715 * y**3)))
    return np.round(gelu * 16).astype(I8), np.exp(m * SCALES), np.sin(y.T[1]), math.cos(y[1, 2])


@program
def through_integers(xs: Secret[Tensor[[2], I16]]):
    elu = np.where(xs > 0, (xs + 1) / 900, np.expm1(np.minimum(xs, 0) / 900))
    return U8(np.clip(np.tanh(elu) * 100 + 100, 0, 150))


@program
def two_arguments(a: Secret[I4], b: Secret[U4]):
    return math.atan2(a, b), a / b, round(math.hypot(a, b), 1), np.float_power(a, b)


@program
def half_floats(x: Secret[F16]):
    return np.exp(x) > x * 3


@program
def fixed_point(x: Secret[Fixed[3, 5]]) -> Fixed[4, 4]:
    return math.erf(x) * 7


@program
def libraries(x: Secret[U8], xs: Secret[Tensor[[2], I4]]):
    return (
        statistics.NormalDist(100, 30).cdf(int(x)),
        scipy.special.gammaln(x / 4),
        scipy.stats.norm.cdf(xs / 4),
        np.interp(xs, [-3, 0, 5], [1, 9, 2]),
        np.vectorize(leaky, otypes=[float])(xs),
    )


def leaky(x):
    return x if x > 0 else 0.1 * (math.exp(x) - 1)


@program
def branches(x: Secret[I8]) -> F32:
    return math.tanh(leaky(x) / 50)


@scytale.max_iter(30)
def root(x):
    guess = x + 1.0
    while abs(guess * guess - x) > 1e-6:
        guess = (guess + x / guess) / 2
    return guess


@program
def helpers_on_each_element(xs: Secret[Tensor[[3], U8]]):
    return [round(10 * root(x)) for x in xs]


@program
def text_and_fractions(x: Secret[U8]):
    return bin(x).count("1"), Fraction(int(x), 12).denominator


@program
def failures(x: Secret[I4]):
    assert x != 5
    return int(math.log(x + 4)) + int(1.0 / int(x))


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees_and_has_no_float_arithmetic(function):
    assert assert_same(function) > 5
    assert not any(f"arith.{op}f" in function.mlir for op in ("add", "mul", "div", "cmp"))


def test_only_the_last_table_is_written():
    assert squash.mlir.count("dense<") == 1
    assert assert_same(squash, cases=[[x] for x in range(-128, 128)]) == 256


def test_a_table_follows_what_its_function_reads():
    gain = [2.0]

    @scytale.compile
    def f(x: Secret[U4]):
        return len(str(x)) * int(gain[0])

    assert f.simulate(12) == 4
    gain[0] = 3.0
    assert f.simulate(12) == 6


def too_wide(x: Secret[U32]):
    return np.exp(x / 1e9)


def noisy(x: Secret[U8]):
    return len(str(x)) + random.random()


def logging(x: Secret[U8]):
    digits = len(str(x))
    LOG.append(digits)
    return digits


def not_elementwise(xs: Secret[Tensor[[20], U16]]):
    return scipy.special.softmax(xs)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (too_wide, "more than 16 bits; narrow its argument"),
        (noisy, "str"),
        (logging, "str"),
        (not_elementwise, "softmax is not supported on arrays"),
    ],
)
def test_what_no_table_holds_is_refused(function, cause):
    with pytest.raises(scytale.CompileError, match=cause):
        scytale.compile(function).mlir  # noqa: B018
    assert not LOG
