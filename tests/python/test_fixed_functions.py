"""The fixed-point functions of MLIR, against values with 100 decimal digits."""

import decimal
import math
from decimal import Decimal
from random import Random

import pytest

from real_numbers import run

NAMES = ["sqrt", "exp", "log", "sigmoid", "tanh", "sin", "cos"]


@pytest.fixture(autouse=True)
def _precision():
    with decimal.localcontext() as context:
        context.prec = 100
        yield


def rotate(x):
    """The cosine and the sine, by doubling a tiny angle."""
    halvings = 60 + int(abs(x)).bit_length()
    tiny = x / 2**halvings
    cos, sin = 1 - tiny**2 / 2 + tiny**4 / 24, tiny - tiny**3 / 6 + tiny**5 / 120
    for _ in range(halvings):
        cos, sin = cos * cos - sin * sin, 2 * sin * cos
    return cos, sin


def true_values(raw, width, fraction):
    """Of each function in turn, in units of the last place."""
    x = Decimal(raw) / 2**fraction
    growth = min(max(x, Decimal(-200)), Decimal(200)).exp()
    cos, sin = rotate(x)
    values = [max(x, Decimal(0)).sqrt(), growth, max(x, Decimal(0)).ln()]
    values += [growth / (1 + growth), (growth**2 - 1) / (growth**2 + 1), sin, cos]
    limit = 2 ** (width - 1)
    return [min(max(value * 2**fraction, -limit), limit - 1) for value in values]


def arguments(width, fraction, count):
    random, limit = Random(width), 2 ** (width - 1)
    edges = [0, 1, 2**fraction, limit, *(2**fraction << n for n in range(7))]
    edges += [int(Decimal(2).ln() * n * 2**fraction) for n in (fraction + 1, width - 1 - fraction)]
    values = [sign * edge + step for edge in edges for sign in (1, -1) for step in (-1, 0, 1, 2)]
    for _ in range(count):
        size = random.choice([random.randrange(width), min(fraction + 4, width - 1)])
        values.append(random.randrange(-(2**size), 2**size))
    return sorted({value for value in values if -limit <= value < limit})


def source(names, width, fraction, secret=True):
    types = ", ".join([f"i{width}"] * len(names))
    ops = "".join(f"%{f} = scytale.fixed_{f} %x fraction {fraction} : i{width}\n" for f in names)
    return (
        f"func.func @main(%x: i{width} {'{secret.secret}' * secret}) -> ({types}) {{\n"
        f"{ops}return {', '.join('%' + name for name in names)} : {types}\n}}"
    )


def check(program, width, fraction, values):
    results = run(program, [[value] for value in values])
    for raw, row in zip(values, results, strict=True):
        for name, bits, wanted in zip(NAMES, row, true_values(raw, width, fraction), strict=True):
            got = bits - (bits >> (width - 1) << width)
            if width <= 16 or name == "sqrt":
                assert got == round(wanted), (name, raw)
            else:
                assert abs(got - wanted) < 1, (name, raw)
    return results


@pytest.mark.parametrize(("width", "fraction"), [(1, 0), (8, 0), (8, 7), (12, 5), (16, 14)])
def test_narrow_formats_give_the_nearest_value(compile_text, width, fraction):
    program = compile_text(source(NAMES, width, fraction, secret=width < 16))
    check(program, width, fraction, arguments(width, fraction, 300))
    assert program.report["fed_back"]["blind_rotations"] <= math.ceil(width / 2)


@pytest.mark.parametrize(
    ("width", "fraction"), [(17, 0), (17, 16), (24, 3), (32, 30), (64, 32), (128, 60), (128, 127)]
)
def test_wide_formats_are_within_one_place(compile_text, width, fraction):
    program = compile_text(source(NAMES, width, fraction, secret=False))
    check(program, width, fraction, arguments(width, fraction, 300))


def test_secrets_and_constants_give_the_same_bits(compile_text):
    values = arguments(32, 16, 100)
    results = check(compile_text(source(NAMES, 32, 16)), 32, 16, values)
    public = source(NAMES, 32, 16, secret=False)
    assert run(compile_text(public), [[value] for value in values]) == results
    position = values.index(2**16 + 1)
    assert run(compile_text(public, bind={"x": values[position]}), [[]]) == [results[position]]
