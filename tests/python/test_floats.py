"""IEEE floats in MLIR, held to NumPy bit for bit."""

from random import Random

import numpy as np
import pytest

from real_numbers import (
    ARITHMETIC,
    CLASSES,
    COMPARISONS,
    EXTREMES,
    ROUNDINGS,
    TO_INTEGERS,
    as_bits,
    as_floats,
    conversions,
    find_mismatches,
    float_program,
    operands,
    run,
    with_constant,
)
from scytale import CompileError


def cases_of(group, width):
    if group in ARITHMETIC:
        return {group: ARITHMETIC[group]}
    return {
        "arithmetic": ARITHMETIC,
        "order": COMPARISONS | EXTREMES,
        "unary": CLASSES | ROUNDINGS | TO_INTEGERS | conversions(width),
        "constants": {
            f"{name} {literal}": with_constant((ARITHMETIC | COMPARISONS | EXTREMES)[name], literal)
            for name in ("add", "mul", "div", "rem", "olt", "uge", "oeq", "maxnum")
            for literal in ("-0.0", "0.5", "-3.25")
        },
    }[group]


def check(compile_text, cases, width, count, secret="abc", **options):
    text = float_program(width, [case[:2] for case in cases.values()], secret)
    program = compile_text(text, **options)
    rows = operands(Random(width), width, len(program.signature.arguments), count)
    assert find_mismatches(cases, width, rows, run(program, rows)) == []


@pytest.mark.parametrize(
    ("width", "group"),
    [(16, group) for group in [*ARITHMETIC, "order"]]
    + [(32, group) for group in ["add", "mul", "div", "sqrt", "order", "unary"]]
    + [(64, group) for group in ["add", "mul", "order"]],
)
def test_secret_floats(compile_text, group, width):
    check(compile_text, cases_of(group, width), width, 40 if group in {"div", "rem"} else 200)


@pytest.mark.parametrize("width", [16, 32, 64])
@pytest.mark.parametrize("group", ["arithmetic", "order", "unary", "constants"])
def test_public_floats(compile_text, group, width):
    check(compile_text, cases_of(group, width), width, 600, secret="")


@pytest.mark.parametrize("secret", ["a", "b"])
def test_a_secret_with_a_public_float(compile_text, secret):
    cases = {name: ARITHMETIC[name] for name in ("add", "mul", "div")} | COMPARISONS | EXTREMES
    check(compile_text, cases, 16, 100, secret)


def test_a_secret_with_constants(compile_text):
    check(compile_text, cases_of("constants", 32), 32, 60)


def test_the_other_mapper(compile_text):
    check(compile_text, {name: ARITHMETIC[name] for name in ("add", "mul")}, 16, 100, mapper="lut")


@pytest.mark.parametrize("width", [16, 32, 64])
def test_constants_fold_to_the_same_bits(compile_text, width):
    cases = ARITHMETIC | COMPARISONS | EXTREMES | cases_of("unary", width)
    text = float_program(width, [case[:2] for case in cases.values()], secret="")
    program = compile_text(text)
    rows = operands(Random(1), width, 3, 60)
    types = ", ".join(f"i{port.width}" for port in program.signature.results)
    last = len(cases)
    calls = [
        "".join(
            f"%{name}{n} = arith.constant {x} : i{width}\n"
            for name, x in zip("abc", row, strict=True)
        )
        + f"%r{n}:{last} = func.call @ops(%a{n}, %b{n}, %c{n}) : "
        + f"(i{width}, i{width}, i{width}) -> ({types})\n"
        for n, row in enumerate(rows)
    ]
    every = ", ".join([types] * len(rows))
    results = ", ".join(f"%r{n}#{k}" for n in range(len(rows)) for k in range(last))
    folded = compile_text(
        text.replace("@main", "private @ops")
        + f"func.func @main() -> ({every}) {{\n{''.join(calls)}return {results} : {every}\n}}",
        unroll_limit=10_000_000,
    )
    assert run(folded, [[]]) == [[bits for row in run(program, rows) for bits in row]]


