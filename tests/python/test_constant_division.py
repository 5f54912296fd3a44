"""Quotients and remainders of a secret and a constant."""

from random import Random

import pytest

from real_numbers import run


def toward_zero(x, divisor):
    return abs(x) // abs(divisor) * (1 if (x < 0) == (divisor < 0) else -1)


OPS = {
    "divui": lambda x, d, m: x % m // (d % m),
    "remui": lambda x, d, m: x % m % (d % m),
    "divsi": lambda x, d, m: toward_zero(x, d),
    "remsi": lambda x, d, m: x - toward_zero(x, d) * d,
    "floordivsi": lambda x, d, m: x // d,
}


def source(width, cases):
    ops = "".join(
        f"%d{n} = arith.constant {divisor} : i{width}\n%r{n} = arith.{op} %x, %d{n} : i{width}\n"
        for n, (op, divisor) in enumerate(cases)
    )
    types = ", ".join([f"i{width}"] * len(cases))
    results = ", ".join(f"%r{n}" for n in range(len(cases)))
    return (
        f"func.func @main(%x: i{width} {{secret.secret}}) -> ({types}) {{\n"
        f"{ops}return {results} : {types}\n}}"
    )


@pytest.mark.parametrize(
    ("width", "divisors"),
    [
        (5, [3, 7, 10, 15, -16]),
        (13, [1, 2, 3, 12, 63, 65, 1000, 3072, 4095, -1, -7, -4096]),
        (32, [7, 8, 10, 61, 1000, 86_400, 2**22 + 1, 2**31 - 1, 3 << 29, -10]),
        (77, [3, 10**9 + 7, 2**70 + 12_345]),
        (256, [2**128 - 159]),
    ],
)
def test_results(compile_text, width, divisors):
    random, modulus = Random(width), 2**width
    values = [0, 1, -1, modulus // 2, modulus // 2 - 1]
    for divisor in divisors * 4:
        multiple = divisor * random.randint(-modulus // abs(divisor), modulus // abs(divisor))
        values += [
            multiple - 1,
            multiple,
            random.getrandbits(width),
            random.choice([1, -1]) * divisor,
        ]
    values = sorted({(value + modulus // 2) % modulus - modulus // 2 for value in values})
    cases = [(op, divisor) for op in OPS for divisor in divisors]
    results = run(compile_text(source(width, cases)), [[value] for value in values])
    for x, row in zip(values, results, strict=True):
        wanted = {(op, d): OPS[op](x, d, modulus) % modulus for op, d in cases}
        assert dict(zip(cases, row, strict=True)) == wanted, x


@pytest.mark.parametrize(
    ("op", "width", "divisor", "rotations"),
    [
        *[(op, 32, 10, 16) for op in OPS],
        ("divui", 32, 1000, 22),
        ("divui", 256, 10, 136),
        ("remui", 256, 2**128 - 159, 194),
    ],
)
def test_counts(compile_text, op, width, divisor, rotations):
    report = compile_text(source(width, [(op, divisor)])).report["fed_back"]
    assert report["blind_rotations"] == rotations
