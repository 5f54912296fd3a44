"""Floats equal NumPy's bit for bit, and `Fixed` equals its own in plain Python."""

import math

import numpy as np
import pytest
from numeric import assert_same

import scytale
from scytale import F16, F32, F64, I8, I16, I32, U4, U8, U32, Bool, Fixed, Secret, Tensor, sigmoid

PROGRAMS = []
Q = Fixed[5, 5]
WEIGHTS = np.array([[0.3, -1.25, 2.0], [0.0, 0.7, -0.1]])


def program(function):
    PROGRAMS.append(compiled := scytale.compile(function))
    return compiled


@program
def arithmetic(a: Secret[F16], b: Secret[F16]):
    return a + b, a - b, a * b, a / b, a < b, a != b, np.minimum(a, b), np.fmax(a, b), max(a, b)


@program
def searches_from_infinity(ints: Secret[Tensor[[3], I32]], reals: Secret[Tensor[[2], Q]]):
    most, place, least = -math.inf, -1, float("inf")
    for at, x in enumerate(ints):
        if x > most:
            most, place = x, at
    for x in reals:
        least = min(least, x)
    return most, place, least, (reals < math.inf) & (reals > 0), (ints != math.nan) & (ints > 0)


@program
def truth_of_a_tiny_literal(x: Secret[Q]):
    return bool(x if x > 1 else 0.001)


@program
def keys_that_round_alike(x: Secret[Fixed[20, 4]]):
    return sorted(range(3), key=lambda at: [x, 0.13, 0.12][at])


@program
def one_operand(x: Secret[F32]):
    rounded = np.floor(x), np.rint(x), np.sign(x), np.clip(x, -1, 2.5), np.maximum(x, 0)
    return *rounded, -x, abs(x), np.isnan(x), np.signbit(x), not x, x.astype(I8), x.astype(I32)


@program
def promotion(a: Secret[F16], n: Secret[U4], x: Secret[F32]):
    return a * n, a + x, a - int(n), x == 0.1, F64(x), F16(x)


@program
def remainders(a: Secret[F16], b: Secret[F16]):
    return a % b


@program
def exact_products(v: Secret[Tensor[[3], U4]], flag: Secret[Bool]):
    smooth = np.convolve(v, F32([0.25, 0.5, 0.25]))
    return smooth, v @ np.array([1.5, 2, 0.125]), smooth[0] * (0.5 if flag else 2)


@program
def python_sums(v: Secret[Tensor[[3], U4]]):
    return sum(int(x) / 10 for x in v)


@program
def python_floats(x: Secret[F32]):
    return float(x) > 0.1, math.floor(x) % 256, round(x) % 256, U8(x)


@program
def literals_on_some_paths(xs: Secret[Tensor[[3], F16]]):
    total, count, least = 0.0, 0, math.inf
    for x in xs:
        if x > 0:
            total += x
            count += 1
        least = min(least, x)
    return total / count, least


@program
def moving(m: Secret[Tensor[[2, 3], F32]], at: Secret[U4]):
    out = np.zeros((2, 3), dtype=F32)
    row = out[1]
    row[at % 3] = m[0, 0]
    out[m > 1] = 2.5
    return out, np.concatenate([m.T[0], [1]]), np.where(m > 0, m, 0), np.array([m[1, 1], 0.5])


@program
def ordering(v: Secret[Tensor[[3], F32]]):
    # NumPy leaves the order of 0.0 and -0.0 open.
    plain = np.where(v == 0, 0, v)
    ends = np.sort(plain), plain.max(), plain.min(), np.median(v)
    return (
        *ends,
        v.argmax(),
        v.argmin(),
        np.argsort(v, kind="stable"),
        np.searchsorted(F32([0, 1]), v),
    )


@program
def fixed_arithmetic(a: Secret[Q], b: Secret[Fixed[3, 7]], n: Secret[U4]):
    exact = a + b, a - 1, -a, abs(a), a < b, a == 0.25, np.maximum(a, b), a // b, a % b
    return *exact, a * b, a / b, a * 0.3, a / 3, a * n, a**2, int(a), round(a), Q(b), F32(a)


@program
def fixed_arrays(x: Secret[Tensor[[3], Q]]):
    hidden = np.maximum(Q(WEIGHTS) @ x, 0)
    total = 0
    for value in x:
        total += value
    others = np.where(x > 1, x, 0.5), np.sort(x), x[x > 0].sum(), np.convolve(x, [0.5, 0.25])
    return hidden, total, x.sum(), x.mean(), np.median(x), x.var(), x.argmax(), *others


@program
def fixed_functions(x: Secret[Q]):
    return np.sqrt(x), np.exp(x), np.log(x), sigmoid(x), np.tanh(x), np.sin(x), np.cos(x)


@program
def float_to_fixed(x: Secret[F32]) -> Fixed[9, 7]:
    return x


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert assert_same(function, calls=150) > 20


@pytest.mark.parametrize("length", [5, 150])
def test_sums_keep_numpys_order(length):
    @scytale.compile(unroll_limit=1)
    def total(v: Secret[Tensor[[length], F32]]):
        return v.sum()

    assert assert_same(total, calls=8, corners=0) == 8


def test_sums_follow_the_layout_in_memory():
    @scytale.compile(unroll_limit=1)
    def totals(m: Secret[Tensor[[9, 2], F32]]):
        flipped = -m.T
        return flipped.sum(axis=1), flipped.copy().sum(axis=1)

    assert assert_same(totals, calls=8, corners=0) == 8


def rotations(function):
    return function.program.report["fed_back"]["blind_rotations"]


def test_a_fixed_costs_what_its_integer_does():
    @scytale.compile
    def fixed(a: Secret[Fixed[9, 7]], b: Secret[Fixed[9, 7]]) -> tuple[Fixed[9, 7], Bool]:
        return a * b + a, a < b

    @scytale.compile
    def by_hand(a: Secret[I16], b: Secret[I16]) -> tuple[I16, Bool]:
        return I16((I32(a) * b + 64) >> 7) + a, a < b

    assert rotations(fixed) <= rotations(by_hand)


def blas(v: Secret[Tensor[[3], F32]]):
    return v @ v


def scalar_power(x: Secret[F32]):
    return x**2


def two_types(x: Secret[F32], n: Secret[U32]):
    return (x if x > 0 else 0.1) * 3.3 + n


def masked_sum(v: Secret[Tensor[[9], F32]]):
    return v[v > 0].sum()


def unlike(x: Secret[F32], y: Secret[Q]):
    return x * y


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (blas, r"write \(a \* b\).sum"),
        (scalar_power, r"write x \* x"),
        (two_types, r"as in F32\(0\)"),
        (masked_sum, r"np.where\(mask, xs, 0\).sum\(\)"),
        (unlike, "convert one to the other"),
    ],
)
def test_what_cannot_be_exact_is_refused(function, advice):
    with pytest.raises(scytale.CompileError, match=advice):
        scytale.compile(function).mlir  # noqa: B018


def test_math_isclose_takes_floats_of_any_width():
    @scytale.compile
    def near(x: Secret[F32], y: Secret[F32]):
        return math.isclose(x, y, rel_tol=0.25), math.isclose(x, 0, abs_tol=1.5)

    values = [0.0, 1.5, 2.0, 2.1, math.inf, -math.inf, math.nan]
    assert_same(near, cases=[(x, y) for x in values for y in values])