@pytest.mark.parametrize(
    ("name", "literal", "rotations", "products"),
    [
        ("add", None, 75, 2999),
        ("mul", None, 71, 5136),
        ("div", None, 166, 11333),
        ("olt", None, 32, 463),
        ("olt", "1.5", 16, 41),
    ],
)
def test_counts(compile_text, name, literal, rotations, products):
    case = (ARITHMETIC | COMPARISONS | EXTREMES)[name]
    case = with_constant(case, literal) if literal else case
    report = compile_text(float_program(32, [case[:2]])).report["fed_back"]
    assert (report["blind_rotations"], report["external_products"]) == (rotations, products)
    assert name == "div" or report["estimated_seconds"] <= 0.8


def test_encrypted(compile_text, encrypted):
    cases = {name: (ARITHMETIC | COMPARISONS)[name] for name in ("add", "mul", "olt")}
    program = compile_text(float_program(32, [case[:2] for case in cases.values()]))
    rows = [as_bits(np.array(pair, dtype=np.float32)) for pair in [(0.1, -7.3), (3e-39, 0.37)]]
    results = list(encrypted(program).map(program, rows, unsigned=True))
    assert find_mismatches(cases, 32, rows, results) == []


ARRAYS = """
memref.global constant @bias : memref<3xf32> = dense<[0.5, -1.25, 1.0e-3]>
func.func @main(%bits: tensor<20xi32> {secret.secret}) -> tensor<3xi32> {
  %x = tensor.bitcast %bits : tensor<20xi32> to tensor<20xf32>
  %w = arith.constant dense<WEIGHTS> : tensor<3x20xf32>
  %global = memref.get_global @bias : memref<3xf32>
  %bias = bufferization.to_tensor %global : memref<3xf32> to tensor<3xf32>
  %sums = linalg.matvec ins(%w, %x : tensor<3x20xf32>, tensor<20xf32>)
                        outs(%bias : tensor<3xf32>) -> tensor<3xf32>
  %floor = arith.constant sparse<[[1]], [-2.0]> : tensor<3xf32>
  %y = arith.maximumf %sums, %floor : tensor<3xf32>
  %out = tensor.bitcast %y : tensor<3xf32> to tensor<3xi32>
  return %out : tensor<3xi32>
}
"""


def test_arrays_in_rolled_loops(compile_text):
    random = np.random.default_rng(1)
    weights = (random.integers(-999, 999, (3, 20)) / 64).astype(np.float32)
    program = compile_text(ARRAYS.replace("WEIGHTS", str(weights.tolist())), unroll_limit=8000)
    assert program.report["rolled_loops"]
    x = random.normal(size=20).astype(np.float32)
    sums = np.array([0.5, -1.25, 1e-3], dtype=np.float32)
    for column, value in zip(weights.T, x, strict=True):
        sums += column * value
    wanted = np.maximum(sums, np.array([0, -2, 0], dtype=np.float32))
    assert run(program, [[as_bits(x)]]) == [[as_bits(wanted)]]


def test_powers_are_products(compile_text):
    cases = {
        "square": ("T", "%r_ = arith.constant 2.0 : T;%r = math.powf %a, %r_ : T", lambda a: a * a),
        "cube": (
            "T",
            "%r_ = arith.constant -3 : i32;%r = math.fpowi %a, %r_ : T, i32",
            lambda a: 1 / (a * (a * a)),
        ),
        "rsqrt": ("T", "%r = math.rsqrt %a : T", lambda a: 1 / np.sqrt(a)),
    }
    check(compile_text, cases, 32, 200, secret="")


def test_a_wide_integer_overflows_a_half(compile_text):
    program = compile_text("""
      func.func @main(%x: i40 {secret.secret}) -> i16 {
        %y = arith.sitofp %x : i40 to f16
        %bits = arith.bitcast %y : f16 to i16
        return %bits : i16
      }""")
    values = [0, -1, 2049, 2051, 65519, 65520, -65536, -(2**39), 2**39 - 1]
    got = as_floats([bits for (bits,) in run(program, [[x] for x in values])], 16)
    assert got.tolist() == [0, -1, 2048, 2052, 65504, np.inf, -np.inf, -np.inf, np.inf]


def test_an_inexact_function_is_refused_with_advice(compile_text):
    with pytest.raises(CompileError, match=r"(?s):3:\d+: error: exp is exact only.*fixed_exp"):
        compile_text(float_program(32, [("T", "%r = math.exp %a : T")]))
